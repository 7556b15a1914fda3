"""Deploying to a real Scrapyd that has our dependencies but not our package."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.support.crawl import fill, wait_until
from tests.support.integrity import kept_once
from tests.support.web import free_port

PROJECT = Path(__file__).parent.parent
SOURCES = ("focuscrawl", "models", "pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE")


def python_without_focuscrawl(root):
    """An installed copy would shadow the egg."""
    venv.create(root, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": root}))
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if "focuscrawl" not in package.name:
            (packages / package.name).symlink_to(package)
    return root / "bin" / "python"


class Scrapyd:
    def __init__(self, home, port):
        self.home = home
        self.url = f"http://127.0.0.1:{port}/"

    def call(self, name, query="", fields=None):
        with urlopen(f"{self.url}{name}.json?{query}", fields and urlencode(fields, doseq=True).encode()) as reply:
            answer = json.load(reply)
        assert answer["status"] == "ok", answer
        return answer

    def is_up(self):
        try:
            return self.call("daemonstatus")
        except URLError:
            return False

    def schedule(self, **arguments):
        settings = ["DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=0"]
        return self.call(
            "schedule", fields={"project": "focuscrawl", "spider": "topic", "setting": settings} | arguments
        )["jobid"]

    def jobs(self, state):
        return {job["id"] for job in self.call("listjobs", "project=focuscrawl")[state]}


@pytest.fixture
def scrapyd(tmp_path, web):
    python, home, port = python_without_focuscrawl(tmp_path / "python"), tmp_path / "scrapyd", free_port()
    home.mkdir()
    assert subprocess.run([python, "-c", "import focuscrawl"], cwd=home, capture_output=True).returncode
    (home / "scrapyd.conf").write_text(
        f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.2\nmax_proc = 2\n"
    )
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen([python, "-m", "scrapyd"], cwd=home, env=environment, stdout=log, stderr=log)
    try:
        client = Scrapyd(home, port)
        wait_until(client.is_up)
        yield client
    finally:
        server.terminate()
        server.wait()


def deploy(clone, url):
    clone.mkdir()
    for name in SOURCES:
        if (PROJECT / name).is_dir():
            shutil.copytree(PROJECT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(PROJECT / name, clone)
    config = clone / "scrapy.cfg"
    config.write_text(config.read_text().replace("http://localhost:6800/", url))
    assert url in config.read_text()
    done = subprocess.run([Path(sys.executable).with_name("scrapyd-deploy")], cwd=clone, capture_output=True, text=True)
    assert '"status": "ok"' in done.stdout, done.stdout + done.stderr  # it exits with 0 even when refused


def test_two_topics_run_side_by_side_and_a_cancelled_job_resumes(scrapyd, web, tmp_path):
    deploy(tmp_path / "clone", scrapyd.url)
    speech = {"http://voices.test/", *fill(web, 60, "voices.test", delay=0.15)}
    pottery = {"http://clay.test/", *fill(web, 60, "clay.test", delay=0.15)}

    def fetched(pages):
        return [url for url in web.page_urls() if url in pages]

    cancelled = scrapyd.schedule(topic="speech", seeds="http://voices.test/", threshold="0")
    other = scrapyd.schedule(topic="pottery", seeds="http://clay.test/")
    wait_until(lambda: fetched(speech) and fetched(pottery))
    assert scrapyd.jobs("running") == {cancelled, other}
    scrapyd.call("cancel", fields={"project": "focuscrawl", "job": cancelled})
    wait_until(lambda: cancelled in scrapyd.jobs("finished"))
    assert len(fetched(speech)) < len(speech)

    resumed = scrapyd.schedule(topic="speech")
    wait_until(lambda: {resumed, other} <= scrapyd.jobs("finished"), 120)
    assert sorted(fetched(speech)) == sorted(speech)
    assert kept_once(scrapyd.home / "crawls" / "speech") == speech
    assert kept_once(scrapyd.home / "crawls" / "pottery") == pottery
    log = next(scrapyd.home.glob(f"logs/**/{resumed}.log")).read_text()
    assert "crawling 'speech processing'" in log.lower()  # the egg's models/speech.toml
    assert "Traceback" not in log
