"""A search after MEGS: split, merge and move nodes while the whole matrix gets cheaper."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from math import log2

import numpy as np

from explorer.algorithms.grouping import compacted
from explorer.algorithms.louvain import louvain
from explorer.compiled import kernel, parallel_map
from explorer.graph import Graph
from explorer.methods.megs.cuts import first_cuts
from explorer.methods.megs.pieces import shaped_pieces
from explorer.methods.megs.regions import (
    MOST_GROUPS,
    SPARSE_MARGIN,
    Change,
    Region,
    Regions,
    between_bits,
    block_bits,
    reassign,
)
from explorer.methods.spec import MethodOptions
from explorer.progress import Progress, stage
from explorer.summaries.codes import universal
from explorer.summaries.items import Items, Kind
from explorer.summaries.regions import RegionSummary, shape_columns
from explorer.summaries.supernodes.partition import Partition, ratio

_LEAST_BUDGET = 300_000_000
"""In arcs read. Larger graphs get `_PASSES` passes over theirs."""
_PASSES = 100
_LEAST_SAVING = 1e-6
_LEAST_ROUND = 5e-5
"""The share of the bits that a round must save for another to follow."""
_SMALL_VOLUME = 2000
_HOPELESS_MOVE, _HOPELESS_MERGE = 2, 20
"""What loses more bits is not tried again until one of its two groups changes."""


def summarize(graph: Graph, options: MethodOptions, progress: Progress) -> RegionSummary:
    whole = Regions(graph, np.zeros(graph.node_count, np.int32))
    groups, bits, notes = list(whole.groups.values()), whole.bits(), list[str]()
    if graph.edge_count:
        found, found_bits, notes = _partition(graph, np.random.default_rng(options.seed), progress)
        if found_bits < bits - _LEAST_SAVING:
            groups, bits = found, found_bits
    return replace(_summary(graph, groups, bits, stage(progress, 0.9, 1)), notes=tuple(notes))


def _partition(
    graph: Graph, rng: np.random.Generator, progress: Progress
) -> tuple[list[Region], float, list[str]]:
    """The separate shapes, and the search's groups among the other nodes; their bits; and notes."""
    pieces, is_left = shaped_pieces(graph), np.ones(graph.node_count, bool)
    for piece in pieces:
        is_left[piece.nodes] = False
    left, notes = np.flatnonzero(is_left), []
    rest = graph.part("Kept what is no shape of its own.", left) if pieces else graph
    regions = Regions(rest, np.zeros(len(left), np.int32), len(pieces))
    if rest.edge_count:
        start = Regions(rest, _communities(rest, rng, stage(progress, 0, 0.05)), len(pieces))
        found, is_settled = _search(start, rng, stage(progress, 0.05, 0.9))
        regions = min(regions, found, key=Regions.cost)
        if not is_settled:
            notes.append("The search stopped at its budget, while it was still saving a few bits.")
        elif len(regions.groups) == MOST_GROUPS:
            notes.append(f"The search stopped at its limit of {MOST_GROUPS} groups.")
    groups = [own._replace(nodes=left[own.nodes]) for _, own in sorted(regions.groups.items())]
    # The search named its nodes among themselves only.
    naming = len(left) * np.log2(graph.node_count / max(len(left), 1))
    return groups + pieces, float(regions.bits() + naming + sum(p.bits for p in pieces)), notes


def _one_group_bits(graph: Graph) -> float:
    """Of the whole graph as a sparse group."""
    n = graph.node_count
    own = float(np.log2(5)) + block_bits(n * (n - 1) // 2, graph.edge_count)
    return universal(1) + own if n else 0.0


def _communities(graph: Graph, rng: np.random.Generator, progress: Progress) -> np.ndarray:
    """The first split: Louvain's communities, with the smallest together if they are too many."""
    community = louvain(graph, rng, progress)
    place = np.argsort(np.argsort(-np.bincount(community, graph.degrees), kind="stable"))
    return np.minimum(place, min(MOST_GROUPS // 2, int(graph.edge_count**0.5)))[community]


def _search(regions: Regions, rng: np.random.Generator, progress: Progress) -> tuple[Regions, bool]:
    """The partition, and whether it ended before its budget."""
    budget = max(_LEAST_BUDGET, _PASSES * len(regions.graph.indices))
    tried: set[bytes] = set()
    hopeless: set[Hashable] = set()

    def report(doing: str) -> bool:
        progress(min(regions.work / budget, 1), f"{doing} {len(regions.groups):,} groups")
        return regions.work < budget

    while True:
        enough = regions.cost() * (1 - _LEAST_ROUND)
        for g in sorted(regions.groups, key=lambda g: -regions.sizes[g]):
            key = np.sort(regions.groups[g].nodes).tobytes()
            if key not in tried and len(regions.groups) < MOST_GROUPS and report("Splitting"):
                tried.add(key)
                splits = (regions.trial([g], halves) for halves in _splits(regions, g, rng))
                _take(regions, max(splits, key=lambda change: change.saving, default=None))
        while _merge(regions, hopeless) and report("Merging"):
            pass
        for _ in range(2):
            report("Moving nodes between")
            moved = Regions(regions.graph, _moved(regions), regions.apart)
            moved.work = regions.work = regions.work + 2 * moved.work
            if moved.cost() > regions.cost() - _LEAST_SAVING:
                break
            regions = moved
        if regions.cost() > enough:
            for node, other in _border_nodes(regions):
                case = node, regions.outline_of(node), regions.outline_of(other)
                if case not in hopeless and report("Settling the borders of"):
                    change = regions.moving(node, other)
                    if not _take(regions, change) and change and change.saving < -_HOPELESS_MOVE:
                        hopeless.add(case)
        if not report("Checking") or regions.cost() > enough:
            return regions, regions.work < budget


def _take(regions: Regions, change: Change | None) -> bool:
    if change is None or change.saving < _LEAST_SAVING:
        return False
    regions.apply(change)
    return True


def _splits(regions: Regions, g: int, rng: np.random.Generator) -> Iterator[list[np.ndarray]]:
    """The first guesses, and each refined."""
    graph, nodes = regions.graph, np.sort(regions.groups[g].nodes)
    if len(nodes) < 2:
        return
    cuts, arcs = first_cuts(graph, regions.label, nodes, rng)
    regions.work += 10 * arcs + 20_000
    seen = set()
    for cut in cuts:
        for mask in (cut, _refined(regions, g, nodes, cut)):
            if mask.any() and not mask.all() and (key := (mask ^ mask[0]).tobytes()) not in seen:
                seen.add(key)
                yield [nodes[mask], nodes[~mask]]


@kernel
def _row_prices(
    arcs: np.ndarray, sizes: np.ndarray, first: int, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """For `reassign`, from the arcs of the roles from `first` on to every role."""
    edge_bits, base_bits = np.zeros((len(sizes), len(arcs))), np.empty(len(arcs))
    for i in range(len(arcs)):
        base_bits[i] = log2(n / sizes[first + i])
        for r in range(len(sizes)):
            if sizes[r]:
                others = sizes[r] - (r == first + i)
                density = (arcs[i, r] + 0.01) / (sizes[first + i] * others + 0.02)
                base_bits[i] -= others * log2(1 - density)
                edge_bits[r, i] = log2((1 - density) / density)
    return edge_bits, base_bits


def _refined(regions: Regions, g: int, nodes: np.ndarray, cut: np.ndarray) -> np.ndarray:
    """The cut after each node has twice gone to the half whose links it resembles more."""
    graph, label = regions.graph, regions.label
    for _ in range(2):
        if cut.all() or not cut.any():
            break
        halves = nodes[~cut], nodes[cut]
        label[nodes] = MOST_GROUPS + cut
        sizes = np.append(regions.sizes, [len(half) for half in halves])
        sizes[g] = 0
        arcs = np.array([regions.edges_from(half) for half in halves])
        prices = _row_prices(arcs, sizes, MOST_GROUPS, graph.node_count)
        reassign(graph.indptr, graph.indices, label, nodes, *prices, MOST_GROUPS)
        cut, before = label[nodes] > MOST_GROUPS, cut
        if np.array_equal(cut, before):
            break
    label[nodes] = g
    return cut


def _moved(regions: Regions) -> np.ndarray:
    """The groups after each node has gone where its row of the matrix is cheapest.

    A hub and its spokes, or two sides, have rows unlike each other, so they are roles apart.
    """
    graph, role = regions.graph, 2 * regions.label
    free = np.ones(graph.node_count, bool)
    for region in regions.groups.values():
        role[region.nodes[region.first :]] += 1
        free[region.nodes[0]] = region.kind != Kind.STAR
    group_of_role, role = np.unique(role) // 2, compacted(role)
    roles = Partition.of(graph, role)
    arcs = np.zeros((len(roles), len(roles)), np.int64)
    arcs[*roles.blocks[:, :2].T] = arcs[*roles.blocks[:, 1::-1].T] = roles.weights
    regions.work += len(graph.indices) * len(roles) // 40
    edge_bits, base_bits = _row_prices(arcs, roles.sizes, 0, graph.node_count)
    base_bits[role[~free]] = np.inf
    nodes = np.flatnonzero(free).astype(np.int32)
    reassign(graph.indptr, graph.indices, role, nodes, edge_bits, base_bits, 0)
    return group_of_role[role]


def _border_nodes(regions: Regions) -> list[list[int]]:
    """Rows (node, neighbour), where the neighbour's group draws the node half as much as its own.

    Moving by rows misjudges shapes, so around small shaped groups such moves are tried exactly.
    """
    graph, label = regions.graph, regions.label.astype(np.int64)
    shaped = np.isin(label, [g for g, own in regions.groups.items() if own.kind != Kind.SPARSE])
    small = (np.bincount(label, graph.degrees) <= _SMALL_VOLUME)[label]
    u, v = np.concatenate([graph.edges, graph.edges[:, ::-1]]).T
    inside = label[u] == label[v]
    at_home = np.bincount(u[inside], minlength=len(label))
    border = ~inside & small[u] & small[v] & (shaped[u] | shaped[v])
    u, v = u[border], v[border]
    _, first, pull = np.unique(label[v] * len(label) + u, return_index=True, return_counts=True)
    return np.column_stack([u, v])[first[2 * pull >= at_home[u[first]]]].tolist()


def _merge(regions: Regions, hopeless: set[Hashable]) -> bool:
    """One pass, in which each group tries the group most like it, and the one most linked to it."""
    live = np.array(list(regions.groups))
    if len(live) < 2:
        return False
    edges, sizes = regions.edges[np.ix_(live, live)], regions.sizes[live]
    count, linked, listing = len(live), regions.linked, regions.listing_bits
    regions.work += count**3 // 6
    # What the list of linked pairs saves for one group fewer, and for one linked pair fewer.
    link_bits = listing(count, linked) - listing(count, max(linked - 1, 0))
    fewer = min(linked, (count - 1) * (count - 2) // 2)
    group_bits = listing(count, fewer) - listing(count - 1, fewer)
    outer = _outer_savings(np.ascontiguousarray(edges), sizes, link_bits) + group_bits
    own = np.array([regions.groups[g].cost for g in live])
    inner = np.array([regions.groups[g].edges for g in live])
    both, joint = np.add.outer(sizes, sizes), np.add.outer(inner, inner) + edges
    naming = both * np.log2(regions.graph.node_count / both)
    at_most = outer + np.add.outer(own, own) - naming
    np.fill_diagonal(at_most, -np.inf)
    as_sparse = at_most - SPARSE_MARGIN - _all_block_bits(both * (both - 1) // 2, joint)
    # A union with a shape of its own has its edges mostly between the two, or as few as a tree.
    may_fit = (edges > 0) & (at_most > 0) & ((2 * edges > joint) | (joint < 1.2 * both))
    rows = np.arange(len(live))
    pairs = {}
    for partner, hopeful in (
        (as_sparse.argmax(1), as_sparse > -20),
        (np.where(may_fit, edges / np.sqrt(np.outer(sizes, sizes)), 0).argmax(1), may_fit),
    ):
        for p, q in zip(rows[hopeful[rows, partner]], partner[hopeful[rows, partner]], strict=True):
            pairs[live[min(p, q)], live[max(p, q)]] = as_sparse[p, q]
    touched: set[int] = set()
    for pair in sorted(pairs, key=lambda pair: -pairs[pair]):
        if not touched.isdisjoint(pair):
            continue
        parts = [regions.groups[g].nodes for g in pair]
        case = frozenset((int(nodes[0]), regions.outline_of(nodes[0])) for nodes in parts)
        if case not in hopeless:
            change = regions.trial(pair, [np.concatenate(parts)])
            if _take(regions, change):
                touched.update(pair)
            elif change.saving < -_HOPELESS_MERGE:
                hopeless.add(case)
    return bool(touched)


@kernel
def _all_block_bits(cells: np.ndarray, edges: np.ndarray) -> np.ndarray:
    bits = np.empty(cells.shape)
    for p in range(len(cells)):
        for q in range(len(cells)):
            bits[p, q] = block_bits(cells[p, q], edges[p, q])
    return bits


def _outer_savings(edges: np.ndarray, sizes: np.ndarray, link_bits: float) -> np.ndarray:
    """What merging each two groups saves on the blocks between groups."""
    now, savings = _all_between_bits(edges, sizes), np.zeros(edges.shape)
    parts = 1 + len(sizes) ** 3 // 400_000
    parallel_map(partial(_fill_savings, edges, sizes, link_bits, now, savings, parts), range(parts))
    return savings + savings.T


@kernel
def _all_between_bits(edges: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    bits = np.empty(edges.shape)
    for p in range(len(sizes)):
        for q in range(len(sizes)):
            bits[p, q] = between_bits(sizes[p] * sizes[q], edges[p, q])
    return bits


@kernel
def _fill_savings(
    edges: np.ndarray,
    sizes: np.ndarray,
    link_bits: float,
    now: np.ndarray,
    savings: np.ndarray,
    parts: int,
    part: int,
) -> None:
    for p in range(part, len(sizes), parts):
        for q in range(p):
            saving = now[p, q] + link_bits * (edges[p, q] > 0)
            for r in range(len(sizes)):
                cells, joint = (sizes[p] + sizes[q]) * sizes[r], edges[p, r] + edges[q, r]
                if joint and r not in (p, q):
                    saving += now[p, r] + now[q, r] - between_bits(cells, joint)
                    saving += link_bits * (edges[p, r] * edges[q, r] > 0)
            savings[p, q] = saving


def _summary(graph: Graph, groups: list[Region], bits: float, progress: Progress) -> RegionSummary:
    label = np.zeros(graph.node_count, np.int32)
    for g, region in enumerate(groups):
        label[region.nodes] = g
    scores = np.array([r.edges + graph.edge_count * (r.kind != Kind.SPARSE) for r in groups])
    summary = RegionSummary.of(graph, label, "uniform", rank_by=lambda _: scores, progress=progress)
    ranked = label[summary.items.members[summary.items.starts[:-1]]].tolist()
    groups = [groups[g] for g in ranked]
    items = Items.from_parts((_kind(r), np.split(r.nodes, [r.first])) for r in groups)
    departures = np.array([region.departures for region in groups], np.int64)
    columns = shape_columns(summary, items, departures)
    one_group_bits = _one_group_bits(graph)
    metrics = {
        "megs_bits": bits,
        "one_group_bits": one_group_bits,
        "megs_ratio": round(ratio(bits, one_group_bits), 12),
        "shaped_share": ratio(items.sizes[items.kinds != Kind.SPARSE].sum(), graph.node_count),
    }
    return replace(
        summary, items=items, columns=summary.columns | columns, metrics=metrics | summary.metrics
    )


def _kind(region: Region) -> int:
    near = {Kind.CLIQUE: Kind.NEAR_CLIQUE, Kind.BIPARTITE: Kind.NEAR_BIPARTITE}
    return near.get(Kind(region.kind), region.kind) if region.departures else region.kind
