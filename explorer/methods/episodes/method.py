"""The method: from a graph's timed rows to its ranked episodes."""

from dataclasses import replace

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph, Rows
from explorer.graph.timed import timed_rows
from explorer.methods.episodes import EpisodeOptions
from explorer.methods.episodes.episode import Episode
from explorer.methods.episodes.habits import Habits
from explorer.methods.episodes.log import Log
from explorer.methods.episodes.overlaps import without_repeats, without_replies
from explorer.methods.episodes.rhythm import Rhythm
from explorer.methods.episodes.search import Search
from explorer.options import option
from explorer.phrases import counted
from explorer.progress import Progress, stage
from explorer.summaries.episodes import EpisodeSummary
from explorer.summaries.items import Items, Kind
from explorer.time_phrases import Clock

MOST_ROWS = 2**31 - 1
"""The search counts them in 32 bits."""


def summarize(graph: Graph, options: EpisodeOptions, progress: Progress) -> EpisodeSummary:
    progress(0.0, "Putting the rows in order")
    rows, time = timed_rows(graph, "Episodes")
    is_timed = np.isfinite(time)
    entries = np.flatnonzero(is_timed & (rows.source != rows.target))
    notes = []
    if untimed := rows.number_in(np.flatnonzero(~is_timed)):
        notes.append(f"Left out: {counted(untimed, 'row')} without a time.")
    if rows.time_bin:
        notes.append(
            f"The rows were counted in bins of {Clock.of(rows).length(rows.time_bin)}. An episode "
            "takes whole bins, and the order of the rows within one is not known."
        )
    if len(rows) > MOST_ROWS:
        raise UserError(
            f"Episodes takes at most {MOST_ROWS:,} rows. Keep a period, with {option('since')}."
        )
    if not len(entries) or np.ptp(time[entries]) == 0:
        return EpisodeSummary.of(graph, Items.from_parts([]), [], [], np.zeros((0, 2)), notes)
    log = Log.of(graph, entries)
    rhythm = Rhythm.of(log)
    found = Search(Habits(log, rhythm), options.episodes).run(stage(progress, 0.15, 0.98))
    searched = len(found)
    found = without_replies(found, log)
    if replies := searched - len(found):
        notes.append(f"Left out: {counted(replies, 'episode')} of replies to a listed one.")
    found = without_repeats(found, log)
    if log.is_mirrored:
        found = [_as_written(one, rows) for one in found]
    items = Items.from_parts(
        (one.kind, [one.sources, one.targets][: EpisodeSummary.PARTS[one.kind]]) for one in found
    )
    intervals = [one.intervals + np.array([0, rows.bin_reach]) for one in found]
    bits = [one.bits for one in found]
    return EpisodeSummary.of(graph, items, intervals, bits, _kept_knots(rhythm, found), notes)


def _as_written(episode: Episode, rows: Rows) -> Episode:
    """An undirected episode, turned the way in which the file writes most of its pairs' rows."""
    sources, targets = episode.sources, episode.targets
    there, back = rows.among(sources, targets), rows.among(targets, sources)
    if rows.number_in(there) >= rows.number_in(back):
        return episode
    kind = Kind.FAN_IN if episode.kind == Kind.FAN_OUT else episode.kind
    return replace(episode, kind=kind, sources=targets, targets=sources)


def _kept_knots(rhythm: Rhythm, episodes: list[Episode]) -> np.ndarray:
    """Enough of the rhythm to plot: every hour around an episode, and fewer elsewhere."""
    is_kept = np.arange(len(rhythm.knots)) % (len(rhythm.knots) // 2000 + 1) == 0
    is_kept[-1] = True
    for at in rhythm.knots.searchsorted([one.intervals[0, 0] for one in episodes]):
        is_kept[max(at - 36, 0) : at + 60] = True
    return np.column_stack([rhythm.knots, rhythm.elapsed])[is_kept]
