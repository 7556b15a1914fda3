import pytest

from focuscrawl.store.pages import PageStore
from tests.support.stored import new_folder


@pytest.fixture
def folder(tmp_path, request):
    topic = request.getfixturevalue("unique_topic") if "unique_topic" in request.fixturenames else "birds"
    with new_folder(tmp_path / "crawl", topic) as opened:
        yield opened


@pytest.fixture
def store(folder):
    return PageStore(folder)
