"""A small network's opinion of each line. `benchmarks/train_content.py` trains it.

It was trained on WCXB, the Web Content Extraction Benchmark, (c) 2026 Murrough Foley, CC BY 4.0, and on Zyte's
article-extraction-benchmark, MIT. docs/parsing.md has the sources.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import Any

import numpy as np

from focuscrawl.parsing.html.features import Floats, Vocabulary
from focuscrawl.parsing.html.layout import Layout

FILE_NAME = "content_model.npz"
ARRAYS = ("mean", "scale", "measures", "terms", "bias", "out", "offset")
CLIP = 4  # standard deviations; a page unlike any in training must not give wild answers


class ContentModel:
    """One hidden layer. Its inputs are measures, which it standardises, and the presence of terms."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self.vocabulary = Vocabulary(map(str, arrays["vocabulary"]))
        mean, scale, weights, self._terms, bias, self._out, self._offset = (
            np.asarray(arrays[name], np.float32) for name in ARRAYS
        )
        # Standardising is folded into the weights.
        self._low, self._high = mean - CLIP * scale, mean + CLIP * scale
        self._weights = weights / scale[:, None]
        self._bias = bias - mean @ self._weights

    def log_odds(self, layout: Layout, of_lines: Floats, of_page: Floats) -> Floats:
        """That each line is main content."""
        split, (terms, rows) = len(of_lines), self.vocabulary.present(layout)
        shared = of_page.clip(self._low[split:], self._high[split:]) @ self._weights[split:] + self._bias
        hidden = (terms.astype(np.float32) @ self._terms + shared).take(rows, axis=0)
        hidden += np.minimum(np.maximum(of_lines.T, self._low[:split]), self._high[:split]) @ self._weights[:split]
        result: Floats = np.maximum(hidden, 0, out=hidden) @ self._out + self._offset
        return result


def chances_of(log_odds: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(log_odds / 2)).astype(np.float32)


@cache
def shipped_model() -> ContentModel:
    data = files("focuscrawl.parsing.html").joinpath(FILE_NAME).read_bytes()
    return ContentModel(np.load(BytesIO(data), allow_pickle=False))
