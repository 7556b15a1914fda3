"""Searching the index that `text_index` writes in one folder."""

import heapq
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from math import inf, log
from string import ascii_lowercase
from typing import TYPE_CHECKING

from focuscrawl.database import Database
from focuscrawl.store.search.base import HUMAN_BONUS, RELEVANCE_FLOOR, Scores, Stemmed, stem_query
from focuscrawl.store.search.conditions import (
    LISTED,
    MATCHING,
    Condition,
    all_of,
    expression,
    filter_conditions,
    one_of,
    word_conditions,
)
from focuscrawl.store.search.query import Phrase, Query
from focuscrawl.store.search.text_index import FIELD_WEIGHTS

if TYPE_CHECKING:
    from focuscrawl.encoder.model import Vectors

# A question's word that is on more pages than this is scored only on so many, which its rarer words favour.
MAX_SCORED = 10_000
_VECTORS_AT_ONCE = 250
_BM25 = f"-bm25(search_terms, {', '.join(map(str, FIELD_WEIGHTS.values()))})"
_BM25_CEILING = f"-bm25(search_terms, {', '.join(['1e15'] * len(FIELD_WEIGHTS))})"  # each word countless times
_JOINED = "search_terms CROSS JOIN searchable ON id = search_terms.rowid WHERE search_terms MATCH ?"
_LAST_CHARACTER = "\U0010ffff"

Ranked = tuple[float, int, int]  # score, the row's id negated (so that the earlier page wins a tie), key


def fts_idf(holders: int, pages: int) -> float:
    """The weight that FTS5's `bm25` gives a phrase."""
    idf = log((pages - holders + 0.5) / (holders + 0.5))
    return idf if idf > 0 else 1e-6


class FolderIndex:
    def __init__(self, db: Database, hidden: Sequence[int] = ()) -> None:
        """The pages with `hidden` keys are never found."""
        self.db = db
        self._visible = Condition(f"key NOT IN {LISTED}", [json.dumps(list(hidden))]) if hidden else all_of()
        self.languages = Counter(dict(db.execute("SELECT language, count(*) FROM searchable GROUP BY language")))
        self.size = 0
        self._holders: dict[Phrase, int] = {}

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within it, `size` and `holders` are what FTS5 scores with, though a crawl is writing."""
        self.db.execute("SAVEPOINT search")
        try:
            (self.size,) = self.db.execute("SELECT count(*) FROM search_terms_docsize").fetchone()
            self._holders.clear()
            yield
        finally:
            self.db.execute("RELEASE search")

    def holders(self, terms: Phrase) -> int:
        if terms not in self._holders:
            (self._holders[terms],) = self.db.execute(
                f"SELECT count(*) FROM {MATCHING}", (expression([(terms,)]),)
            ).fetchone()
        return self._holders[terms]

    def keys(self, query: Query) -> list[int]:
        """Of the pages that meet the query."""
        where, values = self._meeting(query)
        return [key for (key,) in self.db.execute(f"SELECT key FROM searchable WHERE {where}", values)]

    def rank(
        self, query: Query, stemmed: Stemmed, languages: list[str], count: int, scale: float
    ) -> tuple[int, list[Ranked]]:
        """How many pages match one form of the query, and the best `count`. BM25 is multiplied by `scale`."""
        where, values = self._conditions(query, stemmed, languages)
        if not stemmed.required:
            (total,) = self.db.execute(f"SELECT count(*) FROM searchable WHERE {where}", values).fetchone()
            statement = f"SELECT relevance, -id, key FROM searchable WHERE {where} ORDER BY 1 DESC, id LIMIT ?"
            return total, self.db.execute(statement, (*values, min(count, total))).fetchall()
        match = expression(stemmed.required)
        # With OR, pages hold different words, and so have different ceilings.
        leaders = _Leaders(count, self.noted(match), all(len(choice) == 1 for choice in stemmed.required))
        self.db.connection.create_function("may_lead", 2, leaders.may_lead)
        self.db.connection.create_function("lacks_ceiling", 0, leaders.lacks_ceiling)
        statement = f"""
            SELECT id, key, relevance, ? * {_BM25}, CASE WHEN lacks_ceiling() THEN ? * {_BM25_CEILING} END
            FROM {_JOINED} AND CASE WHEN {where} THEN may_lead(key, relevance) END
        """
        for row in self.db.execute(statement, (scale, scale, match, *values)):
            leaders.add(*row)
        return leaders.matches, leaders.best

    def noted(self, match: str, languages: Sequence[str] | None = None) -> set[int]:
        if not self.db.execute("SELECT 1 FROM notes").fetchone():
            return set()
        where, values = all_of() if languages is None else one_of("language", languages)
        return {
            key for (key,) in self.db.execute(f"SELECT key FROM {_JOINED} AND {where}", (f"human : ({match})", *values))
        }

    def by_words(self, query: Query, weighted: Sequence[tuple[Phrase, list[str], float]]) -> Scores:
        """BM25 with these weights in place of the folder's own. Each form comes with its languages, rarest first."""
        allowed = set(self.keys(query)) if query.narrows else None
        scores: Scores = {}
        for terms, languages, weight in weighted:
            if not (holders := self.holders(terms)):
                continue
            condition = all_of(one_of("language", languages), self._visible)
            if holders > MAX_SCORED <= len(scores):
                best = heapq.nlargest(MAX_SCORED, scores, key=scores.__getitem__)
                condition = all_of(condition, Condition(f"+key IN {LISTED}", [json.dumps(best)]))
            statement = f"SELECT key, ? * {_BM25} FROM {_JOINED} AND {condition.sql}"
            values = (weight / fts_idf(holders, self.size), expression([(terms,)]), *condition.values)
            for key, score in self.db.execute(statement, values):
                if allowed is None or key in allowed:
                    scores[key] = scores.get(key, 0.0) + score
        return scores

    def by_vector(self, query: Query, vector: "Vectors", count: int) -> Scores:
        import numpy as np

        from focuscrawl.encoder.model import unpack_vector

        allowed = set(self.keys(query))  # as a condition in SQL, this would double the time of the scan
        rows = self.db.execute("SELECT key, vector FROM page_vectors")
        keys: list[int] = []
        batches = [np.zeros(0, np.float32)]
        while batch := rows.fetchmany(_VECTORS_AT_ONCE):
            some, packed = zip(*batch, strict=True)
            keys += some
            batches.append(unpack_vector(b"".join(packed)).reshape(len(some), -1) @ vector)
        cosines = np.concatenate(batches)
        nearest = (at for at in np.argsort(-cosines, kind="stable") if keys[at] in allowed)
        return {keys[at]: float(cosines[at]) for at in islice(nearest, count)}

    def count(self, terms: Phrase, languages: list[str], at_most: int) -> int:
        where, values = all_of(one_of("language", languages), self._visible)
        statement = f"SELECT count(*) FROM (SELECT 1 FROM {_JOINED} AND {where} LIMIT ?)"
        return int(self.db.execute(statement, (expression([(terms,)]), *values, at_most)).fetchone()[0])

    def near_words(self, word: str, edits: int) -> Iterator[str]:
        """Reading the whole lexicon would take too long, so a word with a wrong first letter gets one edit only."""
        rows = self.db.execute(
            "SELECT term FROM lexicon WHERE term >= ? AND term <= ? AND abs(length(term) - ?) <= ?",
            (word[0], word[0] + _LAST_CHARACTER, len(word), edits),
        )
        same_start = [term for (term,) in rows]
        yield from same_start
        letters = {*ascii_lowercase, *word, *(term[1:2] for term in same_start)}
        others = {word[1] + word[0] + word[2:], *(letter + rest for letter in letters for rest in (word, word[1:]))}
        for other in {word[1:], *others}:
            if self.db.execute("SELECT 1 FROM lexicon WHERE term = ?", (other,)).fetchone():
                yield other

    def _conditions(self, query: Query, stemmed: Stemmed, languages: list[str]) -> Condition:
        return all_of(word_conditions(stemmed, languages), filter_conditions(query), self._visible)

    def _meeting(self, query: Query) -> Condition:
        forms = []
        for stemmed, languages in stem_query(query, self.languages).items():
            required = [Condition(f"+id IN {MATCHING}", [expression(stemmed.required)])] if stemmed.required else []
            forms.append(all_of(word_conditions(stemmed, languages), *required).negated())
        return all_of(all_of(*forms).negated(), filter_conditions(query), self._visible)


class _Leaders:
    """The best of the matches so far. BM25 is the costly part, so a page that cannot join them is spared it."""

    def __init__(self, count: int, noted: set[int], has_ceiling: bool) -> None:
        self.matches = 0
        self.best: list[Ranked] = []  # a heap
        self._count = count
        self._noted = noted
        self._ceiling = None if has_ceiling else inf  # no page's BM25 is higher
        self._least_relevance = -inf if count else inf

    def lacks_ceiling(self) -> bool:
        return self._ceiling is None

    def may_lead(self, key: int, relevance: float) -> bool:
        self.matches += 1
        return relevance >= self._least_relevance or key in self._noted

    def add(self, row_id: int, key: int, relevance: float, bm25: float, ceiling: float | None) -> None:
        self._ceiling = self._ceiling or ceiling
        ranked = (bm25 * (RELEVANCE_FLOOR + relevance) + HUMAN_BONUS * (key in self._noted), -row_id, key)
        if len(self.best) < self._count:
            heapq.heappush(self.best, ranked)
        elif heapq.heappushpop(self.best, ranked) is not ranked and self._ceiling:
            self._least_relevance = self.best[0][0] / self._ceiling - RELEVANCE_FLOOR
