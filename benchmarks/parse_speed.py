"""CPU time of parsing a folder of HTML through the parser pool, both processes counted.

    python benchmarks/parse_speed.py FOLDER [--pages N]

Also shows how long reading a sitemap of 50,000 URLs keeps the caller's other threads waiting.
"""

import argparse
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from focuscrawl.limits import Limits
from focuscrawl.parsing.pool import ParserPool


def cpu_seconds(pages: list[tuple[str, bytes]]) -> float:
    before = sum(os.times()[:4])
    with closing(ParserPool(Limits())) as pool:
        for url, body in pages:
            pool.parse(url, body, "text/html")
    return sum(os.times()[:4]) - before


def longest_stall() -> float:
    entries = (f"<url><loc>http://a.test/page/{n}</loc><lastmod>2024-03-01</lastmod></url>" for n in range(50_000))
    body = f"<urlset>{''.join(entries)}</urlset>".encode()
    longest = 0.0
    with closing(ParserPool(Limits())) as pool, ThreadPoolExecutor(1) as threads:
        reading = threads.submit(pool.read_sitemap, "http://a.test/sitemap.xml", body)
        while not reading.done():
            started = time.monotonic()
            time.sleep(0.001)
            longest = max(longest, time.monotonic() - started)
        reading.result()
    return longest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=1000, help="how many to draw at random")
    options = parser.parse_args()
    files = sorted(options.folder.resolve().rglob("*.html"))
    if not files:
        parser.error(f"no .html files in {options.folder}")
    files = sorted(random.Random(0).sample(files, min(options.pages, len(files))))
    pages = [(f"http://docs.test{file}", file.read_bytes()) for file in files]
    start_up = cpu_seconds([("http://docs.test/", b"<p>")])
    each = (cpu_seconds(pages) - start_up) / len(pages)
    size = sum(len(body) for _, body in pages) / len(pages)
    print(f"{len(pages)} pages of {size / 1000:.0f} KB: {each * 1000:.1f} ms a page, after {start_up:.2f} s to start")
    print(f"longest stall while reading a sitemap: {longest_stall() * 1000:.0f} ms")


if __name__ == "__main__":
    main()
