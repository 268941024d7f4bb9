"""S-Node (Raghavan and Garcia-Molina, ICDE 2003): the links of each pair of groups, as a piece."""

from collections import Counter
from math import isqrt

import numpy as np
import scipy.sparse as sp

from explorer.algorithms.sorting import stable_order
from explorer.graph import Graph, pair_keys
from explorer.methods.compression import SNodeOptions, sections
from explorer.progress import Progress, stage
from explorer.summaries.directed import arc_matrix, pairs_of
from explorer.summaries.items import Kind
from explorer.summaries.quotients import Quotient
from explorer.summaries.quotients.pieces import RUN, PieceSummary, flipped, possible_links, referred

WINDOW = 8
NO_PATHS = (
    "No two names share a domain or a folder, so only links decide the sections. This method is "
    "made for names such as example.org/docs/a.html or shop/cart/views."
)


def s_node(graph: Graph, options: SNodeOptions, progress: Progress) -> PieceSummary:
    progress(0.0, "Reading the names")
    n, matrix = graph.node_count, arc_matrix(graph)
    largest = options.section_size or max(32, isqrt(n))
    columns = [column for column in (graph.ids, graph.labels) if column is not None]
    readings = (sections.by_names(column, options.names, largest) for column in columns)
    named, style = max(readings, key=lambda own: sum(len(s.nodes) for s in own[0] if s.prefix))
    by_name = np.zeros(n, np.int64)
    for at, section in enumerate(named):
        by_name[section.nodes] = at
    labels = sections.by_links(matrix, by_name, largest, options.seed, stage(progress, 0.3, 0.7))
    items, group, arcs, arc_links = Quotient.of(graph, labels, Kind.SECTION)

    progress(0.7, "Encoding the pieces")
    count, is_negative = len(items), 2 * arc_links > possible_links(items, arcs)
    source, target = pairs_of(flipped(matrix, items, arcs[is_negative])).T
    piece = _pieces_of(group[source], group[target], arcs, count)
    keys, row = np.unique(piece * n + source, return_inverse=True)
    list_piece, list_source = np.divmod(keys, max(n, 1))
    lists = sp.csr_array((np.ones(len(row), np.int8), (row, target)), (len(keys), n))
    target_bits = _bits(items.sizes[arcs[list_piece, 1]])
    back = _references(lists, list_piece, target_bits, stage(progress, 0.7, 1.0))
    stored = lists != referred(lists, back)
    stored.sort_indices()

    list_bits = 2 + np.log2(WINDOW) * (back > 0) + np.diff(stored.indptr) * target_bits
    # A piece names the sources that have a list, or spends a bit on each member: a flag says which.
    rows = items.sizes[arcs[:, 0]]
    piece_bits = 1 + np.minimum(np.bincount(list_piece, minlength=len(arcs)) * _bits(rows), rows)
    piece_bits += np.bincount(list_piece, list_bits, len(arcs))
    bits = np.bincount(arcs[:, 0], piece_bits, count).astype(np.float64)
    total = float(bits.sum() + count * _bits(n) + len(arcs) * (_bits(count) + 2))
    plain = float(n + matrix.nnz * _bits(n))
    leaving = np.bincount(arcs[:, 0], arc_links, count)
    inside = np.bincount(arcs[:, 0], arc_links * (arcs[:, 0] == arcs[:, 1]), count)
    entry_list, entry_target = pairs_of(stored).T.copy()
    has_paths = any(section.prefix for section in named)
    firsts = items.members[items.starts[:-1]]
    return PieceSummary(
        graph=graph,
        items=items,
        columns={"nodes": items.sizes, "inside": inside / np.maximum(leaving, 1), "bits": bits},
        metrics={
            "bits_ratio": total / plain if plain else 1.0,
            "bits": total,
            "plain_bits": plain,
            "sections": count,
            "pieces": len(arcs),
            "negative_pieces": int(is_negative.sum()),
            "stored_entries": len(entry_list),
            "read_share": float(bits @ items.sizes / max(n * bits.sum(), 1)),
        },
        notes=() if has_paths else (NO_PATHS,),
        titles=_titles(named, by_name[firsts].tolist()) if has_paths else (),
        options={"section_size": largest, "names": style},
        arcs=arcs,
        arc_links=arc_links,
        list_piece=list_piece.astype(np.int32),
        list_source=list_source.astype(np.int32),
        list_back=back,
        entry_list=entry_list,
        entry_target=entry_target,
    )


def _pieces_of(tail: np.ndarray, head: np.ndarray, arcs: np.ndarray, count: int) -> np.ndarray:
    """The row of `arcs` for each pair of groups. In order, the searches stay in the cache."""
    keys, piece = pair_keys(tail, head, count), np.empty(len(tail), np.int64)
    order = stable_order(keys)
    piece[order] = pair_keys(arcs[:, 0], arcs[:, 1], count).searchsorted(keys[order])
    return piece


def _bits(choices: np.ndarray | int) -> np.ndarray:
    """For one of so many, and a bit that says whether more follow."""
    return np.ceil(np.log2(np.maximum(choices, 1))) + 1


def _references(
    lists: sp.csr_array, piece: np.ndarray, entry_bits: np.ndarray, progress: Progress
) -> np.ndarray:
    """How far back the list is that each is most cheaply stored against, or 0."""
    place = (np.arange(len(piece)) - np.searchsorted(piece, piece)) % RUN
    back, cost = np.zeros(len(piece), np.int32), np.diff(lists.indptr) * entry_bits
    for distance in range(1, WINDOW + 1):
        progress(distance / WINDOW, "Encoding the pieces")
        own = np.flatnonzero(place >= distance)
        differences = np.diff((lists[own] != lists[own - distance]).indptr)
        offer = differences * entry_bits[own] + np.log2(WINDOW)
        is_better = offer < cost[own]
        back[own[is_better]], cost[own[is_better]] = distance, offer[is_better]
    return back


def _titles(named: list[sections.Section], origins: list[int]) -> tuple[str, ...]:
    parts, seen, titles = Counter(origins), Counter[int](), []
    for origin in origins:
        seen[origin] += 1
        prefix, _, is_rest = named[origin]
        title = prefix + " (rest)" * is_rest if prefix else "Other names"
        titles.append(title + f", part {seen[origin]}" * (parts[origin] > 1))
    return tuple(titles)
