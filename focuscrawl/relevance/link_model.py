"""The learned strategy."""

from focuscrawl.records import Entry
from focuscrawl.relevance.arrays import Array, State, sigmoid
from focuscrawl.relevance.classifier import PageClassifier
from focuscrawl.relevance.evidence import Candidates
from focuscrawl.relevance.strategies import Scorer
from focuscrawl.relevance.vectors import word_vectors

PARTS = ("anchor", "context", "parents", "siblings", "hubs", "learnt")


class LinkModel(Scorer):
    adaptive = True

    def __init__(self, classifier: PageClassifier, weights: dict[str, float], *, learns: bool = True) -> None:
        self._classifier = classifier

    def score(self, links: Candidates) -> Array:
        evidence = links.evidence
        meaning = word_vectors().embed(evidence["name_tokens"]) @ self._classifier.direction
        terms = self._classifier.given_terms.take(evidence["name_terms"]).sum(axis=1)
        return sigmoid(-3 + 6 * meaning + terms + 2 * evidence["parent_sum"] / (evidence["parent_count"] + 1))

    def learn(self, entry: Entry, relevance: float) -> None:
        pass

    def refit(self) -> None:
        pass

    def set_hubs(self, keys: Array, hubs: Array) -> None:
        pass

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass
