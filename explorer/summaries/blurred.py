"""Noisy shares for groups and their links, and nothing else of the graph that they came from."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from explorer.errors import UserError
from explorer.graph import Graph, Links, build_graph
from explorer.phrases import number
from explorer.summaries.base import Summary
from explorer.summaries.checks import require
from explorer.summaries.contract import Array, Column, Exhibit, Headline
from explorer.summaries.items import Items, Kind

MOST_GROUPS = 100
CLEAR = 3
"""A link is drawn if its participation is over so many times the noise."""
_LISTED = 25
_NODES = "Each node here stands for a group, and each edge for a link that is clear of the noise."


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BlurredSummary(Summary):
    """The groups that seem largest come first.

    Whatever graph and seed it is given, it keeps neither: its `graph` has a node for each group,
    and item i is node i. So no view or export can show a member or a count, however it is written.
    """

    SHAPE = "blurred"
    NOUN = "group"
    IS_DETACHED = True
    ORDERS: ClassVar[tuple[Column, ...]] = ()
    COLUMNS = (
        Column("share", "Nodes", "Its share of all the nodes, with noise.", "share"),
        Column(
            "linked_within",
            "Linked within",
            "The share of its members that have a neighbour in it, with noise.",
            "share",
        ),
        Column(
            "inner_density",
            "Inner density",
            "The share of its member pairs that are linked, with noise.",
            "share",
        ),
    )
    PARTS = {Kind.SUPERNODE: 1}
    ARRAYS = {
        "taking_part": Array(np.float64, ("items", "items")),
        "density": Array(np.float64, ("items", "items")),
    }

    names: tuple[str, ...]
    noise: float
    taking_part: np.ndarray
    """[p, q]: the share of p's members that have a neighbour in q."""
    density: np.ndarray
    """[p, q]: the share of the pairs between p and q that are linked."""

    def __post_init__(self) -> None:
        count = len(self.names)
        require(count <= MOST_GROUPS, "groups")
        # Notes follow ids into other summaries, so a rank alone would not do.
        ids = pa.array([f"#{at + 1:03} {name}" for at, name in enumerate(self.names)], pa.string())
        links = Links(*np.zeros((2, 0), np.int32))
        if self.taking_part.shape == (count, count):  # if not, `check_fields` will refuse it
            p, q = np.nonzero(np.triu(self.participation > CLEAR * self.noise, 1))
            links = Links(p, q, self.participation[p, q].astype(np.float64))
        labels = pa.array(self.names, pa.string())
        graph = build_graph(self.graph.name, ids, links, "undirected", labels)
        object.__setattr__(self, "graph", replace(graph, narrowing=(_NODES,)))
        if isinstance(self.seed, int | None):
            object.__setattr__(self, "seed", 0)

    @classmethod
    def of(
        cls,
        graph: Graph,
        names: list[str],
        shares: np.ndarray,
        taking_part: np.ndarray,
        density: np.ndarray,
        **fields: Any,
    ) -> Self:
        """From values that have their noise already, since even the true order would tell."""
        order, count = np.argsort(-shares, kind="stable"), len(names)
        taking_part, density = (own[np.ix_(order, order)] for own in (taking_part, density))
        titles = tuple(names[at] for at in order)
        summary = cls(
            graph=graph,
            items=Items.from_parts((Kind.SUPERNODE, [[item]]) for item in range(count)),
            columns={
                "share": shares[order],
                "linked_within": taking_part.diagonal().copy(),
                "inner_density": density.diagonal().copy(),
            },
            metrics={"groups": count, "noise": fields["noise"]},
            titles=titles,
            names=titles,
            taking_part=taking_part,
            density=density,
            **fields,
        )
        return replace(summary, exhibits=(summary._main_links(),))

    @property
    def participation(self) -> np.ndarray:
        """The mean of a link's two shares."""
        return (self.taking_part + self.taking_part.T) / 2

    def relation(self, p: int, q: int) -> list[float]:
        return [
            float(self.taking_part[p, q]),
            float(self.density[p, q]),
            float(self.taking_part[q, p]),
        ]

    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations_with_replacement(range(len(self.names)), 2))

    def _main_links(self) -> Exhibit:
        strength = self.participation
        return {
            "title": "The main links between groups",
            "caption": "In percent, each with its own noise: the members of the first group that "
            "have a neighbour in the second, the pairs that are linked, and the members of the "
            "second that have a neighbour in the first.",
            "header": ["First group", "Second group", "Of the first", "Density", "Of the second"],
            "rows": [
                [self.names[p], self.names[q], *(round(100 * v, 1) for v in self.relation(p, q))]
                for p, q in sorted(self._pairs(), key=lambda pair: -strength[pair])[:_LISTED]
            ],
        }

    def headlines(self) -> list[Headline]:
        return [
            Headline(
                f"± {number(100 * self.metrics['noise'])}",
                "points of noise",
                "Laplace noise moves each share by so many percentage points on average, and by "
                "three times as many once in twenty. It is then cut to lie from 0 to 100%.",
            ),
            Headline.counting(len(self.items), "group", "The kinds that the attributes give."),
            Headline(
                "No",
                "privacy guarantee",
                "The result holds no member, count or seed. But the noise is not fitted to the "
                "groups' sizes, their names are exact, and several results can be averaged.",
            ),
        ]

    def verdict(self) -> str | None:
        return None if self.noise else "The noise is 0, so these shares are the exact ones."

    def explained_edges(self) -> np.ndarray:
        return np.ones(self.graph.edge_count, bool)

    def like(self, cases: object) -> Self:
        raise UserError("Blurred groups keep no members, so known cases cannot be looked for.")

    def is_sound(self) -> bool:
        shares = self.taking_part, self.density, np.array(self.noise), *self.columns.values()
        return (
            len(self.items) == len(self.names)
            and np.array_equal(self.items.members, np.arange(len(self.names)))
            and all(((own >= 0) & (own <= 1)).all() for own in shares)
        )

    def shape_fields(self) -> dict[str, Any]:
        shares = zip(self.names, self.columns["share"].tolist(), strict=True)
        relations = [(pair, self.relation(*pair)) for pair in self._pairs()]
        return {
            "privacy_guarantee": "none",
            "groups": [{"name": name, "share": share} for name, share in shares],
            "relations": [
                {"groups": list(pair), "taking_part": [there, back], "density": density}
                for pair, (there, density, back) in relations
            ],
        }

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"seed": None}
