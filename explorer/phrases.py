"""Numbers and names as people read them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import isfinite

_LEAST_LENGTH = ContextVar("least_length", default=0)
EXAMPLES = 10
"""How many line numbers or ids a report keeps of each kind."""


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """In whole percent, but with the digits that keep it from reading as none or all."""
    for digits in range(3):
        shown = round(100 * share, digits)
        if shown not in (0, 100) or share in (0, 1):
            return f"{shown:,.{digits}f}%"
    return "<0.01%" if share < 0.5 else "about 100%"


def number(value: float) -> str:
    if not isfinite(value):
        return "∞"
    return f"{value:,.0f}" if abs(value) >= 100 or value == round(value) else f"{value:.3g}"


def amount(value: float) -> str:
    """A user's own quantity: with its cents, if it has any, and a true minus sign."""
    size = abs(value)
    if not isfinite(size) or size >= 1e15 or 0 < size < 1:
        text = f"{size:.3g}"
    else:
        text = f"{size:,.2f}".removesuffix(".00")
    return "−" * bool(value < 0) + text


@contextmanager
def whole_names() -> Iterator[None]:
    """Within this block, `shorten` cuts only what is too long even for print."""
    token = _LEAST_LENGTH.set(200)
    try:
        yield
    finally:
        _LEAST_LENGTH.reset(token)


def are_names_whole() -> bool:
    return bool(_LEAST_LENGTH.get())


def shorten(text: str, length: int = 18) -> str:
    text = " ".join(text.split())
    if len(text) <= length or len(text) <= (length := max(length, _LEAST_LENGTH.get())):
        return text
    return text[: length - 1] + "…"


def printable(text: str) -> str:
    """Names must not carry control sequences to the terminal."""
    return "".join(c if c.isprintable() else "\ufffd" for c in text)


def quoted(text: object) -> str:
    """A user's text, short enough for a message and with no control characters."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def listed(names: list[str], total: int | None = None) -> str:
    more = (len(names) if total is None else total) - len(names[:EXAMPLES])
    return ", ".join(map(quoted, names[:EXAMPLES])) + f" and {more:,} more" * (more > 0)


def with_end(text: str, length: int = 18) -> str:
    """Shortened in the middle. Names that begin alike mostly end differently."""
    length = max(length, _LEAST_LENGTH.get())
    text, head = " ".join(text.split()), (length - 1) // 3
    return text if len(text) <= length else f"{text[:head]}…{text[head + 1 - length :]}"
