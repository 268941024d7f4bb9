"""Where the table starts in a grid, and whether its first row names the columns."""

import re
from collections import Counter

import numpy as np

from explorer.columns.numbers import MISSING, is_number
from explorer.columns.pieces import coded, select
from explorer.columns.text import is_one_of, texts
from explorer.columns.times import is_date
from explorer.readers.context import ReadContext
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.headings import end_pairs, is_usual_heading, words
from explorer.readers.tables.table import Table, counts_rows, mostly, shape, values_of

TITLES = "a title or note above the table"
_MOST_TITLES = 30


def without_titles(grid: Grid, context: ReadContext) -> Grid:
    """The grid without its empty rows and the titles above the table."""
    context.skip("empty", grid.lines[grid.widths == 0])
    if grid.names is None and context.options.skip_lines is None:
        titles = _title_count(grid, context)
        context.skip(TITLES, grid.lines[:titles][grid.widths[:titles] > 0])
        grid = grid.take(slice(titles, None)) if titles else grid
    if not grid.widths.all():
        grid = grid.take(grid.widths > 0)
    if not len(grid):
        raise context.error("there is no data in it.")
    return grid


def with_header(grid: Grid, has_header: bool, context: ReadContext) -> Table:
    if grid.names is not None:
        return Table(grid, grid.names)
    if not has_header:
        return Table(grid, _commented_header(grid))
    header = grid.sample[0]
    body = without_header_again(grid.take(slice(1, None)), header, context)
    if not len(body):
        raise context.error("there is a header, but no row below it.")
    if set(map(len, body.sample)) == {len(header) + 1} and counts_rows(body.sample):
        header = ["", *header]  # R leaves its row numbers without a heading
    return Table(body, header)


def without_header_again(body: Grid, header: list[str], context: ReadContext) -> Grid:
    again = body.widths == len(header)
    for index, name in enumerate(header[:4]):
        if again.any():
            again &= is_one_of(body.stored(index), texts([name]))
    if again.any() and not is_number(header[-1]):
        context.skip("the header again", body.lines[again])
        body = body.take(~again)
    return body


def has_header(grid: Grid, context: ReadContext) -> bool | None:
    """Whether the first row of an edge list is a header, or None if nothing tells."""
    options = context.options
    if options.header is not None or grid.names is not None:
        return options.header != "no"
    first, *below = grid.sample
    below = [row for row in below if row != first]
    given = {name.casefold() for name in (options.source, options.target) if name}
    named = any(cell.casefold() in given for cell in first if not cell.isdigit())
    if named or _names_ends(first, below) or "# unset_field" in "".join(grid.comments):  # Zeek's
        return True
    columns = [(cell, values_of(below, i)) for i, cell in enumerate(first[:_MOST_TITLES]) if cell]
    if [cell for cell, _ in columns] == [str(n) for n in range(len(columns))] and below:
        return not first[0] or not any(map(is_number, columns[0][1]))  # pandas numbers columns
    ends = [cell for cell, _ in columns if not _is_value(cell)][:2]
    if not ends or not below or recur(ends, below):
        return False
    if above := [
        c for c, cells in columns if mostly(cells, _is_value) and not re.match(MISSING, c)
    ]:
        return not any(map(_is_value, above[:2]))  # words above numbers are headings
    if any(_resembles(*c) for c in columns[:2]):
        return False
    names = [select(grid.stored(index), slice(1, None)) for index in (0, 1)]
    if any(is_one_of(own, texts(ends)).any() for own in names):
        return False
    signs = sum(is_usual_heading(cell) for cell, _ in columns)
    signs += sum(shape(cell) not in map(shape, cells) for cell, cells in columns[:2])
    if signs:
        return signs > 1 or None
    # A row that touches no other is no surprise among codes, or where many touch none.
    codes = len({len(cell) for row in grid.sample for cell in row[:2]}) == 1 or "@" in ends[0]
    return False if codes or len(coded(*names)[0]) > 1.5 * (len(grid) - 1) else None


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def recur(cells: list[str], rows: list[list[str]]) -> bool:
    return any(cell in row for cell in cells if cell for row in rows)


def _resembles(cell: str, cells: list[str]) -> bool:
    """`user1` above `user2` is no heading, nor is `A1` above `B7`, nor `a` above `c`."""
    own, cells = words(cell), cells[:100]
    if len(cell) == 1 or (re.search(r"\d", cell) and not is_usual_heading(cell)):
        return any(shape(c) == shape(cell) and (len(c) > 1) == (len(cell) > 1) for c in cells)
    kin = sum(words(other)[:1] == own[:1] for other in cells)
    return len(own) > 1 and not is_usual_heading(own[-1]) and kin > 0.3 * len(cells)


def _names_ends(row: list[str], below: list[list[str]]) -> bool:
    ends = next(iter(end_pairs(row)), ())
    if not ends or [words(row[i]) for i in ends] == [["source"], ["target"]]:
        return bool(ends)
    below = [other for other in below if other != row]
    is_data = any(map(is_number, row[:3])) or recur([row[i] for i in ends], below)
    return not (is_data or any(_resembles(row[i], values_of(below, i) or row) for i in ends))


def _commented_header(grid: Grid) -> list[str] | None:
    """The names in a last comment such as `# FromNodeId ToNodeId`."""
    line = "".join(grid.comments[-1:]).lstrip("#%/ \t")
    for names in (line.split(grid.delimiter), line.split()):
        named = end_pairs(names) or (len(names) > 1 and all(map(is_usual_heading, names[:2])))
        divided = re.search(r"\t|\w[,;]\w", line) and not any(map(_is_value, names))
        if len(names) == len(grid.sample[0]) and (named or divided):
            return [name.strip(" ,") for name in names]
    return None


def _title_count(grid: Grid, context: ReadContext) -> int:
    rows = grid.sample
    sizes = [sum(map(bool, row)) for row in rows]
    usual = max(Counter(s for s in sizes if s > 1).items(), key=lambda c: c[::-1], default=(0,))[0]
    if not usual or grid.layout or context.options.format in ("adjacency-list", "sif"):
        return 0
    top = min(_MOST_TITLES, len(rows) - 1)
    for start, row in enumerate(rows[:top]):
        below = [other for other in rows[start + 1 :] if other]
        fits = len(row) >= usual and max(map(len, row)) < 40 and _names_ends(row, below)
        if fits and (sizes[start + 1] or not below or not _names_ends(below[0], below)):
            return start
        if sizes[start] > 1 and recur(row[:2], below[1:]):
            break
    start = next((i for i in range(top) if not _is_title(rows[i:], sizes[i:], usual)), top)
    return start + (context.options.header != "no" and _is_size_line(grid, start))


def _is_title(rows: list[list[str]], sizes: list[int], usual: int) -> bool:
    row, below = rows[0], [other for other in rows[1:] if other]
    if sizes[0] == 1 and is_number(row[-1]):  # a count, or a node without neighbours
        return len(set(sizes[1:]) - {0}) == 1
    if not below or recur(row[:2], below) or (row and all(map(is_number, row))):
        return False
    if sizes[0] < 2:  # unless it too is a node without neighbours
        heads = [other[0] for other in below]
        lists = len(set(heads)) == len(heads) and set(heads) == set().union(*below)
        return not (row and lists and shape(row[0]) in map(shape, heads))
    unlike = len(row) not in (usual, usual + 1) or is_date(row[1])
    worded = not _is_value(below[0][-1]) and mostly(values_of(below[1:], usual - 1), is_number)
    over_headings = len(below[0]) == usual and (worded or all(map(is_usual_heading, below[0])))
    return (unlike and 0 in sizes[1:4]) or (over_headings and (unlike or not sizes[1]))


def _is_size_line(grid: Grid, start: int) -> bool:
    """A first line `5 6` above six edges on five nodes counts them, and is no edge."""
    row, *below = grid.sample[start:]
    ends = [*row[:-1], *(cell for other in below for cell in other[:2])]
    if grid.delimiter != " " or not below or not all(re.fullmatch(r"[0-9]{1,18}", c) for c in ends):
        return False
    if row[-1:] != [str(np.count_nonzero(grid.widths[start + 1 :]))] or len(set(row[:-1])) != 1:
        return False
    highest, shorter = max(map(int, ends[len(row) - 1 :])), len(row) != max(map(len, below))
    return highest <= int(row[0]) and (shorter or (len(row) == 2 and highest < int(row[1])))
