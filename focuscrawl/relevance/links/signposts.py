"""Names that links have on any site, whatever it is about. They are matched by meaning."""

from itertools import accumulate, chain, pairwise

from focuscrawl.relevance.arrays import Array, Signals
from focuscrawl.relevance.reader import Reader

_NAMES = {
    "contents": ("table of contents", "site map", "list of all topics", "browse by category"),
    "a manual": ("documentation", "reference manual", "user guide", "handbook"),
    "a section": ("components", "library of modules", "API reference", "administration", "topics"),
    "an introduction": ("overview", "introduction", "tutorial, getting started", "frequently asked questions"),
    "small print": ("about this site", "contact us", "copyright and license", "privacy policy", "search", "log in"),
    "project news": ("release notes, what's new", "download and install", "report a bug, contribute"),
}
_SPANS = dict(zip(_NAMES, pairwise(accumulate(map(len, _NAMES.values()), initial=0)), strict=True))


class Signposts:
    def __init__(self, reader: Reader) -> None:
        names = list(chain(*_NAMES.values()))
        self.vectors, self.encodings = reader.vectors_of(names), reader.encodings_of(names)


def likeness(names: Array, signposts: Array) -> Signals:
    """Each link's cosine with the nearest signpost of each kind."""
    cosines = signposts @ names.T
    return {f"anchor like {kind}": cosines[start:end].max(axis=0) for kind, (start, end) in _SPANS.items()}
