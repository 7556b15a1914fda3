"""`remove`: nothing of the pages stays, and nothing else goes."""

import gzip
import io
import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from urllib.request import urlopen

import numpy as np
import pytest
from redis import Redis

import focuscrawl
from focuscrawl.api.removing import targets_of
from focuscrawl.cli.main import main
from focuscrawl.database import Database
from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.redis import RedisFrontier
from focuscrawl.frontier.sqlite import SqliteFrontier
from focuscrawl.parsing.urls import key_of
from focuscrawl.records import Entry, Outcome, Result
from focuscrawl.removal import tables
from focuscrawl.runtime.sharing import REDIS_FACT, frontier_of
from focuscrawl.store.doubts import Doubts
from focuscrawl.store.pages import PageStore
from tests.support.crawl import FAST, POTTERY, fill, on_topic, prose
from tests.support.integrity import kept_once
from tests.support.stored import archived, config_for, document, feed, key, new_folder, response, url_of
from tests.support.web import html, redirect

SECRET = "zanzibarish"


def traces(path, *keys):
    """The files that hold the secret word, and the tables and samples that hold the keys."""
    files = [file for file in path.rglob("*") if file.is_file()]
    unpacked = {
        file: gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files
    }
    found = {file.name for file, data in unpacked.items() if SECRET[:-3].encode() in data.lower()}
    with closing(sqlite3.connect(path / "crawl.sqlite")) as db:
        keyed = (
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE type = 'table' AND c.name = 'key'"
        )
        for (table,) in db.execute(keyed.replace("type =", "t.type =")).fetchall():
            found |= {table for one in keys if db.execute(f"SELECT 1 FROM {table} WHERE key = ?", (one,)).fetchone()}
    for file in path.glob("models/*.npz"):
        with np.load(file) as arrays:
            samples = {name: rows for name, rows in arrays.items() if "key" in (rows.dtype.names or ())}
        found |= {name for name, rows in samples.items() if np.isin(rows["key"], keys).any()}
    return found - {"frontier_urls", "outbox"}  # which keep the URL out, and tell Elasticsearch


@pytest.fixture
def birds(tmp_path):
    """Three WARC files. The secret page has two versions, a note and a vector, and is the last record."""
    with new_folder(tmp_path / "birds") as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("focuscrawl.store.archive.MAX_FILE_BYTES", 1200)
        store = PageStore(folder)
        for name, text in [("a", "A"), ("x", SECRET), ("b", "B"), ("c", "C"), ("d", "D"), ("x", f"New {SECRET}")]:
            store.save(document(name, text, title=text), response(text.encode()))
        store.add_note(key("x"), SECRET)
        store.vectors.put(key("x"), SECRET.encode())
        store.duplicates.add_alias(url_of("x"), url_of("copy"))
        Doubts(folder.db)
        found = Entry(key("found"), url_of("found"), parent_url=url_of("x"), anchor=SECRET)
        SqliteFrontier(folder.db).add([found])
        folder.db.execute("INSERT INTO good_pages VALUES ('birds.test', ?, ?)", (url_of("x"), SECRET))
    return focuscrawl.Collection(tmp_path / "birds")


def assert_only_x_is_gone(birds):
    assert traces(birds.path, key("x")) == set()
    assert sorted(payload for *_, payload in archived(birds.path)) == [b"A", b"B", b"C", b"D"]
    assert [one.text for one in birds] == ["A", "B", "C", "D"]
    assert birds.search("b").total == 1


def test_every_version_leaves_every_file_and_the_archive_goes_on(birds):
    aside = birds.path / "set-aside" / "1-old.warc.gz"
    aside.parent.mkdir()
    shutil.copy(min((birds.path / "warc").iterdir()), aside)
    assert {"crawl.sqlite", "page_vectors", "notes", "aliases", aside.name} <= traces(birds.path, key("x"))

    removal = birds.remove(url_of("x"))
    assert (removal.pages, removal.kept, removal.warnings) == (1, 1, [])
    assert_only_x_is_gone(birds)
    assert b"birds.test/a" in gzip.decompress(aside.read_bytes())
    assert birds.removed().urls == (url_of("x"), url_of("copy"))
    assert birds.remove(url_of("x")).pages == 0

    with CrawlFolder.claim(birds.path) as folder:
        store = PageStore(folder)
        store.archive.repair()
        store.save(document("e", "E"), response(b"E"))
        assert store.archive.lost() == []
    assert len(archived(birds.path)) == 5
    assert list(aside.parent.iterdir()) == [aside]


@pytest.mark.parametrize(
    ("owner", "step", "calls_before"),
    [
        (PageStore, "remove", 0),
        (os, "fsync", 0),
        (os, "replace", 0),
        (os, "replace", 1),
        (Database, "set_fact", 1),
        (Database, "set_fact", 2),
        (tables, "wipe", 0),
    ],
)
def test_an_interrupted_removal_loses_nothing_and_can_be_run_again(birds, monkeypatch, owner, step, calls_before):
    real, calls = getattr(owner, step), iter(range(calls_before))

    def interrupted(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, interrupted)
        with pytest.raises(KeyboardInterrupt):
            birds.remove(url_of("x"))
    with CrawlFolder.claim(birds.path) as folder:  # as the next crawl begins
        PageStore(folder).archive.repair()
    assert {b"A", b"B", b"C", b"D"} <= {payload for *_, payload in archived(birds.path)}
    birds.remove(url_of("x"))
    assert_only_x_is_gone(birds)
    assert not (birds.path / "set-aside").exists()


def test_a_page_that_only_the_archive_still_holds_is_found(birds):
    with CrawlFolder.claim(birds.path) as folder:
        PageStore(folder).remove(key("x"))  # as a refresh does when the page has gone
    birds.remove(url_of("x"))
    assert_only_x_is_gone(birds)


def test_a_mistyped_url_among_others_is_named(birds):
    assert birds.removal(url_of("x"), url_of("typo")).warnings == [
        f"Not in this crawl, so only kept out: {url_of('typo')}."
    ]


@pytest.mark.parametrize(
    ("url", "site", "taken", "left"),
    [
        ("http://a.test/Ada Lovelace", None, "http://a.test/Ada%20Lovelace", "http://a.test/Ada"),
        ("http://a.test/?u=1,http://b.test/", None, "http://a.test/?u=1,http://b.test/", "http://b.test/"),
        ("http://a.test/ http://b.test/", None, "http://b.test/", "http://c.test/"),
        (None, "a.test:8080", "http://www.a.test:8080/x", "http://a.test/x"),
        (None, "https://a.test:443/x/", "https://a.test/x/1", "http://a.test:8080/x/1"),
        (None, "[::1]:8000", "http://[::1]:8000/", "http://[::1]:8001/"),
        (None, "a.test/Paris,_Texas", "http://a.test/Paris,_Texas/1", "http://a.test/Paris"),
        (None, "a.test/old site", "http://a.test/old%20site/1", "http://a.test/old/1"),
        (None, "a.test, b.test", "http://b.test:81/", "http://c.test/"),
    ],
)
def test_no_more_is_taken_than_was_named(url, site, taken, left):
    targets = targets_of([url], site, None)
    assert (targets.covers(taken), targets.covers(left)) == (True, False)
    assert targets_of(targets.urls, targets.sites, None) == targets  # so `--undo` takes what `--list` shows


def test_a_redirect_to_the_home_page_leaves_it_and_copies_elsewhere_are_named(birds):
    home, gone = url_of(""), url_of("gone")
    with CrawlFolder.claim(birds.path) as folder:
        PageStore(folder).save(document("", "Home"))
        PageStore(folder).duplicates.add_alias(url_of("x"), "http://other.test/x")
        SqliteFrontier(folder.db).add([], [(Entry(key_of(gone), gone), Result(Outcome.REDIRECTED, home))])
    removal = birds.removal(gone, url_of("x"))
    assert [url for url, _ in removal.sample] == [url_of("x")]
    assert f"home page {home}" in removal.warnings[0]
    assert "copies on other sites: http://other.test/x" in removal.warnings[1]


def test_a_users_own_report_stays(birds):
    report = birds.path / "report.html"
    report.write_text("Mine")
    birds.remove(url_of("a"))
    assert report.read_text() == "Mine"


@pytest.mark.parametrize("shared", [False, True])
def test_links_to_and_from_a_removed_page_lose_their_text(birds, request, shared):
    def link(name, parent, anchor):
        return Entry(key(name), url_of(name), parent_url=url_of(parent), anchor=anchor, evidence=b"signs")

    links = [link("x", "a", SECRET), link("queued", "x", SECRET), link("other", "a", "stays")]
    ended = link("ended", "x", SECRET)
    with CrawlFolder.claim(birds.path) as folder:
        if shared:
            frontier = RedisFrontier(Redis.from_url(request.getfixturevalue("redis_server").url), "birds", "one")
        else:
            frontier = SqliteFrontier(folder.db)
        frontier.add(links, [(ended, Result(Outcome.FAILED, "no answer"))])
        covered = targets_of([url_of("x")], None, None)
        frontier.forget_anchors(covered.covers) if shared else tables.forget_anchors(folder.db, covered)
        after = [frontier.record(one.key).entry for one in (*links, ended)]
    assert after == [replace(one, anchor=one.anchor.replace(SECRET, "")) for one in (*links, ended)]


@pytest.mark.parametrize("shared", [False, True])
def test_another_spiders_requests_go_unless_they_are_yet_to_be_sent(birds, request, shared):
    def link(name, parent, payload):
        return Entry(key(name), url_of(name), parent_url=url_of(parent), evidence=b"signs", request=payload)

    gone = [link("x", "a", SECRET.encode()), link("ended", "x", SECRET.encode())]
    other, queued = link("other", "a", b"stays"), link("queued", "x", b"needed")
    with CrawlFolder.claim(birds.path) as folder:
        frontier = SqliteFrontier(folder.db)
        if shared:
            url = request.getfixturevalue("redis_server").url
            frontier = RedisFrontier(Redis.from_url(url), folder.topic_name, folder.id)
            folder.db.set_fact(REDIS_FACT, url)
        frontier.add([queued], [(one, Result(Outcome.FAILED)) for one in (*gone, other)])
        links = [replace(one, request=None) for one in gone] + [other, queued]
    birds.remove(url_of("x"))
    with CrawlFolder.open(birds.path) as folder:
        assert [frontier_of(folder, None).record(one.key).entry for one in links] == links
    assert traces(birds.path) == set()


def test_files_out_of_reach_are_named(birds, tmp_path):
    first, second, *_ = sorted((birds.path / "warc").iterdir())
    first.rename(tmp_path / "elsewhere")
    second.write_bytes(b"\0" * 20 + second.read_bytes()[20:])
    damaged, moved = birds.remove(url_of("x")).warnings
    assert f"{second.name} is damaged" in damaged
    assert first.name in moved


def test_the_command_shows_what_would_go_and_asks(birds, monkeypatch, capsys):
    def remove(*words, answer=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        code = main(["remove", "--crawl-dir", str(birds.path), *words])
        return code, "".join(capsys.readouterr())

    for answer in ("", "n\n"):
        code, said = remove("--match", "*/x", answer=answer)
        assert (code, len(birds), birds.removed().patterns) == (1, 5, ())
        assert "1 stored page (1 kept)" in said
        assert url_of("x") in said
    for words in (
        [],
        ["--site", ""],
        ["--site", "irds.test"],
        ["--site", "birds.test/#/x"],
        [url_of("typo")],
        ["nonsense"],
        ["--undo", url_of("a")],
    ):
        assert remove(*words, "--yes")[0] == 2
    with CrawlFolder.claim(birds.path):
        code, said = remove(url_of("x"), "--yes")
    assert (code, len(birds)) == (2, 5)
    assert "The crawl is running" in said
    assert "Removed 1 page. The collection holds 4." in remove("--match", "*/x", answer="y\n")[1]
    assert remove("--list") == (0, "--match '*/x'\n")


def test_it_leaves_elasticsearch_or_says_that_it_has_not(tmp_path, opensearch_url, unique_topic):
    with new_folder(tmp_path, unique_topic) as folder:
        for name in "ax":
            PageStore(folder).save(document(name))
        feed(folder, opensearch_url)
    birds = focuscrawl.Collection(tmp_path)
    assert "Elasticsearch still holds" in birds.remove(url_of("x")).warnings[0]
    assert birds.remove(url_of("x"), elastic=config_for(opensearch_url)).warnings == []
    with urlopen(f"{opensearch_url}/focuscrawl-{unique_topic}/_search") as reply:
        assert [hit["_source"]["url"] for hit in json.load(reply)["hits"]["hits"]] == [url_of("a")]


def test_removed_pages_stay_out_of_crawls_and_refreshes_until_that_is_undone(web, tmp_path):
    def crawl(**arguments):
        web.hits.clear()
        return focuscrawl.crawl("pottery", crawl_dir=tmp_path, settings=FAST, threshold=0, progress=False, **arguments)

    taken, moved, copy = (f"http://clay.test/{name}" for name in ("taken", "moved", "copy"))
    junk, stolen = fill(web, 4, "www.junk.test"), "http://clay.test/stolen"
    web.pages[taken] = web.pages[copy] = html(f"Pottery {SECRET}", f"{SECRET} {prose(POTTERY, 1)}")
    web.pages |= {moved: redirect(taken), stolen: web.pages[junk[0]], "http://clay.test/": on_topic("home")}
    crawl(seeds=[taken, junk[0], junk[1]], follow=False)
    clay = crawl(seeds=["http://clay.test/", moved, copy, stolen])
    assert clay.label(moved, True).labels == {taken: True}
    keys = [key_of(url) for url in (taken, *junk)]
    assert any("." in name and "sqlite" not in name and "warc" not in name for name in traces(tmp_path, *keys))
    assert main(["report", "--crawl-dir", str(tmp_path)]) == 0
    assert "report.html" in traces(tmp_path)

    assert clay.remove(moved, site="junk.test").sites == {"clay.test": 1, "junk.test": 2}
    assert traces(tmp_path, *keys) == set()
    assert clay.status().kept == len(clay) == 1

    web.pages["http://clay.test/new"] = on_topic("new", [(url, "pottery") for url in (taken, copy, *junk)])
    crawl(seeds=["http://clay.test/new", taken, junk[2]], examples=[junk[3]], follow=True)
    assert set(web.page_urls()) == {"http://clay.test/new", stolen}
    crawl(refresh="all")
    assert not [hit.url for hit in web.hits if "junk" in hit.url or hit.url in (taken, copy)]
    assert kept_once(tmp_path) == {"http://clay.test/", "http://clay.test/new", stolen}
    assert traces(tmp_path, *keys) == set()

    assert clay.undo_removal(site="junk.test") == 4
    assert clay.status().counts.queued == 4


def test_a_shared_crawl_forgets_them_in_every_folder_and_in_redis(web, tmp_path, redis_server):
    def crawl(folder, **arguments):
        settings = FAST | {"REDIS_URL": redis_server.url}
        return focuscrawl.crawl("pottery", crawl_dir=tmp_path / folder, settings=settings, threshold=0, **arguments)

    def lessons():
        with Redis.from_url(redis_server.url) as client:
            streams = [client.xrange(name) for name in client.keys("*lessons")]
        return b"".join(lesson for stream in streams for _, fields in stream for lesson in fields.values())

    junk = ["http://junk.test/", *fill(web, 8, "junk.test")]
    crawl("both/worker-1", seeds=junk[0], max_pages=2)
    crawl("both/worker-2", seeds=junk[0], max_pages=2)
    home = key_of(junk[0]).to_bytes(8, "little", signed=True)
    assert home in lessons()

    both = focuscrawl.Collection(tmp_path / "both")
    removal = both.remove(site="junk.test")
    assert (removal.pages, removal.queued, len(both), both.status().counts.queued) == (4, 5, 0, 0)
    assert home not in lessons()
    assert not any(traces(worker, *map(key_of, junk)) for worker in both.path.iterdir())

    web.hits.clear()
    web.pages["http://clay.test/"] = on_topic("home", [("http://junk.test/new", "pottery")])
    crawl("on-another-machine", seeds="http://clay.test/")
    assert web.page_urls() == ["http://clay.test/"]
