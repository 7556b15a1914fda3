import pytest


@pytest.fixture
def open_crawl(tmp_path):
    """Opens a `Crawl`. Opening the same name again closes the earlier one without saving, as a kill would."""
    from tests.relevance.pages import Crawl

    crawls = {}

    def opened(*arguments, name="crawl", **options):
        if name in crawls:
            crawls.pop(name).close()
        crawls[name] = Crawl(tmp_path / name, *arguments, **options)
        return crawls[name]

    yield opened
    for crawl in crawls.values():
        crawl.close()
