"""How a method describes itself. Nothing here imports numpy, so that `--help` answers at once."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import Field

from explorer.options import Options

Input = Literal["weights", "direction", "types", "attributes", "time", "actions", "node"]
"""What a method may read beyond the bare edges. "types" are the edges'; "node" is a chosen one."""
AttributeNames = Annotated[
    str | None,
    Field(
        title="Attributes",
        description="The node attributes to go by, with commas between them. Left open: some "
        "that have few values.",
    ),
]


class MethodOptions(Options):
    seed: int = Field(0, ge=0, lt=2**32, title="Seed", description="Fixes the random choices.")

    @classmethod
    def page_start(cls) -> dict[str, Any]:
        """The options with which a click on the method runs it, where they are not the defaults."""
        return {}

    @classmethod
    def next_steps(
        cls, values: Mapping[str, Any], metrics: Mapping[str, float]
    ) -> dict[str, dict[str, Any] | None]:
        """Buttons that lead on from a summary: the options that each changes, or None if idle."""
        return {}


class SearchOptions(MethodOptions):
    """Options of the methods that do better when given more time."""

    effort: int = Field(
        1,
        ge=1,
        le=20,
        title="Effort",
        description="Search about this many times as long, for a better summary.",
    )


class Question(StrEnum):
    """What a user wants to know. The method picker groups by it, in this order."""

    STRUCTURES = "What shapes is it made of?"
    READABLE = "Can the drawing be simpler?"
    GROUPS = "Which nodes are alike?"
    TIME = "What happened, and what changed?"
    CLUSTERINGS = "Which clustering explains my graph best?"
    PLACES = "Can every node get exactly one place?"
    EXACT = "Can it be smaller and still exact?"
    QUERIES = "What smaller graph answers the same queries?"
    KINDS = "How do these kinds of node relate?"
    PATTERNS = "Which labelled pattern repeats?"
    SCHEMA = "Which few patterns describe a knowledge graph?"
    NODE = "What is typical or rare about this node?"
    INFLUENCE = "How does influence flow?"
    STREAMS = "Where did influence flow from here?"


_DESCRIBED = (
    *("name", "title", "question", "purpose", "credit", "differs"),
    *("uses", "needs", "exact", "scaling"),
)


@dataclass(frozen=True)
class Method:
    """One entry yields the method's form, its CLI flags and its contract tests."""

    name: str
    title: str
    question: Question
    purpose: str
    """One sentence: what it is good for, and what it ignores."""
    credit: str
    options: type[MethodOptions]
    function: str
    """`module:name` of a pure `(graph, options, progress) -> Summary`, imported on first use."""
    sample: str = "les-miserables"
    """The sample that shows it off, which is offered when a graph lacks what the method needs."""
    revision: int = 1
    """Raise it whenever the method's results change, so that no stored result is served again."""
    ratio: str = ""
    """The metric that it is judged by, if it has one. This is what is set beside chance."""
    uses: tuple[Input, ...] = ()
    """What it reads where the graph has it."""
    needs: tuple[Input, ...] = ()
    """What it cannot do without. The gallery says whether the graph on screen has it."""
    exact: bool = False
    """Whether the edges can be rebuilt from its summary, at its defaults."""
    secret_seed: bool = False
    """Whether its seed must not leave with its summary, not even in a file's name."""
    scaling: str = "Near-linear"
    """How its time grows with the edges, or the limit past which it refuses."""
    differs: str = ""
    """A sentence on where it departs from its authors' algorithm, which makes it "after" them."""

    @property
    def attribution(self) -> str:
        """Whose it is, and where it differs."""
        credit = re.sub("^[Aa]fter ", "", self.credit)
        is_after = self.differs or credit != self.credit
        return f"{'After ' if is_after else ''}{credit}. {self.differs}".strip()

    @property
    def after(self) -> str:
        """Such as "after Zhou et al.", unless it is wholly its authors' algorithm, or our own."""
        found = re.match(r"After (.+?)('s|,| and )", self.attribution)
        if not found:
            return ""
        return f"after {found[1]}" + " et al." * (found[2] != "'s")

    def described(self) -> dict[str, Any]:
        """As `graph-explorer methods --json` prints it."""
        options = [
            field._asdict() | {"type": field.type.__name__} for field in self.options.described()
        ]
        return {name: getattr(self, name) for name in _DESCRIBED} | {"options": options}
