"""Sort keys for ids and for pairs of nodes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import is_text, packed


def id_order(ids: pa.StringArray) -> np.ndarray:
    """Whole numbers in numeric order, then all other ids in text order."""
    if not is_text(numbers := packed(ids)):
        return np.argsort(numbers.to_numpy(), kind="stable")
    if not pc.any(is_number := pc.ascii_is_decimal(ids)).as_py():
        return pc.sort_indices(ids).to_numpy()
    digits = pc.if_else(is_number, pc.binary_length(ids), np.iinfo(np.int32).max)
    table = pa.table({"digits": digits, "id": ids})
    return pc.sort_indices(table, [("digits", "ascending"), ("id", "ascending")]).to_numpy()


def pair_keys(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """One int64 for each pair of numbers below `count`. The keys sort as the pairs do."""
    keys = first.astype(np.int64)
    keys *= count
    keys += second
    return keys


def unordered_keys(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The key of each pair with its lesser number first."""
    return pair_keys(np.minimum(first, second), np.maximum(first, second), count)


def split_keys(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of `pair_keys`. `np.divmod` takes many times as long."""
    first = keys // max(count, 1)
    return first, keys - first * count


def is_first(keys: np.ndarray) -> np.ndarray:
    """A mask of the keys that differ from the one before."""
    first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return first
