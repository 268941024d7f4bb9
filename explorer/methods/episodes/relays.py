"""Relays and loops: each step leaves a node soon after the last one arrived, with about its amount.

A step is worth the likelihood ratio of "this row passes that one on" to the node's own habits. The
best chain from every event follows by dynamic programming, from the last event back.
"""

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import kernel
from explorer.methods.episodes.episode import KIND_BITS, Episode
from explorer.methods.episodes.habits import Habits
from explorer.methods.episodes.kernels import FEW
from explorer.methods.episodes.log import Side
from explorer.summaries.items import Kind

LOOKAHEAD = 8
"""With amounts, a step may be any of so many next rows of its node. Without, it is the next."""
CLOSEST, FARTHEST = 0.002, 0.15
"""The range of differences that count as about the same amount, in natural logarithms."""


class Relays:
    def __init__(self, habits: Habits, is_free: np.ndarray) -> None:
        log, rhythm = habits.log, habits.rhythm
        self.habits, self.is_free, out = habits, is_free, log.sides[0]
        # How much likelier its source's habits make each pair than its target's short name does.
        own = np.diff(out.starts)[log.pair_source]
        others = (np.diff(log.pair_starts) - 1) * np.exp2(habits.naming_bits[1][log.pair_target])
        partner_bits = np.log2(own / (others + out.partners[log.pair_source]))
        size, below = np.empty(0), np.empty(0)
        if log.amount is not None:  # the amount may vouch for a step to a usual partner
            partner_bits = np.logaddexp2(partner_bits, 0) - 1
            is_known = np.isfinite(log.amount) & (log.amount > 0)
            size = np.log(log.amount, out=np.full(len(log.time), np.nan), where=is_known)
            size -= size[is_known].min(initial=0)
            counts = np.bincount((size[is_known] / CLOSEST).astype(np.int64))
            below = np.r_[0, np.cumsum(counts)] / max(counts.sum(), 1)
        sizes = size, size[out.event] if len(size) else size, below
        elapsed = np.interp(log.time, rhythm.knots, rhythm.elapsed)
        self.bits, self.next = _best_chains(
            out,
            (log.source, log.target, log.pair),
            (log.time, elapsed),
            sizes,
            partner_bits,
            rhythm.widths[0],
            rhythm.span,
        )
        self.first_bits = np.log2(len(log.time)) + KIND_BITS

    def starts(self, most: int) -> list[int]:
        """The events that begin the best chains. Closing a loop may yet save a node's name."""
        hopeful = np.flatnonzero(self.bits > self.first_bits - np.log2(self.habits.log.node_count))
        hopeful = hopeful[self.next[hopeful] >= 0]
        return hopeful[np.argsort(-self.bits[hopeful], kind="stable")[:most]].tolist()

    def follow(self, event: int) -> Episode | None:
        """The chain from this event, until it meets a taken event or one of its own nodes."""
        log, kind = self.habits.log, Kind.RELAY
        events: list[int] = []
        place = {int(log.source[event]): 0}
        while event >= 0 and self.is_free[event]:
            node = int(log.target[event])
            if lead := place.get(node, 0):  # it leads into a loop, which is an episode of its own
                events, place = events[:lead], dict(list(place.items())[: lead + 1])
                break
            events.append(event)
            if node in place:
                kind = Kind.LOOP
                break
            place[node], event = len(place), self.next[event]
        if len(events) < FEW:
            return None
        nodes, bits = np.array(list(place)), self.bits[events[0]] - self.bits[events[-1]]
        if kind == Kind.LOOP and log.pair_rows[log.pair[events[-1]]] == log.count[events[-1]]:
            bits += self.habits.naming_bits[1][nodes[0]]
        interval = log.time[[[events[0], events[-1]]]]
        return Episode(
            kind, nodes, nodes, interval, float(bits - self.first_bits), np.array(events)
        )


@kernel
def _best_chains(
    out: Side,
    events: tuple[np.ndarray, np.ndarray, np.ndarray],
    times: tuple[np.ndarray, np.ndarray],
    sizes: tuple[np.ndarray, np.ndarray, np.ndarray],
    partner_bits: np.ndarray,
    moment: float,
    span: float,
) -> tuple[np.ndarray, np.ndarray]:
    """For each event, the bits of the best steps after it, and the first of them or -1.

    `sizes` has the logarithms of the amounts: by event, and in the order of `out`; and then the
    share of them that lies below each multiple of `CLOSEST`.
    """
    (source, target, pair), (time, elapsed), (size, out_size, below) = events, times, sizes
    bits, following = np.zeros(len(time)), np.full(len(time), -1, np.int64)
    # Pauses and differences are coded evenly in their logarithms, and going on costs a bit.
    step_bits = 1 + np.log2(np.log(span / moment) + 1)
    step_bits += np.log2(np.log(FARTHEST / CLOSEST)) if len(size) else 0.0
    later, unseen = out.starts[1:].copy(), len(time) - 1
    for event in range(len(time) - 1, -1, -1):
        while time[unseen] > time[event]:
            later[source[unseen]] -= 1
            unseen -= 1
        prefetch(later, target[max(event - 16, 0)])
        prefetch(out.starts, target[max(event - 16, 0)])
        soon = later[target[max(event - 8, 0)]]
        prefetch(out_size, soon)
        prefetch(out.other, soon)
        prefetch(out.event, soon)
        prefetch(out.time, soon)
        node = target[event]
        first, end = out.starts[node], out.starts[node + 1]
        for at in range(later[node], min(later[node] + (LOOKAHEAD if len(size) else 1), end)):
            apart = abs(out_size[at] - size[event]) if len(size) else 0.0
            if out.other[at] == source[event] or not apart <= FARTHEST:
                continue
            step, pause = out.event[at], max(out.time[at] - time[event], moment)
            share = max(elapsed[step] - elapsed[event], (step - event) / len(time), moment / span)
            low, high = max(at - 2, first), min(at + 2, end - 1)
            lately = pause * (high - low) / (out.time[high] - out.time[low] + moment)
            chance = max(share * (end - first), lately)
            if len(size):
                reach = max(apart, CLOSEST)
                top = min(int((size[event] + reach) / CLOSEST) + 1, len(below) - 1)
                chance *= below[top] - below[max(int((size[event] - reach) / CLOSEST), 0)]
            worth = bits[step] + partner_bits[pair[step]] - np.log2(chance) - step_bits
            if worth > bits[event]:
                bits[event], following[event] = worth, step
    return bits, following
