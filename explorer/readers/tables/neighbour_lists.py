"""Rows that give a node and then its neighbours: adjacency lists, and Cytoscape's SIF."""

import numpy as np

from explorer.columns.numbers import is_number
from explorer.columns.pieces import coded, select
from explorer.columns.text import filled, is_one_of, positions, texts
from explorer.graph import Links
from explorer.readers.context import ReadContext
from explorer.readers.parsed import ParsedGraph, number_nodes, with_types
from explorer.readers.tables.grid import Grid


def lists_neighbours(grid: Grid, context: ReadContext) -> bool:
    """Whether each node has one row, and the cells after the second name nodes too."""
    rows = grid.sample
    heads = [row[0] for row in rows]
    later = [cell for row in rows for cell in row[2:] if cell]
    widths = {len(row) for row in rows}
    if widths <= {2} or not all(heads) or len(set(heads)) < 0.9 * len(heads):
        return False

    def share_of_heads(cells: list[str]) -> float:
        first, wanted = grid.stored(0), texts(cells)
        found = coded(select(first, is_one_of(first, wanted)))[0]
        return float((positions(wanted, found) >= 0).mean()) if cells else 0.0

    seconds = [row[1] for row in rows if len(row) > 1 and row[1]]
    if not later:  # no node lists more than one neighbour
        return share_of_heads(seconds) == 1 and len(set(heads)) == len(heads)
    own_row = {row[0]: set(row[1:]) for row in rows}
    returned = [head in own_row[c] for head in own_row for c in own_row[head] if c in own_row]
    if len(returned) > 2 and all(returned) and share_of_heads(later) == 1:
        return True
    if not all(map(is_number, later)):
        later = [cell for cell in later if not is_number(cell)]  # small numbers meet by chance
        names = share_of_heads(later) >= 0.5 or (len(widths) > 2 and share_of_heads(later) >= 0.2)
        return names and share_of_heads(seconds) >= 0.2
    if len(widths) == 1 or not all(map(str.isdigit, heads + seconds + later)):
        return False
    if len(widths) > 2 or 1 in widths:
        return max(widths) > 3 or share_of_heads(later) == 1
    if share_of_heads(later) == 1:
        cause = "a row's third number may be a weight or another neighbour, in an adjacency-list."
        raise context.ask(cause, {"format": "edge-list"})
    return False


def read_neighbour_lists(grid: Grid, context: ReadContext, typed: bool) -> ParsedGraph:
    """In SIF, which is `typed`, the second cell is the type of the row's edges."""
    usable = filled(grid.column(0))
    context.skip("no node in the first cell", grid.lines[~usable])
    if typed:
        context.skip("a type of interaction but no target", grid.lines[usable & (grid.widths == 2)])
        usable &= grid.widths != 2
    grid = grid.take(usable)
    cells = grid.cells()
    is_target = cells.column > int(typed)
    rows = cells.row[is_target]
    ids, (heads, target) = number_nodes(grid.column(0), cells.text.filter(is_target))
    links = Links(heads[rows], target.astype(np.int32))
    if typed:
        return ParsedGraph("SIF", ids, with_types(links, grid.column(1).take(rows)))
    return ParsedGraph("an adjacency list", ids, links)
