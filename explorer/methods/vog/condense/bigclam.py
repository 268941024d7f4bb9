"""Overlapping communities after BigCLAM: u and v link with probability 1 - exp(-F[u]·F[v])."""

import math
from typing import NamedTuple

import numpy as np

from explorer.algorithms.grouping import members_by_group
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import kernel, parallel_map
from explorer.graph import Graph
from explorer.progress import Progress, silent
from explorer.summaries.lists import Rows

_SLOTS = 4
"""The most communities that one node belongs to, which keeps F sparse."""
_SWEEPS = 12
_COUNTS_TRIED = 4
_STEPS_TRIED = 8


class Model(NamedTuple):
    community: np.ndarray
    strength: np.ndarray
    """With `community`, the rows of F. A slot of strength 0 is free."""
    total: np.ndarray
    """The column sums of F."""
    background: float
    """Added to every product, so that nodes with no community in common may link."""


def bigclam(graph: Graph, progress: Progress = silent) -> Rows:
    """The communities, at that number of them which describes the graph best."""
    n = graph.node_count
    density = min(2 * graph.edge_count / (n * (n - 1)), 0.99)
    by_degree = np.argsort(-graph.degrees, kind="stable")
    seeds = _seeds(graph, by_degree)
    counts = np.unique(np.geomspace(min(2, len(seeds)), len(seeds), _COUNTS_TRIED + 1).round())
    starting = [seeds[: int(count)] for count in counts[-_COUNTS_TRIED:]]
    # A hub's neighbourhood may span several communities, which lesser members tell apart.
    starting.append(_seeds(graph, by_degree[::-1]))
    models = [_start(graph, own, -math.log1p(-density)) for own in starting]
    likelihoods: list[float] = []
    for done in range(_SWEEPS):
        progress(done / _SWEEPS, "Fitting overlapping communities")
        likelihoods = parallel_map(
            lambda model: _ascend(graph.indptr, graph.indices, model), models
        )
    # Each membership is a parameter, which costs the nats of naming its community.
    costs = [
        np.count_nonzero(model.strength) * math.log(len(model.total)) - likelihood
        for model, likelihood in zip(models, likelihoods, strict=True)
    ]
    best = models[int(np.argmin(costs))]
    nodes, slots = np.nonzero(best.strength >= math.sqrt(best.background))
    starts, order = members_by_group(best.community[nodes, slots], len(best.total))
    return Rows(starts, nodes[order].astype(np.int32))


def _seeds(graph: Graph, order: np.ndarray) -> list[int]:
    """In this order, the nodes most of whose neighbourhood no earlier seed has."""
    seeds, covered = [], np.zeros(graph.node_count, bool)
    for node in order[graph.degrees[order] >= min(3, graph.degrees.max())].tolist():
        near = graph.neighbours(node)
        if 2 * np.count_nonzero(covered[near]) < len(near):
            seeds.append(node)
            covered[near] = covered[node] = True
    return seeds[: max(graph.node_count // 2, 1)]


def _start(graph: Graph, seeds: list[int], background: float) -> Model:
    community = np.zeros((graph.node_count, _SLOTS), np.int32)
    strength, used = np.zeros(community.shape), np.zeros(graph.node_count, np.int64)
    for number, seed in enumerate(seeds):
        nodes = np.append(graph.neighbours(seed), seed)
        nodes = nodes[used[nodes] < _SLOTS]
        community[nodes, used[nodes]], strength[nodes, used[nodes]] = number, 0.5
        used[nodes] += 1
    total = np.bincount(community.ravel(), strength.ravel(), len(seeds))
    return Model(community, strength, total, background)


@kernel
def _likelihood(model: Model, near: np.ndarray, row: np.ndarray, slots: np.ndarray) -> float:
    """Of one node's pairs, if its row of F is `row`, which is 0 outside `slots`."""
    community, strength, total, background = model
    value, strangers = 0.0, math.log(math.expm1(background))
    for c in slots:
        value -= row[c] * total[c] if c >= 0 else 0.0
    for v in near:
        product = background
        for slot in range(_SLOTS):
            product += row[community[v, slot]] * strength[v, slot]
        if product == background:  # as for most edges, which need no logarithm
            value += strangers
        else:
            value += math.log(math.expm1(min(product, 30.0))) + max(product - 30.0, 0.0)
    return value


@kernel
def _gradient(
    model: Model, near: np.ndarray, row: np.ndarray, pull: np.ndarray, touched: np.ndarray
) -> int:
    """Put the edges' part of the gradient in `pull`. Returns how many communities it touches."""
    community, strength, _, background = model
    count, strangers = 0, -1 / math.expm1(-background)
    for v in near:
        product = background
        for slot in range(_SLOTS):
            product += row[community[v, slot]] * strength[v, slot]
        weight = strangers if product == background else -1 / math.expm1(-product)
        for slot in range(_SLOTS):
            c = community[v, slot]
            if strength[v, slot] > 0:
                touched[count] = c
                count += pull[c] == 0
                pull[c] += weight * strength[v, slot]
    return count


@kernel
def _keep_strongest(slots: np.ndarray, values: np.ndarray, c: int, value: float) -> None:
    weakest = 0
    for slot in range(_SLOTS):
        weakest = slot if values[slot] < values[weakest] else weakest
    if value > values[weakest]:
        slots[weakest], values[weakest] = c, value


@kernel
def _ascend(indptr: np.ndarray, indices: np.ndarray, model: Model) -> float:
    """One projected gradient step on each row, with backtracking. Returns the log-likelihood."""
    community, strength, total, _ = model
    row, trial, pull = np.zeros(len(total)), np.zeros(len(total)), np.zeros(len(total))
    touched = np.empty(len(total) + 1, np.int64)
    slots, values = np.empty(_SLOTS, np.int64), np.empty(_SLOTS)
    likelihood = 0.0
    for u in range(len(community)):
        near = indices[indptr[u] : indptr[u + 1]]
        for v in indices[indptr[u + 1] : indptr[min(u + 2, len(community))]]:
            prefetch(community, _SLOTS * v)
            prefetch(strength, _SLOTS * v)
        for slot in range(_SLOTS):
            slots[slot] = community[u, slot] if strength[u, slot] > 0 else -1
            row[community[u, slot]] += strength[u, slot]
            total[community[u, slot]] -= strength[u, slot]
        best = _likelihood(model, near, row, slots)
        count, steepest = _gradient(model, near, row, pull, touched), 1e-9
        for c in touched[:count]:
            if row[c] > 0 or pull[c] > total[c]:
                steepest = max(steepest, abs(pull[c] - total[c]))
        accepted = False
        for attempt in range(_STEPS_TRIED):
            step = 0.5 * 0.35**attempt / steepest
            for slot in range(_SLOTS):
                slots[slot], values[slot] = -1, 0.0
            for c in touched[:count]:
                _keep_strongest(slots, values, c, row[c] + step * (pull[c] - total[c]))
            for slot in range(_SLOTS):
                trial[max(slots[slot], 0)] += values[slot]
            value = _likelihood(model, near, trial, slots)
            for c in slots:
                trial[c] = 0.0  # a free slot's -1 clears the last, which is due anyway
            if value > best:
                best, accepted = value, True
                break
        for c in touched[:count]:
            pull[c] = 0.0
        for slot in range(_SLOTS):
            row[community[u, slot]] = 0.0
            if accepted:
                community[u, slot], strength[u, slot] = max(slots[slot], 0), values[slot]
            total[community[u, slot]] += strength[u, slot]
        likelihood += best / 2
    return likelihood
