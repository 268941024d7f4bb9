"""Which files a folder or a pattern means."""

import glob
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from explorer.phrases import counted, listed
from explorer.readers.context import ReadContext

_HIDDEN = (".", "_", "~$")
_NO_TABLE = re.compile(
    r"^(readme|licen[cs]e|changelog|manifest|(md5|sha\d+)sums?)(\.\w+)?$|^thumbs\.db$|~$"
    r"|\.(md|rst|pdf|docx?|png|jpe?g|svg|html?|ya?ml|toml|ini|py|ipynb|sh|sql|crc|md5|sha\d*"
    r"|bak|tmp|part|crdownload|lock)$",
    re.I,
)
_TABLE = re.compile(r"\.(csv|tsv|parquet|parq|pq|xlsx?)\b", re.I)
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class LogFile(NamedTuple):
    path: Path
    """Absolute, since a worker has another current folder."""
    name: str
    """Within the folder."""
    size: int
    modified: int
    partition: dict[str, str]
    """The cells that its folders give each row, as `day=2026-01-31/` does."""

    @property
    def is_named_as_table(self) -> bool:
        return bool(_TABLE.search(self.path.name))

    def change(self) -> str | None:
        """What has become of it since it was listed."""
        try:
            now = self.path.stat()
        except OSError:
            return "has moved or gone"
        same = (now.st_size, now.st_mtime_ns) == (self.size, self.modified)
        return None if same else "has changed"


def names_many(source: Any) -> bool:
    """Whether it is a folder or a pattern. A file's own name is never a pattern."""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        return False
    return os.path.isdir(source) or (_is_pattern(str(source)) and not os.path.lexists(source))  # noqa: PTH112


def list_files(source: str | os.PathLike[str], context: ReadContext) -> list[LogFile]:
    """In the order of their names, part-2 before part-10. Empty files are passed over."""
    given = Path(source).expanduser().absolute()
    options = context.options
    beside = {Path(p).resolve() for p in (options.nodes, options.actions, options.before) if p}
    try:
        root, paths = _found(given, context)
        files = [_file(path, root) for path in sorted(set(paths), key=_natural)]
    except OSError as error:
        raise context.error(f"{error.filename} cannot be opened: {error.strerror}.") from None
    files = [f for f in files if f.size and not (beside and f.path.resolve() in beside)]
    others = [f.name for f in files if _NO_TABLE.search(f.path.name)]
    if len(others) == len(files):
        only = f", only {listed(others)}" * bool(others)
        raise context.error(f"it holds no CSV or Parquet file with rows{only}.")
    note_left_out(others, context)
    return [f for f in files if not _NO_TABLE.search(f.path.name)]


def note_left_out(names: list[str], context: ReadContext) -> None:
    if names:
        count = counted(len(names), "file")
        context.notes.append(f"Left out {count} that the log's rows are not in: {listed(names)}.")


def _is_pattern(text: str) -> bool:
    return bool(re.search(r"[*?]|\[.+\]", text))


def _found(given: Path, context: ReadContext) -> tuple[Path, list[Path]]:
    """The folder that the names start from, and the files."""
    if given.is_file():
        return given.parent, [given]
    if given.is_dir():
        return given, list(_within(given, (), context))
    root = next(folder for folder in given.parents if folder.exists())
    pattern = given.relative_to(root)
    hits = [Path(hit) for hit in glob.glob(str(pattern), root_dir=root, recursive=True)]  # noqa: PTH207
    if not any(part.startswith(_HIDDEN) for part in pattern.parts):
        hits = [hit for hit in hits if not any(part.startswith(_HIDDEN) for part in hit.parts)]
    if not hits:
        what = "no file matches it" if _is_pattern(str(pattern)) else "there is no such file"
        raise context.error(f"{what}. Check its name and folder.")
    return root, [path for hit in hits for path in _within(root / hit, (), context)]


def _within(path: Path, above: Collection[Path], context: ReadContext) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif (path / "_delta_log").is_dir():
        raise context.error(
            "this is a Delta table, whose folder also keeps rows that were deleted. Export it, "
            "or name the files that count with a pattern."
        )
    elif (real := path.resolve()) not in above:  # or a link leads round in a circle
        for inner in path.iterdir():
            if not inner.name.startswith(_HIDDEN):
                yield from _within(inner, {*above, real}, context)


def _file(path: Path, root: Path) -> LogFile:
    status, name = path.stat(), path.relative_to(root)
    pairs = (part.split("=", 1) for part in name.parent.parts if "=" in part[1:])
    partition = {unquote(k): "" if v == _NO_VALUE else unquote(v).strip() for k, v in pairs}
    shown = name.as_posix().encode(errors="replace").decode()
    return LogFile(path, shown, status.st_size, status.st_mtime_ns, partition)


def _natural(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", str(path))
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], str(path)
