"""A web of any size whose every page follows from its URL, and a way to measure a crawl of it."""

import json
import os
import random
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support.crawl import FINANCE, POTTERY
from tests.support.web import Reply, Web, html, proxy_variables

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
COMMON = "the of and a in to is was for with that on as by it"
PAGE = re.compile(r"http://site\d+\.test/[a-z]+/(\d+)-[a-z]+$")


def made_up_word(number):
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3))


@dataclass(frozen=True)
class GeneratedWeb:
    """Page 0 leads to every page through a tree; further links go anywhere."""

    pages: int
    hosts: int
    links: int = 16
    relevant_share: float = 0.5
    latency: float = 0.0
    words: int = 400

    def is_relevant(self, number):
        return number * 7919 % 1009 < 1009 * self.relevant_share

    def url(self, number):
        subject = "pottery" if self.is_relevant(number) else "banking"
        return f"http://site{number % self.hosts}.test/{subject}/{number}-{made_up_word(number)}"

    def subject_words(self, number):
        return (POTTERY if self.is_relevant(number) else FINANCE).split()

    def page(self, number, more_links=()):
        chance = random.Random(number)
        subject = self.subject_words(number)
        # A long tail of rare words, so that the vocabulary keeps growing as a real one does.
        rare = [made_up_word(int(chance.paretovariate(0.3)) % 300_000) for _ in range(self.words // 5)]
        words = chance.choices(subject, k=self.words * 2 // 5) + chance.choices(COMMON.split(), k=self.words * 2 // 5)
        words += rare
        chance.shuffle(words)
        children = [child for child in range(4 * number + 1, 4 * number + 5) if child < self.pages]
        targets = children + [chance.randrange(self.pages) for _ in range(self.links - len(children))]
        links = [(self.url(to), f"{chance.choice(self.subject_words(to))} {made_up_word(to)}") for to in targets]
        return html(f"{subject[0]} {made_up_word(number)}", " ".join(words), [*links, *more_links])

    def answer(self, hit):
        found = PAGE.match(hit.url)
        reply = Reply(self.page(int(found[1]))) if found else Reply(status=404)
        reply.delay = self.latency
        return reply

    def serve(self):
        web = Web()
        web.fallback = self.answer
        return web


def start_crawl(proxy, folder, seeds, settings, **arguments):
    """A real `scrapy crawl topic`, which also records its longest reactor stall."""
    arguments = {"topic": "pottery", "seeds": ",".join(seeds), "crawl_dir": folder} | arguments
    settings = {
        "EXTENSIONS": json.dumps({"benchmarks.stalls.StallMeter": 0}),
        "STALL_FILE": f"{folder}.stall",
    } | settings
    words = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    words += [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]
    with Path(f"{folder}.log").open("a") as log:
        command = [sys.executable, "-m", "scrapy", "crawl", "topic", *words]
        return subprocess.Popen(command, env=os.environ | proxy_variables(proxy), stdout=log, stderr=log)


def _peak_kib(pid):
    try:
        own = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
        children = [
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
    except OSError:
        return 0
    return (int(own[1]) if own else 0) + sum(map(_peak_kib, children))


def cost_of(process, folder):
    """Waits for a crawl. CPU and memory include its parser processes."""
    peak = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, _peak_kib(process.pid))
        time.sleep(0.2)
    _, status, usage = ended
    if status:
        sys.exit(Path(f"{folder}.log").read_text()[-3000:])
    stall = float(Path(f"{folder}.stall").read_text())
    return {
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mib": peak // 1024,
        "stall_ms": round(stall * 1000),
    }
