"""What the rows of an item, a node or a link show. Each part is worked out when it is asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.answers import answers_of
from explorer.graph.rows import Rows
from explorer.phrases import amount, percent, shorten
from explorer.summaries.base import Summary
from explorer.views import meaning
from explorer.views.reports.rows import other_columns, scopes, sentences, table, timeline
from explorer.views.selection import link_id

LISTED_TYPES = 5
KEPT_FROM = 20_000


@dataclass(frozen=True, eq=False)
class RowEvidence:
    summary: Summary
    rows: Rows
    selection: str
    is_told: bool = False
    """The card has sentences and a plot of its own."""

    @cached_property
    def scope(self) -> scopes.Scope:
        scope = scopes.scope_of(self.summary, self.selection)
        assert scope is not None
        return scope

    @cached_property
    def entries(self) -> np.ndarray:
        """One for each row."""
        return self.rows.once_each(self.scope.entries)

    @cached_property
    def count(self) -> int:
        return self.rows.number_in(self.entries)

    @cached_property
    def first_page(self) -> table.Page:
        return self.page()

    @property
    def sentences(self) -> str:
        return "" if self.is_told else self._sentences

    @cached_property
    def _sentences(self) -> str:
        return sentences.sentences(self.summary.graph, self.scope)

    @cached_property
    def inside(self) -> str:
        """For a group with rows both inside and out: the selection of only those inside."""
        own, flows = self.selection, self.scope.flows
        is_mixed = {flow.source is flow.target for flow in flows} == {True, False}
        is_group = self.summary.is_of_groups and own.startswith("item")
        return link_id(own, own) if is_group and is_mixed else ""

    @cached_property
    def totals(self) -> list[list[str]]:
        """A header, and a line for each way in which the rows run."""
        rows, name = self.rows, meaning.weight_name(self.rows)
        joint = " → " if meaning.has_direction(self.summary.graph) else " – "
        lines = []
        for own, source, target in self.scope.flows:
            entries = rows.once_each(own)
            title = (
                f"among {source.title}" if source is target else source.title + joint + target.title
            )
            if source is target and len(source.nodes) == 1:
                title = f"{source.title} with itself"
            line = {"": title, "Rows": f"{rows.number_in(entries):,}"}
            if rows.weight is not None:
                known = entries[~np.isnan(rows.weight[entries])]
                weights = rows.weight[known]
                if not rows.states:
                    line[f"Total {name}"] = amount(rows.total(entries)) if len(known) else "–"
                line[f"Mean {name}" if rows.states else "Mean"] = (
                    amount(weights.sum() / rows.number_in(known)) if len(known) else "–"
                )
                if meaning.has_signs(self.summary.graph):
                    negative = rows.number_in(known[weights < 0])
                    line["Negative"] = percent(negative / rows.number_in(entries))
            lines.append(line)
        return [list(lines[0]), *(list(line.values()) for line in lines)] if lines else []

    @cached_property
    def stands_out(self) -> list[tuple[str, str]]:
        """(column, words): the edge types, and then what is unusual."""
        rows, found = self.rows, other_columns.stands_out(self.summary.graph, self.entries)
        if rows.type is None or len(rows.type_names) < 2 or not len(self.entries):
            return found
        counts = rows.histogram(rows.type[self.scope.entries], self.scope.entries)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        names = [
            f"{counts[at]:,} {shorten(rows.type_names[at], 30) or 'without a type'}"
            for at in order[:LISTED_TYPES]
        ]
        more = f", and {len(order) - LISTED_TYPES:,} more" * (len(order) > LISTED_TYPES)
        return [("Edge types", ", ".join(names) + more), *found]

    @cached_property
    def _timeline(self) -> timeline.Timeline | None:
        return timeline.timeline(self.rows, self.entries)

    @property
    def timeline(self) -> timeline.Timeline | None:
        return None if self.is_told else self._timeline

    def page(
        self,
        start: int = 0,
        sort: int | None = None,
        descending: bool = False,
        fetched: Rows | None = None,
    ) -> table.Page:
        """Rows that were left in a log's files are paged among those that are `fetched`."""
        graph, entries = self.summary.graph, self.entries
        if fetched is not None:
            graph, entries = replace(graph, rows=fetched), np.arange(len(fetched))
        return table.page(graph, entries, start, sort, descending)._replace(out_of=self.count)


def row_evidence(summary: Summary, selection: str, is_told: bool = False) -> RowEvidence | None:
    """None if the rows have nothing to tell, or the selection is not in this summary."""
    rows = meaning.telling_rows(summary.graph)
    if rows is None or not scopes.is_in(summary, selection):
        return None
    found = RowEvidence(summary, rows, selection, is_told)
    vars(found).update(answers_of(summary).get(selection, {}))
    return found


def keep_row_facts(summary: Summary, selection: str) -> None:
    """Find now all that a click on it shows of its rows, if they are many."""
    if (found := row_evidence(summary, selection)) and len(found.entries) >= KEPT_FROM:
        names: tuple[str, ...] = (
            "_sentences",
            "inside",
            "totals",
            "stands_out",
            "_timeline",
            "count",
        )
        names += ("first_page",) * (not found.rows.file_columns)
        answers_of(summary)[selection] = {name: getattr(found, name) for name in names}
