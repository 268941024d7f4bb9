"""d-summaries (Song, Wu and Dong, ICDM 2016): k patterns that match much, and differ."""

import numpy as np

from explorer.graph import Graph
from explorer.graph.keys import is_first
from explorer.methods.patterns import DSummaryOptions
from explorer.methods.patterns.labels import NONE, Labels, node_labels
from explorer.methods.patterns.similarity import MOST_RELATIONS, Matcher, Pattern, candidates
from explorer.progress import Progress, stage
from explorer.summaries.items import Items, Kind
from explorer.summaries.schemas import SchemaSummary, node_names

BYTES_AT_ONCE = 1024


def d_summaries(graph: Graph, options: DSummaryOptions, progress: Progress) -> SchemaSummary:
    labels = node_labels(graph, options.label_by)
    matcher = Matcher(graph, labels.of_node, options.depth)
    pool = candidates(matcher, options.pattern_size, stage(progress, 0, 0.9))
    progress(0.9, "Choosing patterns that differ")
    whole = graph.node_count + len(graph.links)
    support = np.array([own.covered / whole for own in pool])
    informative = support * [own.pattern.size / options.pattern_size for own in pool]
    distance = jaccard_distances([own.nodes for own in pool])
    alpha, k = options.diversity, options.patterns
    chosen = best_pairs((1 - alpha) * informative, alpha * distance, k)
    chosen.sort(key=lambda at: -informative[at])

    is_untyped, covered = graph.links.type is None, np.zeros(len(graph.links), bool)
    members, roles, pattern_links, added = [], [np.empty(0, np.int64)], [], []
    patterns = [pool[at].pattern for at in chosen]
    for pattern in patterns:
        match = matcher.match(pattern)
        members.append(np.flatnonzero(match.nodes.any(0)))
        roles.append((1 << np.arange(len(pattern.labels))) @ match.nodes[:, members[-1]])
        counts = zip(
            pattern.links, (int(is_first(np.sort(own)).sum()) for own in match.links), strict=True
        )
        pattern_links.append([[a, b, t - is_untyped, count] for (a, b, t), count in counts])
        own = matcher.link_mask(match)
        added.append(np.count_nonzero(own & ~covered))
        covered |= own
    items = Items.from_parts((Kind.PATTERN, [nodes]) for nodes in members)
    apart, count = float(distance[np.ix_(chosen, chosen)].sum() / 2), len(chosen)
    notes = []
    if matcher.relation_count > MOST_RELATIONS:
        notes.append(
            f"Labels and link types combine in {matcher.relation_count:,} ways. Patterns are "
            f"made of the commonest {MOST_RELATIONS}."
        )
    return SchemaSummary(
        graph=graph,
        items=items,
        columns={
            "nodes": items.sizes,
            "support": support[chosen],
            "links_added": np.array(added, np.int64),
        },
        metrics={
            "objective": float(
                (1 - alpha) * informative[chosen].sum() + alpha * apart / max(k - 1, 1)
            ),
            "link_share": int(covered.sum()) / max(len(covered), 1),
            "node_share": int(np.count_nonzero(np.bincount(items.members)))
            / max(graph.node_count, 1),
            "diversity": 2 * apart / max(count * (count - 1), 1),
            "candidates": len(pool),
        },
        notes=tuple(notes),
        titles=tuple(_title(graph, labels, pattern) for pattern in patterns),
        options={"label_by": labels.attribute},
        node_labels=[[labels.names[label] for label in pattern.labels] for pattern in patterns],
        pattern_links=pattern_links,
        roles=np.concatenate(roles).astype(np.int32),
        covered=np.bincount(graph.edge_of_link[covered], minlength=graph.edge_count) > 0,
    )


def jaccard_distances(sets: list[np.ndarray]) -> np.ndarray:
    """Between sets that are packed bits, and not empty."""
    shared, packed = np.zeros((len(sets), len(sets))), np.array(sets, np.uint8)
    for start in range(0, packed.shape[-1], BYTES_AT_ONCE):
        bits = np.unpackbits(packed[:, start : start + BYTES_AT_ONCE], 1).astype(np.float32)
        shared += bits @ bits.T
    return 1 - shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared)


def best_pairs(worth: np.ndarray, distance: np.ndarray, k: int) -> list[int]:
    """Greedily, for the sum of the worths plus the pairs' distances over k − 1."""
    if len(worth) <= k:
        return list(range(len(worth)))
    gain = np.add.outer(worth, worth) + distance
    np.fill_diagonal(gain, -np.inf)
    chosen: list[int] = []
    for _ in range(k // 2):
        pair = list(divmod(int(gain.argmax()), len(worth)))
        chosen += pair
        gain[pair], gain[:, pair] = -np.inf, -np.inf
    if k % 2:
        last = worth + distance[chosen].sum(0) / max(k - 1, 1)
        last[chosen] = -np.inf
        chosen.append(int(last.argmax()))
    return chosen


def _title(graph: Graph, labels: Labels, pattern: Pattern) -> str:
    """Such as "song –sungBy→ artist"."""
    names = node_names([labels.names[own] for own in pattern.labels], labels.attribute != NONE)
    tip, types = "–" if graph.direction == "undirected" else "→", graph.links.type_names
    return "; ".join(
        f"{names[a]} {f'–{types[t]}' if types and types[t] else ''}{tip} {names[b]}"
        for a, b, t in pattern.links
    )
