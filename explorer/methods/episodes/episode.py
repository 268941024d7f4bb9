"""One finding of the search, and when two are really one."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.methods.episodes.rhythm import Rhythm
from explorer.summaries.episodes import IN_ORDER
from explorer.summaries.items import Kind

KIND_BITS = np.log2(7)
"""To say which shape it has."""
LEAST_BITS = 10
"""Less is too near to chance to be worth anyone's attention."""


@dataclass(frozen=True, eq=False)
class Episode:
    kind: Kind
    sources: np.ndarray
    """Ascending; in a relay or loop, in the order of its steps."""
    targets: np.ndarray
    """The same as `sources` in a clique, relay or loop."""
    intervals: np.ndarray
    bits: float
    events: np.ndarray
    """Those that earned the bits."""


def joined(old: Episode, new: Episode, rhythm: Rhythm) -> Episode | None:
    """Both as one, if the new one repeats the old, or is the same fan and adds no spell."""
    if old.kind != new.kind:
        return None
    if old.kind in IN_ORDER:
        return _sum(old, new, rhythm) if np.array_equal(old.sources, new.sources) else None
    ends = [(old.sources, new.sources), (old.targets, new.targets)]
    hubs, spokes = ends[:: -1 if old.kind == Kind.FAN_IN else 1]
    if not _are_alike(*hubs):
        return None
    both = replace(
        _sum(old, new, rhythm), sources=np.union1d(*ends[0]), targets=np.union1d(*ends[1])
    )
    if old.kind == Kind.BIPARTITE and np.isin(both.sources, both.targets).any():
        return None
    spells = max(len(old.intervals), len(new.intervals))
    goes_on = old.kind in (Kind.FAN_IN, Kind.FAN_OUT) and len(both.intervals) <= spells
    return both if goes_on or _are_alike(*spokes) else None


def _are_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether they have more nodes in common than not."""
    return 3 * len(set(first.tolist()).intersection(second.tolist())) > len(first) + len(second)


def _sum(old: Episode, new: Episode, rhythm: Rhythm) -> Episode:
    """A pause that is no longer than the intervals on either side of it is closed."""
    both = np.concatenate([old.intervals, new.intervals])
    both = both[np.argsort(both[:, 0])]
    starts, ends, lengths = both[:, 0], np.maximum.accumulate(both[:, 1]), rhythm.lengths(both)
    is_pause = starts[1:] - ends[:-1] > np.minimum(lengths[1:], lengths[:-1]) + rhythm.widths[0]
    intervals = np.column_stack([starts[np.r_[True, is_pause]], ends[np.r_[is_pause, True]]])
    events = np.concatenate([old.events, new.events])
    return replace(old, intervals=intervals, bits=old.bits + new.bits, events=events)
