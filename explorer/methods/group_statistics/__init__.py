"""Statistics of the groups that attributes give. Nothing is searched for."""

from pydantic import Field

from explorer.methods.spec import AttributeNames, Method, MethodOptions, Question


class ProbabilisticOptions(MethodOptions):
    attributes: AttributeNames = None


class NoisyOptions(MethodOptions):
    attributes: AttributeNames = None
    noise: float = Field(
        0.02,
        ge=0,
        le=1,
        title="Noise",
        description="The scale of the Laplace noise on every share: 0.02 moves one by 2 "
        "percentage points on average. It gives no privacy guarantee.",
    )
    min_group: int = Field(
        5,
        ge=2,
        title="Smallest named group",
        description="Smaller groups are pooled, since a rare value may be somebody's name.",
    )
    seed: int = Field(
        0,
        ge=0,
        lt=2**32,
        title="Seed",
        description="With the whole graph, it fixes the noise. Choose your own, and keep it to "
        "yourself.",
    )


METHODS = (
    Method(
        name="probabilistic",
        title="Uncertain edges",
        question=Question.KINDS,
        purpose="Reads weights as the chances that edges exist, and gives the expected links "
        "between kinds of node; ignores direction.",
        credit="after Hassanlou, Shoaran and Thomo, WAIM 2013",
        options=ProbabilisticOptions,
        function=f"{__name__}.probabilistic:summarize",
        uses=("weights",),
        needs=("attributes",),
        sample="protein-screen",
    ),
    Method(
        name="noisy-groups",
        title="Blurred groups",
        question=Question.KINDS,
        purpose="Gives only noisy shares for kinds of node and their links, with no privacy "
        "guarantee; ignores direction and weights.",
        credit="after Shoaran, Thomo and Weber-Jahnke, IEEE BigData 2013",
        options=NoisyOptions,
        function=f"{__name__}.noisy:summarize",
        needs=("attributes",),
        secret_seed=True,
        scaling="Near-linear, up to 100 groups",
        differs="The noise's scale is given, not derived: their privacy guarantee does not hold.",
        sample="payments",
    ),
)
