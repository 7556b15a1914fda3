"""What a User-Agent says of the crawler: its name, and how to reach its operator."""

import re

AGENT = "focuscrawl"
_CONTACT = re.compile(r"[^\s@()]+@[^\s@()]+\.\w+|https?://\w\S+|\bUser:\S")
_PLACEHOLDER = re.compile(r"(?<![\w.+-])(you|name)@example\.org\b|https://example\.org/me\b", re.IGNORECASE)
_BROWSER_PRODUCTS = re.compile(
    r"mozilla|applewebkit|khtml|gecko|(headless)?chrom(e|ium)|crios|safari|version|mobile|firefox|edg[ea]?|opr|opera"
    r"|presto|trident|msie|build|konqueror|linux|ubuntu|windows|macintosh|android|x11",
    re.IGNORECASE,
)
_LIBRARIES = ("scrapy", "python", "python-requests")  # they name a crawler only if nothing else does
# In this order: after `compatible;`, a product with a version, a bare word outside the parentheses, a bot inside them.
_NAMES = (
    re.compile(r"compatible\s*[;,]\s*(\d*[a-z][\w-]*)", re.IGNORECASE),
    re.compile(r"(?<![^\s(;,])([a-z][\w-]*)/v?\d", re.IGNORECASE),
    re.compile(r"(?<![^\s)])([a-z][\w-]*)(?![^(]*\))(?![^\s(])", re.IGNORECASE),
    re.compile(r"[(;,]\s*([a-z][\w-]*(?:bot|crawler|spider))(?![^\s;,)])", re.IGNORECASE),
)


def product_token(user_agent: str) -> str:
    """The name that robots.txt and meta tags address: `MyBot` of `Mozilla/5.0 (compatible; MyBot/1.0)`."""
    candidates = re.findall(r"^\s*([\w-]+)", user_agent)
    candidates += [name for pattern in _NAMES for name in pattern.findall(user_agent)]
    candidates.sort(key=lambda name: name.lower() in _LIBRARIES)
    return next((name for name in candidates if not _BROWSER_PRODUCTS.fullmatch(name)), AGENT)


def has_contact(user_agent: str) -> bool:
    """The examples in our docs and prompts reach nobody."""
    return bool(_CONTACT.search(_PLACEHOLDER.sub("", user_agent)))
