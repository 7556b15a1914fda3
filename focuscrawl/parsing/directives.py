"""What a page asks of crawlers, in robots meta tags and X-Robots-Tag headers."""

import re
from collections.abc import Iterable

from focuscrawl.records import Page

AGENT = "focuscrawl"
_WORD = re.compile(r"([\w.-]+)(\s*:)?")
_TAKE_A_VALUE = frozenset({"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"})


def apply_directives(page: Page, values: Iterable[str]) -> None:
    """Set `noindex` and `nofollow`. Within a value, `name:` addresses what follows to that crawler alone."""
    for value in values:
        for_us, is_argument = True, False
        for word, colon in _WORD.findall(value.lower()):
            if is_argument:  # `max-image-preview: none` forbids nothing
                is_argument = False
            elif colon and word in _TAKE_A_VALUE:
                is_argument = True
            elif colon and not word.isdigit():
                for_us = word in (AGENT, "robots")
            elif for_us:
                page.noindex |= word in ("noindex", "none")
                page.nofollow |= word in ("nofollow", "none")
