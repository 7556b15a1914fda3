"""Searching the embedded index that `text_index` writes."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

from focuscrawl.folder import CrawlFolder
from focuscrawl.store.pages import PageStore
from focuscrawl.store.query import Choice, Filter, Query
from focuscrawl.store.search import HUMAN_BONUS, RELEVANCE_FLOOR, Found, Stemmed, stem_query
from focuscrawl.store.text_index import FIELD_WEIGHTS

_MATCHING = "SELECT rowid FROM search_terms WHERE search_terms MATCH ?"
_BM25 = f"-bm25(search_terms, {', '.join(map(str, FIELD_WEIGHTS.values()))})"
_JOINED = "search_terms CROSS JOIN searchable ON id = search_terms.rowid WHERE search_terms MATCH ?"
_LAST_CHARACTER = "\U0010ffff"


class EmbeddedIndex:
    """Make one for each search: it notes the collection's languages when it is made."""

    def __init__(self, folder: CrawlFolder) -> None:
        self._db = folder.db
        self._store = PageStore(folder)
        self._languages = [language for (language,) in self._db.execute("SELECT DISTINCT language FROM searchable")]

    def find(self, query: Query, limit: int, offset: int) -> tuple[int, list[Found]]:
        total = 0
        ranked: list[tuple[float, int, int]] = []
        for stemmed, languages in stem_query(query, self._languages).items():
            conditions, values = _conditions([Filter("language", tuple(languages)), *query.filters], query)
            if stemmed.excluded:
                conditions += f" AND id NOT IN ({_MATCHING})"
                values.append(_any_of(stemmed.excluded))
            count, best = self._rank(stemmed, conditions, values, offset + limit)
            total += count
            ranked += best
        ranked.sort(key=lambda row: (-row[0], row[1]))
        return total, [
            Found(document, [note.text for note in self._store.notes(key)], score)
            for score, _, key in ranked[offset : offset + limit]
            if (document := self._store.get(key))  # a running crawl may have just removed it
        ]

    def count(self, word: str, at_most: int) -> int:
        total = 0
        for stemmed, languages in stem_query(Query(required=[((word,),)]), self._languages).items():
            conditions, values = _conditions([Filter("language", tuple(languages))], Query())
            statement = f"SELECT count(*) FROM (SELECT 1 FROM {_JOINED} AND {conditions} LIMIT ?)"
            total += self._db.execute(statement, (_expression(stemmed), *values, at_most)).fetchone()[0]
        return total

    def near_words(self, word: str, edits: int) -> Iterator[str]:
        """Reading the whole lexicon would take too long, so a word with a wrong first letter gets one edit only."""
        rows = self._db.execute(
            "SELECT term FROM lexicon WHERE term >= ? AND term <= ? AND abs(length(term) - ?) <= ?",
            (word[0], word[0] + _LAST_CHARACTER, len(word), edits),
        )
        same_start = [term for (term,) in rows]
        yield from same_start
        letters = {*ascii_lowercase, *word, *(term[1:2] for term in same_start)}
        others = {word[1] + word[0] + word[2:], *(letter + rest for letter in letters for rest in (word, word[1:]))}
        for other in {word[1:], *others}:
            if self._db.execute("SELECT 1 FROM lexicon WHERE term = ?", (other,)).fetchone():
                yield other

    def _rank(self, stemmed: Stemmed, conditions: str, values: list[Any], count: int) -> tuple[int, list[Any]]:
        """How many pages match, and the score, id and key of the best `count`."""
        if stemmed.required:
            source, values = f"{_JOINED} AND {conditions}", [_expression(stemmed), *values]
            score, score_values = f"{_BM25} * ({RELEVANCE_FLOOR} + relevance)", []
            if self._db.execute("SELECT 1 FROM notes").fetchone():
                score += f" + {HUMAN_BONUS} * (id IN ({_MATCHING}))"
                score_values.append(f"human : ({_expression(stemmed)})")
        else:
            source, score, score_values = f"searchable WHERE {conditions}", "relevance", []
        (total,) = self._db.execute(f"SELECT count(*) FROM {source}", values).fetchone()
        statement = f"SELECT {score} AS score, id, key FROM {source} ORDER BY score DESC, id LIMIT ?"
        return total, self._db.execute(statement, (*score_values, *values, min(count, total))).fetchall()


def _expression(stemmed: Stemmed) -> str:
    return " AND ".join(f"({_any_of(choice)})" for choice in stemmed.required)


def _any_of(choice: Choice) -> str:
    # Terms hold no quotation marks, and inside them nothing else means anything to FTS5.
    return " OR ".join(f'"{" ".join(phrase)}"' for phrase in choice)


def _conditions(filters: list[Filter], dates: Query) -> tuple[str, list[Any]]:
    conditions: list[str] = []
    values: list[Any] = []
    for name, wanted, negated in filters:
        if name == "site":
            condition = " OR ".join(["substr(host, ?) = ?"] * len(wanted))
            values += [value for site in wanted for value in (-len(site) - 1, f".{site}")]
        else:
            condition = f"{name} IN ({', '.join('?' * len(wanted))})"
            values += wanted
        conditions.append(f"NOT ({condition})" if negated else f"({condition})")
    for comparison, moment in ((">=", dates.after), ("<", dates.before)):
        if moment is not None:
            conditions.append(f"fetched_at {comparison} ?")
            values.append(moment)
    return " AND ".join(conditions), values
