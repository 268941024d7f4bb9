"""Mining a cluster of out-lists: each path from the root of their prefix tree is a pattern.

A chosen pattern's virtual node stands in for its sources in the shorter patterns above it, and for
its targets in the longer ones below it. So savings are recounted on the tree alone.
"""

import numpy as np

from explorer.compiled import kernel

# The columns of the table of tree nodes. A parent comes before its children; node 0 is the root.
PARENT, CHILD, SIBLING, ENTRY, DEPTH, LISTS, ENDING, SOURCES, ABOVE, VIRTUAL = range(10)


@kernel
def mine_clusters(
    bounds: np.ndarray, owners: np.ndarray, starts: np.ndarray, targets: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The arcs that replace the lists, and the savings of the virtual nodes, numbered from `size`.

    Cluster c has the lists `bounds[c]:bounds[c + 1]`. List i, of the node `owners[i]`, is
    `targets[starts[i]:starts[i + 1]]`.
    """
    most = 0
    for c in range(len(bounds) - 1):
        most = max(most, starts[bounds[c + 1]] - starts[bounds[c]])
    tree, forks = np.zeros((most + 1, 10), np.int64), np.zeros(most + 1, np.int64)
    arcs, saved = np.zeros((len(targets), 2), np.int64), np.zeros(len(owners), np.int64)
    ends = np.zeros(len(owners), np.int64)
    written = made = bounds[0]  # 0, but not a literal, for which each callee would compile twice
    for c in range(len(bounds) - 1):
        count = _grow(tree, bounds[c], bounds[c + 1], starts, targets, ends)
        fork_count = _find_forks(tree, count, forks)
        made = _choose(tree, forks[:fork_count], saved, made, size)
        for node in range(1, count):
            parent = tree[node, PARENT]
            tree[node, ABOVE] = parent if tree[parent, VIRTUAL] else tree[parent, ABOVE]
            if tree[node, VIRTUAL]:
                end, above = tree[node, ENTRY] + 1, tree[node, ABOVE]
                row = targets[end - tree[node, DEPTH] : end]
                written = _write(arcs, written, tree[node, VIRTUAL], row, tree[above])
        for i in range(bounds[c], bounds[c + 1]):
            above = ends[i] if tree[ends[i], VIRTUAL] else tree[ends[i], ABOVE]
            row = targets[starts[i] : starts[i + 1]]
            written = _write(arcs, written, owners[i], row, tree[above])
    return arcs[:written], saved[:made]


@kernel
def _grow(
    tree: np.ndarray,
    first: int,
    last: int,
    starts: np.ndarray,
    targets: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Insert the lists, note the node at which each ends, and return the number of nodes."""
    tree[0, :] = 0
    count = 1
    for i in range(first, last):
        node = 0
        for entry in range(starts[i], starts[i + 1]):
            child = tree[node, CHILD]
            while child and targets[tree[child, ENTRY]] != targets[entry]:
                child = tree[child, SIBLING]
            if not child:
                child, count = count, count + 1
                tree[child, :] = 0
                tree[child, PARENT], tree[child, SIBLING] = node, tree[node, CHILD]
                tree[child, ENTRY], tree[child, DEPTH] = entry, tree[node, DEPTH] + 1
                tree[node, CHILD] = child
            tree[child, LISTS] += 1
            node = child
        ends[i] = node
    return count


@kernel
def _find_forks(tree: np.ndarray, count: int, forks: np.ndarray) -> int:
    """Only where lists part can a pattern be best. Each node's parent becomes the fork above it,
    and ENDING counts the lists whose last fork this is."""
    found = 0
    for node in range(1, count):
        parent, child = tree[node, PARENT], tree[node, CHILD]
        if parent and not tree[parent, SOURCES]:
            tree[node, PARENT] = tree[parent, PARENT]
        if tree[node, LISTS] > 1 and (not child or tree[child, LISTS] < tree[node, LISTS]):
            tree[node, SOURCES] = tree[node, ENDING] = tree[node, LISTS]
            tree[tree[node, PARENT], ENDING] -= tree[node, LISTS]
            forks[found] = node
            found += 1
    return found


@kernel
def _choose(tree: np.ndarray, forks: np.ndarray, saved: np.ndarray, made: int, size: int) -> int:
    """Give a virtual node to the pattern that saves most, and recount, until none saves."""
    while True:
        for node in forks:
            parent = tree[node, PARENT]
            tree[node, ABOVE] = parent if tree[parent, VIRTUAL] else tree[parent, ABOVE]
            tree[node, SOURCES] = tree[node, ENDING]
        best = most = 0
        for place in range(len(forks) - 1, -1, -1):
            node = forks[place]
            sources, above = tree[node, SOURCES], tree[node, ABOVE]
            tree[tree[node, PARENT], SOURCES] += 1 if tree[node, VIRTUAL] else sources
            length = tree[node, DEPTH] - tree[above, DEPTH] + (above > 0)
            if not tree[node, VIRTUAL] and sources * length - sources - length > most:
                best, most = node, sources * length - sources - length
        if not best:
            return made
        tree[best, VIRTUAL], saved[made] = size + made, most
        made += 1


@kernel
def _write(arcs: np.ndarray, written: int, source: int, row: np.ndarray, above: np.ndarray) -> int:
    """The arcs of one list: to the virtual node of its prefix, if it has one, and to the rest."""
    if above[VIRTUAL]:
        arcs[written, 0], arcs[written, 1] = source, above[VIRTUAL]
        written += 1
    for at in range(above[DEPTH], len(row)):
        arcs[written, 0], arcs[written, 1] = source, row[at]
        written += 1
    return written
