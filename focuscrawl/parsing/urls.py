"""URLs: the form to fetch, the key that finds duplicates, and the host and site they belong to."""

import ipaddress
import re
import string
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import filterfalse
from typing import TYPE_CHECKING
from urllib.parse import quote

from ada_url import join_url, normalize_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

_USERINFO = re.compile(r"^(https?://)[^/]*@")
_NOISE_PARAMETER = re.compile(
    r"""(?: utm_\w* | [gd]clid | gclsrc | [gw]braid | gad_source | fbclid | msclkid | yclid | twclid | ttclid | igshid
          | mc_[ce]id | _ga | _gl | _hsenc | _hsmi | mkt_tok | srsltid | (?:pk|mtm)_(?:campaign|source|medium)
          | phpsessid | jsessionid | aspsessionid\w* | asp\.net_sessionid | cfid | cftoken | oscsid | zenid
        ) (?:=|$)
        # These names also number a conference's sessions or a site's stories, so the value must look like a token.
        | sess(?:ion)?[_-]?id = (?!\d{1,4}$)
        | (?:sid|sess|session) = (?=.*\d) [a-z\d]{16,} $
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SESSION_PARAMETER = re.compile(r";(?:jsessionid|phpsessid|sess(?:ion)?_?id|sid(?==\w{16}))=[^/;&]*", re.IGNORECASE)
_SESSION_SEGMENT = re.compile(r"/\((?:[A-Z]\([\w-]+\))+\)(?=/)")  # ASP.NET without cookies
_ROOT_DOT = re.compile(r"(?<=[^./])\.(?=(?::\d+)?$)")
_SPELLED_TWO_WAYS = re.compile(r"%[0-9A-Fa-f]{2}|[^\w./~:@!$&'()*+,;=?-]", re.ASCII)
# Escaped or not, these mean the same to a server. The delimiters / ? & = ; + do not.
_PLAIN = frozenset(string.ascii_letters + string.digits + "-._~:@!$'()*,")


def absolute(href: str, base: str | None = None) -> str | None:
    """The http(s) URL that a browser would fetch, less fragment and credentials; None if there is none."""
    try:
        url: str = join_url(base, href) if base else normalize_url(href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    url = url.partition("#")[0]
    return _USERINFO.sub(r"\1", url) if "@" in url else url


def canonical(url: str) -> str:
    """One spelling for all URLs of a page. `url` comes from `absolute`. Never fetch the result."""
    origin = origin_of(url)
    rest = url[len(origin) :] or "/"
    if origin.endswith(".") or ".:" in origin:
        origin = _ROOT_DOT.sub("", origin)
    path, _, query = _SPELLED_TWO_WAYS.sub(_one_spelling, rest).partition("?")
    if ";" in path or "(" in path:
        path = _SESSION_SEGMENT.sub("", _SESSION_PARAMETER.sub("", path))
    if not query:
        return origin + path
    query = query.replace("+", "%20").replace("%2F", "/").replace("%3F", "?")
    parts = (part for part in _SESSION_PARAMETER.sub("", query).split("&") if part)
    # By name only: the order of a repeated parameter's values may matter.
    parameters = sorted(filterfalse(_NOISE_PARAMETER.match, parts), key=lambda part: part.partition("=")[0])
    return f"{origin}{path}?{'&'.join(parameters)}" if parameters else origin + path


def _one_spelling(match: re.Match[str]) -> str:
    if len(match[0]) == 1:
        return quote(match[0], errors="replace")
    character = chr(int(match[0][1:], 16))
    return character if character in _PLAIN else match[0].upper()


def key_of(url: str) -> int:
    """A signed 64-bit hash of the canonical URL. Stored folders depend on it."""
    return hash_key(canonical(url).encode())


def hash_key(identity: bytes) -> int:
    return int.from_bytes(blake2b(identity, digest_size=8).digest(), "big", signed=True)


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def host_of(url: str) -> str:
    """The host with its port, if the URL gives one: the unit of politeness."""
    return url.split("/", 3)[2]


def hostname_of(url: str) -> str:
    return _without_port(host_of(url))


def site_of(url: str) -> str:
    return site_of_host(host_of(url))


@lru_cache(maxsize=20_000)
def site_of_host(host: str) -> str:
    """The registered domain; the last two labels under an unknown suffix; an IP address itself."""
    name = _without_port(host)
    try:
        return str(ipaddress.ip_address(name))
    except ValueError:
        if name.count(".") < 2:
            return name
        return suffix_list()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])


def _without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].rstrip(".")


@cache
def suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
