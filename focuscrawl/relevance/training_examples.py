"""A judged page as one worker sends it to the others to learn from: plain numbers of a fixed layout."""

from typing import NamedTuple

import numpy as np

from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.evidence import EVIDENCE, unpack
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.sample import ROW, UNLABELLED
from focuscrawl.relevance.vectors import word_vectors

_PAGE, _LABEL = b"focuscrawl page 2\n", b"focuscrawl label 2\n"
_BUCKET_FIELDS = ("parents", "name_terms", "context_terms", "url_terms", "form", "folder_terms", "lister", "neighbours")
_TOKEN_FIELDS = ("name_tokens", "context_tokens", "folder_tokens")


class TrainingExample(NamedTuple):
    page: Array  # one `ROW`
    evidence: bytes  # of the link that led to it; empty for a seed or an example
    is_label: bool = False  # a person's verdict on a page that was judged earlier, or the withdrawal of one


def encode(example: TrainingExample) -> bytes:
    return (_LABEL if example.is_label else _PAGE) + example.page.tobytes() + example.evidence


def decode(packed: bytes) -> TrainingExample | None:
    """None for anything that this version did not write."""
    body = packed.removeprefix(_LABEL if packed.startswith(_LABEL) else _PAGE)
    if len(body) == len(packed) or len(body) - ROW.itemsize not in (0, EVIDENCE.itemsize):
        return None
    page = np.frombuffer(bytearray(body), ROW, count=1)
    evidence = unpack([body[ROW.itemsize :]])
    numbers = [page[name] for name in ROW.names or () if page[name].dtype.kind == "f"]
    buckets = [page["terms"], page["title_terms"], *(evidence[name] for name in _BUCKET_FIELDS)]
    if not (
        all((abs(array) <= 1.001).all() for array in numbers)
        and all(array.max() < BUCKETS for array in buckets)
        and all(evidence[name].max() < len(word_vectors().table) for name in _TOKEN_FIELDS)
        and 0 <= evidence["parent_sum"][0] < np.inf
        and page["label"][0] in (0, 1, UNLABELLED)
    ):
        return None
    return TrainingExample(page, evidence.tobytes() if len(body) > ROW.itemsize else b"", packed.startswith(_LABEL))
