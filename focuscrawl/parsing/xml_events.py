"""A forgiving XML reader. A fault costs the element it is in, and no declared entity is ever expanded.

Strict parsers stop at the first bare `&`, and recovering ones drop it with the name after it, which mangles URLs.
"""

import re
from collections.abc import Iterator
from html.entities import html5
from typing import NamedTuple

UNKNOWN = "\ufffd"  # stands for what could not be read

_MARKUP = re.compile(
    r"""<(?: (?P<close>/)? (?:(?P<prefix>[\w.-]++):)? (?P<name>[\w.-]++)
             (?P<attributes> (?: [^<>"']++ | "[^"<]*+" | '[^'<]*+' )*+ ) >
           | !\[CDATA\[ (?P<data>.*?) (?:\]\]>|\Z)
           | !-- .*? (?:-->|\Z)
           | [?!] (?: [^<>"'\[]++ | "[^"]*+" | '[^']*+' )*+ [>\[]?
    )""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)')""")
_REFERENCE = re.compile(r"&(?:#(\d{1,7})|#[xX]([\da-fA-F]{1,6})|([A-Za-z_][\w.-]*+));")


class Tag(NamedTuple):
    name: str  # in lower case, without its prefix
    prefix: str
    attributes: str
    closes: bool
    text: str  # between the tag before and this one


def tags_of(document: str) -> Iterator[Tag]:
    """The start and end tags in order; an empty element gives both."""
    position = 0
    pieces: list[str] = []
    for match in _MARKUP.finditer(document):
        close, prefix, name, attributes, data = match.groups("")
        pieces.append(unescape(document[position : match.start()]) + data)
        position = match.end()
        if name:
            name = name.lower()
            yield Tag(name, prefix, attributes, bool(close), "".join(pieces))
            pieces.clear()
            if attributes.endswith("/") and not close:
                yield Tag(name, prefix, "", True, "")


def attributes_of(tag: Tag) -> dict[str, str]:
    return {name.lower(): unescape(double or single) for name, double, single in _ATTRIBUTE.findall(tag.attributes)}


def unescape(text: str) -> str:
    """Character references and HTML's named characters. A bare `&` stays, and any other entity becomes `UNKNOWN`."""
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(match: re.Match[str]) -> str:
    decimal, hexadecimal, name = match.groups()
    if name:
        return html5.get(name + ";", UNKNOWN)
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code <= 0x10FFFF else UNKNOWN
