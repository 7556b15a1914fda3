"""Pages a second when the network, not the CPU, is the limit.

Usage: python -m benchmarks.throughput hosts|workers
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.generated_web import GeneratedWeb, cost_of, start_crawl
from tests.support.redis import RedisServer

HOSTS = 200


def steady_rate(web):
    """As the server saw it, once each host has been asked for its robots.txt and sitemap."""
    settled = sorted(hit.at for hit in web.hits if hit.status != 200)[2 * HOSTS - 1]
    times = sorted(hit.at for hit in web.hits if hit.status == 200 and hit.at > settled)
    middle = times[len(times) // 10 : len(times) * 9 // 10]
    return len(middle) / (middle[-1] - middle[0])


def many_hosts(scratch, pages=5000, latency=0.2):
    """Default politeness: 32 requests at once, and a second between the requests to a host."""
    generated = GeneratedWeb(pages=1_000_000, hosts=HOSTS, relevant_share=1, latency=latency)
    with generated.serve() as web:
        folder = scratch / "crawl"
        seeds = map(generated.url, range(HOSTS))
        cost = cost_of(start_crawl(web.address, folder, seeds, {}, max_pages=pages), folder)
    limits = {"concurrency": 32 / latency, "politeness": HOSTS / 1.0, "cpu": pages / cost["cpu_seconds"]}
    rate = steady_rate(web)
    closest = min(min(web.gaps(f"//site{host}.test/")) for host in range(HOSTS))
    return {"rate": rate, "share_of_limit": rate / min(limits.values()), "closest_requests": closest} | limits


def many_workers(scratch, pages_each=800, latency=0.5):
    """Eight requests at once for each worker, so that two cores are enough for four."""
    generated = GeneratedWeb(pages=1_000_000, hosts=HOSTS, relevant_share=1, latency=latency)
    rates = {}
    for workers in (1, 4):
        (home := scratch / str(workers)).mkdir()
        with generated.serve() as web, RedisServer(home) as redis:
            settings = {"REDIS_URL": redis.url, "CONCURRENT_REQUESTS": 8}
            seeds = [generated.url(number) for number in range(HOSTS)]
            folders = [home / f"worker-{number}" for number in range(workers)]
            crawls = [start_crawl(web.address, folder, seeds, settings, max_pages=pages_each) for folder in folders]
            for crawl, folder in zip(crawls, folders, strict=True):
                cost_of(crawl, folder)
        rates[workers] = steady_rate(web)
    return {"one_worker": rates[1], "four_workers": rates[4], "ratio": rates[4] / rates[1]}


def main():
    measures = {"hosts": many_hosts, "workers": many_workers}
    for name in sys.argv[1:] or measures:
        with tempfile.TemporaryDirectory() as scratch:
            figures = measures[name](Path(scratch))
        print(name, json.dumps({key: round(value, 2) for key, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
