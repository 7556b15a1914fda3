"""Words as numbers: the bucket of each word's stem, its vector tokens and a first guess at its rarity."""

import math
import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from focuscrawl.parsing.language import stop_words
from focuscrawl.parsing.words import is_unspaced, split_words, stemmer
from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.vectors import WordVectors

BUCKETS = 2**18  # terms are hashed, so that no vocabulary grows; bucket 0 pads
TOKENS_PER_WORD = 4
WORD = np.dtype([("term", "<u4"), ("rarity", "<f4"), ("tokens", "<u2", TOKENS_PER_WORD)])
_PACKED = struct.Struct(f"<If{TOKENS_PER_WORD}H")
_STOP_WORD = bytes(WORD.itemsize)
_CACHED_WORDS = 60_000
_LONGEST_WORD = 40
_USUAL_RARITY = 4.0
_COMPOUNDING = frozenset({"da", "de", "fi", "hu", "nl", "no", "sv"})
_SHORTEST_ROOT = 5
# In a topic's words these name something, as in "R programming". The others are mostly words, or ends of words.
_NAMING_LETTERS = frozenset("bcdefghjklmnopqruvwxyz")
_URL_PARTS = frozenset({"asp", "aspx", "cgi", "com", "htm", "html", "http", "https", "jsp", "org", "php", "www"})


def bucket_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) % (BUCKETS - 1) + 1


class Lexicon:
    """The words of one language, each packed as a `WORD`. A stop word is all zeros. `roots` are the topic's words."""

    def __init__(self, language: str, vectors: WordVectors | None, roots: Sequence[str] = ()) -> None:
        self._stem = stemmer(language)
        self._letters = _NAMING_LETTERS.intersection(roots)
        self._stop_words = (stop_words(language) | _URL_PARTS.difference(roots)) - self._letters
        self._vectors = vectors if language == "en" else None
        self._packed = lru_cache(_CACHED_WORDS)(self._pack)
        # A compound stands for the topic word in it, and so does a pair of signs for a topic word of one sign.
        self._roots = [root for root in roots if len(root) == 1 and is_unspaced(root)]
        if language in _COMPOUNDING:
            self._roots += [stem for stem in map(self._stem, roots) if len(stem) >= _SHORTEST_ROOT]

    def look_up(self, words: list[str]) -> Array:
        """A `WORD` for each."""
        return np.frombuffer(b"".join(map(self._packed, words)), WORD)

    def terms_and_tokens(self, text: str, count: int) -> tuple[list[int], list[int]]:
        """Of the first distinct words, up to `count`."""
        distinct = dict.fromkeys(map(self._packed, split_words(text)))
        distinct.pop(_STOP_WORD, None)
        words = list(map(_PACKED.unpack, list(distinct)[:count]))
        return [word[0] for word in words], [token for word in words for token in word[2:] if token]

    def _pack(self, word: str) -> bytes:
        lone_letter = (
            len(word) == 1 and word < "\u0e00" and word not in self._letters
        )  # from Thai on, one sign can be a word
        if lone_letter or word.isdigit() or word in self._stop_words or len(word) > _LONGEST_WORD:
            return _STOP_WORD
        tokens = self._vectors.tokens(word) if self._vectors and word.isascii() else []
        stem = self._stem(word)
        stem = next((root for root in self._roots if root in stem), stem)
        return _PACKED.pack(bucket_of(stem), _rarity(tokens), *[*tokens, *[0] * TOKENS_PER_WORD][:TOKENS_PER_WORD])


def _rarity(tokens: list[int]) -> float:
    """An inverse document frequency to start from. The tokenizer numbers its tokens by frequency."""
    if not tokens:
        return _USUAL_RARITY
    return 5.5 if len(tokens) > 1 else max(1.0, 1.1 * math.log(tokens[0] / 300))
