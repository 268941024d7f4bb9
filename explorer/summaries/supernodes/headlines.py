"""The scores of a supernode summary in plain words, and those that compare any two."""

from math import log2

from explorer.phrases import percent
from explorer.summaries.contract import Headline


def _lossless_headlines(metrics: dict[str, float]) -> list[Headline]:
    size = Headline(
        percent(metrics["stored_ratio"]),
        "of the size",
        "Superedges and corrections together, as a share of the graph's edges.",
    )
    if metrics["wrong_pairs"]:
        meaning = "Edges that are missing or extra when the graph is rebuilt from the summary."
        return [size, Headline.counting(metrics["wrong_pairs"], "wrong pair", meaning)]
    meaning = "Single edges to add or remove. With them, the graph is rebuilt exactly."
    return [size, Headline.counting(metrics["corrections"], "correction", meaning)]


def joint_headlines(metrics: dict[str, float]) -> list[Headline]:
    return [
        Headline(
            percent(metrics["joint_ratio"]),
            "of the size",
            "Superedges, each supernode's attribute values and all corrections, as a share of the "
            "graph's edges and its nodes' values.",
        ),
        _lossless_headlines(metrics)[1],
        Headline.counting(
            metrics["attribute_corrections"],
            "odd value",
            "Attribute values that differ from their supernode's commonest. They are kept as "
            "corrections, so the attributes too are rebuilt exactly.",
        ),
    ]


def misplaced_share(metrics: dict[str, float]) -> float:
    """The squared error per edge, when superedges are spread evenly.

    The l1 error counts a misplaced edge twice but a dropped one once, so it flatters a summary that
    keeps nothing. Here each counts once, and keeping a superedge never does harm.
    """
    l1 = metrics["sparse_l1_per_edge"]
    return (l1 + min(1 - metrics["edges_covered_share"], l1)) / 2


def lossless_bits(nodes: int, groups: float, superedges: float, corrections: float) -> float:
    return (nodes + 2 * superedges) * log2(max(groups, 1)) + 2 * corrections * log2(max(nodes, 1))


def _uniform_headlines(metrics: dict[str, float]) -> list[Headline]:
    return [
        Headline(
            percent(round(misplaced_share(metrics), 9)),
            "of edges misplaced",
            "The edges that are lost, or land on the wrong pair, when each superedge's edges are "
            "spread evenly. 0% is exact, and keeping nothing scores 100%. The l1 error, which "
            f"counts a wrong pair twice, is {metrics['sparse_l1_per_edge']:.2f} per edge.",
        ),
        Headline(
            percent(metrics["sparse_size_ratio"]),
            "of the bits",
            "The summary's size as a share of the edge list's.",
        ),
    ]


def _degree_headlines(metrics: dict[str, float]) -> list[Headline]:
    return [
        Headline(
            percent(metrics["dpgs_ratio"]),
            "of the description length",
            "The summary and its error together, as a share of the unsummarized graph.",
        ),
        Headline(
            f"{metrics['kl_nats']:,.0f}",
            "nats of error",
            "The KL error when each superedge's edges are spread in proportion to degree.",
        ),
    ]


SCORE_HEADLINES = {
    "lossless": _lossless_headlines,
    "uniform": _uniform_headlines,
    "degree": _degree_headlines,
}
