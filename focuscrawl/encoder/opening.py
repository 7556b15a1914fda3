"""What the encoder reads of a page. A token costs about 0.2 ms, and a page says early what it is about."""

import regex

from focuscrawl.records import Page

TOKENS = 40
_ENGLISH_TOKENS = 30  # without fillers and punctuation, these say as much
_START_CHARACTERS = 480
_META_CHARACTERS = 200
_SHORTEST_REPEAT = 16  # characters; a shorter title is often a mere word of the text
_WORD = regex.compile(r"[^\s\p{P}]+#?")  # as in C#
_FILLER_WORDS = """a an the this that these those is are was were be been being has have had
it its you your we our i my s t ll re ve"""
# A lone capital may name something, as in vitamin A.
_FILLERS = {*_FILLER_WORDS.split(), *(word.title() for word in _FILLER_WORDS.split() if len(word) > 1)}


def opening_of(page: Page) -> tuple[str, int]:
    """Its title, description and first words, and how many tokens of them to read."""
    title, start = page.title[:_START_CHARACTERS], page.text[:_START_CHARACTERS]
    heading, _, rest = start.partition("\n")
    body = f"{page.meta[:_META_CHARACTERS]} {rest if heading in title else start}"
    if page.language not in ("", "en"):
        return f"{title}. {body}", TOKENS
    title, body = (" ".join(_WORD.findall(text)) for text in (title, body))
    if len(title) >= _SHORTEST_REPEAT:
        body = f" {body} ".replace(f" {title} ", " ")
    return f"{title}. {' '.join(word for word in body.split() if word not in _FILLERS)}", _ENGLISH_TOKENS
