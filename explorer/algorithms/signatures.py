"""How something lies in time, by the five signatures of TimeCrunch (Shah et al., KDD 2015).

There they come from the shortest code for a set of snapshots. Here they follow from plain rules.
"""

import numpy as np

from explorer.time_phrases import DAY, HOUR, MINUTE

SIGNATURES = ("one_shot", "ranged", "periodic", "flickering", "constant")
ONE_SHOT, RANGED, PERIODIC, FLICKERING, CONSTANT = range(5)
MOSTLY = 0.8
MOST_SNAPSHOTS = 200
ROWS_EACH = 4
"""A snapshot that expects so many rows is rarely empty by chance."""


def snapshot_length(span: float, has_dates: bool) -> float:
    """The unit in which a log is looked at: of a calendar, or a whole number of steps."""
    least = span / MOST_SNAPSHOTS
    if has_dates:
        units = (unit for unit in (1.0, MINUTE, HOUR, DAY, 7 * DAY) if unit >= least)
        return float(next(units, np.ceil(least / (7 * DAY)) * 7 * DAY))
    return float(np.ceil(least)) if span > 1 else least


def signature_of(starts: np.ndarray, lengths: np.ndarray, whole: float, brief: float) -> int:
    """Of ascending intervals in a log as long as `whole`. What lasts `brief` happens once."""
    extent = starts[-1] + lengths[-1] - starts[0]
    if lengths.sum() >= MOSTLY * whole:
        return CONSTANT
    if period_of(starts, lengths):
        return PERIODIC
    if extent <= brief:
        return ONE_SHOT
    return RANGED if lengths.sum() >= MOSTLY * extent else FLICKERING


def period_of(starts: np.ndarray, lengths: np.ndarray) -> float:
    """The time between regular starts, of which a few may be skipped; or else 0."""
    gaps = np.diff(starts)
    if len(gaps) < 2:
        return 0.0
    period = float(np.sort(gaps)[(len(gaps) - 1) // 2])
    if len(gaps) < 4 and period < 5 * np.median(lengths):  # so few and so close, it may be chance
        return 0.0
    beats = np.rint(gaps / period)
    on_beat = (beats >= 1) & (abs(gaps / period - beats) <= 0.12)
    is_regular = on_beat.mean() >= MOSTLY and (on_beat & (beats == 1)).mean() > 0.5
    return period if is_regular else 0.0


def signature_of_counts(counts: np.ndarray, is_live: np.ndarray) -> int:
    """Of rows counted by snapshot. The log itself is silent where it is not `is_live`.

    What is steady but thin has gaps by chance, so it is looked at again in longer snapshots.
    """
    signature, active = _signature_of_snapshots(counts, is_live), np.flatnonzero(counts)
    extent = active[-1] + 1 - active[0]
    longer = int(np.ceil(ROWS_EACH * extent / counts.sum()))
    if signature == FLICKERING and 1 < longer <= extent / 4:
        cuts = np.arange(0, len(counts), longer)
        coarse = np.add.reduceat(counts, cuts), np.logical_or.reduceat(is_live, cuts)
        if (steady := _signature_of_snapshots(*coarse)) in (CONSTANT, RANGED):
            return steady
    return signature


def _signature_of_snapshots(counts: np.ndarray, is_live: np.ndarray) -> int:
    """It is present in a snapshot that has a tenth of the rows of its typical one."""
    is_present = counts >= (counts @ counts) / counts.sum() / 10
    if is_present[is_live].mean() >= MOSTLY:
        return CONSTANT
    edges = np.flatnonzero(np.diff(is_present, prepend=False, append=False))
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    within = slice(edges[0], edges[-1])
    if (
        len(starts) > 1
        and is_present[within].sum() >= MOSTLY * (is_live | is_present)[within].sum()
    ):
        return RANGED
    return signature_of(starts, lengths, np.inf, 1)
