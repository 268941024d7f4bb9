"""SNAP and k-SNAP: split the kinds of node by the groups that their members are linked to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from explorer.compiled import kernel
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.methods.attributes import SnapOptions
from explorer.methods.node_attributes import Coded, chosen, group_values, kinds_of, recorded
from explorer.methods.unlinked import bisimilar
from explorer.options import option
from explorer.progress import Progress, stage
from explorer.summaries.attribute_groups import Arcs, AttributeGroupSummary, Relations
from explorer.summaries.contract import Exhibit
from explorer.summaries.directed import matrix_of

_LISTED_RELATIONS = 25
_MOST_EXPLAINED_GROUPS = 200


def summarize(graph: Graph, options: SnapOptions, progress: Progress) -> AttributeGroupSummary:
    columns, notes = chosen(graph, options.attributes, options.k)
    arcs, kind = Arcs.of(graph, options.edge_types), kinds_of(columns, graph.node_count)
    keeps_kinds = options.k is None and options.split == "none"
    group = kind if keeps_kinds else snap(arcs, kind, stage(progress, 0, 0.3))
    if options.k is not None and options.k <= group.max(initial=0):
        group = k_snap(arcs, kind, options.k, stage(progress, 0.3, 0.8))
    summary = kind_summary(graph, arcs, columns, kind, group, stage(progress, 0.8, 1))
    return replace(summary, notes=notes, options=recorded(columns))


def snap(arcs: Arcs, kind: np.ndarray, progress: Progress) -> np.ndarray:
    """The coarsest split of the kinds in which a group's members link to the same groups.

    With types, a node points to a stand-in for each of its types, which points on to the heads.
    """
    n, tail, head, labels = len(kind), arcs.tail, arcs.head, kind
    if arcs.type_count > 1:
        keys, stand_in = np.unique(tail * arcs.type_count + arcs.type, return_inverse=True)
        owner, type_ = np.divmod(keys, arcs.type_count)
        tail, head = np.append(owner, n + stand_in), np.append(n + np.arange(len(keys)), head)
        labels = np.append(kind, kind.max(initial=0) + 1 + type_)
    return bisimilar(matrix_of(tail, head, len(labels)), labels, progress)[:n]


def drill_down(arcs: Arcs, kind: np.ndarray) -> Iterator[tuple[np.ndarray, Relations, Arcs]]:
    """The kinds, and then k-SNAP's groups for each greater k, until nothing is left to split.

    With each come its relations, and the arcs that are enough to tell them.
    """
    group = kind
    while True:
        few = _one_for_each_contact(arcs, group)
        found = Relations.of(few, group)
        yield group, found, few
        worth = found.exceptions * (found.left_out > 0)
        if not worth.any():
            return
        p, q, type_ = found.rows[worth.argmax(), :3]
        linked = np.zeros(len(group), bool)
        linked[few.tail[(group[few.head] == q) & (few.type == type_)]] = True
        group = np.where((group == p) & ~linked, np.int32(len(found.sizes)), group)


def _one_for_each_contact(arcs: Arcs, group: np.ndarray) -> Arcs:
    """Of a node's arcs of one type into one group, only the first."""
    latest = np.full((group.max(initial=0) + 1, arcs.type_count), -1)
    at = _first_contacts(arcs.tail, arcs.head, arcs.type, group, latest)
    return Arcs(arcs.tail[at], arcs.head[at], arcs.type[at], arcs.type_names)


@kernel
def _first_contacts(
    tail: np.ndarray, head: np.ndarray, type_: np.ndarray, group: np.ndarray, latest: np.ndarray
) -> np.ndarray:
    firsts, count = np.empty(len(tail), np.int64), 0
    for arc in range(len(tail)):
        firsts[count], contact = arc, (group[head[arc]], type_[arc])
        count += latest[contact] != tail[arc]
        latest[contact] = tail[arc]
    return firsts[:count]


def k_snap(arcs: Arcs, kind: np.ndarray, k: int, progress: Progress) -> np.ndarray:
    kinds, group = int(kind.max(initial=0)) + 1, kind
    if k < kinds:
        raise UserError(
            f"These attributes give {kinds:,} kinds of node, so there cannot be fewer groups than "
            f"that. Raise {option('k')} to {kinds}, or choose fewer attributes."
        )
    for done, (group, *_) in enumerate(islice(drill_down(arcs, kind), k - kinds + 1)):  # noqa: B007
        progress(done / (k - kinds + 1), f"Splitting {kinds + done:,} groups")
    return group


def kind_summary(
    graph: Graph,
    arcs: Arcs,
    columns: Sequence[Coded],
    kind: np.ndarray,
    group: np.ndarray,
    progress: Progress,
) -> AttributeGroupSummary:
    summary = AttributeGroupSummary.of(
        graph, group, "uniform", rank_by=lambda groups: groups.sizes, progress=progress
    ).related(arcs, kind)
    first = summary.items.members[summary.items.starts[:-1]]
    summary = replace(summary, values=group_values(columns, summary.items))
    summary = replace(summary, titles=_titles(summary, kind[first]))
    return replace(summary, exhibits=(_strongest(summary),))


def _titles(summary: AttributeGroupSummary, kind: np.ndarray) -> tuple[str, ...]:
    """A group's values and, if others have them too, the link or the member that sets it apart."""
    titles, siblings = list(summary.member_titles()), np.bincount(kind)[kind]
    is_crowd = summary.items.sizes > 1
    reasons = dict.fromkeys(np.flatnonzero(is_crowd & (siblings == 1)).tolist(), "")
    if len(titles) <= _MOST_EXPLAINED_GROUPS:
        rows, linked = summary.relation_rows, np.zeros((len(titles), len(titles)))
        np.maximum.at(linked, (rows[:, 0], rows[:, 1]), rows[:, 3])
        for item in np.flatnonzero(is_crowd & (siblings > 1)).tolist():
            if reason := _reason(item, kind == kind[item], linked, summary.items.sizes):
                reasons[item] = f", {reason}"
    for item, reason in reasons.items():
        titles[item] = summary.kind_title(item) + reason
    return tuple(titles)


def _reason(item: int, same_kind: np.ndarray, linked: np.ndarray, sizes: np.ndarray) -> str:
    """Up to two facts that hold for all of a group, and for all of no other group of its kind."""
    share = linked / sizes[:, None]
    own, rivals = share[item], same_kind & (np.arange(len(sizes)) != item)
    if not own.any():
        return "with no links"
    facts = []
    for _ in range(2):
        differs = (share[rivals] != own) & np.isin(own, (0, 1))
        other = int((differs * (1 + abs(share[rivals] - own))).sum(0).argmax())
        whom = "each other" if other == item else f"#{other + 1}"
        facts.append(f"{'' if own[other] else 'not '}linked to {whom}")
        rivals[rivals] = ~differs[:, other]
        if not rivals.any():
            return " and ".join(facts)
    return ""


def _strongest(summary: AttributeGroupSummary) -> Exhibit:
    found, sizes, types = summary.relations, summary.items.sizes, summary.edge_types
    best = np.lexsort((-found.rows[:, 3:].sum(1), ~found.strong))
    best = best[found.once[best]][:_LISTED_RELATIONS]
    rows: list[list[str | float]] = [
        [
            *(f"#{item + 1} {summary.titles[item]}" for item in (p, q)),
            *types[type_ : type_ + 1],
            f"{there:,} of {sizes[p]:,}",
            f"{back:,} of {sizes[q]:,}",
            round(100 * float(share), 1),
        ]
        for (p, q, type_, there, back), share in zip(
            found.rows[best].tolist(), found.participation[best], strict=True
        )
    ]
    counts = ["Of the first", "Of the second", "Participation, %"]
    return {
        "title": "The main links between groups",
        "caption": "How many members of each group have a neighbour in the other. Strong links "
        "come first, and then those with most nodes.",
        "header": ["First group", "Second group", *["Edge type"] * bool(types), *counts],
        "rows": rows,
    }
