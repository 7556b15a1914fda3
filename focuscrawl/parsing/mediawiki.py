"""MediaWiki's markup and URLs: which links lead to articles."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, unquote

from focuscrawl.parsing.urls import absolute, host_of, hostname_of, key_of, origin_of
from focuscrawl.records import Page, Wiki

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

    from focuscrawl.parsing.html.head import Head

# Every wiki knows the English names. The last six are Wikimedia's own.
_NAMESPACES = re.compile(
    r"special|media|(.+ )?talk|user|project|file|image|mediawiki|template|help|category"
    r"|wikipedia|portal|draft|module|timedtext|mos"
)
_WIKIMEDIA = re.compile(
    r"([\w-]+)\.(m\.)?(?:wik(?:ipedia|tionary|ibooks|inews|iquote|isource|iversity|ivoyage|imedia|idata)|mediawiki)\.org"
)
# Other programs on a wiki's host use these parameters too, so they count only in a URL that is plainly the wiki's.
_VIEWS = frozenset({"action", "redirect", "search", "variant"})
_OWN_VIEWS = frozenset({"oldid", "diff", "curid", "veaction", "mobileaction", "printable", "useskin", "uselang"})
_OWN_VALUES = re.compile(
    r"(?:^|&)(?:action=(?:edit|formedit|history|info|raw|render|purge|credits|watch)"
    r"|redirect=no|variant=[a-z]{2}-[a-z]+)(?:&|$)"
)
_VARIANT = re.compile(r"https?://([a-z]+)\.[^/]+/\1(?:-[a-z]+)?/")  # zh.wikipedia.org/zh-tw/ has the same articles
_PREFIX = re.compile(r"(?:^|/)([^\W\d][^/:]*):(?![ _]|//|$)")  # a colon in an article's title has a space after it
# Links of the skin that show what this wiki calls its namespaces.
_NAMESPACE_LINKS = (
    "#ca-talk a, a#ca-talk, #t-whatlinkshere a, #t-specialpages a, #catlinks a, #footer-places-about a, #about a, "
    "#n-help a, a.mw-userlink, a.mw-file-description, .thumb a.image"
)
_HOME_LINKS = "#n-mainpage-description a, #n-mainpage a, a.mw-wiki-logo, a.mw-logo"
_CHROME = ".printfooter, .mw-redirectedfrom, #siteSub, .mw-editsection"
_REFERENCES = "ol.references:not([data-mw-group]), .refbegin, sup.reference"  # a named group holds notes
_TRANSLATION_LINKS = (
    ".interlanguage-link a, a.interlanguage-link-target, #p-lang a[hreflang], link[hreflang], "
    ".mw-pt-languages a[lang]"  # the Translate extension keeps them as subpages, such as /wiki/Kiln/de
)


def is_wiki(url: str, tree: "LexborHTMLParser", head: "Head") -> bool:
    classes = (tree.body.attributes.get("class") if tree.body else None) or ""
    if head.has_wiki_text or is_wikimedia(url) or "mediawiki" in classes.split():
        return True
    return any(name == "generator" and content.startswith("MediaWiki") for name, content in head.metas)


def mark_skin(tree: "LexborHTMLParser") -> None:
    """Skins put some lines of their own inside the content. Without them an alias has its article's very text."""
    for node in tree.css(_CHROME):
        node.remove()
    for node in tree.css("#catlinks"):
        node.attrs["role"] = "navigation"


def take_references(tree: "LexborHTMLParser") -> list[tuple[str, str, str]]:
    """Cut an article's citations out of the tree, and return the href, anchor and context of each link in them.

    They are up to half of its text, and speak of journals and dates more than of its subject.
    """
    found = []
    cited = (node.parent for node in tree.css("li > cite.citation"))
    for node in filter(None, (*tree.css(_REFERENCES), *cited)):
        for item in [node] if node.tag == "li" else node.css("li"):
            context = " ".join(item.text().split()[:20])
            found += [
                (link.attributes["href"] or "", " ".join(link.text().split()), context) for link in item.css("a[href]")
            ]
        node.remove()
    return [link for link in found if not link[0].startswith("#")]


def read_wiki(page: Page, tree: "LexborHTMLParser") -> Wiki:
    def links(selector: str) -> Iterator[tuple[str, "LexborNode"]]:
        found = ((absolute(node.attributes.get("href") or "", page.url), node) for node in tree.css(selector))
        return ((url, node) for url, node in found if url)

    translations = {
        key_of(url): node.attributes.get("hreflang") or node.attributes.get("lang") or ""
        for url, node in links(_TRANSLATION_LINKS)
    }
    if own := _WIKIMEDIA.fullmatch(hostname_of(page.url)):
        for link in page.links:
            other = _WIKIMEDIA.fullmatch(hostname_of(link.url))
            if other and other.groups() != own.groups():
                translations[link.key] = "" if other[2] else other[1]
    skin = (url for url, _ in links(_NAMESPACE_LINKS) if host_of(url) == host_of(page.url))
    return Wiki(
        namespaces=sorted(set(filter(None, map(prefix_of, skin)))),
        aliases=[key_of(url) for url, _ in links("a.mw-redirect")],
        translations=translations,
        is_main_page=any(key_of(url) == key_of(page.url) for url, _ in links(_HOME_LINKS)),
    )


def is_wikimedia(url: str) -> bool:
    return ".org" in url and _WIKIMEDIA.fullmatch(hostname_of(url)) is not None


def prefix_of(url: str) -> str:
    """What may be the namespace of the page's title, in lower case. Empty for a plain article."""
    path, _, query = url[len(origin_of(url)) :].partition("?")
    title = parse_qs(query).get("title", [""])[0] if query else ""
    return prefix_in(title or unquote(path))


def prefix_in(title: str) -> str:
    match = _PREFIX.search(title)
    return match[1].replace("_", " ").lower() if match else ""


def is_standard_namespace(prefix: str) -> bool:
    return _NAMESPACES.fullmatch(prefix) is not None


def is_other_view(url: str) -> bool:
    """An edit form, a history, an old revision, a version for print or in another script."""
    path, _, query = url.partition("?")
    names = {name for name, values in parse_qs(query).items() if values != ["view"]} if query else set()
    if names & _OWN_VIEWS or _OWN_VALUES.search(query) or (_VARIANT.match(url) and is_wikimedia(url)):
        return True
    return bool(names & _VIEWS and ("title" in names or "/wiki/" in path or is_wikimedia(url)))
