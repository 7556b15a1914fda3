"""A topic as plain data, for a crawl folder and for topic files."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from focuscrawl.config.topic import PositionWeights, Subtopic, Topic
from focuscrawl.records import Page

# What the classifier reads of an example.
PAGE_FIELDS = ("url", "title", "headings", "meta", "emphasis", "language", "text")


def page_to_data(page: Page) -> dict[str, str]:
    return {name: value for name in PAGE_FIELDS if (value := getattr(page, name))}


def pages_from_data(items: Iterable[Mapping[str, Any]]) -> tuple[Page, ...]:
    return tuple(Page(**{"url": "", **item}) for item in items)


def topic_to_data(topic: Topic) -> dict[str, Any]:
    return {
        "name": topic.name,
        "words": topic.words,
        "description": topic.description,
        "keywords": list(topic.keywords),
        "queries": list(topic.queries),
        "examples": [page_to_data(page) for page in topic.examples],
        "counterexamples": [page_to_data(page) for page in topic.counterexamples],
        "subtopics": [asdict(subtopic) for subtopic in topic.subtopics],
        "weights": asdict(topic.weights),
    }


def topic_from_data(data: Mapping[str, Any]) -> Topic:
    return Topic(
        name=data["name"],
        words=data["words"],
        description=data["description"],
        keywords=tuple(data["keywords"]),
        queries=tuple(data["queries"]),
        examples=pages_from_data(data["examples"]),
        counterexamples=pages_from_data(data["counterexamples"]),
        subtopics=tuple(
            Subtopic(item["name"], item["description"], tuple(item["keywords"])) for item in data["subtopics"]
        ),
        weights=PositionWeights(**data["weights"]),
    )
