"""The blocks and corrections of a few supernodes, without a pass over those of the others."""

import numpy as np

from explorer.answers import kept
from explorer.graph.index import Index, ascending, spans, starts_of
from explorer.summaries.supernodes import SupernodeSummary


@kept
def _partners(summary: SupernodeSummary) -> Index:
    """The second group of each block, by its first. A place in it is a row of `blocks`."""
    return Index(starts_of(summary.blocks[:, 0]), summary.blocks[:, 1].astype(np.int32))


@kept
def _rows_by_second(summary: SupernodeSummary) -> Index:
    return Index.of(summary.blocks[:, 1])


def block_rows(summary: SupernodeSummary, groups: np.ndarray) -> np.ndarray:
    """The rows of `blocks`, ascending, that have one of these groups at either end."""
    as_first = spans(*_partners(summary).bounds(groups))
    return ascending(np.concatenate([as_first, _rows_by_second(summary).at(groups)]))


def are_superedges(summary: SupernodeSummary, pairs: np.ndarray) -> np.ndarray:
    """For each pair of groups."""
    lesser, greater = pairs.min(1), pairs.max(1)
    found = _partners(summary).holds(lesser, greater)
    found[found] = summary.kept[_partners(summary).first_places(lesser[found], greater[found])]
    return found


@kept
def correction_index(summary: SupernodeSummary) -> tuple[Index, ...]:
    """The rows of `added`, and of `removed`, by the group of their first node."""
    return tuple(Index.of(summary.group[own[:, 0]]) for own in (summary.added, summary.removed))
