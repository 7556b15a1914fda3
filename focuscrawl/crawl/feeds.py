"""Feed formats in which crawled text stays text."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from focuscrawl.store.exports import csv_cell


class SafeCsvExporter(CsvItemExporter):
    """No cell starts a spreadsheet formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return csv_cell(value)
