"""Looks up all the words of a long text at once.

A dictionary of a large vocabulary waits for memory at nearly every rare word. An array fetches many rows side by side,
and needs no Python object for each word.
"""

from collections.abc import Callable

import numpy as np

_WIDTH = 16  # bytes of a chunk or of its terms, with the space after them
_SLOT_BITS = 18
_STRETCH = 32_000  # bytes looked up at once, so that the arrays stay in the processor's cache
# Row n keeps the first n bytes.
_MASKS = np.frombuffer(b"".join((b"\xff" * count).ljust(_WIDTH, b"\0") for count in range(_WIDTH + 1)), "<u8")
_MIX = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_GAP = b"\x01"  # stands for terms that are too long for the table


class TermTable:
    """A cache in front of `terms_of`. Each chunk has one slot, and the latest to ask for it has it."""

    def __init__(self, terms_of: Callable[[bytes], bytes]) -> None:
        self._terms_of = terms_of
        self._slots = np.zeros((2**_SLOT_BITS, 4), "<u8")  # a chunk and its terms, each padded with zeros

    def terms(self, text: bytes) -> bytes:
        """The same as `b" ".join(map(terms_of, text.split()))`. The text has spaces, but no control characters."""
        stretches, start = [], 0
        while (end := text.find(b" ", start + _STRETCH)) > 0:
            stretches.append(self._look_up(text[start:end]))
            start = end
        return b"".join([*stretches, self._look_up(text[start:])])[:-1]

    def _look_up(self, text: bytes) -> bytes:
        """Each chunk's terms with a space after them."""
        data = b"".join((b" ", text, b" " * _WIDTH))
        blank = np.frombuffer(data, np.uint8) == ord(" ")
        edges = (blank[:-1] != blank[1:]).nonzero()[0] + 1
        starts, ends = edges[::2], edges[1::2]
        windows = np.ndarray(len(data) - _WIDTH + 1, f"V{_WIDTH}", data, strides=(1,))
        keys = windows[starts].view("<u8").reshape(-1, 2)
        keys &= _MASKS.reshape(-1, 2).take(ends - starts, axis=0, mode="clip")
        slots = ((keys[:, 0] * _MIX[0] + keys[:, 1] * _MIX[1]) >> np.uint64(64 - _SLOT_BITS)).astype(np.intp)
        rows = self._slots.take(slots, axis=0)
        missing = ((rows[:, 0] != keys[:, 0]) | (rows[:, 1] != keys[:, 1])).nonzero()[0]

        spans = zip(starts[missing].tolist(), ends[missing].tolist(), strict=True)
        found = [self._terms_of(data[start:end]) + b" " for start, end in spans]
        fitted = b"".join([(terms if len(terms) <= _WIDTH else _GAP).ljust(_WIDTH, b"\0") for terms in found])
        rows[missing] = np.hstack([keys[missing], np.frombuffer(fitted, "<u8").reshape(-1, 2)])
        # A chunk that fills its key may go on beyond it.
        whole = missing[(ends[missing] - starts[missing] < _WIDTH) & (rows[missing, 2] != ord(_GAP))]
        self._slots[slots[whole]] = rows[whole]

        pieces = rows.view(f"V{_WIDTH}")[:, 1].tobytes().translate(None, b"\0").split(_GAP)
        too_long = [terms for terms in found if len(terms) > _WIDTH]
        return b"".join(map(bytes.__add__, pieces, [*too_long, b""]))
