"""SVG as PDF, with the same bytes each time."""

import re
from itertools import pairwise

_RESOURCES = re.compile(rb"(?m)(^ +/[a-z]+\d+ \d+ 0 R\n)+")
_REFERENCE = re.compile(rb"(\d+) 0 R")


def pdf_of(svg: str) -> bytes:
    """Vectors and real text, with the fonts embedded. The SVG's size is in millimetres."""
    import vl_convert

    # The converter makes a point of each pixel.
    def in_points(length: re.Match[str]) -> str:
        return f'"{float(length[1]) * 72 / 25.4:.3f}"'

    return _renumbered(vl_convert.svg_to_pdf(re.sub(r'"([\d.]+)mm"', in_points, svg, count=2)))


def _renumbered(pdf: bytes) -> bytes:
    """The converter writes fonts and resources in a new order each time. Here, resources are
    sorted by name, and objects numbered as they are reached from the trailer."""
    body, found, rest = pdf.rpartition(b"\nxref\n")
    table, _, trailer = rest.partition(b"trailer")
    if not found or not trailer:  # a later converter may pack its objects
        return pdf
    starts = sorted(map(int, re.findall(rb"(\d{10}) \d{5} n", table)))
    objects = dict(body[a:b].split(b" 0 obj", 1) for a, b in pairwise([*starts, len(body)]))
    reached: list[bytes] = []

    def reference(old: re.Match[bytes]) -> bytes:
        if old[1] not in reached:
            reached.append(old[1])
        return b"%d 0 R" % (reached.index(old[1]) + 1)

    trailer = _REFERENCE.sub(reference, trailer.partition(b"startxref")[0])
    result, table = bytearray(body[: starts[0]]), b"0000000000 65535 f \n"
    for number, old in enumerate(reached, 1):  # which grows meanwhile
        head, mark, stream = objects[old].partition(b"\nstream\n")
        head = _RESOURCES.sub(lambda run: b"".join(sorted(run[0].splitlines(True))), head)
        table += b"%010d 00000 n \n" % len(result)
        content = _REFERENCE.sub(reference, head) + mark + stream
        result += b"%d 0 obj%s\n" % (number, content.rstrip())
    size = len(reached) + 1
    trailer = re.sub(rb"/Size \d+", b"/Size %d" % size, trailer)
    end = b"xref\n0 %d\n%strailer%sstartxref\n%d\n%%%%EOF" % (size, table, trailer, len(result))
    return bytes(result + end)
