"""Kept pages reach Elasticsearch from a real crawl."""

import json
import uuid
from urllib.request import urlopen

import pytest

from focuscrawl.store.fields import FIELD_NAMES
from tests.support.crawl import FAST, fill
from tests.support.web import free_port


@pytest.mark.parametrize("server", ["opensearch_url", "elasticsearch_url"])
def test_pages_arrive_also_those_kept_while_the_server_was_down(web, runner, request, server):
    url, topic = request.getfixturevalue(server), f"pottery-{uuid.uuid4().hex}"
    fill(web, 5)
    down = FAST | {"ELASTICSEARCH_URL": f"http://127.0.0.1:{free_port()}"}
    printed = runner.crawl(down, topic=topic, seeds="http://clay.test/", threshold=0, max_pages=3)
    assert "3 wait for the next run" in printed

    runner.environment["FOCUS_ELASTICSEARCH_URL"] = url
    assert "Elasticsearch took 6 documents" in runner.crawl(topic=topic)
    urlopen(f"{url}/focuscrawl-{topic}/_refresh").close()
    with urlopen(f"{url}/focuscrawl-{topic}/_search?q=title:pottery") as reply:
        hits = json.load(reply)["hits"]["hits"]
    assert {hit["_source"]["url"] for hit in hits} == set(web.pages)
    assert set(FIELD_NAMES) <= set(hits[0]["_source"])
