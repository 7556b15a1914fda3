"""Looks up all the words of a long text at once.

A dictionary of a large vocabulary waits for memory at nearly every rare word. An array fetches many rows side by side,
and needs no Python object for each word.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

WIDTH = 16  # bytes of a value, and of as much of a word as the table knows
# Row n keeps the first n bytes.
_MASKS = np.frombuffer(b"".join((b"\xff" * count).ljust(WIDTH, b"\0") for count in range(WIDTH + 1)), "<u8")
_MIX = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_ROW = np.dtype([("word", f"V{WIDTH}"), ("value", f"V{WIDTH}")])


class Words(NamedTuple):
    """For each word of a text."""

    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    hashes: NDArray[np.uint64]  # of its first `WIDTH` bytes
    values: NDArray[Any]


class WordTable:
    """A cache of `WIDTH` bytes for each word. A word has one slot, and the latest to ask for it has it."""

    def __init__(self, slot_bits: int) -> None:
        self._shift = np.uint64(64 - slot_bits)
        self._slots = np.zeros(2**slot_bits, _ROW)

    def look_up(self, text: bytes, values_of: Callable[[list[bytes]], bytes]) -> Words:
        """The text has spaces, but no control characters. `values_of` is asked for the words that are not here."""
        data = b"".join((b" ", text, b" " * WIDTH))
        blank = np.frombuffer(data, np.uint8) == ord(" ")
        edges = (blank[:-1] != blank[1:]).nonzero()[0]
        starts, ends = edges[::2], edges[1::2]
        sizes = ends - starts
        keys = windows(data)[1:][starts].view("<u8").reshape(-1, 2)
        keys &= _MASKS.reshape(-1, 2).take(sizes, axis=0, mode="clip")
        hashes = keys[:, 0] * _MIX[0] + keys[:, 1] * _MIX[1]
        slots = (hashes >> self._shift).view(np.int64)
        rows = self._slots.take(slots)
        stored = rows.view("<u8").reshape(-1, 4)
        missing = ((stored[:, 0] != keys[:, 0]) | (stored[:, 1] != keys[:, 1])).nonzero()[0]
        if len(missing):
            words = map(text.__getitem__, map(slice, starts[missing].tolist(), ends[missing].tolist()))
            rows["word"][missing] = keys.view(_ROW["word"])[missing, 0]
            rows["value"][missing] = np.frombuffer(values_of(list(words)), _ROW["value"])
            whole = missing[sizes[missing] < WIDTH]  # a word that fills its key may go on beyond it
            self._slots[slots[whole]] = rows[whole]
        return Words(starts, ends, hashes, rows["value"])


def windows(data: bytes | bytearray) -> NDArray[Any]:
    """The `WIDTH` bytes from each position on, as one item."""
    return np.ndarray(len(data) - WIDTH + 1, f"V{WIDTH}", data, strides=(1,))
