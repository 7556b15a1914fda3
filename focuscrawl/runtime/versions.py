"""Which version of a page a visit saw. Every crawl notes it, so that a refresh can tell what has changed."""

import time

from isal.isal_zlib import crc32

from focuscrawl.records import DOWNLOADED, Outcome, Page, Place, Result
from focuscrawl.runtime.visit import Visit, header_text
from focuscrawl.store.schedule import Schedule, Version

MAX_VALIDATOR = 500  # characters
NO_PAGE = Version(digest=0)


def digest_of(page: Page) -> int:
    """Equal for two pages with the same title, main text, links in any order, and wishes to robots."""
    menu, links = Place.NAVIGATION, 0
    for link in page.links:
        if link.place is menu and "?" in link.url:  # where a log-in token or a cache buster would be
            links += crc32((link.url.partition("?")[0] + link.anchor).encode(errors="replace"))
        else:
            links += link.key
    rest = f"{page.title}\0{links}\0{page.refresh_url}\0{page.noindex}{page.nofollow}{page.says_not_found}"
    if page.opt_outs or page.noarchive or page.expires_at:
        rest += f"{page.opt_outs}{page.noarchive}{page.expires_at}{page.expires_at < time.time()}"
    return crc32(page.text.encode(errors="replace")) << 31 ^ crc32(rest.encode(errors="replace"))


def version_of(visit: Visit) -> Version:
    digest = digest_of(visit.page) if visit.page else None
    if visit.page and visit.page.empty_shell:  # a later run may be able to render it
        return Version(digest)
    if visit.page and visit.page.expires_at:  # a 304 would hide that its date has passed
        return Version(digest)
    return Version(digest, header_of(visit, "Etag"), header_of(visit, "Last-Modified"))


def header_of(visit: Visit, name: str) -> str:
    """Empty unless it is fit to be sent back."""
    text = header_text(visit.headers, name)
    return text if len(text) <= MAX_VALIDATOR and text.isprintable() else ""


def note_first_visit(schedule: Schedule, visit: Visit, result: Result) -> None:
    entry, seen_at = visit.entry, visit.captured_at or time.time()
    if result.outcome in DOWNLOADED or visit.sitemap_summary:
        schedule.add(entry.key, entry.url, seen_at, version_of(visit), is_sitemap=bool(visit.sitemap_summary))
    elif result.outcome is Outcome.SITEMAP and schedule.version(entry.key) is None:
        schedule.add(entry.key, entry.url, seen_at, NO_PAGE, is_sitemap=True)  # so that no refresh asks for it
