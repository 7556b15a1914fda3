import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from focuscrawl.folder import CrawlFolder
from focuscrawl.store import archive
from focuscrawl.store.pages import PageStore
from tests.support.stored import archived, document, key, new_folder, response, url_of

ROOT = Path(__file__).parents[2]
WRITER = """
import os, resource, signal, sqlite3, sys
from pathlib import Path
from focuscrawl.store import archive
from focuscrawl.store.pages import PageStore
from tests.support.stored import document, new_folder, response

path, body_size, file_size, room = sys.argv[1], *map(int, sys.argv[2:])
archive.MAX_FILE_BYTES = file_size
store = PageStore(new_folder(Path(path)))
store.archive.repair()
if room:  # a file cannot grow beyond this, as on a full disk
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
print("ready", flush=True)
try:
    for number in range(max(0, store.count_kept() - 3), 100_000):  # the last few are fetched again
        store.save(document(str(number), f"page {number}"), response(os.urandom(body_size)))
except (OSError, sqlite3.Error) as error:
    print(type(error).__name__)
"""


def writer(path, body_size, file_size, room=0):
    command = [sys.executable, "-c", WRITER, str(path), str(body_size), str(file_size), str(room)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def assert_each_page_is_stored_once(path):
    with CrawlFolder.open(path) as folder:
        store = PageStore(folder)
        store.archive.repair()
        urls = [one.page.url for one in store.kept()]
        assert folder.db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert urls
        assert store.count_kept() == len(urls)
    assert [url for _, url, _, _ in archived(path)] == urls
    check = [sys.executable, "-m", "warcio.cli", "check", *map(str, (path / "warc").iterdir())]
    assert subprocess.run(check, capture_output=True).returncode == 0


def files(folder):
    return sorted(folder.warc_dir.iterdir())


def test_headers_describe_the_unpacked_body_and_hold_no_secret(folder, store):
    headers = [
        ("Content-Encoding", "gzip"),
        ("Transfer-Encoding", "chunked"),
        ("content-length", "3"),
        ("Set-Cookie", "id=SECRET"),
        ("X-Auth-Token", "SECRET"),
        ("Authentication-Info", "SECRET"),
        ("Content-Location", "http://me:SECRET@birds.test/a"),
        ("ETag", "one\r\n\r\nbody"),
        ("Bad Name", "x"),
    ]
    store.save(document("a"), response(b"unpacked body", headers))
    [(kind, url, stored, payload)] = archived(folder.path)
    assert (kind, url, payload) == ("response", url_of("a"), b"unpacked body")
    assert dict(stored.headers) == {
        "Content-Type": "text/html",
        "Content-Location": url_of("a"),
        "ETag": "one body",
        "Content-Length": "13",
    }


def test_files_rotate_by_size(folder, store, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 5_000)
    for number in range(6):
        store.save(document(str(number)), response(os.urandom(3_000)))
    assert len(files(folder)) == 3
    assert_each_page_is_stored_once(folder.path)


def test_recovery_cuts_a_torn_tail_but_spares_other_files(folder, store):
    store.save(document("a"), response())
    [file] = files(folder)
    whole = file.read_bytes()
    file.write_bytes(whole + whole[:50])
    file.with_name(file.name.replace("00001", "00002")).write_bytes(whole[:50])
    foreign = file.with_name("focuscrawl-another1-00002.warc.gz")
    foreign.write_bytes(whole)
    store.archive.repair()
    assert {path: path.read_bytes() for path in files(folder)} == {file: whole, foreign: whole}


def test_a_file_that_a_power_cut_shortened_ends_at_a_whole_record(folder, store):
    for name in "ab":
        store.save(document(name), response())
    os.truncate(files(folder)[0], files(folder)[0].stat().st_size - 20)
    store.archive.repair()
    store.save(document("b"), response())
    assert_each_page_is_stored_once(folder.path)


def test_a_file_that_was_moved_away_is_not_written_again(folder, store):
    store.save(document("a"), response())
    [first] = files(folder)
    first.unlink()
    store.archive.repair()
    store.save(document("b"), response())
    assert first not in files(folder)
    assert [url for _, url, _, _ in archived(folder.path)] == [url_of("b")]


def test_closing_after_a_rollback_drops_the_record(folder, store):
    store.save(document("a"), response())
    folder.db.execute("BEGIN")
    store.save(document("b"), response())
    folder.db.execute("ROLLBACK")
    store.close()
    assert [url for _, url, _, _ in archived(folder.path)] == [url_of("a")]


def test_a_second_connection_may_keep_a_page_during_a_crawl(folder, store):
    store.save(document("a"), response())
    store.save(document("b", kept=False))
    with CrawlFolder.open(folder.path) as beside:
        PageStore(beside).rejudge(key("b"), 1.0, True, "", [])
    store.save(document("c"), response())
    assert_each_page_is_stored_once(folder.path)


def test_kills_at_random_moments_lose_and_double_nothing(tmp_path):
    chance = random.Random(7)
    for _ in range(6):
        with writer(tmp_path, 50_000, 300_000) as process:
            assert process.stdout.readline() == "ready\n"
            time.sleep(chance.uniform(0.02, 0.12))
            process.kill()
    assert_each_page_is_stored_once(tmp_path)


@pytest.mark.parametrize(("body_size", "error"), [(400_000, "OSError"), (10, "OperationalError")])
def test_a_full_disk_raises_and_does_no_damage(tmp_path, body_size, error):
    with writer(tmp_path, body_size, 10**9, room=1_000_000) as process:
        assert process.stdout.read().split() == ["ready", error]
    with new_folder(tmp_path) as folder:
        PageStore(folder).save(document("later"), response())
    assert_each_page_is_stored_once(tmp_path)


@pytest.mark.parametrize("share_left", [0, 0.01, 0.5])
def test_the_pages_of_any_shortened_file_are_listed_until_they_are_archived_again(
    folder, store, monkeypatch, share_left
):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 8_000)
    for name in "abcde":
        store.save(document(name), response(os.urandom(3_000)))
    first, _ = files(folder)
    os.truncate(first, int(first.stat().st_size * share_left))
    lost = "bc" if share_left == 0.5 else "abc"
    assert store.archive.lost() == sorted(map(key, lost))
    store.archive.repair()
    assert store.archive.lost() == sorted(map(key, lost))
    for name in lost:
        store.save(document(name), response())
    assert store.archive.lost() == []
    assert sorted(url for _, url, _, _ in archived(folder.path)) == [url_of(name) for name in "abcde"]
    assert not (folder.path / "set-aside").exists()


@pytest.mark.parametrize(
    "next_step", [lambda store: store.archive.repair(), lambda store: store.save(document("later"), response())]
)
def test_an_older_database_sets_the_newer_records_aside(tmp_path, monkeypatch, caplog, next_step):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 8_000)
    database, backups = tmp_path / "crawl.sqlite", []
    for names in ("a", "bcdef"):
        with new_folder(tmp_path) as folder:
            for name in names:
                PageStore(folder).save(document(name), response(os.urandom(3_000)))
        backups.append(database.read_bytes())
    database.write_bytes(backups[0])
    with new_folder(tmp_path) as folder:
        next_step(PageStore(folder))
    assert_each_page_is_stored_once(tmp_path)
    assert "set-aside" in caplog.text
    (tmp_path / "found").mkdir()
    (tmp_path / "set-aside").rename(tmp_path / "found" / "warc")
    assert [url for _, url, _, _ in archived(tmp_path / "found")] == [url_of(name) for name in "bcdef"]
