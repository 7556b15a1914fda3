"""Where a crawl goes: it judges pages, scores their links, and learns from how they turn out."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from focuscrawl.config.topic import Plan, Topic
from focuscrawl.encoder.model import Encoder
from focuscrawl.focus.hubs import Hubs
from focuscrawl.focus.link_queue import FoundLinks, LinkQueue, Rules
from focuscrawl.focus.reasons import Reasons, completed, reasons_for
from focuscrawl.focus.refit_schedule import RefitSchedule
from focuscrawl.focus.review import Review
from focuscrawl.focus.sites import SiteShares
from focuscrawl.focus.teaching import Teacher
from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.base import Frontier, Policy
from focuscrawl.records import Document, Entry, Link, Page, Place, Role
from focuscrawl.relevance import strategies
from focuscrawl.relevance.arrays import Array, one_thread
from focuscrawl.relevance.evidence import NO_PAGE, Candidates, Source, gather, page_buckets
from focuscrawl.relevance.judge import Judge
from focuscrawl.relevance.links.exploration import is_list
from focuscrawl.relevance.links.model import PARTS, LinkModel
from focuscrawl.relevance.links.names import NameVectors
from focuscrawl.relevance.model_file import Model, load_models, save_models
from focuscrawl.relevance.sample import UNLABELLED
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.strategies import Classifier, Scorer
from focuscrawl.store.graph import LinkGraph
from focuscrawl.store.pages import PageStore

__all__ = ["Navigator", "Rules"]

_HEAD = 150  # the best queued links, which are scored again after every refit
_FEW_EXAMPLES = 20  # up to here, each one changes the models enough to fit them again at once
_FIRST_BLIND_CHOICES = 3
_YOUNG_PAGES = 65
_PATIENCE = 0.8  # see `Policy`
_STRONG = 0.7


class Navigator:
    """`classifier` and `scorer` make users' plug-ins. `without` switches parts off, to measure what they add:
    "weights", "vectors", "learner", "distiller" and "tunnelling".

    It may be opened beside a running crawl, to judge and explain: the models are written only by `save` and `maintain`.
    """

    def __init__(
        self,
        plan: Plan,
        folder: CrawlFolder,
        frontier: Frontier,
        store: PageStore,
        rules: Rules,
        *,
        encoder: Encoder | None = None,
        classifier: Callable[[Topic], Classifier] | None = None,
        scorer: Callable[[Topic], Scorer] | None = None,
        without: frozenset[str] = frozenset(),
    ) -> None:
        self.plan = plan
        self.encoder = encoder
        self.link_weights = dict.fromkeys(PARTS, 1.0)
        self._folder, self._store, self._without = folder, store, without
        self._board, self._graph, self._schedule = Scoreboard(plan.example_urls), LinkGraph(folder.db), RefitSchedule()
        self._hubs = Hubs(self._graph, self._board)
        self._was_reviewing = False
        self._language = ""  # of the latest page, and so of the links that follow it
        self._sites = SiteShares()
        self._unfollowed: deque[FoundLinks] = deque()
        self._steps: deque[Callable[[], None]] = deque()  # of a refit under way
        with one_thread():
            self._judge = Judge(plan.topic, classifier(plan.topic) if classifier else None, without, encoder)
            self._classifier = self._judge.classifier
            reader, learns = self._judge.reader, "learner" not in without
            self._names = NameVectors(reader)
            self._link_model = LinkModel(
                self._classifier, reader, self._names, self._board, self.link_weights, learns=learns
            )
            self._scorer = scorer(plan.topic) if scorer else self._strategy(plan.strategy)
            tunnels = "tunnelling" not in without
            self._queue = LinkQueue(frontier, rules, self._scorer, self._board, self._names, tunnels=tunnels)
            self._teacher = Teacher(plan, folder.db, store, frontier, self._judge)
            load_models(folder.models_dir, self._models())
            self._teacher.recall()
            self._review = Review(folder.db, store, frontier, self._graph, self._judge, self._teacher, self._board)
        self.reconsider()  # the plan may differ from the last run's

    @property
    def pages_judged(self) -> int:
        """In all runs, and by all workers."""
        return self._schedule.pages

    @property
    def blind_choices(self) -> int | None:
        """How many links may be chosen before their pages are in. None if pages would not change the choice."""
        return _FIRST_BLIND_CHOICES + (self.pages_judged**2) // _YOUNG_PAGES**2 if self._scorer.adaptive else None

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
        """In the order in which they can be restored."""
        return {
            "reader": self._judge.reader,
            "pages": self._classifier,
            "board": self._board,
            "links": self._link_model,
            "hubs": self._hubs,
            "labels": self._teacher,
            "upkeep": self._schedule,
        }

    def judge(self, entry: Entry, page: Page) -> float:
        """The page's relevance, which is also learnt from. A person's label wins, then an example's role."""
        with one_thread():
            if self._classifier.has_news and not entry.role.teaches:
                self._classifier.refit()
                self._schedule.hurry()
            row = self._teacher.judge(entry, page)
        relevance = self._learn(entry, row, self._judge.digest(page).terms)
        if entry.role is Role.EXAMPLE and len(self._classifier.taught) <= _FEW_EXAMPLES:
            self._link_model.learn_example(entry, page)
        self._graph.add_page(entry.key, entry.url, relevance)
        self._language = page.language or self._language
        self._sites.count(entry.url, relevance)
        return relevance

    def _learn(self, entry: Entry, row: Array, terms: Array) -> float:
        relevance = float(row["relevance"][0])
        if row["label"][0] != UNLABELLED and len(self._classifier.taught) <= _FEW_EXAMPLES:
            self._schedule.hurry()
        self._judge.reader.count(terms, relevance)
        self._link_model.note_page(entry.key, row)
        self._schedule.count_page()
        if entry.url or self._scorer is self._link_model:  # another worker's page has none, which plug-ins may need
            self._scorer.learn(entry, relevance)
        return relevance

    def has_example(self, key: int) -> bool:
        """Whether that page has been learnt as an example or a counterexample. A stored one needs no fetch for that."""
        return key in self._classifier.taught

    def relevance(self, page: Page) -> float:
        """Without learning."""
        return float(self._judge.assess(0, page)["relevance"][0])

    def describe(self, page: Page) -> tuple[str, list[str]]:
        """The nearest subtopic and the key phrases."""
        return self._judge.describe(page)

    def reasons(self, document: Document) -> Reasons:
        return reasons_for(document, self.plan.topic, self._judge, self._teacher, self._store)

    def follow(self, parent: Entry | None, relevance: float, links: Sequence[Link]) -> None:
        """Score and queue the links of a page, of a sitemap or, with no parent, of a seed search."""
        found = self._found_links(parent, relevance, links, self._language)
        while found.links:
            found = self._queue_slice(found)

    def follow_page(self, entry: Entry, relevance: float, page: Page) -> None:
        """`follow` for a fetched page. If it has very many links, the rest are left for `follow_more`."""
        found = self._found_links(entry, relevance, page.links, page.language or self._language)
        self._unfollowed.append(found._replace(source=replace(found.source, is_list=is_list(page))))
        if len(self._unfollowed) == 1:
            self.follow_more()

    def follow_more(self) -> bool:
        """Queue a slice of the links that `follow_page` has left. False if there were none."""
        if not self._unfollowed:
            return False
        # Taken out first: after an error the slice would be tried for ever, and the run would never end.
        rest = self._queue_slice(self._unfollowed.popleft())
        if rest.links:
            self._unfollowed.appendleft(rest)
        return True

    def follow_rest(self) -> None:
        while self.follow_more():
            pass

    def _found_links(self, parent: Entry | None, relevance: float, links: Sequence[Link], language: str) -> FoundLinks:
        source = replace(NO_PAGE, relevance=relevance)
        if parent and parent.role is not Role.SITEMAP:
            self._graph.add_links(parent.key, [link.key for link in links if link.place is not Place.NAVIGATION])
            source = Source.of(parent, relevance, self.plan.threshold, self._board.closeness(parent.key), links)
        if self._scorer is self._link_model and self._link_model.encodes(language):
            source = replace(source, is_encodable=True)
        return FoundLinks(parent, source, links, self._judge.reader.lexicon(language))

    def _queue_slice(self, found: FoundLinks) -> FoundLinks:
        with one_thread():
            return self._queue.add(found, self.plan)

    def unseen(self, links: Sequence[Link]) -> list[Link]:
        """The links whose URLs the crawl has never met, not even on a page whose links still wait to be queued."""
        waiting = {link.key for found in self._unfollowed for link in found.links}
        return self._queue.unseen([link for link in links if link.key not in waiting])

    def missed(self, entry: Entry) -> None:
        """A link gave no usable page."""
        self._scorer.missed(entry)
        self._sites.count(entry.url, 0.0)

    def predict(self, link: Link) -> float:
        """The score of a link that has no parent."""
        entry = Entry(link.key, link.url, anchor=link.anchor)
        entry.evidence = gather(entry, link, NO_PAGE, self._judge.reader.lexicon(self._language))
        return float(self._scorer.score(Candidates.of([entry]))[0])

    def maintain(self) -> bool:
        """Do one short slice of the work that is due. Call it again for as long as it returns True."""
        if self._learn_labels() or self._learn_from_workers():
            return True
        if not self._steps and self._schedule.start_refit():
            self._steps += self._refit_steps()
        if self._steps:
            with one_thread():
                self._steps[0]()
            self._steps.popleft()
            return True
        if self._review_pages() or self._rescore():
            return True
        if self._schedule.start_save():
            self.save()
        return False

    def encode_links(self) -> bool:
        """Keep the encoder at work on the best links. True if the next choice should wait for it."""
        with one_thread():
            if keys := self._names.collect():
                if self._link_model.has_outgrown_its_profile:
                    self._link_model.refit()
                    self._queue.rescore_head(_HEAD, self.plan)
                self._queue.rescore_keys(keys, self.plan)
        self._schedule.count_encoded(self._names.start(self._schedule.may_encode()))
        return self._names.is_busy and self._schedule.is_careful

    def _review_pages(self) -> bool:
        was_reviewing = self._was_reviewing
        with one_thread():
            self._was_reviewing = self._review.step(self.plan)
        if was_reviewing and not self._was_reviewing:
            self._schedule.hurry()
        return was_reviewing or self._was_reviewing

    def _learn_labels(self) -> bool:
        if found := self._teacher.read_labels():
            self._schedule.hurry()
        return found

    def _learn_from_workers(self) -> bool:
        examples = self._teacher.learn_from_workers()
        for row, evidence, is_label in examples:
            if is_label:
                self._schedule.hurry()
            else:
                self._learn(Entry(int(row["key"][0]), "", evidence=evidence), row, row["terms"][0])
        return bool(examples)

    def _refit_steps(self) -> list[Callable[[], None]]:
        steps = [self._refit_pages]
        if "distiller" not in self._without:
            steps.append(self._hubs.update)
        if self._scorer is self._link_model:
            steps.append(self._link_model.refit)
        if self._scorer.adaptive:
            steps.append(lambda: self._queue.rescore_head(_HEAD, self.plan))
        return steps

    def _refit_pages(self) -> None:
        self._classifier.refit()
        rows = self._classifier.known()
        self._board.relevance[page_buckets(rows["key"])] = rows["relevance"]

    def _rescore(self) -> bool:
        if not self._queue.is_stale:
            self._schedule.end_rescoring()
        elif self._schedule.may_rescore():
            with one_thread():
                self._schedule.count_rescored(self._queue.rescore_slice(self.plan))
            return True
        return False

    def reconsider(self) -> None:
        """The plan, the weights or the rules have changed."""
        self._queue.start_over()
        self._schedule.hurry()

    def explain(self, entry: Entry) -> dict[str, float]:
        """The named parts of the entry's score, by the models as they are now."""
        return self._scorer.explain(entry)

    def score_parts(self, entry: Entry) -> dict[str, float]:
        """`explain`, made to add up to the learned score that the entry was last given."""
        parts = self.explain(entry)
        return completed(parts, entry.score) if self._scorer is self._link_model and 0 < entry.score < 1 else parts

    def hubs(self, count: int) -> list[tuple[str, float]]:
        """URLs with their hub scores from 0 to 1, best first."""
        return self._hubs.best(count)

    def policy(self, base: Policy) -> Policy:
        """Weak links wait for better ones only where a score says how good a link is."""
        if self._scorer.focused:
            return replace(base, patience=_PATIENCE, strong=_STRONG)
        return replace(base, patience=0.0, strong=0.0)

    def site_weights(self) -> Mapping[str, float]:
        return self._sites.weights() if self._scorer.focused else {}

    def save(self) -> None:
        save_models(self._folder.models_dir, self._models())
