"""The item pipelines: classify, store, and index in Elasticsearch. Other spiders' items pass untouched."""

import time
from typing import Any

from scrapy.exceptions import DropItem, NotConfigured

from focuscrawl.records import Document, Role
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit
from focuscrawl.store.elastic.feeder import ElasticFeeder
from focuscrawl.store.fields import item_fields


class PageItem(dict[str, Any]):
    """A judged page on its way to the store, which passes on the fields of a kept one."""

    def __init__(self, visit: Visit, document: Document) -> None:
        super().__init__()
        self.visit = visit
        self.document = document


class ClassifyPipeline(Component):
    """Decides whether a page is kept, and gives a kept one its subtopic and key phrases."""

    def _setup(self, services: Services) -> None:
        self._navigator, self._labels = services.navigator, services.store.labels

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            with self._state.guarded():
                self.classify(item.visit, item.document)
        return item

    def classify(self, visit: Visit, document: Document) -> None:
        visit.objection = self._objection(document, visit.entry.role)
        document.kept = not visit.objection
        if document.kept:
            document.subtopic, document.keywords = self._navigator.describe(document.page)

    def _objection(self, document: Document, role: Role) -> str:
        plan, language = self._navigator.plan, document.page.language
        label = self._labels.get(document.key)
        if label is not None:
            return "" if label else "labelled as not relevant"
        if role is Role.COUNTEREXAMPLE:
            return "a counterexample"
        if plan.languages and language and language not in plan.languages:
            return f"its language, {language}, is not among those wanted"
        if document.relevance < plan.threshold:
            return f"relevance {document.relevance:.2f} is under the threshold {plan.threshold:g}"
        return ""


class StorePipeline(Component):
    """A rejected page is stored too, so that a better model can recover it without a fetch."""

    def _setup(self, services: Services) -> None:
        self._store, self._sitemaps, self._topic = services.store, services.sitemaps, services.navigator.plan.topic.name

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        with self._state.guarded():
            self.store(item.visit, item.document)
        if not (item.visit.stored and item.document.kept):
            raise DropItem(item.visit.objection or "not stored", log_level="DEBUG")
        return item_fields(item.document, self._topic)

    def store(self, visit: Visit, document: Document) -> None:
        self._store.save(document, visit.raw, time.time() if visit.captured_at else None)
        visit.stored = True
        if document.kept:
            self._sitemaps.note_kept(document)


class ElasticsearchPipeline(Component):
    """Storing a page puts it in the outbox. This runs the thread that sends the outbox on."""

    def _setup(self, services: Services) -> None:
        if services.elastic is None:
            raise NotConfigured
        self._feeder, self._run = ElasticFeeder(services.folder.path, services.elastic), services.run

    def open_spider(self) -> None:
        self._feeder.start()

    def process_item(self, item: Any) -> Any:
        self._feeder.nudge()
        return item

    def close_spider(self) -> None:
        self._run.indexed = self._feeder.stop()
