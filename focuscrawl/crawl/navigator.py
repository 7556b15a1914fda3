"""Where a crawl goes: it judges pages, scores their links, and learns from how they turn out."""

import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from focuscrawl.config.topic import Plan, Topic
from focuscrawl.crawl.link_queue import LinkQueue, Rules
from focuscrawl.crawl.review import VERDICT_OF_ROLE, Review
from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.base import Frontier, Policy
from focuscrawl.parsing.urls import site_of
from focuscrawl.records import Entry, Link, Page, Place, Role
from focuscrawl.relevance import strategies
from focuscrawl.relevance.arrays import one_thread
from focuscrawl.relevance.distiller import distil
from focuscrawl.relevance.evidence import FARTHEST, Candidates, Source, gather, page_bucket, unpack
from focuscrawl.relevance.judge import Judge
from focuscrawl.relevance.link_model import PARTS, LinkModel
from focuscrawl.relevance.model_file import Model, load_models, save_models
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.strategies import Classifier, Scorer
from focuscrawl.store.graph import LinkGraph
from focuscrawl.store.pages import PageStore

__all__ = ["Navigator", "Rules"]


class Navigator:
    def __init__(
        self,
        plan: Plan,
        folder: CrawlFolder,
        frontier: Frontier,
        store: PageStore,
        rules: Rules,
        *,
        classifier: Callable[[Topic], Classifier] | None = None,
        scorer: Callable[[Topic], Scorer] | None = None,
        without: frozenset[str] = frozenset(),
    ) -> None:
        self.plan = plan
        self.link_weights = dict.fromkeys(PARTS, 1.0)
        self._folder, self._frontier, self._store, self._without = folder, frontier, store, without
        with one_thread():
            self._judge = Judge(plan.topic, classifier(plan.topic) if classifier else None, without)
        self._classifier = self._judge.classifier
        self._board = Scoreboard()
        self._graph = LinkGraph(folder.db)
        self._link_model = LinkModel(self._classifier, self.link_weights, learns="learner" not in without)
        self._scorer = scorer(plan.topic) if scorer else self._strategy(plan.strategy)
        self._queue = LinkQueue(frontier, rules, self._scorer, self._board, tunnels="tunnelling" not in without)
        self._review = Review(folder.db, store, frontier, self._graph, self._judge, self._board)
        self._language = "en"
        self._recent_sites: deque[str] = deque(maxlen=40)
        self._label_serial = 0
        self._unfitted = 0
        self._round_due = False
        self._saved_at = time.monotonic()
        load_models(folder.models_dir, self._models())

    def _strategy(self, name: str) -> Scorer:
        return {
            "learned": self._link_model,
            "best-first": strategies.BestFirst(self._classifier),
            "parent": strategies.Parent(),
            "breadth-first": strategies.BreadthFirst(),
            "depth-first": strategies.DepthFirst(),
            "random": strategies.Random(),
        }[name]

    def _models(self) -> dict[str, Model]:
        return {"reader": self._judge.reader, "pages": self._classifier, "board": self._board, "review": self._review}

    def judge(self, entry: Entry, page: Page) -> float:
        row = self._judge.assess(entry.key, page)
        verdict = self._store.labels.get(entry.key)
        if verdict is None:
            verdict = VERDICT_OF_ROLE.get(entry.role)
        if verdict is None:
            self._classifier.seen.add(row)
        else:
            self._classifier.teach(row, verdict)
        relevance = float(row["relevance"][0])
        self._judge.reader.count(self._judge.digest(page))
        self._board.add_page(entry.key, relevance)
        self._graph.add_page(entry.key, entry.url, relevance)
        self._scorer.learn(entry, relevance)
        self._language = page.language
        self._recent_sites.append(site_of(entry.url))
        self._unfitted += 1
        return relevance

    def relevance(self, page: Page) -> float:
        return float(self._judge.assess(0, page)["relevance"][0])

    def describe(self, page: Page) -> tuple[str, list[str]]:
        return self._judge.describe(page)

    def follow(self, parent: Entry | None, relevance: float, links: Sequence[Link]) -> None:
        source = Source(0, 0.0, 0)
        if parent and parent.role is not Role.SITEMAP:
            steps = min(int(unpack([parent.evidence])["distance"][0]) + 1, FARTHEST) if parent.evidence else 0
            source = Source(page_bucket(parent.key), relevance, 0 if relevance >= self.plan.threshold else steps)
            self._graph.add_links(parent.key, [link.key for link in links if link.place is not Place.NAVIGATION])
        self._queue.add(parent, source, links, self._judge.reader.lexicon(self._language), self.plan)

    def missed(self, entry: Entry) -> None:
        self._scorer.learn(entry, 0.0)

    def predict(self, link: Link) -> float:
        entries = [Entry(link.key, link.url, anchor=link.anchor)]
        evidence = gather(entries, [link], Source(0, 0.0, 0), self._judge.reader.lexicon(self._language))
        return float(self._scorer.score(Candidates(entries, evidence))[0])

    def maintain(self) -> bool:
        for label in self._store.labels.since(self._label_serial):
            self._label_serial = label.serial
            if (document := self._store.get(label.key)) and label.relevant is not None:
                self._classifier.teach(self._judge.assess(label.key, document.page), label.relevant)
            self._unfitted += 10**6
            self._review.judge_anew()
        if self._unfitted > self._judge.reader.pages / 10:
            self._unfitted = 0
            with one_thread():
                self._classifier.refit()
            self._round_due = self._round_due or self._scorer.adaptive
            return True
        if self._review.step(self.plan):
            return True
        if self._round_due:
            self._round_due = not self._queue.rescore_slice(self.plan)[1]
        return self._round_due

    def reconsider(self) -> None:
        self._queue.restart_round()
        self._round_due = True

    def explain(self, entry: Entry) -> dict[str, float]:
        return self._scorer.explain(entry)

    def hubs(self, count: int) -> list[tuple[str, float]]:
        nodes = self._graph.subgraph(1000)
        ranks = distil(
            np.array([node.key for node in nodes]),
            np.array([node.relevance for node in nodes]),
            [n.links for n in nodes],
        )
        return [(nodes[i].url, float(ranks.hubs[i])) for i in np.argsort(-ranks.hubs)[:count] if ranks.hubs[i] > 0]

    def policy(self, base: Policy) -> Policy:
        return base if self._scorer.focused else replace(base, patience=0.0, strong=0.0)

    def site_weights(self) -> Mapping[str, float]:
        total = max(len(self._recent_sites), 8)
        return {site: 1 - 0.6 * (count / total) ** 2 for site, count in Counter(self._recent_sites).items()}

    def save(self) -> None:
        save_models(self._folder.models_dir, self._models())
