"""Text that is gone through in blocks, so that a large file is never in memory as a whole."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

BLOCK_BYTES = 1 << 22
_OPENING_BYTES = 300_000


@dataclass(frozen=True, eq=False)
class Text:
    """UTF-8. What it gives has its lines ended by \\n."""

    source: bytes | Path
    start: int = 0
    """Past any byte-order mark."""

    @cached_property
    def size(self) -> int:
        return len(self.source) if isinstance(self.source, bytes) else self.source.stat().st_size

    @cached_property
    def opening(self) -> bytes:
        return peeked(self.blocks())[0]

    def blocks(self) -> Iterator[bytes]:
        """Each of whole lines."""
        return map(with_plain_line_ends, self.raw_blocks())

    def whole(self) -> bytes:
        with self._open() as file:
            return with_plain_line_ends(file.read())

    def _open(self) -> BinaryIO:
        file = io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")
        file.seek(self.start)
        return file

    def raw_blocks(self) -> Iterator[bytes]:
        with self._open() as file:
            while block := file.read(BLOCK_BYTES):
                yield block + file.readline()


def with_plain_line_ends(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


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
