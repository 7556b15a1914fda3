"""Run one harvest task with several workers on a new Redis, as the crawler command of the test webs' harvest.py.

    WEBS/harvest.py --only wiki -- python -m benchmarks.shared_crawl 4 {dir} {out} {pages} {topic} \\
        --seeds={seeds} -e {examples}
"""

import argparse
import subprocess
import sys
from math import ceil
from pathlib import Path

from tests.support.redis import RedisServer

DELAY = 0.15  # or the first worker to start would fetch its whole share alone


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, kind in {"workers": int, "folder": Path, "feed": Path, "pages": int, "topic": str}.items():
        parser.add_argument(name, type=kind)
    parser.add_argument("--seeds", required=True)
    parser.add_argument("-e", "--examples")
    args = parser.parse_args()
    args.folder.mkdir()
    feeds = [args.folder / f"{number}.jsonl" for number in range(args.workers)]
    with RedisServer(args.folder) as redis:
        command = [sys.executable, "-m", "focuscrawl", "crawl", args.topic, f"--seeds={args.seeds}"]
        command += [f"--max-pages={ceil(args.pages / args.workers)}", f"--set=DOWNLOAD_DELAY={DELAY}"]
        command += [f"--set=REDIS_URL={redis.url}", *([f"--examples={args.examples}"] if args.examples else [])]
        crawls = [subprocess.Popen([*command, f"--crawl-dir={feed.with_suffix('')}", "-O", feed]) for feed in feeds]
        failures = sum(crawl.wait() != 0 for crawl in crawls)
    args.feed.write_bytes(b"".join(feed.read_bytes() for feed in feeds))
    sys.exit(failures)


if __name__ == "__main__":
    main()
