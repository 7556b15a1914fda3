"""The longest reactor stall of a crawl that meets a large PDF, a large sitemap and a page of many links.

Usage: python -m benchmarks.stalls
"""

import json
import tempfile
import time
from pathlib import Path

from scrapy import signals
from scrapy.utils.asyncio import create_looping_call

BEAT_SECONDS = 0.02


class StallMeter:
    """A Scrapy extension that notes the longest gap between its beats, from the first response on."""

    def __init__(self, crawler):
        self.file = Path(crawler.settings["STALL_FILE"])
        self.longest = 0.0
        self.timer = create_looping_call(self.beat)
        crawler.signals.connect(self.start, signals.response_received)
        crawler.signals.connect(self.stop, signals.spider_idle)
        crawler.signals.connect(self.stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def start(self):
        if not self.timer.running:
            self.last = time.monotonic()
            self.timer.start(BEAT_SECONDS)

    def beat(self):
        now = time.monotonic()
        self.longest, self.last = max(self.longest, now - self.last - BEAT_SECONDS), now

    def stop(self):
        if self.timer.running:
            self.timer.stop()
        self.file.write_text(str(self.longest))


def main():
    from benchmarks.generated_web import GeneratedWeb, cost_of, start_crawl
    from tests.support.crawl import FAST, POTTERY, on_topic, prose
    from tests.support.pdfs import make_pdf
    from tests.support.web import Reply, text

    generated = GeneratedWeb(pages=1_000_000, hosts=20)
    home = "http://clay.test/"
    hard = {
        "large PDF": {home: Reply(make_pdf([prose(POTTERY, page, 40) for page in range(900)]), type="application/pdf")},
        "50,000-URL sitemap": {
            home: on_topic("home"),
            f"{home}sitemap.xml": text("\n".join(map(generated.url, range(50_000)))),
        },
        "10,000 links": {home: on_topic("list", [(generated.url(number), "pots") for number in range(10_000)])},
    }
    for name, pages in hard.items():
        with tempfile.TemporaryDirectory() as scratch, generated.serve() as web:
            web.pages, folder = pages, Path(scratch, "crawl")
            crawl = start_crawl(web.address, folder, [generated.url(0), home], FAST, max_pages=400)
            print(name, json.dumps(cost_of(crawl, folder)), flush=True)


if __name__ == "__main__":
    main()
