"""The methods that put nodes into supernodes. They share one engine, which `search.py` drives."""

from typing import Literal

from pydantic import Field

from explorer.methods.spec import Method, Question, SearchOptions
from explorer.methods.supernodes import joint

EXACT_GRASS_NODES = 500
PUBLISHED_NODES = 50_000


class LosslessOptions(SearchOptions):
    strategy: Literal["fast", "greedy", "randomized"] = Field(
        "fast",
        title="Strategy",
        description="Fast suits any graph and usually compresses best. Greedy and randomized are "
        "the published searches, for graphs up to about 50,000 and 500,000 edges.",
    )
    epsilon: float = Field(
        0.0,
        ge=0,
        le=1,
        title="Allowed error",
        description="The share of each node's neighbours that may come out wrong. 0 is exact.",
    )


class GroupCountOptions(SearchOptions):
    k: int | None = Field(
        None,
        ge=1,
        title="Supernodes",
        description="How many groups to make. Left open: 100, or one for every five nodes if "
        "that is fewer; but nodes with the same neighbours stay together.",
    )


class GrassOptions(GroupCountOptions):
    pairs: Literal["sampled", "exact"] = Field(
        "sampled",
        title="Pairs to try",
        description="Exact tries every pair before every merge, on graphs of up to "
        f"{EXACT_GRASS_NODES} nodes.",
    )


class SaaGsOptions(GroupCountOptions):
    strategy: Literal["fast", "published"] = Field(
        "fast",
        title="Strategy",
        description="Fast is our search. Published merges one pair at a time, drawn by weight and "
        f"scored from sketches, on up to {PUBLISHED_NODES:,} nodes.",
    )
    sketch_width: int = Field(
        100,
        ge=1,
        le=1000,
        title="Sketch width",
        description="For the published search. A wider sketch misjudges fewer merges.",
    )


class S2lOptions(GroupCountOptions):
    strategy: Literal["fast", "published"] = Field(
        "fast",
        title="Strategy",
        description="Fast is our search. Published clusters the matrix's rows by k-means or "
        f"k-median, on up to {PUBLISHED_NODES:,} nodes.",
    )
    norm: Literal["l2", "l1"] = Field(
        "l2",
        title="Norm",
        description="l2 fits each block's density, as k-means does, and gives the least error. "
        "l1 seeks blocks that are nearly full or nearly empty, as k-median does.",
    )


class SsummOptions(SearchOptions):
    size_ratio: float = Field(
        0.5,
        gt=0,
        le=1,
        title="Size",
        description="The most bits that the summary may take, as a share of the edge list's.",
    )


class DpgsOptions(SearchOptions):
    min_groups: int | None = Field(
        None,
        ge=1,
        title="Fewest supernodes",
        description="Keep at least this many groups. Left open: up to 20 are kept where they "
        "lengthen the description by 2.5% at most. 1 gives the shortest description, which may "
        "have only two groups.",
    )


_RATIOS = {"lossless": "lossless_ratio", "ssumm": "sparse_l1_per_edge", "dpgs": "dpgs_ratio"}
_DIFFERENCES = {
    "lossless": "The default search is ours; “greedy” and “randomized” are theirs.",
    "s2l": "The default search is ours, and moves nodes; “published” clusters rows, as they do.",
    "grass": "By default, pairs are sampled by likeness and merged many at a time.",
    "saa-gs": "The default is our GraSS with a weighted draw; “published” is their search.",
} | dict.fromkeys(("ssumm", "dpgs"), "The objective is theirs; the search is ours.")


def _method(
    name: str,
    title: str,
    good_for: str,
    credit: str,
    options: type[SearchOptions],
    function: str,
    revision: int = 4,
) -> Method:
    purpose = f"{good_for}; ignores direction and weights."
    function = f"{__name__}.{function}"
    about = name, title, Question.GROUPS, purpose, credit, options, function
    ratio, differs = _RATIOS.get(name, "l1_per_edge"), _DIFFERENCES[name]
    return Method(*about, revision=revision, ratio=ratio, exact=name == "lossless", differs=differs)


METHODS: tuple[Method, ...] = (
    Method(
        name="map",
        title="Map",
        question=Question.GROUPS,
        purpose="Shows every node in nested groups, to zoom through from the whole graph to one "
        "node; ignores direction and weights.",
        credit="Peixoto's nested block model, Physical Review E 2017",
        options=SearchOptions,
        function=f"{__name__}.nested.search:summarize",
        differs="The description length is his; the search is ours.",
        ratio="map_ratio",
        revision=3,
    ),
    _method(
        "lossless",
        "Lossless supernodes",
        "Finds interchangeable nodes and stores a smaller, exact copy of the graph",
        "Navlakha, Rastogi and Shrivastava, SIGMOD 2008",
        LosslessOptions,
        "lossless:summarize",
        revision=5,
    ),
    _method(
        "s2l",
        "S2L",
        "Gives the most accurate picture in a chosen number of groups, on a graph of any size",
        "Riondato, García-Soriano and Bonchi, ICDM 2014",
        S2lOptions,
        "density:s2l",
        revision=4,
    ),
    _method(
        "grass",
        "GraSS",
        "Merges the most alike nodes, step by step, down to a chosen number of groups",
        "LeFevre and Terzi, SDM 2010",
        GrassOptions,
        "density:grass",
        revision=4,
    ),
    _method(
        "saa-gs",
        "SAA-Gs",
        "Merges down to a chosen number of groups, trying the least informative nodes first",
        "after Beg, Ahmad, Zaman and Khan, PAKDD 2018",
        SaaGsOptions,
        "density:saa_gs",
        revision=4,
    ),
    _method(
        "ssumm",
        "SSumM",
        "Keeps as much of the graph as fits in a chosen size, and leaves out the rest",
        "Lee, Jo, Ko, Lim and Shin, KDD 2020",
        SsummOptions,
        "ssumm:summarize",
    ),
    _method(
        "dpgs",
        "DPGS",
        "Groups nodes by whom they link to, whatever their degrees, which suits graphs with hubs",
        "Zhou, Liu, Lee, Shin, Shen and Cheng, SDM 2021",
        DpgsOptions,
        "dpgs:summarize",
        revision=5,
    ),
    *joint.METHODS,
)
