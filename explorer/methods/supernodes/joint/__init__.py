"""The lossless methods that keep an exact copy of the attributes as well as of the links."""

from explorer.methods.spec import AttributeNames, Method, MethodOptions, Question


class AttributeOptions(MethodOptions):
    attributes: AttributeNames = None


METHODS: tuple[Method, ...] = (
    Method(
        name="agsummary",
        title="AGSUMMARY",
        question=Question.KINDS,
        purpose="Merges nodes that are alike in links and attributes, and keeps an exact copy of "
        "both; ignores direction and weights.",
        credit="after Wu, Zhong, Xiong and Jing, ISEEE 2014",
        options=AttributeOptions,
        function=f"{__name__}.agsummary:summarize",
        uses=("attributes",),
        exact=True,
        differs="The cost is ours.",
        scaling="Quadratic in the degrees, and refuses over 60 million two-step paths",
        ratio="joint_ratio",
        sample="southern-women",
        revision=3,
    ),
    Method(
        name="lsh",
        title="LSH sets",
        question=Question.KINDS,
        purpose="Keeps an exact copy of links and attributes by merging whole sets, on large "
        "graphs too; ignores direction and weights.",
        credit="after Khan, Nawaz and Lee, BDCloud 2014",
        options=AttributeOptions,
        function=f"{__name__}.lsh:summarize",
        uses=("attributes",),
        exact=True,
        differs="The cost is ours.",
        ratio="joint_ratio",
        sample="botnet",
        revision=5,
    ),
)
