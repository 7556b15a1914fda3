"""Frozen webs and their tasks, in the file formats that the harvest benchmarks share.

A web is a file of JSON lines, each with `url`, `labels` (null for robots.txt and sitemaps), `type` and `body`.
A task is a JSON line with `web`, `topic`, `labels`, `budget`, `start` and `examples`.
"""

import json
import lzma
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from focuscrawl.limits import Limits
from focuscrawl.parsing.document import Unreadable, parse
from focuscrawl.parsing.sitemaps import read_sitemap
from focuscrawl.records import Page


def read_lines(path):
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_lines(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


def web_path(name, folder):
    return Path(name) if "/" in name else folder / f"{name}.jsonl.xz"


class Web:
    """Pages go by their unquoted URL, and each is parsed once, when it is first asked for."""

    def __init__(self, path):
        rows = read_lines(path)
        self.rows = {unquote(row["url"]): row for row in rows if row["labels"] is not None}
        self._sitemaps = [row for row in rows if row["labels"] is None and not row["url"].endswith("robots.txt")]
        self._parsed = {}

    def find(self, url):
        """The page at a URL, or the one that a server would redirect another spelling of a folder to."""
        url = unquote(url)
        folder = url.removesuffix("index.html").rstrip("/")
        return next((name for name in (url, f"{folder}/", f"{folder}/index.html", folder) if name in self.rows), None)

    def page(self, name) -> Page | None:
        if name not in self._parsed:
            row = self.rows[name]
            try:
                self._parsed[name] = parse(row["url"], _body(row), row["type"])
            except Unreadable:
                self._parsed[name] = None
        return self._parsed[name]

    @cached_property
    def sitemap(self):
        return [link for row in self._sitemaps for link in read_sitemap(row["url"], _body(row), Limits()).pages]

    def is_about(self, name, wanted):
        return any(f"{have}.".startswith(f"{want}.") for have in self.rows[name]["labels"] for want in wanted)


def _body(row):
    return row["body"].encode("utf-8" if "utf-8" in row["type"] else "latin-1")
