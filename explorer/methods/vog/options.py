"""The option that VoG and CONDENSE share."""

from typing import Annotated

from pydantic import Field

MinDensity = Annotated[
    float,
    Field(
        ge=0,
        le=1,
        title="Least density",
        description="The share of its perfect shape's edges that a structure must have.",
    ),
]
