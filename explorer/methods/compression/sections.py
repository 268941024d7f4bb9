"""The groups of S-Node: by domain, then by the prefixes of names, then by where nodes point."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from explorer.algorithms.grouping import compacted
from explorer.progress import Progress, stage
from explorer.summaries.directed import pairs_of
from explorer.summaries.lists import Rows

FOLDER_LEVELS = 3
ROUNDS, MOST_CLUSTERS, LLOYD_STEPS = 6, 8, 10
_URL = re.compile(r"(?:[a-z][a-z0-9+.-]*://)?([^/?#:]*)[^/?#]*([^?#]*)", re.IGNORECASE)
_LOOKS_LIKE_URL = r"(?i)^(\w+://|www\.|[^/]+\.(com|org|net|edu|gov)(/|$))"
_AFTER_FOLDER, _AFTER_MODULE = re.compile(r"(?<=[^/\\])[/\\]"), re.compile(r"(?<=\w)(\.|::)")


class Section(NamedTuple):
    prefix: str
    nodes: np.ndarray
    is_rest: bool = False
    """Whether it lacks the nodes of this prefix that have sections of their own."""


def by_names(names: pa.Array, style: str | None, largest: int) -> tuple[list[Section], str]:
    """Also the style that they were read in."""
    if not style:
        urls = pc.match_substring_regex(names, _LOOKS_LIKE_URL).true_count
        style = "urls" if 2 * urls > len(names) else "paths"
    read, nodes = url_prefixes, np.arange(len(names))
    if style == "paths":  # plain names have no prefix, and are often all there is
        read = path_prefixes
        nodes = pc.indices_nonzero(pc.match_substring_regex(names, r"[/\\.:]")).to_numpy()
    prefixes = dict(zip(nodes.tolist(), map(read, names.take(nodes).to_pylist()), strict=True))
    return _by_prefix(prefixes, len(names), largest), style


def url_prefixes(name: str) -> tuple[str, ...]:
    """The domain, the host, and the folders."""
    host, path = _URL.match(name.strip()).groups()  # type: ignore[union-attr]
    host, folders = host.lower(), path.split("/")[1:-1][:FOLDER_LEVELS]
    domain = host if host.replace(".", "").isdigit() else ".".join(host.split(".")[-2:])
    return domain, *("/".join([host, *folders[:depth]]) for depth in range(len(folders) + 1))


def path_prefixes(name: str) -> tuple[str, ...]:
    """Dots part only a name that has no slash."""
    marks = list(_AFTER_FOLDER.finditer(name)) or list(_AFTER_MODULE.finditer(name))
    return tuple(name[: mark.start()] for mark in marks[: FOLDER_LEVELS + 1])


def _by_prefix(prefixes: dict[int, tuple[str, ...]], count: int, largest: int) -> list[Section]:
    """A node that shares its next prefix with no other stays with the rest of its section."""
    done, waiting = [], [("", list(prefixes), 0)]
    while waiting:
        prefix, nodes, depth = waiting.pop()
        parts: dict[str, list[int]] = defaultdict(list)
        for node in nodes if depth == 0 or len(nodes) > largest else ():
            if depth < len(prefixes[node]):
                parts[prefixes[node][depth]].append(node)
        deeper = [(own, part, depth + 1) for own, part in parts.items() if len(part) > 1]
        waiting += deeper
        every = np.array(nodes) if depth else np.arange(count)
        gone = [node for _, part, _ in deeper for node in part]
        if len(gone) < len(every):
            done.append(
                Section(prefix, every[~np.isin(every, gone)] if gone else every, bool(gone))
            )
    return done


def by_links(
    matrix: sp.csr_array, group: np.ndarray, largest: int, seed: int, progress: Progress
) -> np.ndarray:
    """The groups, with those too large split by k-means on the groups that each node points to."""
    rng, group, (source, target) = np.random.default_rng(seed), group.copy(), pairs_of(matrix).T
    for turn in range(ROUNDS if matrix.nnz else 0):
        report = stage(progress, turn / ROUNDS, (turn + 1) / ROUNDS)
        count = before = int(group.max()) + 1
        cells = np.ones(len(source), bool), (source, group[target])
        points_to, members = sp.csr_array(cells, (len(group), count)), Rows.by_label(group)
        for own in np.flatnonzero(members.lengths > largest):
            report(own / before, "Splitting by links")
            nodes = members.indices[members.indptr[own] : members.indptr[own + 1]]
            cluster = _k_means(points_to[nodes], min(-(-len(nodes) // largest), MOST_CLUSTERS), rng)
            group[nodes[cluster > 0]] = count + cluster[cluster > 0] - 1
            count += int(cluster.max())
        if count == before:
            break
    return group


def _k_means(rows: sp.csr_array, k: int, rng: np.random.Generator) -> np.ndarray:
    """At most k clusters of 0/1 rows, numbered without gaps, from a k-means++ start."""
    columns = compacted(rows.indices)
    shape = rows.shape[0], columns.max(initial=-1) + 1
    points = sp.csr_array((np.ones(rows.nnz), columns, rows.indptr), shape)
    lengths, by_column = np.diff(points.indptr), points.T

    def distances(centres: np.ndarray) -> np.ndarray:
        squares = points @ (-2 * centres.T)
        squares += lengths[:, None]
        squares += np.square(centres).sum(1)
        return squares

    centres = points[[rng.integers(len(lengths))]].toarray()
    away = np.full(len(lengths), np.inf)
    while len(centres) < k and (away := np.minimum(away, distances(centres[-1:])[:, 0])).any():
        centres = np.vstack(
            [centres, points[[rng.choice(len(away), p=away / away.sum())]].toarray()]
        )
    for _ in range(LLOYD_STEPS):
        cluster = compacted(distances(centres).argmin(1))
        holds = np.eye(cluster.max() + 1).take(cluster, axis=0)
        centres, earlier = (by_column @ holds / np.bincount(cluster)).T, centres
        if np.array_equal(centres, earlier):
            break
    return cluster
