import os
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty

import pytest

import focuscrawl
from focuscrawl.limits import Limits
from focuscrawl.parsing.document import Unreadable, parse
from focuscrawl.parsing.pool import ParserPool, ParserUnavailable
from focuscrawl.parsing.sitemaps import read_sitemap
from focuscrawl.records import Outcome
from tests.parsing.samples import FIRST, URL
from tests.support.needs import need

BODY = f"<title>Kilns</title><p>{FIRST} <a href=/salt rel=nofollow>Salt</a>".encode()
# Faults that no known page causes: this is put before the real parser, in a zipped copy of the package.
FAULTS = """
_real_parse = parse
def parse(url, body, *arguments, **options):
    import os, pathlib, re, signal
    if body == b"crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if body.startswith(b"hang "):
        pathlib.Path(body[5:].decode()).touch()
        re.match("(a*)*b", "a" * 100)  # in C, holding the GIL
    if body == b"bug":
        raise KeyError("oops")
    return Page(url, text=__file__) if body == b"where" else _real_parse(url, body, *arguments, **options)
"""


@pytest.fixture
def egg(tmp_path, monkeypatch):
    path, package = tmp_path / "project.egg", Path(focuscrawl.__file__).parent
    with zipfile.ZipFile(path, "w") as archive:
        for file in [*package.glob("*.py"), *package.glob("parsing/**/*.py"), *package.glob("parsing/**/*.npz")]:
            source = file.read_bytes() + (FAULTS.encode() if file.name == "document.py" else b"")
            archive.writestr(str(file.relative_to(package.parent)), source)
    monkeypatch.syspath_prepend(path)
    return path


@pytest.fixture
def pool():
    with closing(ParserPool(Limits())) as pool:
        yield pool


def pids(pool):
    return [child._process.pid for child in pool._children]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def result_of(pool, body):
    with pytest.raises(Unreadable) as refusal:
        pool.parse(URL, body, "text/html")
    return refusal.value.result


def test_results_are_those_of_parsing_in_place_and_one_child_is_enough(pool):
    assert pids(pool) == []
    headers = [("X-Robots-Tag", "mybot: none")]
    page = pool.parse(URL, BODY, "text/html", headers, "MyBot")
    assert page.noindex
    assert page == parse(URL, BODY, "text/html", headers=headers, agent="MyBot")
    entries = "".join(f"<url><loc>/{number}</loc><lastmod>2024</lastmod></url>" for number in range(4500))
    sitemap = f"<urlset>{entries}</urlset>".encode()
    assert pool.read_sitemap(URL, sitemap) == read_sitemap(URL, sitemap, Limits())
    assert result_of(pool, b"\x89PNG").outcome is Outcome.UNSUPPORTED
    assert len(pids(pool)) == 1


def test_threads_get_their_own_answers_and_children_outlive_them(pool):
    with ThreadPoolExecutor(6) as threads:
        texts = list(threads.map(lambda number: pool.parse(URL, b"<p>%d" % number).text, range(60)))
    children = pids(pool)
    assert texts == [str(number) for number in range(60)]
    assert pool.parse(URL, BODY).title == "Kilns"
    assert pids(pool) == children
    assert len(children) <= 2


def test_pages_that_arrive_together_start_only_one_child(pool, monkeypatch):
    monkeypatch.setattr("focuscrawl.parsing.pool._WAIT_SECONDS", 60)
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(lambda _: pool.parse(URL, BODY).title, range(6))) == ["Kilns"] * 6
    assert len(pids(pool)) == 1


@pytest.mark.parametrize(("answers", "cpu", "children"), [(3, 1.0, 2), (30, 0.3, 2), (30, 1.0, 1)])
def test_another_child_starts_only_if_the_first_holds_the_crawl_back(pool, monkeypatch, answers, cpu, children):
    pool.parse(URL, BODY)
    take = pool._idle.get

    def let_others_go_first(timeout):
        monkeypatch.setattr(pool._idle, "get", take)
        for _ in range(answers):
            pool.parse(URL, BODY)
        busy, now = take(), time.process_time()
        monkeypatch.setattr(time, "process_time", lambda: now + cpu)
        monkeypatch.setattr(pool._idle, "get", lambda timeout: busy)
        raise Empty

    monkeypatch.setattr(pool._idle, "get", let_others_go_first)
    assert pool.parse(URL, BODY).title == "Kilns"
    assert len(pids(pool)) == children


def test_a_child_ignores_ctrl_c_and_one_killed_from_outside_costs_no_page(pool):
    pool.parse(URL, BODY)
    (pid,) = pids(pool)
    os.kill(pid, signal.SIGINT)
    pool.parse(URL, BODY)
    assert pids(pool) == [pid]
    os.kill(pid, signal.SIGKILL)
    assert pool.parse(URL, BODY).title == "Kilns"


def test_children_run_the_eggs_code_and_a_crash_costs_only_its_page(egg, pool):
    assert pool.parse(URL, b"where").text.startswith(str(egg))
    assert result_of(pool, b"bug") == (Outcome.UNREADABLE, "the parser failed: KeyError('oops')")
    assert "crashed" in result_of(pool, b"crash").reason
    assert pool.parse(URL, BODY).title == "Kilns"


def test_a_hung_child_is_replaced(egg, tmp_path):
    with closing(ParserPool(Limits(max_parse_seconds=1.5), size=1)) as pool:
        assert result_of(pool, b"hang " + bytes(tmp_path / "hung")).outcome is Outcome.OVER_LIMIT
        assert pool.parse(URL, BODY).title == "Kilns"


def test_a_hung_child_holds_up_neither_other_pages_nor_closing(egg, pool, tmp_path):
    with ThreadPoolExecutor(1) as threads:
        hung = threads.submit(pool.parse, URL, b"hang " + bytes(tmp_path / "hung"))
        wait_until((tmp_path / "hung").exists)
        assert pool.parse(URL, BODY).title == "Kilns"
        children = pids(pool)
        pool.close()
        assert isinstance(hung.exception(), ParserUnavailable)
    assert len(children) == 2
    for pid in children:
        with pytest.raises(ChildProcessError):  # already waited for
            os.waitpid(pid, os.WNOHANG)
    with pytest.raises(ParserUnavailable):
        pool.parse(URL, BODY)


def test_memory_is_bounded():
    need(sys.platform == "linux", "Linux")
    with closing(ParserPool(Limits(max_parse_bytes=40 * 2**20))) as pool:
        assert "memory" in result_of(pool, b"<p>a" * 1_000_000).reason
        assert pool.parse(URL, BODY).title == "Kilns"


def test_a_child_that_cannot_start_is_not_blamed_on_the_page(pool, tmp_path, monkeypatch):
    (tmp_path / "selectolax.py").write_text("raise ImportError('half installed')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ParserUnavailable, match="half installed"):
        pool.parse(URL, BODY)


def test_a_stuck_child_holds_no_lock_and_dies_with_its_parent(egg, tmp_path):
    need(sys.platform == "linux", "Linux")
    program = f"""
import fcntl, os, sys
sys.path.insert(0, {str(egg)!r})
from focuscrawl.parsing.pool import Limits, ParserPool
lock = open("crawl.lock", "w")
os.set_inheritable(lock.fileno(), True)
fcntl.flock(lock, fcntl.LOCK_EX)
pool = ParserPool(Limits(max_parse_seconds=120))
pool.parse({URL!r}, b"<p>")
print(pool._children[0]._process.pid, flush=True)
pool.parse({URL!r}, b"hang hung")
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        try:
            child = int(parent.stdout.readline())
            wait_until((tmp_path / "hung").exists)
            assert "crawl.lock" not in {link.readlink().name for link in Path(f"/proc/{child}/fd").iterdir()}
        finally:
            parent.kill()
    wait_until(lambda: not is_running(child))
