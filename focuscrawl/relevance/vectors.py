"""Static English word vectors: the token table and the tokenizer that the `wordllama` package ships.

The package itself is never imported, because that configures logging, and its loader may download.
"""

from functools import cache
from importlib.metadata import distribution

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from focuscrawl.relevance.arrays import Array, unit

DIMENSIONS = 256
_TABLE = "wordllama/weights/l2_supercat_256.safetensors"
_TOKENIZER = "wordllama/tokenizers/l2_supercat_tokenizer_config.json"
_ROWS_AT_ONCE = 128  # keeps the gathered vectors in the processor's cache


class WordVectors:
    def __init__(self) -> None:
        package = distribution("wordllama")
        self._tokenizer = Tokenizer.from_file(str(package.locate_file(_TOKENIZER))).compile()
        self.table: Array = load_file(str(package.locate_file(_TABLE)))["embedding.weight"].astype(np.float32)
        self.table[0] = 0  # token 0 pads
        # A vector's length says how telling its token is. Pages are told apart better by its square root.
        self.squares: Array = np.sqrt(np.einsum("ij,ij->i", self.table, self.table))
        self.table /= np.sqrt(np.maximum(self.squares, 1e-9))[:, None]

    def tokens(self, word: str) -> list[int]:
        """The pieces of a lower-case word. Names are known by their capitalised form, in fewer pieces."""
        pieces = self._encode(word)
        return pieces if len(pieces) == 1 else min(pieces, self._encode(word.capitalize()), key=len)

    def _encode(self, word: str) -> list[int]:
        return list(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def blend(self, tokens: Array, shares: Array) -> Array:
        """One unit vector for the words that the padded rows of tokens spell, each with its share."""
        rows, columns = tokens.nonzero()
        factors = (shares[rows] / np.bincount(rows)[rows]).astype(np.float32)
        return unit(factors @ self.table.take(tokens[rows, columns], axis=0))

    def rough_cosine(self, tokens: Array, by_token: Array) -> Array:
        """Of each padded row with the vector that gave `by_token`, as if the row's tokens were unrelated."""
        columns = tokens.T.astype(np.intp)
        lengths = np.sqrt(self.squares.take(columns).sum(axis=0))
        cosines: Array = by_token.take(columns).sum(axis=0) / np.maximum(lengths, 1e-9)
        return cosines

    def embed(self, tokens: Array) -> Array:
        """One unit vector for each padded row of tokens."""
        sums = np.empty((len(tokens), DIMENSIONS), np.float32)
        for start in range(0, len(tokens), _ROWS_AT_ONCE):
            rows = tokens[start : start + _ROWS_AT_ONCE].T
            self.table.take(rows[rows.any(axis=1)], axis=0).sum(axis=0, out=sums[start : start + _ROWS_AT_ONCE])
        return unit(sums)


@cache
def word_vectors() -> WordVectors:
    """Never changed once loaded, so crawls in one process share it."""
    return WordVectors()
