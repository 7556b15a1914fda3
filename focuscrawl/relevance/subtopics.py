"""The nearest subtopic of a page."""

from collections.abc import Sequence

from focuscrawl.config.topic import Subtopic
from focuscrawl.relevance.query import Query
from focuscrawl.relevance.reader import Digest, Reader


class Subtopics:
    def __init__(self, subtopics: Sequence[Subtopic], reader: Reader) -> None:
        self._queries = {sub.name: Query([sub.name, *sub.keywords], sub.description, reader) for sub in subtopics}

    def nearest(self, digest: Digest) -> str:
        """Empty when the topic has none, or the page has nothing in common with any."""
        nearness = {
            name: query.match(digest) + float(digest.vector @ query.vector) for name, query in self._queries.items()
        }
        return max((name for name in nearness if nearness[name] > 0), key=nearness.__getitem__, default="")
