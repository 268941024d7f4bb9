"""Apply the three rules in order, count what each motif saves, and rank the motifs."""

import numpy as np

from explorer.algorithms.marks import new_marks, take_slot, unmark
from explorer.algorithms.prefetch import prefetch, prefetch_rows
from explorer.compiled import borrowing_kernel, int64, map_on_threads, row_spans, thread_count
from explorer.graph import Graph
from explorer.methods.motifs import MotifOptions
from explorer.methods.motifs.cliques import collapse_cliques
from explorer.methods.motifs.twins import collapse_connectors, collapse_fans
from explorer.progress import Progress, stage
from explorer.summaries.items import Items, Kind
from explorer.summaries.reduced import ReducedSummary

_MEMBERS_PER_TASK = 5000

BOUND_NOTE = (
    "The search for cliques reached its bound, and a quicker rule finished the work. Every clique "
    "shown is complete, but a larger one may have been missed."
)


def simplify(graph: Graph, options: MotifOptions, progress: Progress) -> ReducedSummary:
    # Each rule numbers its glyphs on from the last rule's, in the order in which it takes them.
    glyph_of = np.full(graph.node_count, -1, np.int32)
    fans = connectors = cliques = 0
    bounded = False
    progress(0.0, "Finding fans and connectors")
    if options.fans:
        fans = collapse_fans(graph, glyph_of, options.min_leaves)
    if options.connectors:
        connectors = collapse_connectors(graph, glyph_of, options.min_spans)
    if options.cliques:
        searching = stage(progress, 0.1, 0.9)
        cliques, bounded = collapse_cliques(graph, glyph_of, options.min_clique, searching)

    progress(0.9, "Ranking the motifs")
    kinds = np.array([Kind.FAN, Kind.CONNECTOR, Kind.CLIQUE], np.uint8)
    items = _items(graph, glyph_of, np.repeat(kinds, [fans, connectors, cliques]))
    nodes_saved = np.bincount(glyph_of[glyph_of >= 0], minlength=len(items)) - 1
    edges_saved = _edges_saved(graph, glyph_of, items)
    ranking = np.lexsort((-edges_saved, -nodes_saved))
    rank_of = np.append(np.argsort(ranking), -1).astype(np.int32)  # so that -1 stays -1
    return ReducedSummary(
        graph=graph,
        items=items.take(ranking),
        glyph_of=rank_of[glyph_of],
        columns={
            "nodes": items.sizes[ranking],
            "nodes_saved": nodes_saved[ranking],
            "edges_saved": edges_saved[ranking],
        },
        metrics={
            "nodes_saved": int(nodes_saved.sum()),
            "edges_saved": int(edges_saved.sum()),
            "nodes_after": graph.node_count - int(nodes_saved.sum()),
            "edges_after": graph.edge_count - int(edges_saved.sum()),
            "fans": fans,
            "connectors": connectors,
            "cliques": cliques,
        },
        notes=(BOUND_NOTE,) if bounded else (),
    )


def _items(graph: Graph, glyph_of: np.ndarray, kinds: np.ndarray) -> Items:
    """The motifs by glyph number. A head, or the anchors, are any one member's neighbours."""
    collapsed = np.flatnonzero(glyph_of >= 0).astype(np.int32)
    _, first = np.unique(glyph_of[collapsed], return_index=True)
    held = graph.adjacency[collapsed[first[kinds != Kind.CLIQUE]]].tocoo()
    owners = np.concatenate([held.row, glyph_of[collapsed]])
    members = np.concatenate([held.col.astype(np.int32), collapsed])
    starts = np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=len(kinds)))])
    holders = np.bincount(held.row, minlength=len(kinds))
    splits = np.where(holders > 0, starts[:-1] + holders, starts[1:])
    return Items(kinds, starts, splits, members[np.argsort(owners, kind="stable")])


def _edges_saved(graph: Graph, glyph_of: np.ndarray, items: Items) -> np.ndarray:
    """The edges that leave the drawing as each glyph closes, those before it being closed."""
    saved, ends = np.zeros(len(items), np.int64), graph.node_count + len(items)
    scratch = [(new_marks(ends), np.empty(ends + 1, np.int32)) for _ in range(thread_count())]
    shared = graph.indptr, graph.indices, glyph_of, items.starts, items.members, saved
    map_on_threads(
        lambda thread, span: _count_edges_saved(*shared, *scratch[thread], span),
        row_spans(items.starts, _MEMBERS_PER_TASK),
    )
    return saved


@borrowing_kernel
def _count_edges_saved(
    indptr: np.ndarray,
    indices: np.ndarray,
    glyph_of: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    saved: np.ndarray,
    marks: np.ndarray,
    marked: np.ndarray,
    span: tuple[int, int],
) -> None:
    """An edge ends at a node or an earlier glyph, whose mark is the last member to meet it."""
    for glyph in range(*span):
        count = edges = 0
        for place in range(starts[glyph], starts[glyph + 1]):
            prefetch_rows(indptr, indices, members, place)
            member, later = members[place], members[min(place + 2, len(members) - 1)]
            prefetch(glyph_of, later)
            for neighbour in indices[indptr[later] : min(indptr[later + 1], indptr[later] + 48)]:
                prefetch(glyph_of, neighbour)
            if glyph_of[member] != glyph:
                continue
            last = indptr[member + 1] - 1
            for slot in range(indptr[member], last + 1):
                prefetch(glyph_of, indices[np.uint64(min(slot + 48, last))])
                neighbour = int64(indices[np.uint64(slot)])
                other = glyph_of[np.uint64(neighbour)]
                if other == glyph:
                    edges += neighbour < member
                    continue
                end = len(glyph_of) + other if np.uint32(other) < glyph else neighbour
                at = take_slot(marks, end)
                earlier, marks[at], marked[np.uint64(count)] = marks[at], member + 1, end
                count += earlier == 0
                edges += (earlier != 0) & (earlier != member + 1)
        saved[glyph] = edges
        for end in marked[:count]:
            unmark(marks, int64(end))
