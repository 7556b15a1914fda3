"""What an element's tag, role, class and id say about it. A label is a suspicion, which `main_text` weighs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise, product

from focuscrawl.parsing.html.memo import Memo

Attributes = Mapping[str, str | None]


class Label(IntEnum):
    """Where a class has the words of several, the first of these counts."""

    BODY = 1  # of an article
    HIDDEN = 2
    COMMENTS = 3  # readers'
    PROMOTION = 4  # sharing, advertising, sign-up and the like
    CHROME = 5  # header, footer or menu
    SIDEBAR = 6  # beside the content, or an inset within it
    TRIMMING = 7  # bylines and teasers: left out of an article, but content on other pages
    MAIN = 8  # the page's main region
    MENU = 9  # navigation, by its tag or role


# Traits, as plain bits: a Flag would be too slow here.
FOLDS, INSET, GUTTER, FORMULA, STACKED, FLEX, AUTHOR, DATE, ICON, NOTE_MARK = (1 << bit for bit in range(10))
LISTING, KEEPS_BREAKS, STRUCK, RAISED, LOWERED, CODE_LINE, UNSEEN = (1 << bit for bit in range(10, 17))


@dataclass(slots=True)
class Names:
    """The meaning of a class or an id."""

    label: Label | None = None
    word: str = ""  # the one that gave the label
    traits: int = 0
    words: bytes = b""  # all of them, in lower case and with spaces between


NO_NAMES = Names()
TAG_LABELS = {
    "main": Label.MAIN,
    "nav": Label.MENU,
    "aside": Label.SIDEBAR,
    "footer": Label.CHROME,
    "header": Label.CHROME,
    "dialog": Label.HIDDEN,
    "button": Label.PROMOTION,
    "form": Label.TRIMMING,
}
_BY_ROLE = {
    "main": Label.MAIN,
    "navigation": Label.MENU,
    **dict.fromkeys(("banner", "contentinfo", "complementary", "search", "menu", "menubar", "toolbar"), Label.CHROME),
    **dict.fromkeys(("dialog", "alertdialog", "tooltip"), Label.HIDDEN),
}
_BODY_PARTS = ("body", "content", "text")
# Single words and pairs of words.
_LABEL_WORDS = {
    Label.BODY: " ".join(map("".join, product(("article", "entry", "post", "story"), ("", "-"), _BODY_PARTS))),
    Label.HIDDEN: """sr-only visually-hidden visuallyhidden screen-reader skip-link skiplink skip-to skipto skip-nav
        skipnav jax-preview print-only tooltiptext tooltip-text tooltip-content popover-content hovercard popuptext
        popup-text popup-content modal-dialog modal-content modal-body modal-overlay modal-backdrop""",
    Label.COMMENTS: "comment comments commentlist commentform commentarea disqus respond",
    Label.PROMOTION: """share sharing sharebar sharedaddy sharebox sharethis sharetools social ad ads advert adverts
        advertisement advertisements advertising adsense dfp sponsored promo promos newsletter newsletters subscribe
        subscription signup sign-up consent gdpr outbrain taboola editsection related relatedposts relatedlinks
        recommended recommendations ticker breaking-news tagcloud tag-cloud
        cookie-banner cookie-notice cookie-bar cookie-law cookies-banner cookies-notice
        cookiebanner cookienotice cookiebar cookieconsent cookiebot onetrust""",
    Label.CHROME: """nav topnav mainnav sidenav subnav docnav sitenav navbar navbox navigation navheader navfooter
        navlinks menu menus topmenu mainmenu submenu menubar sphinxsidebar footer masthead breadcrumb breadcrumbs
        toolbar topbar pagination pager copyright site-header global-header top-header
        app-header modal popup""",
    Label.SIDEBAR: "sidebar side-bar",
    Label.TRIMMING: """credit credits byline author authors bio meta metadata date dateline timestamp tags teaser
        teasers popular trending more-from more-stories more-news read-more read-next gallery slideshow carousel widget
        disclaimer cta player rail""",
}
_TRAIT_WORDS = {
    FOLDS: """accordion collapse collapsible collapsed expandable tab tabs tabpanel tabcontent tabbed faq answer spoiler
        toggle disclosure transcript read-more readmore more-text full-text""",
    INSET: """callout admonition note notes warning tip caution danger important info hint footnote footnotes endnotes
        sidenote infobox factbox example""",
    GUTTER: "linenos lineno linenodiv linenumber linenum line-number line-numbers line-num ln lnt gutter blob-num",
    FORMULA: "math katex mathjax math-jax arithmatex latex tex equation",
    AUTHOR: "author authors byline writer username",
    DATE: "date dateline published posted pubdate timestamp postdate time",
    ICON: "material-icons material-symbols",
    NOTE_MARK: "reference noprint footnote-ref",
    LISTING: "syntaxhighlighter line-container cm-content",
    KEEPS_BREAKS: "pre-line pre-wrap",
    STRUCK: "line-through strikethrough old-price price-old was-price",
}
_WHOLE_NAMES = {
    **dict.fromkeys(("header", "banner"), Names(Label.CHROME, "header")),
    **dict.fromkeys(("hidden", "d-none"), Names(Label.HIDDEN, "hidden")),
    **dict.fromkeys(("d-md-none", "d-lg-none", "md:hidden", "lg:hidden"), Names(Label.HIDDEN, "hidden")),  # for phones
    **dict.fromkeys(("modal", "popup"), Names(Label.HIDDEN, "dialog")),
    "more": Names(traits=FOLDS),
    "line": Names(traits=CODE_LINE),
    **dict.fromkeys(("block", "d-block"), Names(traits=STACKED)),
    **dict.fromkeys(("flex", "d-flex", "grid", "inline-flex"), Names(traits=FLEX)),
}
# Names that tell an element's state or subject, not its job: `has-sidebar`, `tag-advertising`, `md:hidden`.
_INCIDENTAL = re.compile(
    r"(?:tag|category|topic|module|type|format)[-_]|(?:[^-_]*+[-_])*?(?:has|with|without|no|not|is)[-_]"
)
_CAMEL_PART = re.compile(b"[A-Z]*+[^A-Z]*+")
_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))
_GENERATED = re.compile(r"[a-z]{1,3}(?:[A-Z\d]++[a-z]{0,2})+")  # such as `mwAdA`
_SHOWN_WHEN_WIDE = re.compile(r":(?:block|flex|grid|inline|table)|\bd-(?:sm|md|lg|xl)-(?!none)")
_STYLE = re.compile(r"(display|visibility|white-space|vertical-align)\s*:\s*([a-z-]+)")
_STYLE_TRAITS = {
    **dict.fromkeys((("display", "none"), ("visibility", "hidden")), UNSEEN),
    **dict.fromkeys(
        product(["display"], ("block", "flex", "flexbox", "grid", "list-item", "table", "table-row")), STACKED
    ),
    **dict.fromkeys(product(["white-space"], ("pre-line", "pre-wrap")), KEEPS_BREAKS),
    ("white-space", "pre"): LISTING,
    ("vertical-align", "super"): RAISED,
    ("vertical-align", "sub"): LOWERED,
}
_MAX_NAMES = 300  # characters


def _terms() -> dict[object, Names]:
    """By word or pair of words. They are bytes, which are much quicker to split."""
    terms: dict[str, Names] = {}
    for label, listed in _LABEL_WORDS.items():
        terms |= {term: Names(label, term) for term in listed.split()}
    for trait, listed in _TRAIT_WORDS.items():
        for term in listed.split():
            terms.setdefault(term, Names()).traits = trait
    return {tuple(term.encode().split(b"-")) if "-" in term else term.encode(): one for term, one in terms.items()}


_TERMS = _terms()
_ANY_TERM, _ANY_WHOLE_NAME = frozenset(_TERMS), frozenset(_WHOLE_NAMES)
# A word of each term and whole name, which is quicker to rule out than they are.
_SIGNS = frozenset(term[0] if isinstance(term, tuple) else term for term in _TERMS).union(
    name.encode().translate(_LETTERS).split()[-1] for name in _WHOLE_NAMES
)


def looks_of(attributes: Attributes) -> int:
    """The traits that an element's `style` and `hidden` give it."""
    looks = UNSEEN if attributes.get("hidden", "until-found") != "until-found" else 0
    return looks | _traits_of_style[attributes["style"] or ""] if "style" in attributes else looks


@Memo
def _traits_of_style(style: str) -> int:
    style = style.lower()
    struck = STRUCK if "line-through" in style else 0
    return struck + sum({_STYLE_TRAITS.get(rule, 0) for rule in _STYLE.findall(style)})


def names_of_box(tag: str, attributes: Attributes, names: Names) -> Names:
    """`names` are those of its class. A label that comes from the tag, the role or the style has no `word`."""
    label, word, traits, words = names.label, names.word, names.traits, names.words
    looks = looks_of(attributes)
    if looks & UNSEEN:
        return Names(Label.HIDDEN, "", traits | names_in[attributes.get("id") or ""].traits, words)
    if attributes.get("itemprop") == "articleBody":
        label, word = Label.BODY, ""
    elif declared := _BY_ROLE.get(attributes.get("role") or "") or TAG_LABELS.get(tag):
        is_sharper = declared is Label.SIDEBAR and label in (Label.PROMOTION, Label.CHROME)
        label, word = label if is_sharper else declared, ""
    # Elsewhere an id is mostly made from a heading, and says what a section is about.
    elif not label and "id" in attributes and tag in ("div", "ul", "table", "td"):
        by_id = names_in[attributes["id"] or ""]
        words = words or by_id.words
        if by_id.label and "sect" not in (attributes.get("class") or ""):
            label, word = by_id.label, by_id.word
    return Names(label, word, traits | looks & (LISTING | KEEPS_BREAKS), words)


def _spaced(names: str) -> bytes:
    written = names.encode()
    return (written if written.islower() else b" ".join(_CAMEL_PART.findall(written)).lower()).translate(_LETTERS)


@Memo
def names_in(names: str) -> Names:
    """Of a class attribute or an id."""
    names = names[:_MAX_NAMES]
    spaced = _spaced(names)
    words, found = spaced.split(), Names(None, "", 0, spaced)
    if _SIGNS.isdisjoint(words):  # as most are
        return found
    each = names.split()
    if _ANY_TERM.isdisjoint(words) and _ANY_TERM.isdisjoint(pairwise(words)):
        if _ANY_WHOLE_NAME.isdisjoint(each):
            return found
        each = [name for name in each if name in _WHOLE_NAMES]
    for one in map(_meaning_of.__getitem__, each):
        if one is not NO_NAMES and not (one.word == "hidden" and _SHOWN_WHEN_WIDE.search(names)):
            _add(found, one)
    return found


@Memo
def _meaning_of(name: str) -> Names:
    if name in _WHOLE_NAMES:
        return _WHOLE_NAMES[name]
    words = _spaced(name).split()
    terms = [*filter(_ANY_TERM.__contains__, (*words, *pairwise(words)))]
    if not terms or (len(name) < 12 and _GENERATED.fullmatch(name)):
        return NO_NAMES
    if ":" in name or "[" in name or _INCIDENTAL.match(name.lower()) or (b"ad", b"hoc") in pairwise(words):
        return NO_NAMES
    found, body = Names(), None
    for term in terms:
        if _TERMS[term].label is not Label.BODY:
            _add(found, _TERMS[term])
        elif term in (words[-1], tuple(words[-2:])):
            body = Label.BODY
    if not found.label or b"embed" in words or (found.word == "widget" and b"elementor" in words):
        found.label, found.word = body, ""
    return found


def _add(found: Names, one: Names) -> None:
    found.traits |= one.traits
    if one.label and (not found.label or one.label < found.label):
        found.label, found.word = one.label, one.word
