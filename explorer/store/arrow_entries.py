"""Tables and columns inside a stored record, in Arrow's streaming format."""

from __future__ import annotations

import struct
from typing import IO

import numpy as np
import pyarrow as pa

from explorer.columns.pieces import is_kept

ENDING = ".arrow"


def write_table(entry: IO[bytes], table: pa.Table) -> None:
    with pa.ipc.new_stream(entry, table.schema) as stream:
        stream.write_table(table)


def read_table(content: bytes | memoryview) -> pa.Table:
    try:
        return pa.ipc.open_stream(pa.py_buffer(content)).read_all()
    except OSError as error:  # Arrow's word for a stream that makes no sense
        raise ValueError("not a table") from error


def check_table(content: bytes) -> None:
    """Of a table from outside: text and numbers, which take no more memory than these bytes."""
    try:
        for message in pa.ipc.MessageReader.open_stream(content):
            if message.type != "schema" and _is_compressed(message):
                raise ValueError("a compressed table")
    except (OSError, struct.error) as error:
        raise ValueError("not a table") from error
    table = read_table(content)
    if not table.num_columns or not all(map(is_kept, table.schema.types)):
        raise ValueError("an unusual column")
    table.validate(full=True)


def _is_compressed(message: pa.ipc.Message) -> bool:
    """pyarrow unpacks without a limit and does not say when, so look at the message's FlatBuffer.

    By Arrow's Message.fbs: `header` is field 2 of a Message, `data` field 1 of a DictionaryBatch,
    and `compression` field 3 of a RecordBatch.
    """
    data = message.metadata.to_pybytes()

    def child(table: int, number: int) -> int:
        fields = table - struct.unpack_from("<i", data, table)[0]
        slot = 4 + 2 * number
        present = slot < struct.unpack_from("<H", data, fields)[0]
        offset = present and struct.unpack_from("<H", data, fields + slot)[0]
        return offset and table + offset + struct.unpack_from("<I", data, table + offset)[0]

    batch = child(struct.unpack_from("<I", data)[0], 2)
    return bool(child(child(batch, 1) if message.type == "dictionary" else batch, 3))


def column_of_version_1(
    present: np.ndarray, data: np.ndarray, lengths: np.ndarray | None
) -> pa.Array:
    """Numbers, or else text as one run of bytes with each value's length."""
    if lengths is None:
        return pa.array(data.astype(np.float64), mask=~present.astype(bool))
    offsets = np.append(0, np.cumsum(lengths)).astype(np.int32)
    validity = np.packbits(present.astype(bool), bitorder="little")
    column = pa.StringArray.from_buffers(
        len(present), *map(pa.py_buffer, (offsets, data, validity))
    )
    column.validate(full=True)
    return column
