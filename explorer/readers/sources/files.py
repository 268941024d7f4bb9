"""From a path to bytes, through any archive, and from bytes to UTF-8."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from bs4.dammit import EncodingDetector, UnicodeDammit

from explorer.errors import UserError
from explorer.options import option
from explorer.phrases import listed, quoted
from explorer.readers.context import ReadContext
from explorer.readers.options import MEGABYTE
from explorer.readers.text import Text, with_plain_line_ends

_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_NO_DATA = re.compile(
    r"(^|/)(__MACOSX|\.[^/]|readme|licen[cs]e|meta\.|ent\.)|\.(md|pdf|png|jpe?g|html?|bib)$", re.I
)
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_MOST_WRAPPERS = 4
_KEPT_UNMEASURED = 250 * MEGABYTE
_USUAL_PACKING = 10
"""Text seldom unpacks to more than so many times its size."""
_LONG = 4 * MEGABYTE
EDGE_NAMES = r"edge|link|connection|relation|(^|/)out\."


class Content(NamedTuple):
    name: str
    """The innermost file's name, whose extension may hint at its format."""
    data: bytes | Path
    """Large text or Parquet that needs no unpacking is left in its file."""
    kind: str
    """workbook, parquet or text."""


def open_file(path: Path, context: ReadContext, wanted: str = EDGE_NAMES) -> Content:
    """Of several files in an archive, the one whose name matches `wanted` is taken."""
    with _opening(context):
        size = path.stat().st_size
        context.limit("max_file_mb", size / MEGABYTE, f"the file takes {size / MEGABYTE:,.1f} MB")
        if path.is_char_device() or path.is_dir():
            raise OSError(0, f"it is a {'folder' if path.is_dir() else 'device'}")
        with path.open("rb") as file:
            if size > _LONG:
                if _is_parquet(head := file.read(1000)):
                    return Content(path.name, path, "parquet")
                if not (context.head_bytes or _is_packed(head)):
                    return Content(path.name, path, "text")
                file.seek(0)
            data = file.read(context.head_bytes)
            if context.head_bytes and _is_packed(data):
                data += file.read()
    try:
        return _unwrap(path.name, data, context, wanted)
    except (*DAMAGE, NotImplementedError, UnicodeDecodeError):
        raise context.error(
            "the archive is damaged, cut short or packed in an unusual way. "
            "Download or save it again, or unpack it first."
        ) from None


@contextmanager
def _opening(context: ReadContext) -> Iterator[None]:
    """Around the reading of a file, for a plain message if the system refuses it."""
    try:
        yield
    except UserError:
        raise
    except FileNotFoundError:
        raise context.error("there is no such file. Check its name and folder.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise context.error(f"the file cannot be opened: {reason}.") from None


def as_utf8_text(source: bytes | Path, context: ReadContext) -> Text:
    """Long text that needs no decoding stays where it is."""
    with _opening(context):
        text = Text(source)
        if text.size > _LONG and context.options.encoding in (None, "utf-8"):
            text = Text(source, 3 * text.opening.startswith(codecs.BOM_UTF8))
            if not text.opening.startswith(b"```") and all(map(_is_plain, text.raw_blocks())):
                return text
        data = source if isinstance(source, bytes) else source.read_bytes()
    return Text(as_utf8(data, context))


def _is_plain(block: bytes) -> bool:
    """Whether `as_utf8` would change no more than its line ends."""
    try:
        return not (b"\0" in block or b"\x1a" in block) and bool(block.isascii() or block.decode())
    except UnicodeDecodeError:
        return False


def as_utf8(data: bytes, context: ReadContext) -> bytes:
    """The text, with its lines ended by \\n."""
    chosen = context.options.encoding
    declared = EncodingDetector.find_declared_encoding(data[:200])  # by XML's first line
    # A byte-order mark overrules these. Left to find the declaration itself, the library would
    # guess before it tried cp1252, and it misreads short lists of names.
    likely = [chosen] if chosen else list(dict.fromkeys(["utf-8", declared or "utf-8", "cp1252"]))
    decoded = UnicodeDammit(data or b" ", user_encodings=likely)
    text = (decoded.unicode_markup or "").encode(errors="replace").rstrip(b"\x1a")
    if b"\0" in text or (text and len(decoded.tried_encodings) > len(likely)):
        raise context.error(
            f"this is not text in {chosen or 'a usual encoding'}, nor a workbook, Parquet file or "
            f"archive. Export the graph as CSV in UTF-8, or name its encoding with "
            f"{option('encoding')}."
        )
    if decoded.original_encoding == "cp1252" and not chosen:
        context.notes.append(
            f"{context.name} was read as Western European Windows text. "
            f"If names look wrong, set {option('encoding')}."
        )
    text = with_plain_line_ends(text)
    if text.startswith(b"```"):  # pasted together with its code fence
        text = re.sub(rb"(?m)^```.*", b"", text)
    return text


@contextmanager
def open_stream(path: Path, context: ReadContext) -> Iterator[Any]:
    """Its text, unpacked as it is read. An archive must hold one file."""
    with path.open("rb") as file:
        head = file.read(1000)
    opener = _decompressor(head) or open
    with ExitStack() as stack:
        if head.startswith(_ZIP):
            archive = stack.enter_context(zipfile.ZipFile(path))
            names = [n for n in archive.namelist() if n[-1:] != "/" and not _NO_DATA.search(n)]
            if len(names) != 1 or any(member.flag_bits & 1 for member in archive.infolist()):
                raise context.error("this is no CSV or Parquet file. Unpack it, or save it as one.")
            yield stack.enter_context(archive.open(names[0]))
        else:
            yield stack.enter_context(opener(path, "rb"))


def choose_sheet(names: list[str], context: ReadContext, likely: list[str]) -> str:
    """The sheet or archived file that the options name, or else the only likely one."""
    context.sheets, wanted = names, context.options.sheet
    if wanted is not None:
        by_number = [name for number, name in enumerate(names, 1) if str(number) == wanted]
        folded = wanted.casefold()
        likely = [n for n in names if folded in (n.casefold(), n.casefold().split("/")[-1])]
        likely = likely[:1] or by_number
    if len(likely) != 1:
        cause = "it holds several tables" if wanted is None else f"it has no {quoted(wanted)}"
        raise context.error(f"{cause}. Set {option('sheet')} to one of {listed(names)}.")
    context.sheet = likely[0]
    if others := [name for name in names if name != context.sheet]:
        context.notes.append(
            f"Of {context.name}, {quoted(context.sheet)} was read, and not {listed(others)}."
        )
    return context.sheet


def _decompressor(data: bytes) -> Callable[..., Any] | None:
    return next((opener for magic, opener in _COMPRESSED.items() if re.match(magic, data)), None)


def _is_packed(data: bytes) -> bool:
    is_archive = _is_tar(data) or data.startswith((*_ZIP, _OLD_EXCEL, b"PAR1"))
    return is_archive or _decompressor(data) is not None


def _is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data[:1000]


def _is_tar(data: bytes) -> bool:
    return data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]


def _unwrap(name: str, data: bytes, context: ReadContext, wanted: str) -> Content:
    for _ in range(_MOST_WRAPPERS):
        if opener := _decompressor(data):
            name = re.sub(r"\.(gz|bz2|xz)$", "", name, flags=re.I)
            data = _unpack(opener(io.BytesIO(data)), len(data), context)
        elif data.startswith(_ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise context.error("the archive has a password. Unpack it first.")
            if _WORKBOOK_PARTS & set(archive.namelist()):
                limit_unpacked(sum(member.file_size for member in archive.infolist()), context)
                return Content(name, data, "workbook")
            if "[Content_Types].xml" in archive.namelist():
                raise context.error("this is a document, not a table. Save the edges as CSV.")
            name = _member([n for n in archive.namelist() if n[-1:] != "/"], context, wanted)
            limit_unpacked(archive.getinfo(name).file_size, context)
            data = _unpack(archive.open(name), len(data), context)
        elif _is_tar(data):
            with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
                name = _member([member.name for member in tar if member.isfile()], context, wanted)
                data = _unpack(tar.extractfile(name), len(data), context)
        elif data.startswith(_OLD_EXCEL):
            return Content(name, data, "workbook")
        elif _is_parquet(data):
            return Content(name, data, "parquet")
        else:
            return Content(PurePosixPath(name).name, _whole_lines(data, context), "text")
    raise context.error("it is an archive within archives. Unpack it first.")


def _whole_lines(data: bytes, context: ReadContext) -> bytes:
    """A preview's bytes, ended so that no character is cut in two."""
    if not context.head_bytes or len(data) < context.head_bytes:
        return data
    context.cut_short = True
    end = max(data.rfind(b"\n"), data.rfind(b"\r"))
    return data[: end - end % 2 * data.startswith((b"\xff\xfe", b"\xfe\xff"))]


def _member(names: list[str], context: ReadContext, wanted: str) -> str:
    names = [name for name in names if not _NO_DATA.search(name.removeprefix("./"))]
    if not names:
        raise context.error("the archive holds no data file.")
    if len(names) == 1:
        return names[0]
    likely = [name for name in names if re.search(wanted, name.split("/")[-1], re.I)]
    name = choose_sheet(names, context, likely)
    context.options = context.options.model_copy(update={"sheet": None})
    return name


def limit_unpacked(size: int, context: ReadContext) -> None:
    megabytes = size / MEGABYTE
    context.limit("max_unpacked_mb", megabytes, f"it unpacks to {megabytes:,.1f} MB or more")


def _unpack(stream: Any, packed_size: int, context: ReadContext) -> bytes:
    """What swells unusually is measured before it is kept, so a refusal takes little memory."""
    with stream:
        if context.head_bytes and not _is_packed(head := stream.read(context.head_bytes)):
            return head
        stream.seek(0)
        size, most, kept = 0, max(_KEPT_UNMEASURED, _USUAL_PACKING * packed_size), io.BytesIO()
        while block := stream.read(4 * MEGABYTE):
            size += len(block)
            limit_unpacked(size, context)
            if size <= most:
                kept.write(block)
            else:
                kept.close()
        if size <= most:
            return kept.getvalue()
        stream.seek(0)
        return stream.read(size)
