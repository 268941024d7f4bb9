"""A number for each of a few nodes at a time, in a table that stays in the cache on any graph.

A node has the slot of its low bits, beside a key that names it. If another node is there, it has
its own slot further on. A node whose slot has not been taken has the mark 0. Unmarking a node
hides those that were marked after it, so unmark them too before they are read again.
"""

import numpy as np

from explorer.compiled import inline_kernel

_SLOTS = 1 << 15
_FEW_NODES = 1 << 17
"""Up to so many, a plain array stays in the cache too."""


def new_marks(node_count: int) -> np.ndarray:
    return np.zeros(node_count + 2 * _SLOTS * (node_count > _FEW_NODES), np.int32)


@inline_kernel
def take_slot(marks: np.ndarray, node: int) -> np.uint64:
    """Where in `marks` this node's mark is, from now until it is unmarked."""
    if len(marks) <= _FEW_NODES:
        return np.uint64(node)
    home = 2 * (node & (_SLOTS - 1))
    if (marks[home] != 0) & (marks[home] != node + 1):
        return np.uint64(2 * _SLOTS + node)
    marks[home] = node + 1
    return np.uint64(home + 1)


@inline_kernel
def mark_of(marks: np.ndarray, node: int) -> int:
    if len(marks) <= _FEW_NODES:
        return marks[np.uint64(node)]
    home = 2 * (node & (_SLOTS - 1))
    if (marks[home] != 0) & (marks[home] != node + 1):
        return marks[np.uint64(2 * _SLOTS + node)]
    return marks[home + 1]


@inline_kernel
def unmark(marks: np.ndarray, node: int) -> None:
    """Give up a slot that was taken."""
    home = 2 * (node & (_SLOTS - 1))
    if len(marks) <= _FEW_NODES:
        marks[np.uint64(node)] = 0
    elif marks[home] == node + 1:
        marks[home] = marks[home + 1] = 0
    else:
        marks[np.uint64(2 * _SLOTS + node)] = 0
