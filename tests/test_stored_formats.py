"""Folders that earlier releases wrote. Never regenerate one: add a folder for each new format."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from focuscrawl.database import FORMAT_VERSION
from tests.support.crawl import FAST
from tests.support.integrity import kept_once
from tests.support.web import Reply

STORED = Path(__file__).with_name("stored")
DEMO = Path(__file__).parent.parent / "docs" / "demo-site"
HOME = "http://demo.test/"


@pytest.fixture
def format_1(runner):
    """Five pages of the demo site for `speech`, with a label and a note on the page about synthesis."""
    shutil.copytree(STORED / "format-1", runner.dir)
    return runner


def test_format_1_opens_whole_and_its_crawl_goes_on(format_1, web):
    fetched = {HOME, *kept_once(format_1.dir)}
    assert len(fetched) == 5
    status = format_1.json("status")
    assert (status["topic"], status["fetched"], status["kept"], status["stop_reason"]) == ("speech", 5, 4, "max_pages")
    assert format_1.json("search", "phonemes")["total"] >= 1
    assert [hit["url"] for hit in format_1.json("search", "bookmarked")["hits"]] == [f"{HOME}synthesis.html"]
    explained = format_1.json("explain", f"{HOME}synthesis.html")
    assert (explained["label"], explained["path"][0]) == (True, HOME)
    assert explained["score_parts"]

    web.pages = {HOME + page.name.removesuffix("index.html"): Reply(page.read_bytes()) for page in DEMO.iterdir()}
    assert "Warning" not in format_1.crawl(FAST, topic=None)
    assert set(web.page_urls()) == set(web.pages) - fetched
    assert len(kept_once(format_1.dir)) == 7


def test_a_newer_format_is_refused_and_left_alone(format_1):
    database = format_1.dir / "crawl.sqlite"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = database.read_bytes()
    assert "Upgrade focuscrawl" in format_1.crawl(expect=2, topic=None)
    assert "Upgrade focuscrawl" in format_1.command("search", "speech", expect=2)
    assert database.read_bytes() == before
