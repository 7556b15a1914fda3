"""The text of a file as an editor or a spreadsheet saved it."""

import logging
import os
import re
from importlib.resources.abc import Traversable
from pathlib import Path

import chardet

from focuscrawl.errors import BadInput, as_bad_input

logger = logging.getLogger(__name__)

MAX_FILE_BYTES = 256 * 2**20
# A file may hold one accent in all. Given every Latin code page to choose from, the detector would often misread it.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_NOT_TEXT = (
    (b"PK\x03\x04", "a spreadsheet, a document or a ZIP archive"),
    (b"\xd0\xcf\x11\xe0", "an Office file"),
    (b"{\\rtf", "rich text"),
    (b"%PDF-", "a PDF"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"bplist", "a binary property list"),
    (b"SQLite format", "a database"),
)


def local_path(value: str, base: Path = Path()) -> Path:
    # No shell expands the `~` of `-a seeds=~/x`, and `Path.expanduser` raises for `~word`.
    return base / os.path.expanduser(value)  # noqa: PTH111


def is_file(path: Path) -> bool:
    """Pipes count, as in `<(command)`. Text too long to be a path is not an error."""
    return os.path.exists(path) and not is_folder(path)  # noqa: PTH110


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def read_bytes(source: Traversable, what: str) -> bytes:
    with as_bad_input(f"Cannot read the {what} {source}"), source.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"The {what} {source} is larger than {MAX_FILE_BYTES // 2**20} MiB.")
    return data


def read_text(source: Traversable, what: str) -> str:
    return decode(read_bytes(source, what), f"The {what} {source}")


def decode(data: bytes, subject: str) -> str:
    """With no byte-order mark, and `\\n` for every line end. `subject` names the file in messages."""
    for magic, kind in _NOT_TEXT:
        if data.startswith(magic):
            raise BadInput(f"{subject} is {kind}. Save it as plain text, in UTF-8.")
    encoding = chardet.detect(data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    text = data.decode(encoding, errors="replace").rstrip("\x1a\0")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadInput(f"{subject} is not text: line {line} has a NUL character. Save it as plain text, in UTF-8.")
    if not (text.isascii() or encoding.lower().startswith("utf")):
        logger.warning("%s is not UTF-8 and is read as %s. If that is wrong, save it as UTF-8.", subject, encoding)
    # Files joined with `cat` have a mark on later lines too.
    return re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", ""))
