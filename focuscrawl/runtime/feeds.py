"""Feeds: checked before the crawl, and in formats in which crawled text stays text."""

import os
from pathlib import Path
from typing import Any

from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter
from scrapy.settings import BaseSettings

from focuscrawl.errors import BadInput
from focuscrawl.store.exports import csv_cell


def check_feeds(settings: BaseSettings) -> None:
    """Scrapy opens a feed at the first item, and only logs it if that fails."""
    for name in map(str, settings.getdict("FEEDS")):
        if "://" in name or name.startswith("stdout:") or "%(" in name:
            continue
        path = Path(name).absolute()
        nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise BadInput(f"Cannot write the feed {name}.")


class FlushedJsonLinesExporter(JsonLinesItemExporter):
    """Each page is in the file before its lease closes, so a kill loses none."""

    def export_item(self, item: Any) -> None:
        super().export_item(item)
        self.file.flush()


class SafeCsvExporter(CsvItemExporter):
    """No cell starts a spreadsheet formula, and a kill loses no row."""

    def export_item(self, item: Any) -> None:
        super().export_item(item)
        self.stream.flush()

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return csv_cell(value)
