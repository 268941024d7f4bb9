"""Which links to draw, and how wide."""

from itertools import chain, zip_longest

import numpy as np

from explorer.phrases import percent, shorten
from explorer.views.drawing.scene import Link
from explorer.views.selection import item_id

ALL_ARROWS_UP_TO = 20
LABELLED_LINKS = 24


def strongest_pairs(pairs: np.ndarray, strength: np.ndarray, each: int) -> np.ndarray:
    """The indices of the pairs that are among the `each` strongest of either of their ends."""
    ends, which = pairs.T.ravel(), np.tile(np.arange(len(pairs)), 2)
    order = np.lexsort((which, -strength[which], ends))
    place = np.arange(len(order)) - np.searchsorted(ends[order], ends[order])
    return np.unique(which[order][place < each])


def line_widths(weights: np.ndarray, most: float = 5.0) -> list[float]:
    return (0.8 + (most - 0.8) * np.sqrt(weights / (weights.max(initial=0) or 1))).round(1).tolist()


def in_turns(lists: list[np.ndarray], limit: int) -> np.ndarray:
    """Distinct nodes: the first of each list, then the second of each, and so on."""
    nodes = dict.fromkeys(chain.from_iterable(zip_longest(*lists)))
    return np.array([node for node in nodes if node is not None][:limit], np.int64)


def strongest_arrows(pairs: np.ndarray, strength: np.ndarray, each: int) -> np.ndarray:
    if len(pairs) <= ALL_ARROWS_UP_TO:
        return np.arange(len(pairs))
    return strongest_pairs(pairs, strength, each)


def influence_arrows(
    ids: list[str], names: list[str], pairs: np.ndarray, chances: np.ndarray
) -> list[Link]:
    links, widths = [], line_widths(np.square(chances))
    for (i, j), chance, width in zip(pairs.tolist(), chances, widths, strict=True):
        ends = " → ".join(shorten(names[end], 40) for end in (i, j))
        tooltip = f"{ends}\nprobability {chance:.2g}"
        links.append(Link(ids[i], ids[j], "influence", width, tooltip, arrow=True))
    return links


def width_key(chances: np.ndarray) -> str:
    return f" The widest arrow is a probability of {chances.max():.2g}." if len(chances) else ""


def participation_links(pairs: np.ndarray, shares: np.ndarray) -> dict[int, Link]:
    """The links to draw between groups, by their row."""
    rows = strongest_arrows(pairs, shares, 3).tolist()
    links = {}
    for row, (p, q), share in zip(rows, pairs[rows].tolist(), shares[rows].tolist(), strict=True):
        label, tooltip = percent(share) * (len(rows) <= LABELLED_LINKS), f"#{p + 1} and #{q + 1}"
        links[row] = participation_link(p, q, share, tooltip, label)
    return links


def participation_link(p: int, q: int, share: float, tooltip: str, label: str) -> Link:
    """Solid where over half take part."""
    style, width = "strong" if share > 0.5 else "weak", round(0.8 + 3.2 * share, 1)
    return Link(item_id(p), item_id(q), style, width, tooltip, label=label)
