"""Compression of weighted graphs."""

from typing import Literal

from pydantic import Field

from explorer.methods.spec import Method, MethodOptions, Question

RANDOMIZED_NODES = 1000


class WeightedOptions(MethodOptions):
    k: int | None = Field(
        None,
        ge=1,
        title="Supernodes",
        description="How many groups to make. Left open, with no share of superedges either: the "
        "square root of the number of nodes, and 100 at most.",
    )
    superedge_ratio: float | None = Field(
        None,
        gt=0,
        le=1,
        title="Superedges per edge",
        description="Merge until the superedges are this share of the edges, as the paper does. "
        "With a number of supernodes too, merging stops at whichever is reached first.",
    )
    strategy: Literal["greedy", "randomized"] = Field(
        "greedy",
        title="Strategy",
        description="Greedy makes the merges that add least error. Randomized merges a random "
        f"group with its best partner, on graphs of up to {RANDOMIZED_NODES:,} nodes.",
    )


METHODS = (
    Method(
        name="weighted",
        title="Weighted supernodes",
        question=Question.GROUPS,
        purpose="Groups nodes that have the same ties at the same strengths, with no threshold; "
        "ignores direction.",
        credit="after Toivonen, Zhou, Hartikainen and Hinkka, KDD 2011",
        options=WeightedOptions,
        function=f"{__name__}.merging:summarize",
        revision=3,
        uses=("weights",),
        differs="The greedy search merges many pairs at a time in a large graph, and ends by "
        "moving nodes.",
    ),
)
