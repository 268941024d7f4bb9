"""What node attributes say of a set of nodes, in colours and in words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import rel_entr

from explorer.graph import Graph
from explorer.phrases import number, percent, shorten
from explorer.summaries.base import Summary
from explorer.views import naming
from explorer.views.drawing.scene import Glyph, Scene
from explorer.views.drawing.styles import CATEGORY_COLOURS, OTHER_COLOUR

Palette = dict[tuple[Any, ...], str]
Parts = Mapping[str, np.ndarray]
"""Sets of nodes, by the words that follow a figure for each, such as " on the left"."""
RAMP = np.array([(68, 57, 131), (33, 145, 140), (240, 200, 30)])
"""Low to high, after viridis."""
LEAST_EVIDENCE = 4.5
"""In nats: three standard errors, so that chance is seldom reported as a finding."""


@dataclass(frozen=True, eq=False)
class Categories:
    title: str
    column: pa.Array
    whole: pa.Array
    """The column before any narrowing. It sets the colours, so that they stay."""

    @cached_property
    def coded(self) -> tuple[np.ndarray, list[str], np.ndarray]:
        """Each node's value as a number, the commonest first and missing last; names; shares."""
        encoded = self.column.dictionary_encode()
        codes = np.asarray(encoded.indices.fill_null(len(encoded.dictionary)))
        counts = np.bincount(codes, minlength=len(encoded.dictionary) + 1)
        order = np.append(np.argsort(-counts[:-1], kind="stable"), len(counts) - 1)
        names = [*encoded.dictionary.take(order[:-1]).to_pylist(), "missing"]
        return np.argsort(order)[codes], names, counts[order] / max(len(codes), 1)

    @cached_property
    def _palette(self) -> tuple[np.ndarray, list[tuple[str, str]]]:
        """Each node's place in a list of (colour, value)."""
        colours = value_colours([self.whole])
        places = pc.index_in(self.column, pa.array([value for (value,) in colours], pa.string()))
        key = [(colour, shorten(value or "")) for (value,), colour in colours.items()]
        return np.asarray(places.fill_null(len(key))), [*key, (OTHER_COLOUR, "other or missing")]

    def key(self) -> list[tuple[str, str]]:
        places, key = self._palette
        return [key[place] for place in np.flatnonzero(np.bincount(places))]

    def painted(self, glyph: Glyph, nodes: np.ndarray) -> Glyph:
        places, key = self._palette
        shares = (np.bincount(places[nodes]) / len(nodes)).tolist()
        slices = tuple((colour, s) for (colour, _), s in zip(key, shares, strict=False) if s)
        if glyph.node is not None:
            return replace(glyph, colour=slices[0][0])
        return replace(glyph, slices=slices)

    def findings(self, parts: Parts) -> list[tuple[float, str]]:
        """The most over-represented value of each part, with its evidence and all the shares."""
        codes, names, overall = self.coded
        best: dict[int, float] = {}
        for nodes in _each_and_all(parts):
            values, counts = np.unique(codes[nodes], return_counts=True)
            share, usual = counts / len(nodes), overall[values]
            evidence = share_evidence(len(nodes), share, usual)
            evidence *= (share > usual + 0.1) & (counts >= 3) & (values < len(names) - 1)
            value = values[evidence.argmax()]
            best[value] = max(best.get(value, 0.0), evidence.max() - np.log(len(names)) / 2)
        known = {where: codes[n] for where, n in parts.items() if codes[n].min() < len(names) - 1}
        found = []
        for value, strength in best.items():
            shares = sorted(((np.mean(own == value), w) for w, own in known.items()), reverse=True)
            words = " and ".join(
                percent(share) + f" {shorten(names[value], 40)}" * (not place) + where
                for place, (share, where) in enumerate(shares)
            )
            found.append((strength, f"{words}, against {percent(overall[value])} overall"))
        return found


@dataclass(frozen=True, eq=False)
class Numbers:
    title: str
    column: pa.Array
    whole: pa.Array
    """The column before any narrowing. It sets the colours, so that they stay."""

    @cached_property
    def values(self) -> np.ndarray:
        return self.column.to_numpy(zero_copy_only=False)

    @cached_property
    def known(self) -> np.ndarray:
        """The values that are there, ascending."""
        return np.sort(self.values[np.isfinite(self.values)])

    @cached_property
    def _usual(self) -> dict[str, float]:
        return {"mean": self.known.mean(), "median": np.median(self.known)}

    @cached_property
    def stops(self) -> np.ndarray:
        """The ramp's ends and middle. A few extreme values must not flatten it."""
        values = self.whole.to_numpy(zero_copy_only=False)
        values = values[np.isfinite(values)]
        low, high = np.quantile(values, [0.05, 0.95]) if len(values) else (0, 0)
        return np.linspace(low, high, len(RAMP))

    def _colour(self, value: float) -> str:
        return "#" + "".join(f"{round(np.interp(value, self.stops, c)):02x}" for c in RAMP.T)

    def _of(self, nodes: np.ndarray) -> np.ndarray:
        own = self.values[nodes]
        return own[np.isfinite(own)]

    def key(self) -> list[tuple[str, str]]:
        bounds = zip(("mean ≤ ", "", "≥ "), self.stops, strict=True)
        return [(self._colour(stop), sign + number(stop)) for sign, stop in bounds]

    def painted(self, glyph: Glyph, nodes: np.ndarray) -> Glyph:
        own = self._of(nodes)
        return replace(
            glyph, colour=self._colour(own.mean()) if len(own) else OTHER_COLOUR, shade=1
        )

    def findings(self, parts: Parts) -> list[tuple[float, str]]:
        """The evidence goes by ranks, which one extreme member cannot sway."""
        candidates = [own for own in map(self._of, _each_and_all(parts)) if len(own) >= 3]
        if not candidates:
            return []
        evidence, word = max(map(self._shift, candidates))
        average: Callable[[np.ndarray], Any] = np.mean if word == "mean" else np.median
        known = {where: own for where, nodes in parts.items() if len(own := self._of(nodes))}
        words = " and ".join(number(average(own)) + where for where, own in known.items())
        return [(evidence, f"{word} {words}, against {number(self._usual[word])} overall")]

    def _shift(self, own: np.ndarray) -> tuple[float, str]:
        values, counts = np.unique(own, return_counts=True)  # in order, they are found far sooner
        places = self.known.searchsorted(values) + self.known.searchsorted(values, "right")
        shift = float(places @ counts) / len(own) / (2 * len(self.known)) - 0.5
        word, mine, usual = "mean", own.mean(), self._usual["mean"]
        if (mine - usual) * shift <= 0:  # a few extreme values pull the mean the other way
            word, mine, usual = "median", np.median(own), self._usual["median"]
        return 6 * len(own) * shift**2 * (abs(shift) > 0.1 and (mine - usual) * shift > 0), word


def _each_and_all(parts: Parts) -> list[np.ndarray]:
    """Two small sides may show together what neither does alone."""
    each = list(parts.values())
    return [*each, np.concatenate(each)] if len(each) > 1 else each


Attribute = Categories | Numbers


def attributes_of(graph: Graph, whole: Mapping[str, pa.Array]) -> dict[str, Attribute]:
    return {
        title: (Numbers if pa.types.is_floating(column.type) else Categories)(
            title, column, whole.get(title, column)
        )
        for title, column in graph.attributes.items()
    }


def share_evidence(count: int, share: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The log-likelihood ratio of each share among so many nodes, against the usual one."""
    return count * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))


def value_colours(columns: list[pa.Array]) -> Palette:
    """A colour for each of the commonest combinations of values, unless all are missing."""
    names = [str(place) for place in range(len(columns))]
    counts = pa.table(columns, names).group_by(names).aggregate([([], "count_all")])
    counts = counts.sort_by([("count_all", "descending"), *((name, "ascending") for name in names)])
    commonest = counts.select(names).slice(0, len(CATEGORY_COLOURS) + 1).to_pylist()
    known = [tuple(row.values()) for row in commonest if set(row.values()) != {None}]
    return dict(zip(known, CATEGORY_COLOURS, strict=False))


def coloured(scene: Scene, summary: Summary, attribute: Attribute) -> Scene:
    """A pie of the members' values on each glyph, or the colour of their mean."""

    def painted(glyph: Glyph) -> Glyph:
        if glyph.node is not None:
            return attribute.painted(glyph, np.array([glyph.node]))
        if glyph.opened and glyph.colour:  # its own colour would pass for a value's
            return replace(glyph, colour=OTHER_COLOUR)
        if glyph.item is None or glyph.opened:
            return glyph
        nodes = summary.items.nodes(glyph.item)
        parts = naming.named_parts(summary, glyph.item)
        found = over_represented({attribute.title: attribute}, parts)
        tooltip = "\n".join([glyph.tooltip, *map(": ".join, found)])
        return replace(attribute.painted(glyph, nodes), tooltip=tooltip)

    return replace(scene, glyphs=[painted(g) for g in scene.glyphs], colour_key=attribute.key())


def over_represented(attributes: dict[str, Attribute], parts: Parts) -> list[tuple[str, str]]:
    """(attribute, what stands out), the clearest first."""
    found = [(*own, title) for title, a in attributes.items() for own in a.findings(parts)]
    found.sort(reverse=True)
    return [(title, sentence) for evidence, sentence, title in found if evidence > LEAST_EVIDENCE]
