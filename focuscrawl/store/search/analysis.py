"""Text to index terms. Both indexes, queries and snippets use this, so they agree on what matches.

A term is a stem without case or accents. In scripts that need no spaces each character is a term,
and a word is searched for as a phrase of its characters.
"""

from collections.abc import Iterator

from focuscrawl.parsing.words import MAX_WORD, WORD, chunks, is_unspaced, normal, stemmer, stemming_language

_CACHED_CHUNKS = 100_000  # for each language


class Analyzer:
    """For one thread. It remembers recent chunks of text, so that most words cost one look-up."""

    def __init__(self, new_words: list[str] | None = None) -> None:
        """Words are appended to `new_words` whenever they are not remembered."""
        self._new_words = new_words
        self._languages: dict[str, _Terms] = {}

    def terms(self, text: str, language: str) -> str:
        """The terms in order, with spaces between them."""
        return " ".join(map(self._known(language).__getitem__, chunks(text)))

    def spans(self, text: str, language: str) -> Iterator[tuple[int, int, str]]:
        """Each term with its start and end in the text."""
        known = self._known(language)
        return ((word.start(), word.end(), known[word[0].encode()]) for word in WORD.finditer(text))

    def term(self, word: str, language: str) -> str:
        """The term of one word that `WORD` found."""
        return self._known(language).of_word(normal(word))

    def forget(self) -> None:
        self._languages.clear()

    def _known(self, language: str) -> "_Terms":
        language = stemming_language(language)
        if language not in self._languages:
            self._languages[language] = _Terms(language, self._new_words)
        return self._languages[language]


class _Terms(dict[bytes, str]):
    """The terms of each chunk. A plain dict finds them faster than `lru_cache`."""

    def __init__(self, language: str, new_words: list[str] | None) -> None:
        self._stem = stemmer(language)
        self._new_words = new_words

    def __missing__(self, chunk: bytes) -> str:
        text = chunk.decode()
        if chunk.isalnum() or (words := WORD.findall(text)) == [text]:
            terms = self.of_word(normal(text))
        else:
            terms = " ".join([self[word.encode()] for word in words])
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        if len(chunk) <= MAX_WORD:
            self[chunk] = terms
        return terms

    def of_word(self, word: str) -> str:
        if self._new_words is not None and word.isalpha() and not is_unspaced(word):
            self._new_words.append(word)
        return self._stem(word)
