"""Motif simplification: fans, connectors and cliques, each replaced by one glyph."""

from pydantic import Field

from explorer.methods.spec import Method, MethodOptions, Question


class MotifOptions(MethodOptions):
    fans: bool = Field(
        True, title="Fans", description="Collapse the nodes whose only neighbour is the same node."
    )
    min_leaves: int = Field(
        2, ge=2, title="Smallest fan", description="The fewest leaves that make a fan."
    )
    connectors: bool = Field(
        True,
        title="Connectors",
        description="Collapse the nodes that link exactly the same two or more nodes.",
    )
    min_spans: int = Field(
        2,
        ge=2,
        title="Smallest connector",
        description="The fewest nodes with the same neighbours that make a connector.",
    )
    cliques: bool = Field(
        True, title="Cliques", description="Collapse groups in which every pair is linked."
    )
    min_clique: int = Field(
        4, ge=3, title="Smallest clique", description="The fewest nodes that make a clique."
    )


METHODS: tuple[Method, ...] = (
    Method(
        name="motifs",
        title="Motifs",
        question=Question.READABLE,
        purpose="Makes a drawing readable by replacing exact fans, connectors and cliques with "
        "glyphs; it ignores direction and weights.",
        credit="Dunne and Shneiderman, CHI 2013",
        options=MotifOptions,
        function="explorer.methods.motifs.simplify:simplify",
        revision=3,
        differs="The clique search has a budget, and says when it reaches it.",
    ),
)
