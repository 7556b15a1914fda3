"""Removed pages leave the WARC files. Every other record is copied byte for byte."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from focuscrawl.folder import CrawlFolder
from focuscrawl.removal.rules import Targets
from focuscrawl.store.archive import SET_ASIDE, Archive, copy_without, draft_of
from focuscrawl.store.gzip_members import members

_HEAD_BYTES = 1 << 16
_TARGET = re.compile(rb"\r\nWARC-Target-URI: *<?([^\r\n>]+)")


class _Record(NamedTuple):
    start: int
    end: int
    url: str  # empty if it is about no page, or cannot be read
    is_sound: bool


def holds_any(folder: CrawlFolder, targets: Targets) -> bool:
    return any(record.url and targets.covers(record.url) for path in _files(folder) for record in _records(path))


def erase_records(folder: CrawlFolder, targets: Targets) -> Iterator[str]:
    """Yields a warning for each file that could not be searched."""
    archive = Archive(folder)
    for path in _files(folder):
        draft_of(path).unlink(missing_ok=True)  # of an interrupted removal
        spans, damage = [], None
        for record in _records(path):
            if record.url and targets.covers(record.url) and record.is_sound:
                spans.append((record.start, record.end))
            elif not record.is_sound and damage is None:
                damage = record.start
        if damage is not None:
            yield f"{path} is damaged at byte {damage:,}, and what cannot be read was left as it is."
        if spans:
            copy_without(path, spans, draft_of(path))
            archive.replace_with_draft(path, spans)
    if missing := archive.moved_away():
        yield f"Nothing was erased from the WARC files that are no longer in {folder.warc_dir}: {', '.join(missing)}."


def _files(folder: CrawlFolder) -> list[Path]:
    """Those that focuscrawl wrote. Other files there are the user's."""
    return sorted([*folder.warc_dir.glob("focuscrawl-*.warc.gz"), *(folder.path / SET_ASIDE).glob("*.warc.gz")])


def _records(path: Path) -> Iterator[_Record]:
    with path.open("rb") as file:
        for member in members(file, path.parent):
            target = _TARGET.search(member.data.read(_HEAD_BYTES).partition(b"\r\n\r\n")[0])
            url = target[1].decode(errors="replace") if target else ""
            yield _Record(member.start, member.end, url, not member.is_corrupt)
