"""Whether a page is a copy of a look-alike. A false match loses a page, so one that says anything of its own is none.

Words alone cannot tell "Print version" from "Sold out", so the URLs decide how much may differ. Only a variant of the
same address may trade words, and only at its edges.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b
from threading import Lock
from urllib.parse import parse_qs, unquote, urlsplit

from cachetools import LRUCache, cached

from focuscrawl.parsing.fingerprint import bands, differ_in_details, is_near, only_adds, surplus
from focuscrawl.parsing.twins import addresses, adds_little, holds, names, says_no_more
from focuscrawl.parsing.urls import key_of, site_of
from focuscrawl.records import Page

_DIGEST = 8  # bytes
_CACHED_WORDS = 150_000
_SEAM = 3  # shingles that an inserted line breaks
_EDGE = 30  # words at either end of a text, where a copy has its own header and footer
_WORD = re.compile(
    r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+|-(?=\d)|[^\w\s!\"'(),\-./:;?\[\]|«·»\u2010-\u2027]"  # symbols count
)
# What differs between two requests for one page. This list can only make a copy of a page that has nothing else new.
_SERVED = r"generated|rendered|served|printed|retrieved|accessed|cached|loaded|server time"
_VIEWS = r"views?|viewed|hits|reads|aufrufe|vues|visitas|просмотр\w*"
_COUNTED = rf"{_VIEWS}|visits?|visitors?|besucher|visites"
_VOLATILE = re.compile(
    rf"\b(?:(?:{_SERVED})\b(?: on| at| in)?:?(?=[^\n]{{0,30}}\d(?:[:./-]\d|\d{{5}}| ?m?s\b))"
    r"(?: (?:[a-z]+,? )?\d[\w:./+-]*,?)+"
    rf"|(?:{_COUNTED})\b\W{{1,3}}(?:number |no\W+)?\d[\d,.]*|(?:request|session|trace|ray)[ -]id\W+[\w-]+)"
    rf"|\d(?:[\d,.]{{0,12}} (?:{_VIEWS})\b"
    r"|[\d./-]{7,9}[t, ]{1,2}\d\d?:\d\d:(?!00)\d\d[\d.]*)"  # in any language; nothing is planned to the second
)
_WITHOUT_PUNCTUATION = bytes.maketrans(b"!\"'(),./:;?[]|", b" " * 14)
_URL_WORD = re.compile(r"[^\W_]+")
_FORM_SWITCH = re.compile(r"\b(?:print\w*|amp|mobile|m|lite)=(?:1|true|yes|on)\b")
_PRINT_WORDS = frozenset({"print", "printable", "friendly", "drucken", "imprimer", "imprimir"})
# Only where they stand alone. In `/kiln-lite` or `/apron-m` they name another thing.
_FORM_WORDS = re.compile(
    r"(?<![^/.?&=])(?:https?:|www|m|mobile|amp|printer(?:[_-]friendly)?|lite|mirror|copy|index|default|html?|php|aspx"
    r"|(?:print[_-])?(?:view|format|output|version|mode))(?![^/.?&=])"
)


def digest_of_details(page: Page) -> bytes:
    path, details = urlsplit(page.url).path, f"{page.meta}\n{page.details}"
    details = details.replace(path, "") if len(path) > 1 else details  # a site that serves any URL may echo it
    plain = _VOLATILE.sub(" ", details.casefold()).encode(errors="replace").translate(_WITHOUT_PUNCTUATION)
    return blake2b(b" ".join(plain.split()), digest_size=_DIGEST).digest()


def bands_of(page: Page) -> list[int]:
    """Keys to look a page up by. A copy almost always shares one with its original."""
    return [*bands(page.fingerprint), *addresses(page)] if page.fingerprint else []


def is_copy(page: Page, original: Page) -> bool:
    if _has_own_details(page, original.url, original.fingerprint):
        return False
    return _is_look_alike_copy(page, original) or _is_twin(page, original)


def _has_own_details(page: Page, original_url: str, original: bytes) -> bool:
    """Only among URLs of one shape. Another edition of a page has other surroundings too."""
    if not differ_in_details(page.fingerprint, original) or _shape(page.url) != _shape(original_url):
        return False
    return not (_is_variant(page.url, original_url) or _is_republished(page, original_url) or names(page, original_url))


def _shape(url: str) -> tuple[int, set[str]]:
    parts = urlsplit(url)
    return parts.path.rstrip("/").count("/"), set(parse_qs(parts.query))


def _is_twin(page: Page, original: Page) -> bool:
    if not page.fingerprint or not have_one_title(page.title, original.title):
        return False
    if page.url == original.url or addresses(page).isdisjoint(addresses(original)):  # the first: replies to a form
        return False
    ours, theirs = (
        [line for line in map(tuple, map(_words, one.text.split("\n"))) if line] for one in (page, original)
    )
    return says_no_more(ours, theirs, may_trade=names(page, original.url) or names(original, page.url))


def have_one_title(title: str, other: str) -> bool:
    return _WORD.findall(title.casefold()) == _WORD.findall(other.casefold())


def _is_look_alike_copy(page: Page, original: Page) -> bool:
    if not is_near(page.fingerprint, original.fingerprint):
        return False
    titles = _words(page.title), _words(original.title)
    ours, theirs = _words(page.text), _words(original.text)
    if _is_variant(page.url, original.url):
        return _share_middle(ours, theirs)
    if _is_republished(page, original.url):
        return (holds(*titles) or holds(*reversed(titles))) and (holds(ours, theirs) or holds(theirs, ours))
    return titles[0] == titles[1] and ours == theirs


def outline(page: Page) -> bytes:
    """What `is_copy_of_outline` needs of an original whose text is elsewhere, as with another worker."""
    return _digest(page.title) + _digest(page.text) + _canonical_key(page) + page.fingerprint


def is_copy_of_outline(page: Page, original_url: str, original: bytes) -> bool:
    title, text, canonical = (original[at * _DIGEST : (at + 1) * _DIGEST] for at in range(3))
    theirs = original[3 * _DIGEST :]
    if _has_own_details(page, original_url, theirs):
        return False
    if page.url != original_url and canonical == _canonical_key(page) and title == _digest(page.title):
        own, lacking, shared = surplus(page.fingerprint, theirs)
        if min(own, lacking) <= _SEAM < max(own, lacking) and adds_little(own - _SEAM, shared + _SEAM):
            return True
    if not is_near(page.fingerprint, theirs):
        return False
    if _is_variant(page.url, original_url):
        return True
    if title != _digest(page.title):
        return False
    return text == _digest(page.text) or (_is_republished(page, original_url) and only_adds(page.fingerprint, theirs))


def _canonical_key(page: Page) -> bytes:
    return key_of(page.canonical_url or page.url).to_bytes(_DIGEST, signed=True)


def _digest(text: str) -> bytes:
    return blake2b(" ".join(_words(text)).encode(errors="replace"), digest_size=_DIGEST).digest()


# A page of a template is held against dozens of its fellows, and mostly the same ones.
@cached(LRUCache(_CACHED_WORDS, lambda words: len(words) + 100), key=str, lock=Lock())
def _words(text: str) -> list[str]:
    return _WORD.findall(_VOLATILE.sub(" ", text.casefold()))


def _address(url: str) -> list[str]:
    """The words of a URL, less those that only choose a form of the page."""
    plain = _FORM_WORDS.sub("", _FORM_SWITCH.sub("", unquote(url).casefold()))
    return [word for word in _URL_WORD.findall(plain) if word not in _PRINT_WORDS]


def _is_variant(url: str, other: str) -> bool:
    """A print version's address may leave words out, as `/print/7` does for `/articles/7`."""
    if _is_for_print(url) == _is_for_print(other):
        return _address(url) == _address(other)
    printed, plain = map(_address, (url, other) if _is_for_print(url) else (other, url))
    return printed[-1:] == plain[-1:] and set(printed) <= set(plain)


def _is_republished(page: Page, original_url: str) -> bool:
    """Such a page may have a line more or less than the original, to say where it is from."""
    if site_of(page.url) != site_of(original_url):
        return True
    return _is_for_print(page.url) != _is_for_print(original_url)


def _is_for_print(url: str) -> bool:
    return re.search(r"[/?&=](?:print|printable|amp|mobile)(?:[/.?&=]|$)", url) is not None


def _share_middle(one: Sequence[str], other: Sequence[str]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    edge = min(_EDGE, len(shorter) // 4)
    return holds(longer, shorter[edge : len(shorter) - edge])
