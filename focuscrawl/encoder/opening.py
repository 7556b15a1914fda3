"""What the encoder reads of a page. A token costs about 0.2 ms, and a page says early what it is about."""

import regex

from focuscrawl.records import Page

TOKENS = 40
_ENGLISH_TOKENS = 28  # without fillers and punctuation, these say as much
_START_CHARACTERS = 480
_META_CHARACTERS = 200
_SHORTEST_REPEAT = 16  # characters; a shorter title is often a mere word of the text
_WORD = regex.compile(r"[^\s\p{P}]+#?")  # as in C#
_FILLER_WORDS = """a an the this that these those is are was were be been being has have had
it its you your we our i my s t ll re ve"""
_FILLERS = frozenset(_FILLER_WORDS.split()) | frozenset(_FILLER_WORDS.title().split())


def opening_of(page: Page) -> tuple[str, int]:
    """Its title, description and first words, and how many tokens of them to read."""
    title, start = page.title[:_START_CHARACTERS], page.text[:_START_CHARACTERS]
    heading, _, rest = start.partition("\n")
    body = f"{page.meta[:_META_CHARACTERS]} {rest if heading in title else start}"
    if page.language not in ("", "en"):
        return f"{title}. {body}", TOKENS
    if len(title) >= _SHORTEST_REPEAT:
        body = body.replace(title, " ")
    words = [word for word in _WORD.findall(body) if word not in _FILLERS]
    return f"{' '.join(_WORD.findall(title))}. {' '.join(words)}", _ENGLISH_TOKENS
