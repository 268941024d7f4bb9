"""VoG's description length by writing out every cell, and arbitrary structures to try it on."""

from collections import Counter
from itertools import combinations, pairwise, product
from math import comb, log2, perm

import numpy as np

from explorer.summaries.items import Items, Kind

NEAR = (Kind.NEAR_CLIQUE, Kind.NEAR_BIPARTITE)
CORES = (Kind.BIPARTITE, Kind.NEAR_BIPARTITE)


def integer_bits(z):
    terms = [log2(z)]
    while terms[-1] > 0:
        terms.append(log2(terms[-1]))
    return log2(2.865064) + sum(terms[:-1])


def entropy_bits(values):
    return sum(count * log2(len(values) / count) for count in Counter(values).values())


def drawn_cells(kind, parts):
    if kind == Kind.CHAIN:
        pairs = pairwise(parts[0])
    else:
        pairs = product(*parts) if len(parts) == 2 else combinations(parts[0], 2)
    return {frozenset(pair) for pair in pairs}


def naming_bits(kind, parts, n):
    if kind == Kind.CHAIN:
        return integer_bits(len(parts[0]) - 1) + log2(perm(n, len(parts[0])))
    bits = -integer_bits(1) if kind == Kind.STAR else 0
    for part in parts:
        bits += integer_bits(len(part)) + log2(comb(n, len(part)))
        n -= len(part)
    return bits


def listed(items):
    return [(items.kind(i), [p.tolist() for p in items.parts(i)]) for i in range(len(items))]


def edge_set(graph):
    return {frozenset(edge) for edge in graph.edges.tolist()}


def total_bits(graph, structures):
    n, edges = graph.node_count, edge_set(graph)
    bits = integer_bits(len(structures) + 1) + log2(comb(len(structures) + 5, 5))
    bits += entropy_bits([kind for kind, _ in structures])
    exact, present, absent = set(), set(), set()
    for kind, parts in structures:
        bits += naming_bits(kind, parts, n)
        cells = drawn_cells(kind, parts)
        if kind in CORES:
            absent |= drawn_cells(Kind.CLIQUE, parts[:1]) | drawn_cells(Kind.CLIQUE, parts[1:])
        if kind not in NEAR:
            present |= cells
        elif own := cells - exact:
            bits += log2(len(own)) + entropy_bits([cell in edges for cell in own])
            exact |= own
    covered = exact | present | absent
    unclaimed = drawn_cells(Kind.CLIQUE, [range(n)]) - covered
    bits += log2(len(covered) or 1) + log2(len(unclaimed) or 1)
    bits += entropy_bits([(cell in edges) != (cell in present) for cell in covered - exact])
    return bits + entropy_bits([cell in edges for cell in unclaimed])


def random_items(node_count, seed):
    """Structures of every kind that overlap heavily and pay no heed to the edges."""
    rng, structures = np.random.default_rng(seed), []
    for _ in range(rng.integers(10) if node_count > 1 else 0):
        kind = Kind(rng.integers(6))
        nodes = rng.permutation(node_count)[: rng.integers(2, node_count + 1)]
        split = 1 if kind == Kind.STAR else rng.integers(1, len(nodes))
        two_parts = kind in (Kind.STAR, *CORES)
        structures.append((kind, np.split(nodes, [split]) if two_parts else [nodes]))
    return Items.from_parts(structures)
