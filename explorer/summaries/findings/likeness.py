"""Given some known cases: the items that are richest in them, and the nodes most tied to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import expit, rel_entr

from explorer.compiled import kernel
from explorer.graph import Graph
from explorer.graph.nearby import neighbour_lists
from explorer.summaries.items import Items

_DOUBT = 3
"""Unknown members added to every set, so that one known case out of one is no certainty."""
_USUAL_WEIGHT, _FIRMNESS = 0.3, 5.0
"""Each sign's weight before the known cases are seen, and how hard it is to move."""
_LEAST_BITS = 3
_FITTED_ON = 20_000
"""Unknown nodes. More would not change the weights."""


class Ties(NamedTuple):
    """Node `holder[i]` is tied to `to[i]`: a contact, or one side of an item."""

    holder: np.ndarray
    to: np.ndarray


@dataclass(frozen=True, eq=False)
class Likeness:
    graph: Graph
    items: Items
    known: np.ndarray
    """A mask of the nodes. It has some, but not all."""

    @cached_property
    def held(self) -> np.ndarray:
        """The known cases in each item."""
        return self._held_by_side.reshape(-1, 2).sum(1)

    @cached_property
    def _held_by_side(self) -> np.ndarray:
        sides = self.items.holders.at(np.flatnonzero(self.known))
        return np.bincount(sides, minlength=2 * len(self.items))

    @cached_property
    def richness(self) -> np.ndarray:
        """Bits: the log-likelihood ratio of the item's share of known cases against the graph's,
        on its richer side. 0 without twice the odds; and, unless only one case is known, without
        two cases and a few bits."""
        sizes, held = self.items.part_sizes, self._held_by_side
        share, usual = held / np.maximum(sizes, 1), self.known.mean()
        bits = sizes * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual)) / np.log(2)
        bits *= share * (1 - usual) >= 2 * usual * (1 - share)
        bits = bits.reshape(-1, 2).max(1)
        return bits if self.known.sum() == 1 else bits * (self.held >= 2) * (bits >= _LEAST_BITS)

    @cached_property
    def scores(self) -> np.ndarray:
        """For each node, how many times as likely as the average one it is to be a known case,
        going by its ties alone. 0 for the known cases, and for nodes with no tie to any."""
        signs: list[np.ndarray] = []
        sizes: list[np.ndarray] = []
        sides = Ties(self.items.members, self.items.member_parts())
        for ties in chain([sides], _contacts(self.graph)):
            own, size = self._signs(ties, ties is not sides)
            signs, sizes = signs + own, [*sizes, size]
        is_tied = np.any([sign > 0 for sign in signs], axis=0)
        chances = expit(_log_odds(signs, sizes, self.known))
        return chances / chances.mean() * (is_tied & ~self.known)

    @cached_property
    def suggested(self) -> np.ndarray:
        """The nodes that are more like the known cases than the average one, the likest first."""
        found = np.flatnonzero(self.scores > 1)
        return found[np.argsort(-self.scores[found], kind="stable")]

    @cached_property
    def reasons(self) -> dict[str, np.ndarray]:
        """For each node, the counts that a reader can check."""
        lists, items = neighbour_lists(self.graph), self.items

        def linked_to(chosen: np.ndarray) -> np.ndarray:
            return np.bincount(lists.at(np.flatnonzero(chosen)), minlength=len(chosen))

        linked = linked_to(self.known)
        rich = items.take(np.flatnonzero(self.richness > 0)).members
        return {
            "contacts": self.graph.degrees,
            "known_contacts": linked,
            "shared_contacts": linked_to(linked > 0),
            "rich_groups": np.bincount(rich, minlength=len(linked)),
        }

    def _signs(self, ties: Ties, to_nodes: bool) -> tuple[list[np.ndarray], np.ndarray]:
        """What speaks for each node by one kind of tie, and how many such ties it has. No known
        case counts for itself, so that its signs are those that an unknown one would have."""
        usual, ends = self.known.mean(), len(self.known) if to_nodes else 2 * len(self.items)
        count, company, direct = _tally(*ties, self.known, ends, to_nodes)
        signs = [company / (count + 1) / usual, company]
        signs += [direct / (count + _DOUBT) / usual] if to_nodes else []
        return [np.log1p(sign, dtype=np.float32) for sign in signs], np.log1p(count)


@kernel
def _tally(
    holder: np.ndarray, to: np.ndarray, known: np.ndarray, ends: int, to_nodes: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each node: its ties; the sum, over them, of the share of known cases among the others
    with that tie; and its ties to known cases."""
    tied, known_tied = np.zeros(ends, np.int32), np.zeros(ends, np.int32)
    for tie in range(len(to)):
        tied[to[tie]] += 1
        known_tied[to[tie]] += known[holder[tie]]
    count, company, direct = np.zeros(len(known)), np.zeros(len(known)), np.zeros(len(known))
    for tie in range(len(to)):
        node, end = holder[tie], to[tie]
        count[node] += 1
        company[node] += (known_tied[end] - known[node]) / (tied[end] - 1 + _DOUBT)
        direct[node] += to_nodes and known[end]
    return count, company, direct


def _contacts(graph: Graph) -> Iterator[Ties]:
    """All contacts; then those from and to a node, for each sign of the weights. To be distrusted
    by the same people says something else than to trust them."""
    yield Ties(np.repeat(np.arange(graph.node_count, dtype=np.int32), graph.degrees), graph.indices)
    links = graph.links
    negative = np.zeros(len(links), bool) if links.weight is None else links.weight < 0
    for chosen in (sort for sort in (~negative, negative) if sort.any()):
        own = slice(None) if chosen.all() else chosen
        ends = links.source[own], links.target[own]
        if graph.direction != "undirected":
            yield from (Ties(*ends), Ties(*ends[::-1]))
        elif not chosen.all():
            yield Ties(np.concatenate(ends), np.concatenate(ends[::-1]))


def _log_odds(signs: list[np.ndarray], sizes: list[np.ndarray], known: np.ndarray) -> np.ndarray:
    """Logistic regression of the known cases against the rest: they themselves tell which ties
    matter in this graph. A sign never counts against a node; its number of ties may."""
    from scipy.optimize import minimize

    others = np.flatnonzero(~known)
    step = -(-len(others) // _FITTED_ON)
    nodes = np.concatenate([np.flatnonzero(known), others[::step]])
    columns = [*signs, *sizes, np.ones(len(known))]
    table, is_known = np.column_stack([column[nodes] for column in columns]), known[nodes]
    stands_for = np.where(is_known, 1, step)
    start = np.r_[np.full(len(signs), _USUAL_WEIGHT), np.zeros(len(sizes)), np.log(known.mean())]
    firmness = np.r_[np.full(len(columns) - 1, _FIRMNESS), 0]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, pull = table @ weights, firmness * (weights - start)
        value = (
            stands_for @ (np.logaddexp(0, odds) - is_known * odds) + pull @ (weights - start) / 2
        )
        return value, (stands_for * (expit(odds) - is_known)) @ table + pull

    bounds = [(0, None)] * len(signs) + [(None, None)] * (len(sizes) + 1)
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.asarray(sum(weight * column for weight, column in zip(weights, columns, strict=True)))
