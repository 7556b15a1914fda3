"""The date on which a page says that it was published."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import compress, pairwise

from focuscrawl.parsing.html.head import Head, is_article_type, listed
from focuscrawl.parsing.html.layout import Layout, tidy
from focuscrawl.parsing.metadata.months import MONTHS, in_english

_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?!\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_MONTH = r"(?<![^\W\d])(?P<month>[^\W\d]{3,12})\.?"
_FORMS = tuple(
    map(
        re.compile,
        (
            rf"(?<!\d){_YEAR}\s?[-/.年년]\s?(?P<month>\d\d?)\s?[-/.月월]\s?(?P<day>\d\d?)(?!\d)",
            rf"{_MONTH} +{_DAY},? {_YEAR}",
            rf"(?<!\d){_YEAR}\. {_MONTH} +{_DAY}(?!\d)",
            rf"{_DAY}[ -](?:of |de )?{_MONTH}[ ,-]+(?:de |năm )?{_YEAR}",
            rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        ),
    )
)
_EITHER_ORDER = re.compile(rf"(?<![\d/])(\d\d?)[/-](\d\d?)[/-]{_YEAR}")
_TIMED = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:(Z|UTC)|([-+]\d\d):?(\d\d))?")
_PARTIAL = re.compile(rf"{_YEAR}(?:[-/](?P<month>0[1-9]|1[0-2]))?")
_HAS_YEAR = re.compile(r"\d\d\d\d")
_NUMBER = re.compile(r"\d{1,4}")
_METAS = """article:published_time og:article:published_time og:published_time article:published published_time
    citation_publication_date citation_date citation_online_date dcterms.issued dc.date.issued dcterms.created
    dc.date.created dcterms.date dc.date parsely-pub-date sailthru.date pubdate publishdate publish-date publish_date
    publication_date datepublished published published-date published_date published_at
    article.published date ms.date""".split()  # noqa: SIM905 - a list literal would take a line for each
_OTHER_META = re.compile(r"publish(?:ed)?[-_.]?(?:date|time|at|on)\b|date[-_.]?published").search
_UPDATE = (
    "updated|modifi[eéc]|revised|a[ck]?tuali[sz]|geändert|mise? à jour|aggiorna|bijgewerkt|gewijzigd|uppdater"
    "|opp?dater|güncel|обновл|оновл|更新|수정|تحديث|frissít|módosít|päivit"
)
_OTHER_DATE = r"updat|modif|edited|review|revis|joined|since|deadline|expires|\b(?:when|starts|ends|until|born|died)\b"
_CHANGED = re.compile(f"{_UPDATE}|{_OTHER_DATE}", re.IGNORECASE)
_UPDATED = re.compile(rf"(?:{_UPDATE})\w*\W*(?:(?:on|am|le|el|em|il|op)\W*)?$", re.IGNORECASE)
_PUBLISHED = re.compile(
    r"#1 $|pubb?li(?!c\b)|posted|written|submitted|started by|asked|veröffentlicht|geplaatst|yayın|опубл[иі]ков"
    "|发布|發[布佈]|发表|公開|投稿|입력|نشر|közzét|megjelent|julkais",
    re.IGNORECASE,
)
_BY = re.compile(r"\b[Bb]y [A-Z]|^(?:[Vv]on|[Pp][ao]r|[Dd]oor|[Dd]i|Autor:) [A-Z]|[|·•]")
_IN_ADDRESS = re.compile(r"/(20\d\d[/-]\d\d[/-]\d\d)\b")
_IN_SCRIPT = re.compile(r'datePublished\\*" ?: ?\\*"([^"\\]{8,40})')
_FAR = 40  # lines from either end of the content
_BYLINE = 120  # characters
_BESIDE_DATE = 40  # characters of a byline that does not say what its date is


def iso_date(value: object) -> str:
    """A field that holds a date, in ISO 8601 and as precise as it is. Empty if it holds none."""
    text = tidy(str(value)[:100])
    if timed := _TIMED.match(text):
        zone = "Z" if timed[3] else f"{timed[4]}:{timed[5]}" if timed[4] else ""
        with suppress(ValueError):
            stated = f"{timed[1]}T{timed[2]}{zone}"
            return stated if datetime.fromisoformat(stated).year > 1500 and timed[1] != "1970-01-01" else ""
    if partial := _PARTIAL.fullmatch(text):
        return "-".join(filter(None, partial.groups()))
    return date_in(re.sub(r"^(\d{4})(\d\d)(\d\d)(?:$|T)", r"\1-\2-\3 ", text))[0]


def date_in(text: str, language: str = "") -> tuple[str, int]:
    """The first whole date in a text and where it starts. 03/04/2024 is none, as it could be either of two."""
    if not _HAS_YEAR.search(text):
        return "", 0
    text, found = in_english(text, language), []
    for form in _FORMS if len(_NUMBER.findall(text)) > 1 else ():  # most years stand alone
        for match in form.finditer(text):
            month = int(match["month"]) if match["month"].isdecimal() else MONTHS.get(match["month"].lower(), 0)
            found.append((match.start(), int(match["year"]), month, int(match["day"])))
    for match in _EITHER_ORDER.finditer(text):
        low, high = sorted((int(match[1]), int(match[2])))
        if high > 12 or low == high:
            found.append((match.start(), int(match["year"]), low, high))
    for start, *parts in sorted(found):
        with suppress(ValueError):
            return date(*parts).isoformat(), start
    return "", 0


def published_of(head: Head, layout: Layout, byline: range, inside: Sequence[bool]) -> str:
    """`byline` is the lines in which one may stand. The date of an update counts only if there is no other."""
    declared = next(filter(None, map(iso_date, _declared(head))), "")
    return (
        declared or _in_byline(layout, byline) or _further_off(head, layout, inside) or _updated(head, layout, byline)
    )


def _in_byline(layout: Layout, byline: range) -> str:
    """One that is labelled as that of publication goes before a later element that is merely marked as a date."""
    first = next((at for at in byline if _written(layout, [at], labelled=True)), byline.stop - 1)
    upper = range(byline.start, first + 1)
    return _marked(layout, upper) or _written(layout, upper[-1:], labelled=True) or _written(layout, byline)


def _updated(head: Head, layout: Layout, byline: range) -> str:
    """When this version was published. Not by a footer, which mostly says when the site was built."""
    texts = [layout.lines[number].text for number in byline]
    for above, text in pairwise(["", *texts]):
        if len(text) <= _BYLINE and _HAS_YEAR.search(text):
            found, start = date_in(text, layout.language)
            if found and _UPDATED.search(text[:start] if start else above[: _BESIDE_DATE + 1]):
                return found
    stated = [thing.get("dateModified") for thing in head.things] + [head.meta.get("article:modified_time")]
    return next(filter(None, map(iso_date, stated)), "") if head.is_article else ""


def _declared(head: Head) -> Iterator[object]:
    things = sorted(head.things, key=lambda one: not any(map(is_article_type, map(str, listed(one.get("@type"))))))
    yield from (value for thing in things for value in listed(thing.get("datePublished")))
    yield from (head.meta[name] for name in _METAS if name in head.meta)
    yield from (value for name, value in head.metas if _OTHER_META(name))
    yield from (value for source in head.broken_json for value in _IN_SCRIPT.findall(source)[:1])
    for name in ("datePublished", "dateCreated"):
        nodes = head.properties.get(name, [])
        for node in nodes[:1] if head.is_article or head.is_discussion or len(nodes) == 1 else ():
            yield node.attributes.get("content") or node.attributes.get("datetime") or node.text()
    yield from (thing["dateCreated"] for thing in things if "dateCreated" in thing)


def _marked(layout: Layout, numbers: Sequence[int]) -> str:
    """The first date among these lines whose element says that it is one."""
    for number, node in layout.dates:
        if number in numbers and len(line := layout.lines[number].text) <= 2 * _BYLINE:
            text = tidy(node.text(separator=" ")[:500])[:_BYLINE]
            written, start = date_in(text, layout.language)
            found = iso_date(node.attributes.get("datetime") or "") or written
            before = f"{line.partition(text[:12] or line[:1] or ' ')[0][-20:]} {text[:start]}"
            if found and not _CHANGED.search(before):
                return found
    return ""


def _written(layout: Layout, numbers: Sequence[int], *, labelled: bool = False) -> str:
    for number in numbers:
        text = layout.lines[number].text
        if len(text) <= _BYLINE and _HAS_YEAR.search(text):
            found, start = date_in(text, layout.language)
            if not found:
                continue
            above = layout.lines[number - 1].text if number and not start else ""
            is_label = len(above) <= 20 or above.lower().startswith(("written by", "posted by"))
            before = above if is_label and not start else text[max(start - 25, 0) : start]
            is_byline = _PUBLISHED.search(before) or (not labelled and (len(text) <= _BESIDE_DATE or _BY.search(text)))
            if is_byline and not _CHANGED.search(before):
                return found
    return ""


def _further_off(head: Head, layout: Layout, inside: Sequence[bool]) -> str:
    """A date that is labelled as that of publication, that is in the page's own address, or that a script is given."""
    numbers = list(compress(range(len(inside)), inside))
    if found := _written(layout, numbers[:_FAR] + numbers[_FAR:][-_FAR:], labelled=True):
        return found
    # Outside the content such a label may be a teaser's, unless it is the only one.
    dated = [at for at, size in enumerate(layout.sizes) if size <= _BYLINE and "20" in layout.lines[at].text]
    anywhere = {_written(layout, [at], labelled=True) for at in dated} - {""}
    if len(anywhere) == 1:
        return anywhere.pop()
    if address := _IN_ADDRESS.search(head.href("canonical") or head.meta.get("og:url", "")):
        return iso_date(address[1])
    if head.is_discussion or head.is_article:
        scripts = (text for script in head.scripts if "datePublished" in (text := script.text()))
        given = {iso_date(value) for text in scripts for value in _IN_SCRIPT.findall(text)}
        return given.pop() if len(given) == 1 else _marked(layout, numbers[:_FAR] + numbers[-_FAR // 4 :])
    return ""
