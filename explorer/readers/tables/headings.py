"""What people call their columns."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple


def _listing(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCE = _set(
    "source sources src from origin orig sender origen origem origine quelle von de desde da van "
    "bron fuente fonte depart absender ego citing follower caller tf regulator exporter payer "
    "bait attacker originator debtor donor remitente expediteur mittente remetente afzender "
    "auftraggeber nadawca lahde источник откуда отправитель 起点"
)
TARGET = _set(
    "target targets tgt trg dst dest destination to sink receiver recipient recipients destino "
    "destinazione ziel nach para hasta hacia vers naar doel cible arrivee empfanger alvo objetivo "
    "alter cited followee followed callee importer payee prey victim resp beneficiary creditor "
    "destinatario destinataire ontvanger odbiorca kohde цель куда получатель 终点"
)
_COUPLES = _listing(
    "subject/object head/tail parent/child client/server buyer/seller u/v sa/da local/remote "
    "reporter/partner"
)
"""Words that name the ends only together."""
_WEAK_COUPLES = _listing("start/end 1/2 2/3 a/b i/j x/y 0/1 one/two")
"""They head other things as often. With 2/3, a numbered series is more than one pair."""
WEIGHT = _listing(
    "weight weights wt peso gewicht poids вес w strength value score count freq frequency n amount "
    "amt betrag montant importe сумма rating stars quantity qty valor wert valeur anzahl "
    "correlation corr cor r distance distancia dist cost length flow capacity"
)
"""The likeliest first."""
TYPE = _listing("type relation relationship interaction predicate kind tipo typ rel layer label")
STEP = _set(
    "time timestamp date ts t step timestep tick year day week round frame zeit unix epoch ms s"
)
TIME = _set("time timestamp date datetime when year month day ts t at fecha datum zeit hora epoch")
SECONDS = _set("seconds secs sec s")
CLOCK = TIME | _set("created sent utc unix")
"""Over numbers as large as those of a Unix clock, these are enough."""
NODE = _set("node user id person actor vertex member account site name who userid author customer")
ACTION = _set(
    "action cascade item event topic meme story url hashtag tag product post propagation what"
)
ROW_NUMBERS = ("", "id", "index", "row", "no", "nr", "edge id", "unnamed 0")
_FILLER = _set("id ids s node nodes vertex edge")
_DETAIL = _set("port p bytes pkts packets lat lon lng latitude longitude balance type size score")
"""What is said of an end, and is not the end."""
NO_WEIGHT = TIME | _set(
    "id pmid index key port sport dport proto protocol status code zip since p q pval pvalue "
    "qvalue padj fdr risk is type relation kind layer label class group"
)
"""Numbers, but no weights."""
EDGE_KINDS = frozenset(TYPE[:5])
MEASURES = TIME.union(WEIGHT, EDGE_KINDS) - {"w", "n", "r", "t"}
ENDS = SOURCE | TARGET
RELATED = _set("parent next previous prev reply friend neighbor neighbour manager boss mentor")
"""Such a column names another node of the same kind."""
THINGS = (NODE | ACTION | ENDS | _FILLER | RELATED) - {"s"} | _set(
    "key no nr page movie film gene protein character company organization organisation group "
    "friends neighbors neighbours employee student teacher mentee supplier paper article book "
    "artist song player team club country city station airport word species predator plant "
    "pollinator drug disease director winner loser home away first second left right column col "
    "nombre nom nodo knoten email title category description username package dependency repo "
    "course prerequisite movieid itemid uid ip host phone "
    "address addr h acct stop bank code zone number num"
)
_KNOWN = THINGS.union(WEIGHT, TYPE, TIME, *(c.split("/") for c in (*_COUPLES, "start/end")))
_MARKS = ENDS.union(*(couple.split("/") for couple in _COUPLES + _WEAK_COUPLES))
_JOINT = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=^src)|(?<=^dst)"


class PairRank(NamedTuple):
    weak: bool
    subject: frozenset[str]
    """The words that say what they hold, as `bank` does in `from_bank`."""


def words(name: str) -> list[str]:
    """`FromNodeId` and `from_node_id` both give from, node, id. Accents are dropped."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name[:200]))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(_JOINT, " ", plain).lower())


def is_usual_heading(name: str) -> bool:
    """Whether the name is made of words that head columns. Single letters also name nodes."""
    parts = [word for word in words(name) if len(word) > 1 and not word.isdigit()]
    usual = bool(parts) and (set(parts) <= _KNOWN or parts[-1] in ("id", "name"))
    return usual or re.fullmatch(r"[VXNvxn]\d", name) is not None  # as R heads columns


def is_time(name: str) -> bool:
    return not TIME.isdisjoint(words(name))


def name_one_kind(first: str, second: str) -> bool:
    """As do `from` and `to`, `user` and `friend`, or `rater` and `ratee`."""
    stems = [{word[:4] for word in set(words(name)) - _FILLER} for name in (first, second)]
    related = RELATED.intersection(words(first) + words(second)) or end_pairs([first, second])
    return bool(related or stems[0] & stems[1]) or not any(stems)


def end_pairs(names: Sequence[str]) -> dict[tuple[int, int], PairRank]:
    """Pairs of columns named like the two ends of an edge, the likeliest first."""
    split = [(i, frozenset(words(name))) for i, name in enumerate(names[:1000])]
    marked = [(i, own) for i, own in split if own & _MARKS and not own & (TIME | _DETAIL)]
    found = {}
    for (i, first), (j, second) in permutations(marked[:100], 2):
        couple = f"{' '.join(first - second - _FILLER)}/{' '.join(second - first - _FILLER)}"
        if couple in _COUPLES + _WEAK_COUPLES and not "".join(first).isdigit():
            rest, weak = (first & second) - _FILLER, couple in _WEAK_COUPLES
        elif SOURCE & (first - second) and TARGET & (second - first):
            rest = (first | second) - ENDS - _FILLER
            weak = not rest <= first & second
        else:
            continue
        if len(rest - (first & second)) <= 1:
            found[i, j] = PairRank(weak, rest)
    return dict(sorted(found.items(), key=lambda pair: (pair[1].weak, len(pair[1].subject))))


def is_id_heading(heading: str) -> bool:
    return words(heading) in (["id"], ["node"], ["node", "id"])
