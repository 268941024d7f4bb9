"""CONDENSE: VoG's structures and score, on the node sets that several clusterings propose."""

from pydantic import Field, field_validator

from explorer.methods.spec import Method, MethodOptions, Question
from explorer.methods.vog.options import MinDensity

SOURCES = {
    "slashburn": "SlashBurn",
    "louvain": "Louvain",
    "spectral": "Spectral",
    "metis": "METIS",
    "hycom": "HyCoM",
    "bigclam": "BigCLAM",
    "kcbc": "KCBC",
}


class CondenseOptions(MethodOptions):
    sources: str = Field(
        "all",
        title="Clusterings",
        description=f"Which to compare and pool: all, or some of {', '.join(SOURCES)}, "
        "with commas between them.",
    )
    min_density: MinDensity = 0.5

    @field_validator("sources")
    @classmethod
    def _known(cls, text: str) -> str:
        names = {name.strip().lower() for name in text.split(",")}
        if not names <= {"all", *SOURCES}:
            raise ValueError(f"it should be all, or some of {', '.join(SOURCES)}")
        return "all" if "all" in names else ",".join(name for name in SOURCES if name in names)


METHODS: tuple[Method, ...] = (
    Method(
        name="condense",
        title="CONDENSE",
        question=Question.CLUSTERINGS,
        purpose="Ranks seven clusterings by how briefly they describe the graph, and keeps the "
        "best structures of them all; it ignores direction, weights and attributes.",
        credit="Liu, Safavi, Shah and Koutra, Social Network Analysis and Mining 2018",
        options=CondenseOptions,
        function=f"{__name__}.method:summarize",
        differs="Three of the seven clusterings are bounded versions of the originals.",
        scaling="About a minute for a million edges",
        ratio="vog_ratio",
        sample="edit-war",
        revision=3,
    ),
)
