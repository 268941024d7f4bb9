"""What one episode says: in a sentence, and in a plot of its rows against the expected ones."""

from functools import cached_property

import numpy as np
from markupsafe import Markup

from explorer.algorithms.signatures import period_of
from explorer.graph.timed import span_of_rows, timed_rows
from explorer.phrases import amount, counted, shorten
from explorer.summaries.episodes import EpisodeSummary
from explorer.summaries.items import Kind
from explorer.time_phrases import DAY, HOUR, MINUTE, YEAR, Clock
from explorer.views import meaning
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.html import render
from explorer.views.time_axis import TimeAxis, tick_of

PLOT_WIDTH, PLOT_HEIGHT, PLOT_BINS = 400, 56, 80
_RATES = {
    "a minute": MINUTE,
    "an hour": HOUR,
    "a day": DAY,
    "a week": 7 * DAY,
    "a month": YEAR / 12,
    "a year": YEAR,
}


class Story:
    """All that it tells is counted from the rows, so a reader can check it in them."""

    def __init__(self, summary: EpisodeSummary, item: int) -> None:
        self.summary, self.item, self.kind = summary, item, summary.items.kind(item)
        self.rows, self.time = timed_rows(summary.graph, "Episodes")
        self.clock, self.intervals = Clock.of(self.rows), summary.intervals_of(item)
        self.start, self.end = self.intervals[0, 0], self.intervals[-1, 1]
        self.signature = summary.signature(item).replace("_", "-")
        self.first_day = "from " * (self.clock.time_bin > DAY) + self.clock.moment(self.start)

    @cached_property
    def held(self) -> np.ndarray:
        return self.summary.entries(self.item)

    @cached_property
    def noun(self) -> str:
        return meaning.row_noun(self.rows, self.held)

    @cached_property
    def background(self) -> np.ndarray:
        return self.summary.background(self.item)

    @cached_property
    def span(self) -> tuple[float, float]:
        return span_of_rows(self.summary.graph) or (self.start, self.end)

    @cached_property
    def elsewhere(self) -> int:
        """The background's rows at other times."""
        starts, ends = self.intervals.T
        times = self.time[self.background]
        is_outside = starts.searchsorted(times, "right") == ends.searchsorted(times)
        return self.rows.number_in(self.background[is_outside & np.isfinite(times)])

    def sentence(self) -> str:
        return " ".join(
            filter(None, [f"{self._what()} {self._when()}.", self._amounts(), self._usual()])
        )

    def _what(self) -> str:
        graph, parts = self.summary.graph, self.summary.items.parts(self.item)
        first, last = (shorten(name, 40) for name in graph.names_of([parts[0][0], parts[-1][-1]]))
        sources, targets = (meaning.counted_nodes(graph, part) for part in (parts[0], parts[-1]))
        rows = counted(self.summary.columns["rows"][self.item], self.noun)
        size = len(parts[0])
        reached = "met" if graph.direction == "undirected" else "reached"
        return {
            Kind.BURST: f"{first} {reached} {last} with {rows}",
            Kind.FAN_OUT: f"{first} {reached} {targets} with {rows}",
            Kind.FAN_IN: f"{sources} {reached} {last} with {rows}",
            Kind.CLIQUE: f"{sources} had {rows} among themselves",
            Kind.BIPARTITE: f"{sources} {reached} the same {len(parts[-1]):,} others with {rows}",
            Kind.RELAY: f"{size - 1:,} steps, one after another, led from {first} to {last}",
            Kind.LOOP: f"{size:,} steps, one after another, led from {first} back to it",
        }[self.kind]

    def _when(self) -> str:
        clock, (starts, ends) = self.clock, self.intervals.T
        period = clock.period(self.start, self.end) + f" ({clock.zone})" * clock.dates
        if len(starts) == 1 and clock.time_bin:
            return f"within {clock.duration(self.end - self.start + 1)}, {period}"
        if len(starts) == 1:
            return (
                f"in {clock.duration(self.end - self.start)}, {period}"
                if self.end > self.start
                else period
            )
        every = period_of(starts, ends - starts)
        every_words = f", every {clock.duration(every).removeprefix('1 ')}," if every else ""
        return f"in {len(starts):,} spells{every_words} {period}"

    def _amounts(self) -> str:
        if self.rows.weight is None:
            return ""
        weights = self.rows.weight[self.held[np.argsort(self.time[self.held], kind="stable")]]
        weights, name = (
            weights[np.isfinite(weights)],
            meaning.weight_name(self.rows),
        )
        if not len(weights):
            return ""
        if self.rows.count is not None:  # only their sums are known
            count = self.rows.number_in(self.held[np.isfinite(self.rows.weight[self.held])])
            return f"The {name} is {amount(weights.sum() / count)} on average."
        if weights.min() == weights.max():
            return f"The {name} is {amount(weights[0])} in each."
        if self.kind in (Kind.RELAY, Kind.LOOP):
            return f"The {name} is {amount(weights[0])} at first and {amount(weights[-1])} at last."
        return f"The {name} lies between {amount(weights.min())} and {amount(weights.max())}."

    def _usual(self) -> str:
        has_direction = self.summary.graph.direction != "undirected"
        who = {
            Kind.BURST: "the pair has",
            Kind.FAN_OUT: "it sends" if has_direction else "it has",
            Kind.FAN_IN: "it receives" if has_direction else "it has",
            Kind.CLIQUE: "the group has",
            Kind.BIPARTITE: "these pairs have",
        }.get(self.kind, "these steps have")
        longest = YEAR / 2 if self.clock.has_units else np.inf
        rest = self.span[1] - self.span[0] - np.diff(self.intervals).sum()
        if self.elsewhere < 10 or not 0 < rest < self.elsewhere * longest:
            few = counted(self.elsewhere, "row") if self.elsewhere else "no rows"
            return f"In the rest of the log {who} {few}."
        rate = self.elsewhere / rest
        units = (
            _RATES
            if self.clock.has_units
            else {f"in {10**p:,} step{'s' * (p > 0)}": 10.0**p for p in range(19)}
        )
        words, unit = next(
            (one for one in units.items() if rate * one[1] >= 1.5), [*units.items()][-1]
        )
        return f"At other times {who} {counted(round(rate * unit), 'row')} {words} on average."

    def plot(self, style: str) -> Markup:
        """Around the episode: its rows, the background's others, and what the rhythm predicts."""
        (first, last), tick = self.span, tick_of(self.time)
        pad = max((self.end - self.start) * (1.5 if len(self.intervals) == 1 else 0.2), 15 * tick)
        ends = max(self.start - pad, first), min(self.end + pad, last)
        axis = TimeAxis.over(self.clock, *ends, PLOT_BINS, tick)
        own, every = axis.counts(self.rows, self.held), axis.counts(self.rows, self.background)
        knots, elapsed = self.summary.rhythm.T
        inside = np.diff(
            np.interp(self.intervals + np.array([0, tick - self.rows.bin_reach]), knots, elapsed)
        ).sum()
        expected = (
            np.diff(np.interp(axis.edges, knots, elapsed)) * self.elsewhere / max(1 - inside, 0.01)
        )
        top, step = max(every.max(), expected.max(), 1), PLOT_WIDTH / axis.count

        def bars(counts: np.ndarray) -> str:
            tall = np.maximum(counts / top * PLOT_HEIGHT, 1.5)
            return "".join(
                f"M{at * step:.1f} {PLOT_HEIGHT}v-{tall[at]:.1f}h{0.85 * step:.1f}V{PLOT_HEIGHT}z"
                for at in np.flatnonzero(counts)
            )

        heights = PLOT_HEIGHT * (1 - expected / top)
        return render(
            "episode_plot",
            width=PLOT_WIDTH,
            height=PLOT_HEIGHT,
            colour=GLYPH_STYLES[style].colour,
            own=bars(own),
            others=bars(every * (every > own)),
            expected=f"M0 {heights[0]:.1f}" + "".join(f"V{y:.1f}h{step:.2f}" for y in heights),
            scale=f"Up to {counted(every.max(), 'row')} in {self.clock.duration(axis.width)}",
            first=axis.words(axis.start),
            last=axis.end_words(axis.edges[-1]),
        )
