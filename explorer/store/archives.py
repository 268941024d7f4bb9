"""The `.npz` file around a record. Its large entries are mapped into memory, and not read."""

from __future__ import annotations

import io
import math
import mmap
import os
import struct
import zipfile
from functools import cached_property
from typing import IO, BinaryIO

import numpy as np
import pyarrow as pa

from explorer.store import arrow_entries

MAPPED_FROM = 2_000_000 if os.name == "posix" else math.inf
"""Bytes of an entry. A map holds a descriptor, and Windows cannot delete a file that is mapped."""
ALIGNMENT = 64
_HEAD = struct.Struct("<26xHH")
"""A zip entry's local header. It ends in the lengths of the name and the extra fields after it."""
_EXTRA = struct.Struct("<HH")
_ZIP64_BYTES = _EXTRA.size + 16
_PADDING_ID = 0xFFFF  # readers skip an extra field that they do not know
_LONGEST_ARRAY_HEADER = 10_000


def write_archive(file: BinaryIO, entries: dict[str, np.ndarray | pa.Table]) -> None:
    """Piece by piece, with no copy of an entry in memory."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, value in entries.items():
            is_array = isinstance(value, np.ndarray)
            info = zipfile.ZipInfo(name + (".npy" if is_array else arrow_entries.ENDING))
            start = file.tell() + _HEAD.size + len(info.filename) + _EXTRA.size + _ZIP64_BYTES
            info.extra = _EXTRA.pack(_PADDING_ID, -start % ALIGNMENT) + bytes(-start % ALIGNMENT)
            with archive.open(info, "w", force_zip64=True) as stream:
                if is_array:
                    np.lib.format.write_array(stream, value)
                else:
                    arrow_entries.write_table(stream, value)


class Archive:
    """What is read is checked against its checksum. What is mapped is so only by `check`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._zip = file, zipfile.ZipFile(file)

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._zip.namelist()

    def array(self, name: str, copied: bool = False) -> np.ndarray:
        content = None if copied else self._mapped(f"{name}.npy")
        if content is None:
            with self._zip.open(f"{name}.npy") as entry:
                return np.lib.format.read_array(entry)
        head = io.BytesIO(content[:_LONGEST_ARRAY_HEADER])
        shape, by_columns, dtype = array_header(head)
        values = np.frombuffer(content, dtype, math.prod(shape), head.tell())
        return values.reshape(shape, order="F" if by_columns else "C")

    def table(self, name: str) -> pa.Table:
        name += arrow_entries.ENDING
        return arrow_entries.read_table(self._mapped(name) or self._zip.read(name))

    def check(self) -> None:
        if self._zip.testzip() is not None:
            raise ValueError("a wrong checksum")

    @cached_property
    def _map(self) -> memoryview:
        """Copy-on-write, so that arrays are writable: numba compiles anew for read-only ones.
        It lasts as long as any of them, even if the file is deleted or replaced."""
        return memoryview(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_COPY))

    def _mapped(self, name: str) -> memoryview | None:
        info = self._zip.getinfo(name)
        if info.file_size < MAPPED_FROM or info.compress_type != zipfile.ZIP_STORED:
            return None
        head = self._map[info.header_offset :][: _HEAD.size].tobytes().ljust(_HEAD.size)
        start = info.header_offset + _HEAD.size + sum(_HEAD.unpack(head))
        return None if start % ALIGNMENT else self._map[start : start + info.file_size]


def array_header(entry: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """Its shape, whether it is stored column by column, and its type."""
    if np.lib.format.read_magic(entry) != (1, 0):
        raise ValueError("an unusual header")
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(entry)
    if dtype.kind not in "biuf" or min(shape, default=0) < 0:
        raise ValueError("not an array of numbers")
    return shape, by_columns, dtype
