"""A real OpenSearch, and a proxy that lets the `elasticsearch` client talk to it.

Tests share the server and run in parallel, so each takes its topic's name from `unique_topic`.
"""

import json
import os
import re
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import urllib3

from tests.support.needs import need
from tests.support.web import Reply, Web


class SearchServer:
    """The test's own way to the server, past any proxy."""

    def __init__(self, url):
        self.url = url

    def call(self, method, path, body=None):
        return urllib3.request(method, f"{self.url}{path}", json=body, timeout=60).json()

    def documents(self, topic):
        self.call("POST", f"/focuscrawl-{topic}/_refresh")
        reply = self.call("POST", f"/focuscrawl-{topic}/_search", {"size": 10_000})
        return [hit["_source"] for hit in reply.get("hits", {}).get("hits", [])]

    def urls(self, topic):
        return sorted(document["url"] for document in self.documents(topic))


class Relay:
    """Answers a `Hit` with the server's reply. With `disguise`, the server passes for Elasticsearch."""

    def __init__(self, upstream, disguise=True):
        self.upstream = upstream
        self.disguise = disguise

    def __call__(self, hit):
        headers = {name: hit.headers[name] for name in ("Accept", "Content-Type") if name in hit.headers}
        if self.disguise:
            headers = {
                name: re.sub(r"vnd\.elasticsearch\+|; ?compatible-with=\d+", "", value)
                for name, value in headers.items()
            }
        parts = urlsplit(hit.url)
        url = f"{self.upstream}{parts.path}?{parts.query}"
        reply = urllib3.request(hit.method, url, body=hit.body or None, headers=headers, timeout=60, retries=False)
        return self.reply(reply.data, reply.status)

    def reply(self, body, status=200):
        headers = {"X-Elastic-Product": "Elasticsearch"} if self.disguise else {}
        return Reply(body if isinstance(body, bytes) else json.dumps(body), status, headers, "application/json")


@contextmanager
def front(answer, tls=None):
    """A server on loopback that gives every request to `answer`. `tls` is a server context."""
    server = Web()
    handler = server.RequestHandlerClass
    server.RequestHandlerClass = type("AnyMethod", (handler,), {"do_PUT": handler.do_GET, "do_DELETE": handler.do_GET})
    server.fallback = answer
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.address = server.address.replace("http:", "https:")
    with server:
        yield server


@pytest.fixture(scope="session")
def opensearch_url():
    url = os.environ.get("TEST_OPENSEARCH_URL", "").rstrip("/")
    need(url, "OpenSearch at TEST_OPENSEARCH_URL")
    return url


@pytest.fixture(scope="session")
def elasticsearch_url(opensearch_url):
    with front(Relay(opensearch_url)) as server:
        yield server.address


@pytest.fixture(scope="session")
def search_server(opensearch_url):
    return SearchServer(opensearch_url)


@pytest.fixture
def unique_topic(search_server):
    """A topic's name whose index is deleted after the test."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    yield name
    search_server.call("DELETE", f"/focuscrawl-{name}")
