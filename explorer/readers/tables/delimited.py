"""Delimited text becomes a grid. This module finds the dialect, and makes it a strict one."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.blocks import occurring
from explorer.columns import formulas
from explorer.columns.numbers import is_number
from explorer.columns.pieces import chunks_of, is_text, joined
from explorer.columns.text import mask, matches, text_meets
from explorer.options import option
from explorer.phrases import counted, quoted
from explorer.readers.context import ReadContext
from explorer.readers.tables.grid import SAMPLE_ROWS, Grid
from explorer.readers.tables.headings import end_pairs
from explorer.readers.tables.text_blocks import split_blocks, split_line
from explorer.readers.text import Text, line_ends, peeked

Blocks = Iterator[bytes]
"""Each of whole lines."""
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_COMMENT = r"^[ \t]*([#%]+([ \t]|$)|##|%%|%Matrix|//[ \t])"
_ARROW = r" *(?:<?-+>|=>|→|↔) *| +(?:--?|–|—) +"
_MOST_COLUMNS = 64
"""Wider tables are kept row by row."""


def read_delimited(text: Text, context: ReadContext) -> Grid:
    """The rows of the text, without its comments."""
    blocks = text.blocks()
    if text.opening.startswith(b"#separator "):  # Zeek: #fields is the header, the rest comments
        blocks = _rewritten(blocks, ("^#", "# "), (r"^# fields\t", ""))
    blocks, first_line, comments = _below_comments(blocks, context)
    delimiter, layout = _stated_delimiter(comments, context), None
    if delimiter is None:
        blocks, delimiter, layout = _plain_notation(blocks)
    if delimiter is None:
        sample, blocks = _sample(blocks)
        delimiter = _likely_delimiter(sample)
    if delimiter == " ":
        blocks = map(_single_spaced, blocks)
    sample, blocks = _sample(_well_quoted(blocks, delimiter, first_line, context))
    widths = Counter(len(split_line(line, delimiter)) for line in sample)
    width = max(widths, key=lambda w: (widths[w], w), default=1)
    has_comments = has_guards = False

    def watched(block: bytes) -> bytes:
        nonlocal has_comments, has_guards
        has_comments |= b"#" in block or b"%" in block or (b"/" in block and b"// " in block)
        has_guards |= b"'" in block and bool(formulas.HAS_GUARD.search(block))
        return block

    def progress(done: float, step: str) -> None:
        context.progress(0.1 + 0.3 * min(done / max(text.size, 1), 1), step)

    width = width if width <= _MOST_COLUMNS else 1
    grid = split_blocks(map(watched, blocks), delimiter, width, first_line, context, progress)
    grid = replace(grid, delimiter=delimiter, comments=tuple(comments), layout=layout)
    grid = _without_comments(grid, context) if has_comments else grid
    return _unguarded(grid) if has_guards else grid


def _below_comments(blocks: Blocks, context: ReadContext) -> tuple[Blocks, int, list[str]]:
    text, start, line, comments = b"", 0, 1, []
    while True:
        if start >= len(text):
            text, start = next(blocks, b""), 0
        end = text.find(b"\n", start) % (len(text) + 1)
        content = text[start:end].decode()
        if line > (context.options.skip_lines or 0) and content.strip():
            if not re.match(_COMMENT + r'|"?sep=."?$', content) or _is_numbered_header(content):
                break
            comments.append(content)
        if not text:
            break
        start, line = end + 1, line + 1
    context.skip("comments or other lines above the table", range(1, line))
    return _ending_in_one_break(text[start:], blocks), line, comments


def _ending_in_one_break(last: bytes, others: Blocks) -> Blocks:
    for block in others:
        if block.lstrip(b"\n"):
            yield last
            last = block
        else:
            last += block
    yield last.rstrip(b"\n") + b"\n"


def _is_numbered_header(line: str) -> bool:
    return line.startswith("#\t") and bool(end_pairs(line.split("\t")))


def _stated_delimiter(comments: list[str], context: ReadContext) -> str | None:
    given = context.options.delimiter
    if given is None:  # Excel's own hint
        return next((m[1] for c in comments if (m := re.match(r'"?sep=([,;|\t])', c))), None)
    delimiter = _NAMED.get(given.lower(), given)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise context.error(
            f"{option('delimiter')} must be one character, 'tab' or 'space', not {quoted(given)}."
        )
    return delimiter


def _sample(blocks: Blocks) -> tuple[list[str], Blocks]:
    """The first lines, and all the blocks still."""
    text, blocks = peeked(blocks)
    lines = text[:300_000].decode(errors="ignore").split("\n", SAMPLE_ROWS)[:-1]
    lines = lines or [text[:100_000].decode(errors="ignore").strip("\n")]
    return [line for line in lines if line.strip() and not re.match(_COMMENT, line)], blocks


def _rewritten(blocks: Blocks, *rules: tuple[str, str]) -> Blocks:
    for block in blocks:
        whole = pa.array([block], pa.large_string())
        for pattern, replacement in rules:
            whole = pc.replace_substring_regex(whole, f"(?m){pattern}", replacement)
        yield whole[0].as_buffer().to_pybytes()


def _plain_notation(text: Blocks) -> tuple[Blocks, str | None, str | None]:
    """Rewrite the ways in which people type edges, and networkx prints them, as plain columns.
    Gives the text, and the delimiter and format that the notation implies."""
    sample, text = _sample(text)

    def everywhere(pattern: str) -> bool:
        return bool(sample) and all(re.search(pattern, line[:1000]) for line in sample)

    if everywhere(tuples := r"^(\([^()\n]*\)) (\([^()\n]*\)) ?"):  # networkx's nodes of a grid
        text = _rewritten(text, (tuples, "\\1\t\\2\t"))
        return _plain_notation(text)[0], "\t", "edge-list"
    if everywhere(r"[ ,\t]\{('.*)?\} *$"):
        weighted = (r"([ ,\t])\{.*'weight': (?:np\.\w+\()?([^,})]+).*\} *$", r"\1\2")
        return _rewritten(text, weighted, (r"[ ,\t]\{('.*)?\} *$", "")), None, None
    if everywhere(r"^\s*\|.*\|\s*$"):
        return _rewritten(text, (r"^ *\|[-:| ]+\| *$", ""), (r"^ *\||\| *$", "")), "|", None
    if everywhere(r"^\s*\[?[(\[][^()\[\]]+,[^()\[\]]+[)\]]\]?,?\s*$"):
        return _rewritten(text, (r"^ *[(\[]+|[)\]]+,? *$", ""), (r"'([^',\n]*)'", r"\1")), ",", None
    if everywhere(rf"^[^,;\t]+({_ARROW})[^,;\t]+;?$"):
        return _rewritten(text, (_ARROW, "\t"), (";$", "")), "\t", "edge-list"
    if everywhere(r"^[^,;:\t]+:( |$)") and not everywhere(r"^[^,;\t]+[,;\t][^,;\t]+: "):
        between = next((mark for mark in ",;" if any(mark in line for line in sample)), " ")
        return _rewritten(text, (r"^([^:\n]+):", rf"\1{between}")), between, "adjacency-list"
    return text, None, None


def _likely_delimiter(sample: list[str]) -> str:
    """The mark that divides the most lines, and most evenly; or else spaces."""

    def fit(mark: str) -> tuple[float, float]:
        widths = Counter(w for line in sample if (w := len(split_line(line, mark))) > 1)
        return widths.total() / len(sample), max(widths.values(), default=0) / len(sample)

    if not sample:
        return ","
    fits = {mark: fit(mark) for mark in "\t;,|"}
    best = max(fits, key=lambda mark: fits[mark])
    if best == "," and any(fits[mark][0] == fits[","][0] for mark in "\t;"):
        best = max("\t;", key=lambda mark: fits[mark])  # the commas are in names or numbers
    words = [line.split() for line in sample]
    even = len({len(row) for row in words}) == 1 and len(words[0]) > 1
    if even and best == "\t":
        numeric = all(is_number(word) for row in words for word in row)
        mixed = fits[best][0] < 1 or (numeric and len(split_line(sample[0], best)) != len(words[0]))
        return " " if mixed else best
    if even and best == "," and len(words[0]) > 2:
        body = words[1:] or words
        if all(is_number(row[-1]) and "," not in row[0] + row[1] for row in body):
            return " "  # the commas are decimal
    spaced = sum(len(row) > 1 for row in words) / len(sample)
    enough = min(0.5 if even else 0.25, spaced)  # in an adjacency list many rows have one cell
    return best if fits[best][0] >= enough and fits[best][0] > 0 else " "


def _single_spaced(text: bytes) -> bytes:
    if b" # " in text:
        text = re.sub(rb' # [^"\n]*(?=\n)', b"", text)
    if b'"' in text:
        text = re.sub(rb'("[^"\n]*")|[ \t]+', lambda found: found[1] or b" ", text)
    else:
        text = text.replace(b"\t", b" ")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").removeprefix(b" ")


def _well_quoted(blocks: Blocks, delimiter: str, line: int, context: ReadContext) -> Blocks:
    """Make the quoting strict: Arrow would take a space before a quote as part of the name, drop
    the quotes of `"Weird Al" Yankovic`, and let an unclosed quote swallow the rest of the file."""
    mark = f"\\x{ord(delimiter):02x}"
    pad = "" if delimiter == " " else " *"
    cell = rf'"([^"]|"")*"{pad}|{pad}([^" {mark}\n][^{mark}\n]*)?'

    def is_strict(text: bytes) -> bool:
        whole = rf"\A(({cell})[{mark}\n])*\z"
        return b'"' not in text or matches(pa.array([text], pa.large_binary()), whole)[0]

    begun = b""
    blocks = filter(None, blocks)
    while block := begun + next(blocks, b""):
        begun = b""
        if not is_strict(block):
            end = _last_unquoted_break(block)
            if 0 < end < len(block) and is_strict(block[:end]):  # it ends inside a quoted cell
                block, begun = block[:end], block[end:]
            else:
                rest = b"".join(chain([block], blocks))
                is_whole = len(rest) > len(block) and is_strict(rest)
                block = rest if is_whole else _requoted(rest, delimiter, mark, pad, line, context)
        yield block
        line += line_ends(block)


def _last_unquoted_break(text: bytes) -> int:
    """The place after the last line end that an even number of quotes precede, or 0."""
    signs = np.frombuffer(text, np.uint8)
    quotes, breaks = (np.flatnonzero(signs == ord(sign)) for sign in '"\n')
    return int(breaks[quotes.searchsorted(breaks) % 2 == 0].max(initial=-1)) + 1


def _requoted(
    text: bytes, delimiter: str, mark: str, pad: str, first_line: int, context: ReadContext
) -> bytes:
    def repaired(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return found[1]
        if found[2].count(b'"') == 1 and delimiter in ",;":
            line_start = text.rfind(b"\n", 0, found.start()) + 1
            rest = text[found.end() : text.find(b"\n", found.end())]
            if not text.startswith(b"#", line_start) and rest.count(b'"') % 2 == 0:
                raise context.error(
                    f"the quote in {quoted(found[2].decode())} is never closed. "
                    "Close or remove it, and check that the file is complete.",
                    first_line + text.count(b"\n", 0, found.start()),
                )
        return b'"' + found[2].replace(b'"', b'""') + b'"'

    opened = rf'(?<![^{mark}\n]){pad}(?:("(?:[^"]++|"")*+")(?={pad}[{mark}\n])|("[^{mark}\n]*))'
    return re.sub(opened.encode(), repaired, text)


def _without_comments(grid: Grid, context: ReadContext) -> Grid:
    """`#tag,#other` is an edge. It is a comment only if it does not look like the other rows."""
    first = grid.stored(0)
    marked = np.flatnonzero(text_meets(first, lambda own: matches(own, "^([#%]|//( |$))"), False))
    if not len(marked):
        return grid
    rows, others = grid.take(marked), np.ones(len(grid), bool)
    others[marked] = False
    comment = matches(rows.column(0), _COMMENT + "|^//$")
    if others.any():
        comment |= ~occurring(int(grid.widths.max()) + 1, grid.widths[others])[rows.widths]
        numbered = text_meets(first, lambda own: mask(pc.ascii_is_decimal(own)), True)[others].all()
        comment |= numbered and len(grid) - len(marked) > len(marked)
    if marked[0] == 0 and end_pairs(rows.sample[0]):
        comment[0], named = False, 1  # a header such as `#source,target`
    else:
        named = 0
    if kept := int((~comment).sum()) - named:
        context.notes.append(
            f"Read {counted(kept, 'row')} starting with # or % as data. "
            "In a comment, a space follows that sign."
        )
    context.skip("comments", rows.lines[comment])
    others[marked[~comment]] = True
    return grid.take(others)


def _unguarded(grid: Grid) -> Grid:
    """Without the apostrophes that a careful writer of CSV, such as ours, puts before =, + or @."""
    tail, columns = grid.tail, list(map(chunks_of, grid.columns))
    parts = [*chain(*columns), *([] if tail is None else [tail.values])]
    if not all(map(formulas.is_all_guarded, filter(is_text, parts))):
        return grid
    if tail is not None:
        tail = pa.ListArray.from_arrays(tail.offsets, formulas.unguarded(tail.values))
    bare = [joined([formulas.unguarded(c) if is_text(c) else c for c in own]) for own in columns]
    return replace(grid, columns=bare, tail=tail)
