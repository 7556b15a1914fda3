"""A focused web crawler on Scrapy. `crawl` makes a collection, and `Collection` opens one."""

from importlib import import_module
from typing import TYPE_CHECKING

from focuscrawl.addon import Addon
from focuscrawl.errors import BadInput, FocusError

if TYPE_CHECKING:
    from focuscrawl.api.collection import Collection
    from focuscrawl.api.crawling import crawl, import_warc
    from focuscrawl.api.results import Hit, Hits
    from focuscrawl.removal.plan import Removal
    from focuscrawl.store.chunks import Chunk
    from focuscrawl.store.fields import StoredPage

__version__ = "0.1.0"
__all__ = [
    "Addon",
    "BadInput",
    "Chunk",
    "Collection",
    "FocusError",
    "Hit",
    "Hits",
    "Removal",
    "StoredPage",
    "crawl",
    "import_warc",
]

# Imported on first use, so that `import focuscrawl` is instant.
_LAZY = {
    "Collection": "api.collection",
    **dict.fromkeys(["crawl", "import_warc"], "api.crawling"),
    "Chunk": "store.chunks",
    "Removal": "removal.plan",
    "StoredPage": "store.fields",
    **dict.fromkeys(["Hit", "Hits"], "api.results"),
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
