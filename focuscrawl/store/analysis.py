"""Text to index terms. Both indexes, queries and snippets use this, so they agree on what matches.

A term is a stem without case or accents. In scripts that need no spaces each character is a term,
and a word is searched for as a phrase of its characters.
"""

import unicodedata
from collections.abc import Iterator

import regex
from Stemmer import Stemmer

ENGLISH = "en"
LATIN_LANGUAGES = frozenset({"ca", "da", "de", "en", "es", "fi", "fr", "hu", "it", "nl", "no", "pt", "ro", "sv", "tr"})
MAX_WORD = 64
MAX_CACHED_CHUNK = 40
MAX_CACHED_CHUNKS = 150_000

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70"
_INVISIBLE = r"\u00ad\u200c\u200d\u2060"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
WORD = regex.compile(
    r"[A-Za-z](?:\+\+|#(?![A-Za-z]))"  # C++ and C# are words, and neither is C
    rf"|{_LETTER}[{_LETTER}\p{{M}}{_INVISIBLE}]*"
    rf"|[{_UNSPACED}][\p{{M}}\uff9e\uff9f]*",
    regex.V1,
)
_UNSPACED_START = regex.compile(f"[{_UNSPACED}]")
_NOISE = regex.compile(rf"[^\p{{L}}\p{{N}}\p{{M}}+#]|[{_INVISIBLE}]")
_ACCENTS = regex.compile("[\u0300-\u036f]")
_SCRIPT_STEMMERS = (("\u0370", "\u03ff", "el"), ("\u0400", "\u04ff", "ru"), ("\u0600", "\u06ff", "ar"))


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED_START.match(word))


def normal(word: str) -> str:
    """A word that `WORD` found, in lower case and in one Unicode spelling."""
    word = word.lower() if word.isascii() else _NOISE.sub("", unicodedata.normalize("NFKC", word).lower())
    return word[:MAX_WORD]


def stemming_language(language: str) -> str:
    """Which stemmer a page's Latin-script words get. Words of other scripts are stemmed by script."""
    return language if language in LATIN_LANGUAGES else ENGLISH


class Analyzer:
    """For one thread. It remembers recent chunks of text, so that most words cost one look-up."""

    def __init__(self, new_words: list[str] | None = None) -> None:
        """Words are appended to `new_words` whenever they are not remembered."""
        self._new_words = new_words
        self._stemmers: dict[str, Stemmer] = {}
        self._chunks: dict[str, _Chunks] = {}

    def terms(self, text: str, language: str) -> str:
        """The terms in order, with spaces between them."""
        if sum(map(len, self._chunks.values())) > MAX_CACHED_CHUNKS:
            self.forget()
        language = stemming_language(language)
        if language not in self._chunks:
            self._chunks[language] = _Chunks(self, language)
        return " ".join(map(self._chunks[language].__getitem__, text.split()))

    def spans(self, text: str, language: str) -> Iterator[tuple[int, int, str]]:
        """Each term with its start and end in the text."""
        known: dict[str, str] = {}
        for match in WORD.finditer(text):
            word = match[0]
            if word not in known:
                known[word] = self.term(word, language)
            yield match.start(), match.end(), known[word]

    def term(self, word: str, language: str) -> str:
        """The term of one word that `WORD` found."""
        word = normal(word)
        if not word or (word[0] > "\u06ff" and is_unspaced(word)):
            return word
        if self._new_words is not None and word.isalpha():
            self._new_words.append(word)
        language = stemming_language(language)
        if word.isascii():
            return self._stem(word, language)
        language = next((code for first, last, code in _SCRIPT_STEMMERS if first <= word[0] <= last), language)
        if language == ENGLISH:
            return self._stem(_without_accents(word), language)
        # The other stemmers read accents, so these go last.
        return _without_accents(self._stem(word, language))

    def forget(self) -> None:
        self._chunks.clear()

    def _stem(self, word: str, language: str) -> str:
        if language not in self._stemmers:
            self._stemmers[language] = Stemmer(language, 0)
        return str(self._stemmers[language].stemWord(word)) or word


class _Chunks(dict[str, str]):
    """The terms of runs of text between spaces."""

    def __init__(self, analyzer: Analyzer, language: str) -> None:
        self._term = analyzer.term
        self._language = language

    def __missing__(self, chunk: str) -> str:
        words = [chunk] if chunk.isascii() and chunk.isalnum() else WORD.findall(chunk)
        if words == [chunk]:
            terms = self._term(chunk, self._language)
        else:
            terms = " ".join(map(self.__getitem__, words))
        if len(chunk) <= MAX_CACHED_CHUNK:
            self[chunk] = terms
        return terms


def _without_accents(word: str) -> str:
    return str(_ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold())))
