"""Texts as vectors of meaning, by a transformer that runs on ONNX Runtime."""

import os
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from focuscrawl.encoder.files import ModelFiles
from focuscrawl.encoder.opening import TOKENS, opening_of
from focuscrawl.errors import BadInput
from focuscrawl.records import Page

Vectors = NDArray[np.float32]

_CHARACTERS_PER_TOKEN = 12  # more than any text needs
_BATCH_TOKENS = 256
_MULTILINGUAL_VOCABULARY = 100_000  # English models have about 30,000 tokens


class Encoder:
    """Any thread may call it. A call runs on that thread alone, and lets the others run meanwhile."""

    def __init__(self, files: ModelFiles) -> None:
        self.name = files.name
        try:
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
            self._session = _session(files)
            self._inputs = [node.name for node in self._session.get_inputs()]
            self.dimensions = int(self._run(np.zeros((1, 2), np.int64)).shape[1])
        except Exception as error:  # neither library has a base class for its errors
            cause = str(error).partition("\n")[0]
            raise BadInput(
                f"The encoder in {files.tokenizer.parent} cannot be loaded. Replace or delete its files, "
                f"or set FOCUS_ENCODER=none. The cause: {cause}"
            ) from error

    def reads(self, language: str) -> bool:
        """Whether its vectors mean anything for that language. An unknown one counts as English."""
        return language in ("", "en") or self._tokenizer.get_vocab_size() >= _MULTILINGUAL_VOCABULARY

    def encode(self, texts: Sequence[str], tokens: int = TOKENS) -> Vectors:
        """A unit vector of the start of each text. A quantised model's vary a little with the other texts."""
        return self._vectors([self._token_ids(text, tokens) for text in texts])

    def page_vector(self, page: Page) -> Vectors:
        """Computed once and left in `page.vector`, from where it is stored. It is rounded as a stored one is."""
        self.encode_pages([page])
        return unpack_vector(page.vector)

    def encode_pages(self, pages: Sequence[Page]) -> None:
        """Give those that lack one their `vector`. Together they cost less, as the model's weights are read once."""
        pages = [page for page in pages if not page.vector]
        vectors = self._vectors([self._token_ids(*opening_of(page)) for page in pages])
        for page, vector in zip(pages, vectors, strict=True):
            page.vector = vector.astype("<f2").tobytes()

    def _vectors(self, ids: list[list[int]]) -> Vectors:
        vectors = np.zeros((len(ids), self.dimensions), np.float32)
        # Texts of one length need no padding, which would cost as much as words do.
        by_length = sorted(range(len(ids)), key=lambda at: len(ids[at]))
        for length, group in groupby(by_length, key=lambda at: len(ids[at])):
            places, size = list(group), max(_BATCH_TOKENS // max(length, 1), 1)
            for start in range(0, len(places) if length else 0, size):
                batch = places[start : start + size]
                vectors[batch] = self._run(np.array([ids[at] for at in batch], np.int64))
        return vectors

    def _token_ids(self, text: str, tokens: int) -> list[int]:
        text = text[: tokens * _CHARACTERS_PER_TOKEN].encode(errors="replace").decode()
        return list(self._tokenizer.encode(text, padding=None, truncation=Truncation(tokens)).ids)

    def _run(self, ids: NDArray[np.int64]) -> Vectors:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        pooled = output.sum(axis=1) if output.ndim == 3 else output
        vectors: Vectors = pooled / np.sqrt(np.vecdot(pooled, pooled))[:, None]
        return vectors


def unpack_vector(packed: bytes) -> Vectors:
    return np.frombuffer(packed, "<f2").astype(np.float32)


def _session(files: ModelFiles) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; without it ONNX Runtime reports to Microsoft
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it plans anew for each length of text
    options.add_session_config_entry("optimization.enable_gelu_approximation", "1")  # it errs less than quantising
    options.log_severity_level = 3  # errors only
    return onnxruntime.InferenceSession(files.weights, options, providers=["CPUExecutionProvider"])
