"""Text that is gone through in blocks, so that a large file is never in memory as a whole."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from explorer.readers.context import ReadContext
from explorer.readers.sources.files import as_utf8, opened, with_plain_line_ends

BLOCK_BYTES = 1 << 22
_OPENING_BYTES = 300_000


@dataclass(frozen=True, eq=False)
class Text:
    """UTF-8. What it gives has its lines ended by \\n."""

    source: bytes | Path
    start: int = 0
    """Past any byte-order mark."""

    @classmethod
    def of(cls, source: bytes | Path, context: ReadContext) -> Text:
        """In whatever encoding. Long text in UTF-8 stays where it is."""
        with opened(context):
            text = cls(source)
            if text.size > BLOCK_BYTES and context.options.encoding in (None, "utf-8"):
                text = cls(source, 3 * text.opening.startswith(codecs.BOM_UTF8))
                if not text.opening.startswith(b"```") and all(map(_is_plain, text._raw_blocks())):
                    return text
            data = source if isinstance(source, bytes) else source.read_bytes()
        return cls(as_utf8(data, context))

    @cached_property
    def size(self) -> int:
        return len(self.source) if isinstance(self.source, bytes) else self.source.stat().st_size

    @cached_property
    def opening(self) -> bytes:
        return peeked(self.blocks())[0]

    def blocks(self) -> Iterator[bytes]:
        """Each of whole lines."""
        return map(with_plain_line_ends, self._raw_blocks())

    def whole(self) -> bytes:
        with self._open() as file:
            return with_plain_line_ends(file.read())

    def _open(self) -> BinaryIO:
        file = io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")
        file.seek(self.start)
        return file

    def _raw_blocks(self) -> Iterator[bytes]:
        with self._open() as file:
            while block := file.read(BLOCK_BYTES):
                yield block + file.readline()


def _is_plain(block: bytes) -> bool:
    """Whether `as_utf8` would leave it as it is."""
    try:
        return (
            b"\0" not in block and b"\x1a" not in block and bool(block.isascii() or block.decode())
        )
    except UnicodeDecodeError:
        return False


def peeked(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the first lines to tell a format or dialect by, and all the blocks still."""
    first, size = [], 0
    for block in blocks:
        first.append(block)
        if (size := size + len(block)) >= _OPENING_BYTES and not block.isspace():
            break
    return b"".join(first), chain(first, blocks)


def line_ends(block: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
