"""Episodes that tell nothing new: those that repeat the rows of others, or only answer them."""

from dataclasses import replace

import numpy as np

from explorer.methods.episodes.episode import Episode
from explorer.methods.episodes.log import Log
from explorer.summaries.episodes import IN_ORDER, steps_of
from explorer.summaries.items import Kind

_ONE_WAY = (Kind.BURST, Kind.FAN_OUT, Kind.FAN_IN, Kind.BIPARTITE)


def without_repeats(episodes: list[Episode], log: Log) -> list[Episode]:
    """An episode earns its bits from free events, but holds all that lie in it."""
    is_held, kept = np.zeros(len(log.time), bool), []
    for episode in episodes:
        events = log.events_between(episode.sources, episode.targets, episode.intervals)
        if episode.kind in IN_ORDER:
            steps = steps_of(episode.kind, episode.sources, log.node_count)
            events = events[steps[log.source[events]] == log.target[events]]
        if 2 * log.count[events[is_held[events]]].sum() < log.count[events].sum():
            is_held[log.with_mirrors(events)] = True
            kept.append(episode)
    return kept


def without_replies(episodes: list[Episode], log: Log) -> list[Episode]:
    """An exchange is listed once, by the side that began it, with the bits of its more unusual
    side. The best come first."""
    rows = {one: log.count[one.events].sum() for one in episodes}
    bits: dict[Episode, float] = {}
    for one in sorted(episodes, key=lambda one: (one.intervals[0, 0], -rows[one])):
        causes = (old for old in bits if rows[old] >= rows[one] and _answers(one, old, log))
        listed = next(causes, one)
        bits[listed] = max(bits.get(listed, 0), one.bits)
    kept = [replace(one, bits=bits[one]) for one in episodes if one in bits]
    return sorted(kept, key=lambda one: -one.bits)


def _answers(reply: Episode, cause: Episode, log: Log) -> bool:
    """Whether most of its rows run back between the cause's members, while that goes on."""
    if reply.kind not in _ONE_WAY or cause.kind not in _ONE_WAY:
        return False
    if reply.intervals[0, 0] > cause.intervals[-1, 1]:
        return False
    back = log.events_between(cause.targets, cause.sources, cause.intervals)
    shared = np.intersect1d(back, reply.events)
    return bool(2 * log.count[shared].sum() > log.count[reply.events].sum())
