"""Array types and the few helpers that every model needs."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
State = dict[str, Array]  # what a model saves
Signals = dict[str, Array]  # named numbers, one of each for every page or link


def unit(vectors: Array) -> Array:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Array = vectors / np.maximum(lengths, 1e-9)[..., None]
    return scaled


def sigmoid(logits: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chances


def logit(chances: Array) -> Array:
    chances = np.clip(chances, 1e-6, 1 - 1e-6)
    logits: Array = np.log(chances / (1 - chances))
    return logits


@contextmanager
def one_thread() -> Iterator[None]:
    """Our matrices are so small that further BLAS threads would only spin."""
    pools = _thread_pools()
    with pools.limit(limits=1) if pools else nullcontext():
        yield


@cache
def _thread_pools() -> ThreadpoolController | None:
    """None where they were started with one thread, as by our commands."""
    pools = ThreadpoolController()
    return pools if any(pool["num_threads"] > 1 for pool in pools.info()) else None
