"""The learned strategy: a link's chance of being worth a fetch.

Fixed weights on general signals give two chances from the first page on: that the link's page is relevant, and that it
leads to relevant pages that are not known yet. A learner corrects the first from how this crawl's links turned out.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from focuscrawl.records import Entry, Link, Page
from focuscrawl.relevance.arrays import Array, Signals, State, logit, sigmoid
from focuscrawl.relevance.classifier import PageClassifier
from focuscrawl.relevance.evidence import (
    EVIDENCE,
    NO_PAGE,
    Candidates,
    Mark,
    directories_of,
    gather,
    kinds_of,
    page_bucket,
    page_buckets,
    unpack,
)
from focuscrawl.relevance.links import weights
from focuscrawl.relevance.links.exploration import exploration, list_appeal
from focuscrawl.relevance.links.learner import Features, Learner
from focuscrawl.relevance.links.names import Encoded, NameVectors
from focuscrawl.relevance.links.profile import Profile
from focuscrawl.relevance.links.signals import link_signals
from focuscrawl.relevance.links.signposts import Signposts
from focuscrawl.relevance.reader import ENCODING_WIDTH, Reader
from focuscrawl.relevance.sample import term_sum
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.signals import tables
from focuscrawl.relevance.strategies import Scorer
from focuscrawl.relevance.vectors import word_vectors

PARTS = ("anchor", "context", "parents", "siblings", "hubs", "learnt", "exploration")

_PARTS = ("base", *PARTS)
_EXAMPLES = 320
_MISS_WEIGHT = 0.3  # a dead link counts as this much of an off-topic fetch
_TWIN_COSINE = 0.4  # by terms
_TWIN_WEIGHT = 6  # a twin counts as this many dead links of its form, as the next will be one too
_UNBATCHED_PAGES = 150  # from here on, outcomes are noted in batches, at a fraction of the cost of noting each
_LARGEST_BATCH = 16
_GIVEN_OFFSET = -0.5  # stands in for the log-odds of a page that the user gave
_PROMISE = 0.5  # how far the learner counts a page as a success for the links first found on it
_EXAMPLE = np.dtype(
    [
        ("key", "<i8"),
        ("evidence", EVIDENCE),
        ("signals", "<f4", len(weights.RELEVANT)),
        ("encoding", "<f4", ENCODING_WIDTH),
        ("offset", "<f4"),  # its log-odds by the fixed weights
    ]
)


class Reading(NamedTuple):
    signals: Signals
    kinds: Array
    features: Features


class _Weights:
    def __init__(self, table: tables.Table) -> None:
        self._names = list(table)
        self._by_kind = np.array(list(table.values()), np.float32).T
        self._parts = np.array([[name.startswith(part) for name in table] for part in _PARTS], np.float32)

    def columns(self, signals: Signals) -> Array:
        return np.array([signals[name] for name in self._names], np.float32).T

    def parts(self, columns: Array, kinds: Array) -> Array:
        """The log-odds of each of `_PARTS`, for each link."""
        return np.asarray(self._parts @ (columns * self._by_kind[kinds]).T)


class LinkModel(Scorer):
    adaptive = True

    def __init__(
        self,
        classifier: PageClassifier,
        reader: Reader,
        names: NameVectors,
        board: Scoreboard,
        part_weights: Mapping[str, float],
        *,
        learns: bool = True,
    ) -> None:
        self._classifier = classifier
        self._names = names
        self._reader, self._encoder = reader, reader.encoder
        self._board = board
        self._part_weights = part_weights
        self._learns = learns
        self._learner = Learner()
        self._signposts = Signposts(reader)
        self._relevant, self._leads = _Weights(weights.RELEVANT), _Weights(weights.LEADS)
        self._examples = np.zeros(0, _EXAMPLE)
        self._fetched: list[bytes] = []  # examples since the last refit
        self._outcomes: list[tuple[Entry, float]] = []  # not yet made into examples
        self._learnt = 0
        self.refit()

    def encodes(self, language: str) -> bool:
        """Whether the encoder can compare links in that language with the topic."""
        return bool(self._encoder and self._encoder.reads(language) and self._profile.relevant_encodings.any())

    @property
    def has_outgrown_its_profile(self) -> bool:
        return self._names.count > 1.3 * self._names_at_refit

    def note_page(self, key: int, row: Array) -> None:
        page, fits = row[0], self._profile.topics @ row["encoding"][0]
        meaning, title = page["vector"] @ self._classifier.aim, page["title_vector"] @ self._classifier.aim
        relevance, fit = float(page["relevance"]), (fits[0] + fits.max()) / 2
        self._board.add_page(key, relevance, meaning, fit, page["named"], title, list_appeal(relevance, title))

    def score(self, links: Candidates) -> Array:
        return sigmoid(np.asarray(sum(self._parts(links).values())))

    def explain(self, entry: Entry) -> dict[str, float]:
        """In log-odds: the score is the logistic function of their sum."""
        if self._encoder and unpack([entry.evidence])["marks"][0] & Mark.ENCODABLE:
            self._names.encode_now(entry)
        return {name: float(part[0]) for name, part in self._parts(Candidates.of([entry])).items()}

    def _parts(self, links: Candidates) -> Signals:
        signals, kinds, features = self.read(links)
        parts = dict(zip(_PARTS, self._relevant.parts(features.signals, kinds), strict=True))
        parts["learnt"] = self._learner.predict(features)
        leads = sigmoid(self._leads.parts(self._leads.columns(signals), kinds).sum(axis=0))
        parts["exploration"] = exploration(links, np.asarray(sum(parts.values())), leads, self._board)
        expected = np.asarray(sum(parts.values()))
        parts["siblings"] += logit(sigmoid(expected) * self._board.usable(links.evidence)) - expected
        return {name: part * self._part_weights.get(name, 1.0) for name, part in parts.items()}

    def read(self, links: Candidates) -> Reading:
        evidence = links.evidence
        vectors, encoded = word_vectors().embed(evidence["name_tokens"]), self._names.of(links.entries)
        signals = link_signals(evidence, vectors, encoded, self._profile, self._board)
        # A name with no words is like nothing. Weighed as one in another language, it would beat names near the topic.
        kinds = tables.WORD_VECTORS * ((evidence["name_tokens"][:, 0] > 0) | (evidence["name_terms"][:, 0] == 0))
        kinds[encoded.rows] += tables.ENCODER
        features = Features(evidence, self._relevant.columns(signals), vectors, self._profile.centred(encoded))
        return Reading(signals, kinds & self._kind, features)

    def _repeats_its_parent(self, key: int, evidence: Array) -> bool:
        """Whether a fetched page is the one that linked to it in another form, such as its source or its history."""
        if not evidence["marks"][0] & Mark.NAMESAKE:
            return False
        rows = self._classifier.known()
        pair = rows[np.isin(page_buckets(rows["key"]), (page_bucket(key), evidence["parents"][0, 0]))]
        return len(pair) == 2 and term_sum(pair[:1], np.ones(1))[pair["terms"][1]] @ pair["weights"][1] > _TWIN_COSINE

    def learn(self, entry: Entry, relevance: float) -> None:
        self._names.withdraw(entry.key)
        if not entry.evidence:
            return
        if self._repeats_its_parent(entry.key, evidence := unpack([entry.evidence])):
            self._board.wasted[evidence["form"]] += _TWIN_WEIGHT
            return
        self._outcomes.append((entry, relevance))
        self._learnt += 1
        if len(self._outcomes) > min((self._learnt / _UNBATCHED_PAGES) ** 3, _LARGEST_BATCH):
            self._note_outcomes()

    def _note_outcomes(self) -> None:
        if not self._outcomes:
            return
        entries, relevance = zip(*self._outcomes, strict=True)
        self._outcomes.clear()
        # The signals are taken before the pages count in them, as they are for the links still to be scored.
        _, kinds, features = self.read(Candidates.of(entries))
        self._add_examples(entries, features.signals, self._relevant.parts(features.signals, kinds).sum(axis=0))
        for at, success in enumerate(self._profile.worth(np.array(relevance)).tolist()):
            self._board.add_outcome(features.evidence[at : at + 1], success)

    def learn_example(self, entry: Entry, page: Page) -> None:
        """A page that the user gave counts as a good link, named by its title. It has no parents and so no signals."""
        link = Link(entry.url, entry.key, page.title)
        entry = Entry(link.key, link.url, anchor=link.anchor)
        entry.evidence = gather(entry, link, NO_PAGE, self._reader.lexicon(page.language))
        if self.encodes(page.language):
            self._names.encode_now(entry)
        self._add_examples([entry], np.full(1, np.nan), np.full(1, _GIVEN_OFFSET))

    def _add_examples(self, entries: Sequence[Entry], signals: Array, offsets: Array) -> None:
        examples, encoded = np.zeros(len(entries), _EXAMPLE), self._names.of(entries)
        examples["key"], examples["evidence"] = [entry.key for entry in entries], Candidates.of(entries).evidence
        examples["signals"], examples["offset"] = signals, offsets
        examples["encoding"][encoded.rows] = encoded.vectors
        self._fetched.append(examples.tobytes())

    def missed(self, entry: Entry) -> None:
        """It counts a little against its directory. Its words are not at fault, so it is no example."""
        if entry.evidence:
            evidence = unpack([entry.evidence])
            self._board.tried[[directories_of(evidence)[0], kinds_of(evidence)[0]]] += _MISS_WEIGHT
            self._board.wasted[evidence["form"]] += _TWIN_WEIGHT if evidence["marks"][0] & Mark.NAMESAKE else 1

    def refit(self) -> None:
        self._examples = examples = self._latest_examples()
        self._fetched.clear()
        self._names_at_refit = self._names.count
        pages = page_buckets(examples["key"])
        relevance = self._board.relevance.take(pages)
        encoded = Encoded.among(examples["encoding"])
        self._profile = Profile(self._classifier, self._names, self._signposts, encoded, relevance)
        self._kind = tables.kinds_of(self._profile.aim, self._profile.relevant_encodings)
        if not self._learns or not len(examples):
            return
        worth = self._profile.worth(relevance)
        worth += (1 - worth) * _PROMISE * self._board.promise.take(pages)
        evidence = examples["evidence"]
        vectors = word_vectors().embed(evidence["name_tokens"])
        features = Features(evidence, examples["signals"], vectors, self._profile.centred(encoded))
        self._learner.fit(features, examples["offset"], worth)

    def _latest_examples(self) -> Array:
        self._note_outcomes()
        packed = b"".join([self._examples.tobytes(), *self._fetched])
        return np.frombuffer(packed, _EXAMPLE)[-_EXAMPLES:]

    def state(self) -> State:
        return {"examples": self._latest_examples()}

    def restore(self, state: State) -> None:
        if state["examples"].dtype == _EXAMPLE:  # those of other signals are of no use
            self._examples = state["examples"]
        self.refit()
