"""A topic as typed, taken apart: what is wanted, and what is not."""

import re
from typing import NamedTuple

from focuscrawl.parsing.asking import EDGES, subject_of
from focuscrawl.parsing.language import stop_words
from focuscrawl.parsing.words import split_words, stemmer

_QUOTED = re.compile('["\u201c\u201e\u00ab][^"\u201c\u201d\u00bb]+["\u201c\u201d\u00bb]')
_EXCLUSION = re.compile(
    r"""(?:[,;:(\u2013\u2014]|\s-\s|(?<=\w{3})\.\s|[\s,;(]+(?:but\s|and\s(?=not\s)))\s*(?:(?:but|and)\s+)?
        (?:(?:i|we)(?:'m|'re|\s+am|\s+are|\s+do)?\s+)?
        (?:not(?!\s+(?:just|only|merely)\s)|no(?![\s-]code\b)|nothing|don't|without|nicht|ohne|keine?|не|без|pas)\s+
    | [\s,;(]+(?:except(?:\s+for)?|exclud(?:e|ing)|other\s+than|apart\s+from|rather\s+than)\s+
    | [\s,;(]+(?:aber\s+(?:nicht|keine?|ohne)|au(?:ß|ss)er|но\s+не|кроме|mais\s+pas|sauf|pero\s+no|excepto)\s+
    | [\s,]+[-\u2212\u2013](?=\d*[^\W\d]\w|\d+[^\W\d]|[^\W\d][+#]|[^\W\x00-\u2fff]|["\u201c'])
    | [\s,，]*(?:但不包括|不包括|但不要|除了)""",
    re.IGNORECASE | re.VERBOSE,
)
# With no comma, "not" may be part of the subject: "why penguins do not fly", "printer not working".
_BARE_NOT = re.compile(r"(\w+)\s+(not|NOT)\s+(\w+)")
_NOUN = re.compile(r"[A-Z]\w+|\w+[^\Wsu]s")  # a name or a plural
_CONJUNCTION = re.compile(
    r"(?:^|[\s,;]+)(?:(?:(?:and|but)\s+)?not\s+(?:just|only|merely)|but\s+also)\s+"
    r"|\s*[,;、，]\s*(?:(?:and|or|nor)\s+)?|\s+(?:and/or|and|or|nor|&|und|oder|и|или|et|ou)\s+",
    re.IGNORECASE,
)
# "Greek and Roman mythology" and "birds of Africa and Asia" say the shared words only once.
_ADJECTIVES = (
    re.compile(r"\w{3,}(?:an|ese|ish|ic)|greek|french|dutch|swiss|welsh|czech|thai", re.IGNORECASE),
    re.compile(r"\w{3,}(?:ic|al|ar|ive|ous|ern)|ancient", re.IGNORECASE),
)
_LIKE_ADJECTIVES = frozenset("music logic magic traffic plastic arithmetic metal guitar calendar grammar".split())  # noqa: SIM905
_NAME = re.compile(r"(?:the )?[A-Z]\w+(?: [A-Z]\w+)*")
_BEFORE_NAME = re.compile(rf"((?:.* )?[a-z]+ (?:of|in|from) ){_NAME.pattern}")
_REFERS_BACK = re.compile(r"(?:how|why|what|when|where|who)\b.*\b(?:they|them|it)\b")  # "volcanoes and how they form"
_LEFT_OF_EXCLUSION = re.compile(r"\A(?:about|on|want|including|include)\s+|,?\s+please\Z", re.IGNORECASE)


class Wording(NamedTuple):
    text: str  # of what is wanted, with its quotation marks
    excluded: tuple[str, ...] = ()

    @property
    def wanted(self) -> str:
        return _unquoted(self.text)

    @property
    def parts(self) -> list[str]:
        """Of "A and B". A page on either is wanted."""
        return _parts(self.text) or [self.text]

    def __str__(self) -> str:
        wanted = f"pages about {' or '.join(map(repr, self.parts))}"
        return f"{wanted}, but not about {' or '.join(map(repr, self.excluded))}" if self.excluded else wanted


def read_wording(words: str) -> Wording:
    """`X, not Y`, `X but not Y`, `X except Y` and `X -Y` exclude Y. Words in quotation marks are never taken apart."""
    typed = _BARE_NOT.sub(_with_comma, words.strip().replace("\u2019", "'"))
    wanted, *excluded = _split(_EXCLUSION, typed)
    if not any(map(str.isalnum, wanted)):
        return Wording(words)
    phrases: list[str] = []
    for text in excluded:
        inside, closed, after = text.partition(")")
        if closed and "(" not in inside:  # "birds (not owls) and bees"
            text, wanted = inside, wanted + after
        phrases += _parts(subject_of(_LEFT_OF_EXCLUSION.sub("", text.rstrip(EDGES))).strip("'"))
    return Wording(subject_of(wanted) if excluded or " " in wanted else wanted, tuple(dict.fromkeys(phrases)))


def _with_comma(match: re.Match[str]) -> str:
    """Between two things of one kind, as in "cats not dogs", "not" excludes."""
    before, negation, after = match.groups()
    is_quoted = any(quoted.start() < match.start() < quoted.end() for quoted in _QUOTED.finditer(match.string))
    is_noun = not after.isupper() if negation == "NOT" else _NOUN.fullmatch(after)
    are_alike = is_noun or (before.endswith("ing") and after.endswith("ing"))
    excludes = are_alike and not is_quoted and stop_words("en").isdisjoint([before.lower(), after.lower()])
    return f"{before}, not {after}" if excludes else match[0]


def is_rewording(old: str, new: str) -> bool:
    """Whether they ask for things that share a word. If not, the new ones are most likely for another crawl."""
    old, new = read_wording(old).wanted, read_wording(new).wanted
    signs = [set(re.findall("[+#]", words)) for words in (old, new)]  # C++ is not C#
    return signs[0] == signs[1] and bool(_stems(old) & _stems(new))


def _stems(text: str) -> set[str]:
    return {stemmer("en")(word) for word in split_words(text) if word not in stop_words("en")}


def _parts(text: str) -> list[str]:
    parts = [part for part in _split(_CONJUNCTION, text) if any(map(str.isalnum, part))]
    parts[1:] = [part for part in parts[1:] if not _REFERS_BACK.match(part)]
    return list(map(_unquoted, _with_shared_words(parts) if len(parts) > 1 else parts))


def _with_shared_words(parts: list[str]) -> list[str]:
    adjective, _, noun = parts[-1].partition(" ")
    words = [word.lower() for word in (*parts[:-1], adjective)]
    if noun and _LIKE_ADJECTIVES.isdisjoint(words) and any(all(map(kind.fullmatch, words)) for kind in _ADJECTIVES):
        return [*(f"{part} {noun}" for part in parts[:-1]), parts[-1]]
    if (start := _BEFORE_NAME.fullmatch(parts[0])) and all(map(_NAME.fullmatch, parts[1:])):
        return [parts[0], *(start[1] + part for part in parts[1:])]
    return parts


def _split(pattern: re.Pattern[str], text: str) -> list[str]:
    """Only outside quotation marks."""
    masked = _QUOTED.sub(lambda quoted: '"'.ljust(len(quoted[0]), "_"), text)
    cuts = [0, *(at for match in pattern.finditer(masked) for at in match.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _unquoted(text: str) -> str:
    return _QUOTED.sub(lambda quoted: quoted[0][1:-1], text)
