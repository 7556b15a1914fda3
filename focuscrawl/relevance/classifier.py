"""The page classifier."""

import numpy as np

from focuscrawl.config.topic import Topic
from focuscrawl.relevance.arrays import Array, State, sigmoid, unit
from focuscrawl.relevance.query import Query
from focuscrawl.relevance.reader import Digest, Reader
from focuscrawl.relevance.sample import Sample, row_of, term_sum


class PageClassifier:
    def __init__(self, topic: Topic, reader: Reader, *, guarded: bool = True) -> None:
        self.query = Query([topic.words, *topic.keywords], topic.description, reader)
        self.taught = Sample(400)
        self.seen = Sample(400)
        rows = [self.row(0, reader.digest(page)) for page in (*topic.examples, *topic.counterexamples)]
        for index, row in enumerate(rows):
            row["key"] = index
            self.teach(row, index < len(topic.examples))
        self.refit()

    def row(self, key: int, digest: Digest) -> Array:
        row = row_of(digest, self.query.match(digest))
        row["key"] = key
        return row

    def teach(self, row: Array, relevant: bool) -> None:
        row["label"] = row["relevance"] = relevant
        self.seen.remove(int(row["key"][0]))
        self.taught.add(row)

    def relevance(self, rows: Array) -> Array:
        return sigmoid(-4 + 8 * rows["vector"] @ self.aim + 4 * rows["match"])

    def refit(self) -> None:
        taught = self.taught.rows
        self.aim = unit(self.query.vector + unit((2 * taught["label"] - 1).astype(np.float32) @ taught["vector"]))
        self.given_terms = unit(term_sum(taught, taught["label"]))
        self.given_terms[np.concatenate([np.zeros(0, int), *self.query.terms("en")])] += 0.5
        self.seen.rows["relevance"] = self.relevance(self.seen.rows)
        rows = np.concatenate([taught, self.seen.rows])
        shares = rows["relevance"] ** 2
        self.direction = unit(self.aim + unit(shares @ rows["vector"]))
        self.by_term = unit(term_sum(rows, shares))

    def state(self) -> State:
        return {"taught": self.taught.state()["rows"], "seen": self.seen.state()["rows"]}

    def restore(self, state: State) -> None:
        self.taught.restore({"rows": state["taught"]})
        self.seen.restore({"rows": state["seen"]})
        self.refit()
