"""Kept pages as JSON lines, CSV or a list of URLs."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

from focuscrawl.records import Document
from focuscrawl.store.fields import FIELD_NAMES, item_fields
from focuscrawl.terminal import printable

FORMATS = ("jsonl", "csv", "urls")
# What a terminal obeys, and what some readers take for the end of a line. Tabs and newlines are text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\t|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def write_export(documents: Iterable[Document], topic_name: str, form: str, out: TextIO) -> int:
    """Returns how many pages were written. `out` must not translate line ends."""
    # Every cell is quoted, or a spreadsheet that splits at `;` could find a formula in the middle of one.
    table = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    if form == "csv":
        csv.writer(out).writerow(FIELD_NAMES)
    count = 0
    for document in documents:
        count += 1
        if form == "urls":
            out.write(f"{printable(document.page.url)}\n")
        elif form == "csv":
            table.writerow(map(csv_cell, item_fields(document, topic_name).values()))
        else:
            line = json.dumps(item_fields(document, topic_name), ensure_ascii=False)
            out.write(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", line) + "\n")
    return count


def csv_cell(value: Any) -> Any:
    if isinstance(value, list):
        value = ", ".join(value)
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub(" ", value)
    return f"'{text}" if _FORMULA.match(text) else text
