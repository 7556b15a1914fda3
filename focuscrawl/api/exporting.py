"""Writes the chosen pages to a stream, a file or a folder."""

import os
from collections.abc import Iterable
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, TextIO
from zipfile import ZIP_DEFLATED, ZipFile

from focuscrawl.api.selection import Selection
from focuscrawl.config import values
from focuscrawl.config.arguments import suggestion
from focuscrawl.errors import BadInput, FocusError, as_bad_input
from focuscrawl.folder import CrawlFolder
from focuscrawl.store import exports
from focuscrawl.store.markdown_files import markdown_file, write_markdown_files
from focuscrawl.store.merged import MergedStore

FORMATS = (*exports.FORMATS, "markdown")

Destination = str | os.PathLike[str] | TextIO


def checked_chunk_size(size: object) -> int:
    if not str(size).isdecimal() or not (number := values.count("The chunk size", size)):
        raise values.wrong("The chunk size", "a number of characters above 0", size)
    return number


def export(store: MergedStore, selection: Selection, out: Destination, form: str, chunk_size: int) -> int:
    _check_format(form)
    topic, documents = store.folders[0].topic_name, selection.documents(store)
    change = None if selection.since is None else partial(selection.change, store)
    write = partial(exports.write_export, documents, topic, form, chunk_size=chunk_size, change=change)
    if not isinstance(out, str | os.PathLike):
        if form == "markdown":
            raise BadInput("The markdown format writes a file for each page. Name their folder with --out.")
        return write(out)
    path = Path(out).expanduser()
    check_outside(path, store.folders)
    try:
        if form == "markdown":
            _make_folder(path)
            return write_markdown_files(documents, topic, path)
        with _create(path) as file:
            return write(file)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FocusError(f"Cannot write to {path}: {error.strerror}. The export is incomplete.") from error


def pack(store: MergedStore, keys: Iterable[int], out: IO[bytes], form: str) -> None:
    _check_format(form)
    topic, documents = store.folders[0].topic_name, filter(None, map(store.get, keys))
    if form == "markdown":
        with ZipFile(out, "w", ZIP_DEFLATED) as archive:
            for document in documents:
                archive.writestr(*markdown_file(document, topic))
    else:
        text = TextIOWrapper(out, encoding="utf-8", newline="")
        exports.write_export(documents, topic, form, text)
        text.detach()


def _check_format(form: str) -> None:
    if form not in FORMATS:
        raise BadInput(f"Unknown format {form!r}. {suggestion(str(form), FORMATS)}")


def check_outside(path: Path, folders: Iterable[CrawlFolder]) -> None:
    target = path.resolve()
    for folder in folders:
        if str(target).startswith(str(folder.db.path.resolve())):
            raise BadInput(f"--out {path} is the crawl's own database.")
        if target.parent in (folder.warc_dir.resolve(), folder.models_dir.resolve()):
            raise BadInput(f"--out {path} is among the crawl's own files.")


def _make_folder(path: Path) -> None:
    with as_bad_input(f"Cannot write to {path}"):
        if os.path.lexists(path) and not path.is_dir():
            raise BadInput(f"{path} is a file, and the markdown format needs a folder.")
        path.mkdir(parents=True, exist_ok=True)


def _create(path: Path) -> TextIO:
    with as_bad_input(f"Cannot write to {path}"):
        return path.open("w", encoding="utf-8", newline="")
