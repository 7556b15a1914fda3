"""What a search returns. They are dataclasses, so pandas takes any sequence of them."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str
    snippet: str
    score: float  # comparable only within one search


class Hits(list[Hit]):
    """One stretch of a search's results, best first."""

    def __init__(self, hits: Iterable[Hit] = (), total: int = 0, suggestion: str | None = None) -> None:
        super().__init__(hits)
        self.total = total
        self.suggestion = suggestion  # the query with its unknown words corrected
