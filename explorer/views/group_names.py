"""Naming a group by what is particular to it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.answers import kept_for
from explorer.graph.index import Index
from explorer.phrases import percent, shorten, with_end
from explorer.summaries.base import Summary
from explorer.summaries.items import Kind
from explorer.views import naming
from explorer.views.attributes import LEAST_EVIDENCE, Attribute, Categories, share_evidence

LENGTH = 18
LEAST_SHARE, CLEAR_SHARE = 0.55, 0.7
"""Of a group's members: those that have a value for it to be mentioned, and to be the name."""
LEAST_OWN_SHARE = 0.4
"""Those that have values which are mostly theirs, for these to tell it from its like."""
_ANSWERS = ("true", "false", "yes", "no")
_MEMBERS_TRIED = 12
_MOST_LABELS_READ = 300_000


class Name(NamedTuple):
    text: str
    suffix: str
    reason: str = ""
    """Why a value or a word is in it."""
    head: int = 0
    """The length of what stands before a colon or a comma, and goes on a line of its own."""

    @property
    def label(self) -> str:
        """In two lines, if it has two parts."""
        if not self.head:
            return self.text + self.suffix
        return f"{self.text[: self.head]}\n{self.text[self.head + 2 :]}{self.suffix}"


class _Theme(NamedTuple):
    """Values or a word that much of a group has."""

    fit: float
    text: str
    reason: str
    share: float
    is_own: bool
    """Most nodes that have it are in the group, so it can name no other that is apart from it."""
    title: str


@dataclass(frozen=True, eq=False)
class _Marks:
    """What nodes have: node v has `marks[starts[v]:starts[v + 1]]`, which index `texts`."""

    starts: np.ndarray
    marks: np.ndarray
    texts: pa.Array
    title: str = ""
    """The attribute; or none, for the words of the labels."""

    @cached_property
    def totals(self) -> np.ndarray:
        return np.bincount(self.marks)

    def themes(self, nodes: np.ndarray) -> list[_Theme]:
        """The mark that most of these nodes have; and the few that hardly any others do."""
        marks, counts = np.unique(Index(self.starts, self.marks).at(nodes), return_counts=True)
        if not len(marks) or counts.max() < 3:
            return []
        share, held = counts / len(nodes), counts / self.totals[marks]
        usual = self.totals[marks] / (len(self.starts) - 1)
        evidence = share_evidence(len(nodes), share, usual)
        is_telling = (share > 1.2 * usual) & (evidence > LEAST_EVIDENCE) & (counts >= 3)
        found, fit = [], share**2 * np.sqrt(held) * is_telling * (share >= LEAST_SHARE)
        if fit[best := fit.argmax()]:
            found.append(self._theme(marks[[best]], share[best], fit[best], held[best] > 0.5))
        elif is_telling.sum() > 1 and self.title:
            two = np.argsort(-share * is_telling, kind="stable")[:2]
            if (both := share[two].sum()) >= LEAST_SHARE:
                found.append(self._theme(marks[two], both, 0.0, False))
        own = np.flatnonzero(is_telling & (held > 0.5) & (share >= 0.08))
        own = own[np.argsort(-counts[own], kind="stable")[: 3 if self.title else 1]]
        while len(own) > 1 and len(", ".join(map(self._text, marks[own]))) > LENGTH + 8:
            own = own[:-1]
        if len(own) and (covered := share[own].sum()) >= LEAST_OWN_SHARE:
            found.append(self._theme(marks[own], covered, covered**2 / 1.3 ** len(own), True))
        return found

    def _text(self, mark: int) -> str:
        """A word speaks for itself. A number or a yes needs its attribute's name."""
        text = self.texts[mark].as_py()
        if not self.title:
            return f"“{shorten(text, LENGTH)}”"
        is_word = len(text) > 1 and text[0].isalpha() and text.lower() not in _ANSWERS
        is_word |= len(text) == 2 and text.isalpha() and text.isupper()  # a code, even if it is NO
        return shorten(text if is_word else f"{shorten(self.title, 10)} {text}", LENGTH + 4)

    def _theme(self, marks: np.ndarray, share: float, fit: float, is_own: bool) -> _Theme:
        texts = " or ".join(shorten(text, 40) for text in self.texts.take(marks).to_pylist())
        what = f"the {self.title} {texts}" if self.title else f"“{texts}” in their names"
        text = ", ".join(map(self._text, marks))
        fit *= 1 if self.title else 0.8  # a word often repeats an attribute
        return _Theme(fit, text, f"{percent(share)} have {what}", share, is_own, self.title)


class GroupNames:
    def __init__(self, summary: Summary, attributes: Mapping[str, Attribute]) -> None:
        self.summary, self._attributes = summary, attributes

    def apart(self, items: Collection[int], taken: Collection[str] = ()) -> list[Name]:
        """For each item in turn, its best name that is not taken by then."""
        used, names = set(taken), []
        for item in items:
            (kept,) = kept_for(self, [item])
            if kept is not None and "names" not in kept:
                kept["names"] = list(self._choices(item))
            choices = self._choices(item) if kept is None else iter(kept["names"])
            first = next(choices)
            names.append(next((n for n in chain([first], choices) if n.text not in used), first))
            used.add(names[-1].text)
        return names

    def _choices(self, item: int) -> Iterator[Name]:
        summary, items = self.summary, self.summary.items
        kind, parts = items.kind(item), items.parts(item)
        if summary.titles or kind == Kind.ADDED_NODE:
            yield Name(naming.short_label(summary, item), "")
            return
        parts = parts[::-1] if kind == Kind.FAN_IN else parts
        is_led = kind in naming.LED and len(parts[0]) == 1
        nodes = items.nodes(item)
        if kind in (Kind.FAN, Kind.CONNECTOR):  # its anchors stand beside it
            nodes = parts[1]
        elif kind == Kind.INFLUENCER:
            nodes = parts[0]
        more = f" +{len(nodes) - 1:,}" * (len(nodes) > 1)
        if is_led:
            hub = summary.graph.names_of(parts[0][:1])[0]
            yield Name(shorten(hub, LENGTH), more)
            for other in naming.particular(summary.graph, parts[-1], kind, _MEMBERS_TRIED):
                others = f" +{len(nodes) - 2:,}" * (len(nodes) > 2)
                yield Name(f"{with_end(hub, 14)}, {with_end(other, 14)}", others)
            return
        marks = self._marks if len(nodes) > 2 else []
        themes = sorted((theme for own in marks for theme in own.themes(nodes)), reverse=True)
        count = f" ({len(nodes):,})"
        wide = next((t for t in themes if not t.is_own), None)
        for theme in (theme for theme in themes if theme.is_own):
            is_code = theme.text.isupper()  # which says more under a wider name
            beside = wide if wide and wide.title != theme.title and wide.fit else None
            if theme.share >= CLEAR_SHARE and not (beside and is_code):
                yield Name(theme.text, count, theme.reason)
            elif beside:
                reason = f"{beside.reason}, and {theme.reason}"
                yield Name(f"{beside.text}: {theme.text}", count, reason, len(beside.text))
        wide = next((t for t in themes if t.share >= LEAST_SHARE), None)
        if wide and not wide.fit:  # two values, neither of them most
            yield Name(wide.text, count, wide.reason, wide.text.find(", "))
        for member in naming.particular(summary.graph, nodes, kind, _MEMBERS_TRIED):
            if wide and wide.fit and (wide.title or wide.text.strip("“”…") not in member):
                text = f"{wide.text}: {shorten(member, LENGTH - 3)}"
                yield Name(text, more, wide.reason, len(wide.text))
            else:
                yield Name(shorten(member, LENGTH), more)

    @cached_property
    def _marks(self) -> list[_Marks]:
        graph, found = self.summary.graph, []
        for title, attribute in self._attributes.items():
            if isinstance(attribute, Categories):
                is_known = np.asarray(pc.not_equal(attribute.column, "").fill_null(False))
                coded = attribute.column.filter(is_known).dictionary_encode()
                starts = np.append(0, np.cumsum(is_known))
                found.append(_Marks(starts, np.asarray(coded.indices), coded.dictionary, title))
        if graph.node_count <= _MOST_LABELS_READ:
            names = graph.names
            found += [] if pc.all(pc.ascii_is_decimal(names)).as_py() else [_words(names)]
        return [marks for marks in found if len(marks.marks)]


def _words(names: pa.Array) -> _Marks:
    """The words of three letters or more in each node's name, each once."""
    lists = pc.split_pattern_regex(names.fill_null(""), r"[^\pL\pM]+")
    words, node = lists.flatten(), np.asarray(pc.list_parent_indices(lists))
    is_long = np.asarray(pc.utf8_length(words)) >= 3
    coded = words.filter(is_long).dictionary_encode()
    keys = np.unique(node[is_long].astype(np.int64) << 32 | np.asarray(coded.indices))
    starts = np.searchsorted(keys >> 32, np.arange(len(names) + 1))
    return _Marks(starts, keys & 0xFFFFFFFF, coded.dictionary)
