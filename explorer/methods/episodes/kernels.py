"""The inner loops of the search."""

import numpy as np

from explorer.compiled import kernel
from explorer.methods.episodes.log import Side
from explorer.summaries.lists import lower_bound

FEW = 3
"""The fewest partners, rows or steps that make a shape."""
SAMPLED, LOOKED_AT = 32, 256
"""The search for others in lockstep follows so many targets, among so many events of a node."""


@kernel
def scan_windows(
    side: Side, nodes: np.ndarray, grid: tuple[float, float, float, float], keep: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Cut these nodes' events into windows, and the windows into periods.

    A window has three *sizes*: its partners, the most rows on one pair, and the most moments in
    which one pair is active. Gives a row (largest sizes, node, start) for each active period and,
    if `keep`, a row (sizes, all rows, bits of odd amounts, partners who last came together too,
    period's row, start, first event's place, place of an event of the busiest pair) for each
    window of some size.
    """
    origin, width, period, moment = grid
    total = widest = 0
    for node in nodes:
        total += side.starts[node + 1] - side.starts[node]
        widest = max(widest, side.partners[node])
    peaks, windows = np.empty((total, 5)), np.empty((total * keep, 10))
    on_pair = np.empty((widest, 3))
    peak, kept = -1, 0
    for node in nodes:
        at, last, period_end = side.starts[node], side.starts[node + 1], -np.inf
        while at < last:
            first, opening = at, side.time[at]
            start = origin + np.floor((opening - origin) / width) * width
            partners, most, longest, rows, busiest, odd = 0.0, 0.0, 0.0, 0.0, 0, 0.0
            echoes, met = 0.0, np.inf
            while at < last and (at == first or side.time[at] < start + width):
                other, time = side.which[at], side.time[at]
                if side.before[at] < opening:
                    partners += 1
                    echoes += abs(side.before[at] - met) < width
                    met = side.before[at]
                    on_pair[other, 0], on_pair[other, 1], on_pair[other, 2] = 0, 0, -np.inf
                on_pair[other, 0] += side.rows[at]
                if time >= on_pair[other, 2] + moment:
                    on_pair[other, 1] += 1
                    on_pair[other, 2] = time
                if on_pair[other, 0] > most:
                    most, busiest = on_pair[other, 0], at
                longest = max(longest, on_pair[other, 1])
                rows += side.rows[at]
                odd += side.oddness[at]
                at += 1
            if start >= period_end:
                peak += 1
                period_end = origin + (np.floor((start - origin) / period) + 1) * period
                for column, value in enumerate((1.0, 1.0, 1.0, float(node), period_end - period)):
                    peaks[peak, column] = value
            for column, value in enumerate((partners, most, longest)):
                peaks[peak, column] = max(peaks[peak, column], value)
            if keep and max(partners, most) >= FEW:
                odd *= odd / (at - first) / np.log(4)
                counts = partners, most, longest, rows, odd, echoes
                places = float(peak), start, float(first), float(busiest)
                for column, value in enumerate(counts + places):
                    windows[kept, column] = value
                kept += 1
    return peaks[: peak + 1], windows[:kept]


@kernel
def log_sums_by_period(peaks: np.ndarray, origin: float, length: float) -> np.ndarray:
    """For each period, the sums of the logarithms of its peaks' three sizes, and their number."""
    latest = origin
    for row in range(len(peaks)):
        latest = max(latest, peaks[row, 4])
    sums = np.zeros((int(np.rint((latest - origin) / length)) + 1, 4))
    for row in range(len(peaks)):
        period = int(np.rint((peaks[row, 4] - origin) / length))
        sums[period, 3] += 1
        for column in range(3):
            if peaks[row, column] != 1:  # most are
                sums[period, column] += np.log(peaks[row, column])
    return sums


@kernel
def clump_sizes(
    node: np.ndarray, peak: np.ndarray, everyone: float, often: int, slack: float
) -> np.ndarray:
    """For each of the peaks, which come node by node, the usual one of its node.

    That is the mean in which each counts by its size, which is the dispersion of a sum of such
    clumps. A node is given `FEW` more days like `everyone`'s. Peaks are first cut down to what it
    has reached on `FEW` days, and to `slack` times what it has reached on `often` days.
    """
    usual, highest, first = np.empty(len(node)), np.full(often, everyone), 0
    while first < len(node):
        after = first
        while after < len(node) and node[after] == node[first]:
            value = peak[after]
            after += 1
            for place in range(min(after - first, often) if value > highest[-1] else 0):
                highest[place], value = max(highest[place], value), min(highest[place], value)
        cap = min(highest[FEW - 1], slack * highest[-1])
        total, squares = FEW * everyone, FEW * everyone**2
        for at in range(first, after):
            total += min(peak[at], cap)
            squares += min(peak[at], cap) ** 2
        highest[: after - first] = everyone
        usual[first:after], first = squares / total, after
    return usual


@kernel
def lockstep_bits(
    out: Side,
    into: Side,
    nodes: np.ndarray,
    places: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    width: float,
    pause: float,
    shares: np.ndarray,
) -> np.ndarray:
    """For each window of a source, roughly what it saves to name the other sources that reach
    several of its targets then. Only pairs that have been quiet for a `pause` count."""
    bits, pairs = np.zeros(len(nodes)), out.partners.sum()
    common, saved = np.zeros(len(out.partners), np.int64), np.zeros(len(out.partners))
    met = np.empty(SAMPLED * LOOKED_AT, np.int64)
    for i in range(len(nodes)):
        start, end, count, targets = starts[i], starts[i] + width, 0, 0
        quiet = start - pause
        for at in range(places[i], min(places[i] + LOOKED_AT, out.starts[nodes[i] + 1])):
            if out.time[at] >= end or targets == SAMPLED:
                break
            if out.before[at] >= quiet:
                continue
            target, targets = out.other[at], targets + 1
            last = into.starts[target + 1]
            low = lower_bound(into.event, into.starts[target], last, firsts[i])
            each = -np.log2(shares[i] * into.partners[target] / pairs)
            for far in range(low, min(low + LOOKED_AT, last)):
                if into.time[far] >= end:
                    break
                source = into.other[far]
                if into.before[far] < quiet and source != nodes[i]:
                    met[count] = source
                    count += common[source] == 0
                    common[source] += 1
                    saved[source] += each
        for source in met[:count]:
            if common[source] >= max(FEW, targets / FEW):
                own = out.partners[source]
                bits[i] += max(
                    saved[source] - common[source] * np.log2(own) + np.log2(own / pairs), 0
                )
            common[source], saved[source] = 0, 0.0
    return bits


@kernel
def pair_habits(
    log: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    pairs: np.ndarray,
    start: float,
    end: float,
    inside: float,
    gaps: tuple[float, float],
) -> np.ndarray:
    """Each pair's visits, rows and moments. A visit and a moment begin with an event and last
    `gaps`. Events from `start` to `end` count `inside` each."""
    starts, by_pair, time, count = log
    found = np.zeros((3, len(pairs)))
    for i, pair in enumerate(pairs):
        visit = moment = -np.inf
        for event in by_pair[starts[pair] : starts[pair + 1]]:
            weight = inside if start <= time[event] <= end else 1.0
            found[1, i] += weight * count[event]
            if time[event] >= visit + gaps[0]:
                visit = time[event]
                found[0, i] += weight
            if time[event] >= moment + gaps[1]:
                moment = time[event]
                found[2, i] += weight
    return found


@kernel
def best_runs(time: np.ndarray, gain: np.ndarray, rate: float, cost: float) -> np.ndarray:
    """The runs of events, as rows (first, last), with the most gain, less `rate` for each unit of
    time within a run and `cost` for each run: Viterbi's algorithm on two states."""
    opens, closes = np.zeros(len(time), np.bool_), np.zeros(len(time), np.bool_)
    within, without = -np.inf, 0.0
    for i in range(len(time)):
        going_on = within - rate * (time[i] - time[max(i - 1, 0)])
        opens[i] = without - cost > going_on
        within = max(going_on, without - cost) + gain[i]
        closes[i] = within > without
        without = max(within, without)
    runs, count, i = np.empty((len(time), 2), np.int64), 0, len(time) - 1
    while i >= 0:
        if closes[i]:
            runs[count, 1] = i
            while not opens[i]:
                i -= 1
            runs[count, 0] = i
            count += 1
        i -= 1
    return runs[:count][::-1]
