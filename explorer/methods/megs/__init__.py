"""MEGS: a partition of the nodes into groups that have shapes."""

from explorer.methods.spec import Method, MethodOptions, Question

METHODS: tuple[Method, ...] = (
    Method(
        name="megs",
        title="MEGS",
        question=Question.PLACES,
        purpose="Puts every node in exactly one clique, star, tree, bipartite core or sparse "
        "group; it ignores direction, weights and attributes.",
        credit="after Goebl, Tonch, Böhm and Plant, ICDM 2016",
        options=MethodOptions,
        function=f"{__name__}.search:summarize",
        differs="The code length and the search are ours.",
        scaling="Stops at a budget, or at 300 groups",
        ratio="megs_ratio",
        revision=4,
    ),
)
