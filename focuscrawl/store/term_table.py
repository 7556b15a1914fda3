"""Looks up all the words of a long text at once.

A dictionary of a large vocabulary waits for memory at nearly every rare word. An array fetches many rows side by side,
and needs no Python object for each word.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WIDTH = 16  # bytes of a chunk, or of its terms with a space and their length after them
_SLOT_BITS = 18
_STRETCH = 64_000  # bytes looked up at once, so that the arrays stay in the processor's cache
# Row n keeps the first n bytes.
_MASKS = np.frombuffer(b"".join((b"\xff" * count).ljust(_WIDTH, b"\0") for count in range(_WIDTH + 1)), "<u8")
_MIX = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_ROW = np.dtype([("chunk", f"V{_WIDTH}"), ("terms", f"V{_WIDTH}")])


class TermTable:
    """A cache in front of `terms_of`. Each chunk has one slot, and the latest to ask for it has it."""

    def __init__(self, terms_of: Callable[[bytes], bytes]) -> None:
        self._terms_of = terms_of
        self._slots = np.zeros(2**_SLOT_BITS, _ROW)

    def terms(self, text: bytes) -> bytes:
        """The same as `b" ".join(map(terms_of, text.split()))`. The text has spaces, but no control characters."""
        stretches, start = [], 0
        while (end := text.find(b" ", start + _STRETCH)) > 0:
            stretches.append(self._look_up(text[start:end]))
            start = end
        return b"".join([*stretches, self._look_up(text[start:])])[:-1]

    def _look_up(self, text: bytes) -> memoryview:
        """Each chunk's terms with a space after them."""
        data = b"".join((b" ", text, b" " * _WIDTH))
        blank = np.frombuffer(data, np.uint8) == ord(" ")
        edges = (blank[:-1] != blank[1:]).nonzero()[0] + 1
        starts, ends = edges[::2], edges[1::2]
        sizes = ends - starts
        keys = _windows(data)[starts].view("<u8").reshape(-1, 2)
        keys &= _MASKS.reshape(-1, 2).take(sizes, axis=0, mode="clip")
        slots = ((keys[:, 0] * _MIX[0] + keys[:, 1] * _MIX[1]) >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        rows = self._slots.take(slots)
        stored = rows.view("<u8").reshape(-1, 4)
        missing = ((stored[:, 0] != keys[:, 0]) | (stored[:, 1] != keys[:, 1])).nonzero()[0]
        lengths = rows.view(np.uint8)[2 * _WIDTH - 1 :: 2 * _WIDTH].astype(np.intp)

        chunks = map(data.__getitem__, map(slice, starts[missing].tolist(), ends[missing].tolist()))
        found = [terms + b" " for terms in map(self._terms_of, chunks)]
        lengths[missing] = found_lengths = np.fromiter(map(len, found), np.intp, len(found))
        new = np.hstack([keys[missing], np.array(found, f"S{_WIDTH}").view("<u8").reshape(-1, 2)])
        new.view(np.uint8)[:, -1] = found_lengths
        rows[missing] = new.view(_ROW)[:, 0]
        # A chunk that fills its key may go on beyond it.
        whole = missing[np.maximum(sizes[missing], found_lengths) < _WIDTH]
        self._slots[slots[whole]] = rows[whole]

        too_long = (found_lengths >= _WIDTH).nonzero()[0].tolist()
        return _joined(rows["terms"], lengths, {int(missing[at]): found[at] for at in too_long})


def _joined(padded: NDArray[Any], lengths: NDArray[np.intp], too_long: dict[int, bytes]) -> memoryview:
    """The rows are written in order, each over the padding of the one before."""
    ends = lengths.cumsum()
    size = int(ends[-1]) if len(ends) else 0
    joined = bytearray(size + _WIDTH)
    _windows(joined)[ends - lengths] = padded
    for row, terms in too_long.items():
        joined[ends[row] - len(terms) : ends[row]] = terms
    return memoryview(joined)[:size]


def _windows(data: bytes | bytearray) -> NDArray[Any]:
    """The bytes from each position on, as one item."""
    return np.ndarray(len(data) - _WIDTH + 1, f"V{_WIDTH}", data, strides=(1,))
