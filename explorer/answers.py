"""Answers that are kept with the graph or summary that they are about.

For a large one, a worker finds them ahead and they are stored: see `views/preparation.py`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any, TypeVar

from explorer.phrases import are_names_whole

Owner = TypeVar("Owner")
Value = TypeVar("Value")


def answers_of(owner: Any) -> dict[Any, Any]:
    """Those of a view, or of whatever else has a summary, are the summary's."""
    return vars(getattr(owner, "summary", owner)).setdefault("answers", {})


def kept(work: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """Like a cached property, for a function."""

    @wraps(work)
    def answer(owner: Owner) -> Value:
        answers, name = answers_of(owner), work.__name__
        return answers[name] if name in answers else answers.setdefault(name, work(owner))

    return answer


def kept_by_item(work: Callable[[Owner, int], Value]) -> Callable[[Owner, int], Value]:
    """For a function whose time grows with the item. Only `keep_for` has an answer kept."""

    @wraps(work)
    def answer(owner: Owner, item: int) -> Value:
        (own,) = kept_for(owner, [item])
        if own is None:
            return work(owner, item)
        name = work.__name__
        return own[name] if name in own else own.setdefault(name, work(owner, item))

    return answer


def keep_for(owner: Any, items: Iterable[int]) -> None:
    for item in items:
        answers_of(owner).setdefault(item, {})


def kept_for(owner: Any, items: list[int]) -> Iterator[dict[str, Any] | None]:
    """The answers for each, if they are kept. Those with names in full are kept apart."""
    found = map(answers_of(owner).get, items)
    if are_names_whole():
        return (None if own is None else own.setdefault("whole", {}) for own in found)
    return found
