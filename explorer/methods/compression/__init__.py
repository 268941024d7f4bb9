"""Exact compression: through added nodes, or in a piece for each pair of sections."""

from typing import Literal

from pydantic import Field

from explorer.methods.spec import Method, MethodOptions, Question


class DedensifyOptions(MethodOptions):
    hub_degree: int | None = Field(
        None,
        ge=2,
        title="Links into a hub",
        description="A hub has at least this many incoming links. Left open, it is the value "
        "that saves most among 2, 3, 4, 6, 8, 12 and so on.",
    )


class VirtualNodeOptions(MethodOptions):
    passes: int = Field(
        10,
        ge=1,
        le=200,
        title="Passes",
        description="How often to look for shared links. More passes save a little more.",
    )


class SNodeOptions(MethodOptions):
    section_size: int | None = Field(
        None,
        ge=2,
        title="Split sections over",
        description="A section with more nodes is split, where names or links allow. Left open: "
        "the square root of the number of nodes, and at least 32.",
    )
    names: Literal["urls", "paths"] | None = Field(
        None,
        title="Names are",
        description="URLs and hosts, such as cs.example.org/a; or paths, such as a/b/c or a.b.c. "
        "Left open, they are URLs if most look so.",
    )


_DIRECTION = (
    "links run as written, or both ways in an undirected graph; it ignores weights and types."
)

METHODS: tuple[Method, ...] = (
    Method(
        name="dedensify",
        title="Dedensify",
        question=Question.EXACT,
        purpose="Shows who links to the same set of hubs, and stores those links once, exactly; "
        + _DIRECTION,
        credit="After Maccioni and Abadi, KDD 2016",
        options=DedensifyOptions,
        function="explorer.methods.compression.dedensify:dedensify",
        uses=("direction",),
        exact=True,
        ratio="arc_ratio",
        sample="botnet",
    ),
    Method(
        name="virtual-nodes",
        title="Virtual nodes",
        question=Question.EXACT,
        purpose="Finds sets of nodes that share many targets, and stores the graph exactly in "
        "fewer links; " + _DIRECTION,
        credit="After Buehrer and Chellapilla, WSDM 2008",
        options=VirtualNodeOptions,
        function="explorer.methods.compression.virtual:virtual_nodes",
        revision=2,
        uses=("direction",),
        exact=True,
        ratio="arc_ratio",
        sample="review-fraud",
    ),
    Method(
        name="s-node",
        title="S-Node",
        question=Question.EXACT,
        purpose="Shows how a web or package graph is organised, by its domains and folders, and "
        "stores it exactly; " + _DIRECTION,
        credit="After Raghavan and Garcia-Molina, ICDE 2003",
        options=SNodeOptions,
        function="explorer.methods.compression.snode:s_node",
        ratio="bits_ratio",
        sample="imports",
        uses=("direction",),
        exact=True,
        differs="Only large sections are split, and a list refers only to one just before it.",
    ),
)
