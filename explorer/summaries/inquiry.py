"""What can be asked of any summary: surprise, cores, chance, reruns, known cases and paths."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from explorer.errors import UserError
from explorer.graph.lookup import node_named, nodes_named
from explorer.options import option
from explorer.summaries.claimed_pairs import ClaimedPairs
from explorer.summaries.contract import Column, Headline, ShapeContract
from explorer.summaries.findings import cores
from explorer.summaries.findings.connection import Step, shortest_steps
from explorer.summaries.findings.likeness import Likeness
from explorer.summaries.findings.returns import Returns

if TYPE_CHECKING:
    import pandas as pd


SAVED_SUGGESTIONS = 1000

SURPRISE = Column(
    "surprise",
    "Surprise",
    "How much better it is linked than its members' degrees predict, in bits for each member. "
    "0 is no finding.",
    "decimal",
)
OUT_OF_PLACE = Column(
    "out_of_place",
    "Out of place",
    "Its surprise, as far as its members otherwise have nothing to do with one another. "
    "0 is no finding.",
    "decimal",
)
LIKE_THESE = Column(
    "like_these",
    "Like these",
    "How much richer in known cases it is than the whole graph, in bits. 0 is no finding.",
    "decimal",
)
RETURNS = Column("returns", "Returns", "The share of the reruns that found its core too.", "share")


class Chance(NamedTuple):
    """The main ratio and the first headline's value, on a copy of the graph rewired at random."""

    ratio: float
    headline: str


class Inquiry(NamedTuple):
    """What the user has asked of a summary since it was made. It is not stored with it."""

    chance: Chance | None = None
    returns: Returns | None = None
    likeness: Likeness | None = None
    remark: str = ""
    """On the known cases that were given but not found."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class WithFindings(ShapeContract):
    ORDERS: ClassVar[tuple[Column, ...]] = (SURPRISE,)
    """The scores of `claims` by which its findings can be ordered."""

    inquiry: Inquiry = Inquiry()  # noqa: RUF009

    @cached_property
    def claims(self) -> ClaimedPairs:
        density = self.columns.get("density", np.ones(len(self.items)))
        return ClaimedPairs(self.graph, self.items, density)

    @cached_property
    def in_core(self) -> np.ndarray:
        """A mask over `items.members`: false for the fringe of a dense group."""
        return cores.in_core(self.graph, self.items)

    def core_of(self, item: int) -> np.ndarray:
        """The same mask for one item's nodes, without the work for all the others."""
        if item not in self._cores:
            self._cores[item] = cores.in_core(self.graph, self.items.take(np.array([item])))
        return self._cores[item]

    @cached_property
    def _cores(self) -> dict[int, np.ndarray]:
        return {}

    def orders(self) -> list[Column]:
        """The scores by which this summary's findings can be ordered."""
        return [*self.ORDERS, *[LIKE_THESE] * bool(self.inquiry.likeness)]

    def finding_columns(self) -> list[Column]:
        """The columns beside `COLUMNS`, which are worked out only when they are shown or saved."""
        return [*self.orders(), *[RETURNS] * bool(self.inquiry.returns)]

    def values_of(self, column: Column) -> np.ndarray:
        """Each item's value in one of `COLUMNS` or `finding_columns`."""
        if column == LIKE_THESE and self.inquiry.likeness:
            return self.inquiry.likeness.richness
        if column == RETURNS and self.inquiry.returns:
            return self.inquiry.returns.items / self.inquiry.returns.runs
        if column in self.ORDERS:
            return getattr(self.claims, column.key)
        return self.columns[column.key]

    def all_headlines(self) -> list[Headline]:
        """The headlines, with chance beside the first once it is known."""
        first, *others = self.headlines()
        if not (chance := self.inquiry.chance):
            return [first, *others]
        meaning = (
            f"The same run gives {chance.headline} {first.label} on a copy of the graph that is "
            f"rewired at random, with every degree kept. Only the gap between that and "
            f"{first.value} is pattern that the degrees do not explain."
        )
        return [first, Headline(chance.headline, "by chance", meaning), *others]

    def with_chance(self, chance: Chance) -> Self:
        return self._asked(self.metrics | {"chance_ratio": chance.ratio}, chance=chance)

    def with_returns(self, returns: Returns) -> Self:
        return self._asked(self.metrics, returns=returns)

    def without_cases(self, remark: str = "") -> Self:
        return self._asked(self.metrics, likeness=None, remark=remark)

    def _asked(self, metrics: dict[str, float], **answers: Any) -> Self:
        other = replace(self, metrics=metrics, inquiry=self.inquiry._replace(**answers))
        vars(other).update(vars(self) | vars(other))  # what has been worked out still holds
        return other

    def like(self, cases: str | Iterable[object]) -> Self:
        """The summary with the score `like_these` for each item, and with `suggestions`.

        Args:
            cases: The known cases: ids or labels, a condition such as "status=fraud", or the name
                of a yes-or-no attribute. Names that the graph lacks are left out.

        >>> summary = explorer.summarize("sample:les-miserables").like(["Fantine", "Dahlia"])
        >>> bool(summary.to_frame()["like_these"].max() > 0)
        True
        """
        named = nodes_named(self.graph, cases)
        if not named.nodes.any():
            raise UserError(f"None of the known cases is in the graph. {named.remark()}".strip())
        if named.nodes.all():
            raise UserError("Every node is a known case, so there is no other to suggest.")
        likeness = Likeness(self.graph, self.items, named.nodes)
        return self._asked(self.metrics, likeness=likeness, remark=named.remark())

    def suggestions(self) -> pd.DataFrame:
        """After `like`: the other nodes most tied to the known cases, best first. Needs pandas.

        >>> summary = explorer.summarize("sample:les-miserables").like(["Fantine", "Dahlia"])
        >>> "Zephine" in summary.suggestions()["id"].head(6).tolist()
        True
        """
        import pandas as pd

        return pd.DataFrame(self.suggestion_table())

    def suggestion_table(self, limit: int | None = None) -> dict[str, Any]:
        if not (likeness := self.inquiry.likeness):
            raise UserError(f"Name the known cases first, with {option('like')}.")
        nodes = likeness.suggested[:limit]
        counts = {"score": likeness.scores, **likeness.reasons}
        ids = self.graph.typed_ids.take(nodes).to_pylist()
        names = {"id": ids, "label": self.graph.names_of(nodes)}
        return names | {title: values[nodes].tolist() for title, values in counts.items()}

    def connection(self, first: object, second: object) -> list[tuple[str, str, int | None]]:
        """A shortest path, as steps (id, id, the rank of an item that holds both or None).

        It is empty if no path joins the two. Direction is ignored.

        Args:
            first: A node's id or label.
            second: Another's.

        >>> steps = explorer.summarize("sample:les-miserables").connection("Napoleon", "Valjean")
        >>> [target for source, target, rank in steps]
        ['Myriel', 'Valjean']
        """
        steps = self.steps_between(node_named(self.graph, first), node_named(self.graph, second))
        ids = self.graph.ids
        return [(ids[u].as_py(), ids[v].as_py(), i if i is None else i + 1) for u, v, i in steps]

    def steps_between(self, first: int, second: int) -> list[Step]:
        if first == second:
            raise UserError("That is the same node twice. Choose two different ones.")
        return shortest_steps(self.graph, self.items, first, second)

    def _inquiry_fields(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if returns := self.inquiry.returns:
            found["reruns"] = returns.runs
        if likeness := self.inquiry.likeness:
            table = self.suggestion_table(SAVED_SUGGESTIONS)
            table["id"] = list(map(str, table["id"]))
            found["known_cases"] = self.graph.ids_of(np.flatnonzero(likeness.known))
            rows = zip(*table.values(), strict=True)
            found["suggestions"] = [dict(zip(table, row, strict=True)) for row in rows]
        return found
