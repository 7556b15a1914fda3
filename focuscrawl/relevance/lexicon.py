"""Words as numbers: the bucket of each word's stem, its vector tokens and a first guess at its rarity."""

import math
import struct
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse

import numpy as np

from focuscrawl.parsing.word_table import Words, WordTable
from focuscrawl.parsing.words import has_unspaced, split_words
from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.stemming import stemmer_for
from focuscrawl.relevance.stop_words import stop_words
from focuscrawl.relevance.vectors import WordVectors

BUCKETS = 2**18  # terms are hashed, so that no vocabulary grows; bucket 0 pads
TOKENS_PER_WORD = 4
WORD = np.dtype([("term", "<u4"), ("rarity", "<f4"), ("tokens", "<u2", TOKENS_PER_WORD)])
_PACKED = struct.Struct(f"<If{TOKENS_PER_WORD}H")
_SLOT_BITS = 17
_MAX_WORDS = 120_000
_LONGEST_WORD = 40
_USUAL_RARITY = 4.0
_COMPOUNDING = frozenset({"da", "de", "fi", "hu", "nl", "no", "sv"})
_SHORTEST_ROOT = 5


def bucket_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) % (BUCKETS - 1) + 1


class Lexicon(dict[str, bytes]):
    """The words of one language, each packed as a `WORD` when first asked for. A stop word is all zeros."""

    STOP_WORD = bytes(WORD.itemsize)

    def __init__(self, language: str, vectors: WordVectors | None, roots: Sequence[str] = ()) -> None:
        self._stem = stemmer_for(language)
        self._stop_words = stop_words(language)
        self._table = WordTable(_SLOT_BITS)
        self._vectors = vectors if language == "en" else None
        # A compound stands for the topic word in it, and so does a pair of signs for a topic word of one sign.
        self._roots = [root for root in roots if len(root) == 1 and has_unspaced(root)]
        if language in _COMPOUNDING:
            self._roots += [stem for stem in map(self._stem, roots) if len(stem) >= _SHORTEST_ROOT]

    def __missing__(self, word: str) -> bytes:
        self._learn([word])
        return self[word]

    def look_up(self, words: list[str]) -> Array:
        """A `WORD` for each."""
        self._learn(list(filterfalse(self.__contains__, words)))
        return np.frombuffer(b"".join(map(self.__getitem__, words)), WORD)

    def read(self, spaced: bytes) -> Words:
        """`look_up` for what `spaced_words` gives."""
        words = self._table.look_up(spaced, lambda new: self.look_up(list(map(bytes.decode, new))).tobytes())
        return words._replace(values=words.values.view(WORD))

    def _learn(self, words: list[str]) -> None:
        """Each step takes all the words in turn, which keeps its code and tables in the processor's cache."""
        if len(self) >= _MAX_WORDS:
            self.clear()
        new = dict.fromkeys(words, self.STOP_WORD)
        meant = list(filterfalse(self._says_nothing, new))
        tokens = [self._vectors.tokens(word) if self._vectors and word.isascii() else [] for word in meant]
        stems = list(map(self._stem, meant))
        new.update(zip(meant, map(self._pack, stems, tokens), strict=True))
        self.update(new)

    def terms_and_tokens(self, text: str, count: int) -> tuple[list[int], list[int]]:
        """Of the first distinct words, up to `count`."""
        words = dict.fromkeys(map(self.__getitem__, split_words(text)))
        words.pop(self.STOP_WORD, None)
        numbers = list(_without_rarity(min(len(words), count)).unpack_from(b"".join(words)))
        terms = numbers[:: 1 + TOKENS_PER_WORD]
        del numbers[:: 1 + TOKENS_PER_WORD]
        return terms, list(filter(None, numbers))

    def _says_nothing(self, word: str) -> bool:
        lone_letter = len(word) == 1 and word < "\u0e00"  # from Thai on, one sign can be a word
        return lone_letter or word.isdigit() or word in self._stop_words or len(word) > _LONGEST_WORD

    def _pack(self, stem: str, tokens: list[int]) -> bytes:
        padded = [*tokens, *[0] * TOKENS_PER_WORD][:TOKENS_PER_WORD]
        if self._roots:
            stem = next((root for root in self._roots if root in stem), stem)
        return _PACKED.pack(bucket_of(stem), _rarity(tokens), *padded)


@cache
def _without_rarity(words: int) -> struct.Struct:
    return struct.Struct("<" + f"I4x{TOKENS_PER_WORD}H" * words)


def _rarity(tokens: list[int]) -> float:
    """An inverse document frequency to start from. The tokenizer numbers its tokens by frequency."""
    if not tokens:
        return _USUAL_RARITY
    return 5.5 if len(tokens) > 1 else max(1.0, 1.1 * math.log(tokens[0] / 300))
