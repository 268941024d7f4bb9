"""A graph whose structures are known."""

from itertools import combinations, product

from explorer.graph import graph_of_pairs
from explorer.summaries.items import Kind


def structure(kind, *parts):
    return kind, frozenset(map(frozenset, parts))


def one_of_each():
    """A graph of six separate structures, and those structures."""
    clique, near, chain = range(12), range(20, 36), range(200, 330)
    core, near_core = (range(40, 46), range(46, 60)), (range(60, 68), range(68, 84))
    pairs = [
        *combinations(clique, 2),
        *((u, v) for u, v in combinations(near, 2) if (u + v) % 7),
        *product(*core),
        *((u, v) for u, v in product(*near_core) if (u + v) % 6),
        *product([100], range(101, 160)),
        *((v, v + 1) for v in chain[:-1]),
    ]
    return graph_of_pairs(pairs, 400), {
        structure(Kind.CLIQUE, clique),
        structure(Kind.NEAR_CLIQUE, near),
        structure(Kind.BIPARTITE, *core),
        structure(Kind.NEAR_BIPARTITE, *near_core),
        structure(Kind.STAR, [100], range(101, 160)),
        structure(Kind.CHAIN, chain),
    }
