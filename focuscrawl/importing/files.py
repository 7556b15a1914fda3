"""The files that the user named, checked before anything is stored."""

import glob
import logging
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from focuscrawl.errors import BadInput, as_bad_input
from focuscrawl.importing.captures import RECORD_START
from focuscrawl.parsing.user_files.text import is_file, is_folder, local_path
from focuscrawl.store.gzip_members import MAGIC

logger = logging.getLogger(__name__)

_SNIFFED = 1 << 20
_SUFFIXES = tuple(f".{kind}{packing}" for kind in ("warc", "wet") for packing in ("", ".gz"))
_OTHER_KINDS = {
    b"PK\x03\x04": "It is a ZIP or WACZ archive: unpack it, and import the WARC files in it.",
    b"\x28\xb5\x2f\xfd": "It is compressed with zstd: unpack it first.",
    b"\x5d\x2a\x4d\x18": "It is compressed with zstd: unpack it first.",
    b"BZh": "It is compressed with bzip2: unpack it first.",
    b"\xfd7zXZ": "It is compressed with xz: unpack it first.",
    b"filedesc:": "It has the older ARC format: convert it with `warcio recompress`.",
    b"\xff\xfe": "It was saved as UTF-16 text, which a WARC file does not survive.",
}


def warc_files(names: Iterable[str]) -> list[Path]:
    files = []
    for path in dict.fromkeys(path for name in names for path in _paths(name)):
        if _holds_records(path):
            files.append(path)
        else:  # as an archiver leaves it that was killed
            logger.warning("%s is empty.", path)
    if not files:
        raise BadInput("There is nothing to import. Name WARC files, or a folder of them.")
    return files


def _paths(name: str) -> list[Path]:
    path = local_path(name)
    if name and is_folder(path):
        if found := sorted(one for one in path.rglob("*") if one.name.lower().endswith(_SUFFIXES) and one.is_file()):
            return found
        raise BadInput(f"The folder {path} holds no file that ends in .warc or .warc.gz.")
    if is_file(path):
        return [path]
    # Python has no shell to expand `*.warc.gz`.
    if "*" in name and (matches := sorted(glob.glob(str(path)))):  # noqa: PTH207 - the pattern may be absolute
        return [one for match in matches for one in _paths(match)]
    hint = " Download it first." if name.startswith(("http:", "https:", "s3:")) else ""
    raise BadInput(f"There is no file {name!r}.{hint}")


def _holds_records(path: Path) -> bool:
    if not path.is_file():
        raise BadInput(f"{path} is a pipe or a device. Save what it gives to a file, and import that.")
    with as_bad_input(f"Cannot read {path}"), path.open("rb") as file:
        head = file.read(_SNIFFED)
    for text in _readings(head):
        if hint := next((hint for magic, hint in _OTHER_KINDS.items() if text.startswith(magic)), ""):
            raise BadInput(f"{path} is no WARC file. {hint}")
        if RECORD_START.search(text):
            return True
    if head:
        raise BadInput(f"{path} is no WARC file.")
    return False


def _readings(head: bytes) -> Iterator[bytes]:
    """The bytes as they are, and the start of each gzip member among them: the first may be damaged."""
    yield head
    start = -1
    while (start := head.find(MAGIC, start + 1)) >= 0:
        with suppress(zlib.error):
            yield zlib.decompressobj(31).decompress(head[start : start + 4096], 256)
