"""URLs: the form to fetch, the key that finds duplicates, and the host and site they belong to."""

import ipaddress
import re
from functools import cache, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING

from ada_url import join_url, normalize_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

_USERINFO = re.compile(r"^(https?://)[^/]*@")
_NOISE_PARAMETER = re.compile(r"(utm_\w*|gclid|fbclid|msclkid|phpsessid|jsessionid|sessionid)=", re.IGNORECASE)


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
    path, _, query = url.partition("?")
    parameters = sorted(part for part in query.split("&") if part and not _NOISE_PARAMETER.match(part))
    return f"{path}?{'&'.join(parameters)}" if parameters else path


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
