"""`focuscrawl.crawl`, called from this process."""

import asyncio
import signal
import threading

import pytest

import focuscrawl
from tests.support.crawl import FAST, fill, on_topic
from tests.support.web import Reply


def test_crawls_again_and_again_and_inside_an_event_loop(web, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FOCUS_CONTACT", "me@clay.test")
    monkeypatch.chdir(tmp_path)
    urls = fill(web, 6)
    first = focuscrawl.crawl("pottery", seeds=["http://clay.test/"], max_pages=3, settings=FAST)
    assert (len(first), str(first.path)) == (3, "crawls/pottery")
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "This run fetched 3 pages" in shown.err

    async def cell():
        return focuscrawl.crawl(crawl_dir=first.path, threshold=0.4, settings=FAST, progress=False)

    second = asyncio.run(cell())
    assert {page.url for page in second.pages()} == {"http://clay.test/", *urls}
    assert len(first) == second.status().kept == 7
    assert capsys.readouterr() == ("", "")


@pytest.fixture
def interruptible():
    """A shell starts a background job with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_an_interrupt_saves_the_crawl_and_is_raised(web, tmp_path, interruptible):
    def interrupt(hit):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return Reply(on_topic("last"), delay=0.5)

    web.pages[fill(web, 1)[0]] = interrupt
    with pytest.raises(KeyboardInterrupt):
        focuscrawl.crawl("pottery", seeds="http://clay.test/", crawl_dir=tmp_path, settings=FAST)
    status = focuscrawl.Collection(tmp_path).status()
    assert (status.running, status.stop_reason, status.kept, status.counts.leased) == (False, "shutdown", 2, 0)


def test_bad_input_is_our_own_error(tmp_path):
    with pytest.raises(focuscrawl.BadInput, match="Did you mean 'max_pages'"):
        focuscrawl.crawl("pottery", maxpages=3, crawl_dir=tmp_path / "crawl")
    assert not (tmp_path / "crawl").exists()
