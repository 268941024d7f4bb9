"""VoG: a graph as a ranked list of stars, cliques, bipartite cores and chains."""

from typing import Literal

from pydantic import Field

from explorer.methods.spec import Method, Question, SearchOptions
from explorer.methods.vog import changes, condense
from explorer.methods.vog.options import MinDensity


class VogOptions(SearchOptions):
    search: Literal["thorough", "slashburn"] = Field(
        "thorough",
        title="Search",
        description="Thorough grows dense groups from every node, and finds far more. "
        "SlashBurn is the paper's search: it removes hubs and names the pieces that fall off.",
    )
    selection: Literal["greedy", "top-k", "plain"] = Field(
        "greedy",
        title="Selection",
        description="Greedy keeps each structure that shortens the description, "
        "top-k keeps a fixed number, and plain keeps all that were found.",
    )
    min_density: MinDensity = 0.5
    top_k: int = Field(
        10, ge=1, title="Top k", description="How many structures the top-k selection keeps."
    )


METHODS: tuple[Method, ...] = (
    Method(
        name="vog",
        title="VoG",
        question=Question.STRUCTURES,
        purpose="Finds the stars, cliques, bipartite cores and chains that describe the graph "
        "in the fewest bits; it ignores direction, weights and attributes.",
        credit="Koutra, Kang, Vreeken and Faloutsos, SDM 2014",
        options=VogOptions,
        function="explorer.methods.vog.method:summarize",
        differs="The code length is theirs; the default search is ours.",
        ratio="vog_ratio",
        revision=3,
    ),
    *condense.METHODS,
    *changes.METHODS,
)
