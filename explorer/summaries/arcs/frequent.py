"""Labelled patterns that many graphs of a collection have."""

from dataclasses import dataclass
from typing import Any

from explorer.phrases import counted, percent
from explorer.summaries.arcs.patterns import PatternSummary
from explorer.summaries.contract import Column, Headline


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class FrequentSummary(PatternSummary):
    """A pattern's instances are examples: one from each graph, unless it shares a node."""

    SHAPE = "frequent"
    COLUMNS = (
        Column("graphs", "Graphs", "The graphs in which it was verified."),
        Column("share", "Share", "Their share of all the graphs.", "share"),
        Column("links", "Links", "The links of the pattern."),
    )

    found_in: list[list[str]]
    """For each pattern, its graphs: the column's values, or a node of each component."""

    def is_sound(self) -> bool:
        counts = [len(names) for names in self.found_in]
        return counts == self.columns["graphs"].tolist() and super().is_sound()

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline.counting(
                metrics["frequent_patterns"],
                "frequent pattern",
                f"Of {counted(int(metrics['candidates']), 'candidate')} from the summaries, those "
                f"verified in at least {counted(int(metrics['support']), 'graph')}. The list has "
                "the commonest and most varied.",
            ),
            Headline.counting(metrics["graphs"], "graph", "Those that were searched."),
            Headline(
                percent(metrics["summary_link_share"]),
                "of the links mined",
                "The links of one round's random summaries, over those of the graphs.",
            ),
        ]

    def verdict(self) -> str | None:
        if len(self.items):
            return None
        count, least = (counted(int(self.metrics[key]), "graph") for key in ("graphs", "support"))
        if self.metrics["graphs"] < self.metrics["support"]:
            return f"A pattern must recur in {least}, and this makes {count}."
        return f"No pattern was found in at least {least}."

    def shape_fields(self) -> dict[str, Any]:
        rows = zip(super().shape_fields()["patterns"], self.found_in, strict=True)
        return {"patterns": [own | {"found_in": names} for own, names in rows]}
