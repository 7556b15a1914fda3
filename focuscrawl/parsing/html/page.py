"""HTML to a Page."""

import re
from itertools import compress

from selectolax.lexbor import LexborHTMLParser

from focuscrawl.limits import Limits
from focuscrawl.parsing.html.boilerplate import Label
from focuscrawl.parsing.html.content import Content, find_content
from focuscrawl.parsing.html.details import bare_pictures_of, details_of
from focuscrawl.parsing.html.head import Head, metas_in
from focuscrawl.parsing.html.held_text import held_markup
from focuscrawl.parsing.html.layout import Anchor, Layout, tidy
from focuscrawl.parsing.html.links import LinkList
from focuscrawl.parsing.html.not_found import says_not_found
from focuscrawl.parsing.html.page_links import LITTLE_TEXT, add_declared, add_shown, follow_refresh, read_alternates
from focuscrawl.parsing.html.tree import tree_of
from focuscrawl.parsing.html.walk import lay_out
from focuscrawl.parsing.markdown.writer import write
from focuscrawl.parsing.mediawiki import is_wiki, mark_skin, read_wiki, take_references
from focuscrawl.parsing.metadata.page import describe
from focuscrawl.parsing.urls import absolute
from focuscrawl.records import Page, Place

MAX_META = 2000  # characters
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #app-root, app-root, [ng-app], [data-reactroot]"
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|requires?|needs?|turn on) javascript|javascript is (?:required|disabled)|^loading\W*$",
    re.IGNORECASE | re.MULTILINE,
)


def parse_html(url: str, markup: bytes, encoding: str, limits: Limits) -> Page:
    """`markup` is UTF-8, and was `encoding`. The page has its declared language, and no fingerprint yet."""
    tree = tree_of(markup)
    head = Head(tree)
    fallback = tree_of("<p>".join(head.fallbacks).encode(), scripting=False) if head.fallbacks else None
    on_wiki = is_wiki(url, tree, head)
    if on_wiki:
        mark_skin(tree)
    citations = take_references(tree) if on_wiki else []
    layout, content = _content(tree, head, fallback)
    base = (absolute(head.base, url) if head.base else None) or url
    links = LinkList(base, limits.max_links_per_page, encoding)
    page = Page(
        url,
        title=tidy(head.title or ""),  # whole at first, as an error page may say so in any part of it
        meta=tidy(" ".join(filter(None, (head.description, head.meta.get("keywords")))))[:MAX_META],
        language=head.language,
        canonical_url=_declared_url(head, "canonical", base),
        amp_url=_declared_url(head, "amphtml", base),
        has_password_form=head.has_password_form,
    )
    fill(page, layout, content.is_text, links)
    add_shown(links, layout, content.is_inside)
    for href, anchor, context in citations:
        links.add(href, anchor, context, Place.LIST, nofollow=True)
    page.links = links.links
    page.details = details_of(layout, content.is_text)
    page.bare_pictures = bare_pictures_of(layout, content.is_text)
    page.says_not_found = says_not_found(page)
    describe(page, head, layout, content, base)
    add_declared(links, head, page.title)
    read_alternates(page, head, base)
    hidden_metas = metas_in(fallback) if fallback else []
    follow_refresh(page, head, dict(hidden_metas).get("refresh", ""), base, links)
    page.meta_tags = head.metas + hidden_metas
    page.links, page.links_over_limit = links.links, links.over_limit
    page.empty_shell = _is_shell(page, head, tree)
    if not page.text and not page.empty_shell and not page.refresh_url:  # boilerplate is all there is
        fill(page, layout, [line.box.label is not Label.HIDDEN for line in layout.lines], links)
    page.wiki = read_wiki(page, tree) if on_wiki else None
    return page


def fill(page: Page, layout: Layout, keep: list[bool], links: LinkList) -> None:
    """Give the page these lines as its content."""
    page.text, page.markdown, page.headings = write(layout, keep, links.url_of)
    page.emphasis = tidy(" ".join(text for line, text in layout.emphasis if line < len(keep) and keep[line]))


def _declared_url(head: Head, relation: str, base: str) -> str:
    href = head.href(relation)
    return (absolute(href, base) if href else None) or ""


def _content(tree: LexborHTMLParser, head: Head, fallback: LexborHTMLParser | None) -> tuple[Layout, Content]:
    layout = lay_out(tree.body)
    if layout.anchors and not any(layout.sizes):  # a page that is nothing but a menu
        layout = lay_out(tree.body, skim_menus=False)
    content = find_content(layout, head)
    shown = sum(compress(layout.sizes, content.is_text))
    # Some forums and most framesets have all their text in the fallback; elsewhere it is a plea to turn scripts on.
    spare = lay_out(fallback.body if fallback else None)
    offered = sum(len(line.text) for line in spare.lines if "javascript" not in line.text.lower())
    unused = [spare]
    if shown < LITTLE_TEXT and offered > (2 * LITTLE_TEXT if shown else LITTLE_TEXT / 2 if tree.body else 0):
        unused, layout, content = [layout], spare, find_content(spare, head)
    elif shown < 2 * LITTLE_TEXT and (markup := held_markup(tree, head)):
        held = lay_out(tree_of(markup.encode(errors="replace")).body)
        if sum(held.sizes) > 2 * shown:
            unused, layout, content = [layout, spare], held, Content([True] * len(held.lines), [True] * len(held.lines))
    for other in unused:
        layout.anchors += [[(one.href, one.text, one.rel)] if isinstance(one, Anchor) else one for one in other.anchors]
    return layout, content


def _is_shell(page: Page, head: Head, tree: LexborHTMLParser) -> bool:
    """Whether next to nothing is there, and there are signs that scripts would fill it in."""
    if page.refresh_url or page.has_password_form or len(page.text) > LITTLE_TEXT / 2 or not head.scripts:
        return False
    if any(link.place not in (Place.NAVIGATION, Place.FRAME) for link in page.links):
        return False
    if not page.text:
        return not any(link.place is Place.FRAME for link in page.links)
    mount_point = tree.css_first(_MOUNT_POINTS)
    if mount_point is not None and not mount_point.text().strip():
        return True
    pleads = any("javascript" in fallback.lower() for fallback in head.fallbacks) and len(page.text) < 30
    return pleads or _ASKS_FOR_SCRIPTS.search(page.text) is not None
