"""Checks for single values. Each takes a string, as arguments arrive, or the typed value of a topic file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from focuscrawl.config.arguments import suggestion
from focuscrawl.config.topic import STRATEGIES
from focuscrawl.errors import BadInput
from focuscrawl.parsing.opt_outs import PURPOSES
from focuscrawl.parsing.urls import absolute, canonical, hostname_of
from focuscrawl.parsing.user_files.typed_urls import QUOTES
from focuscrawl.terminal import without_credentials

_HOST_NAME = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f:]+")
_LANGUAGE = re.compile(r"([a-z]{2})([-_][a-z0-9]+)*")
_LIST_SEPARATORS = re.compile(r"[,;\s]+")
_NO_PATTERN = re.compile(
    r"""^\^ | ^\.\* | \$$ | \\ | /\.\* | \w\| | \|\w | \|\*.    # a regular expression
      | ^! | ^\./ | \{\w[^}]*$ | \[\w-\w\]                      # a shell's or .gitignore's syntax
      | \s[*/] | ;(\*[./]|/)                                    # a list without commas""",
    re.VERBOSE,
)
_WHOLE_FOLDER = re.compile(r"/\**$")
_INDEX_PAGE = re.compile(r"/index\.\w+$")
_RENDER_MODES = ("all", "none", "auto", "1", "0", "true", "false", "yes", "no", "on", "off")
_SHOWN_CHARACTERS = 80


def wrong(name: str, expected: str, value: object) -> BadInput:
    shown = "a table" if isinstance(value, dict) else without_credentials(repr(value))[:_SHOWN_CHARACTERS]
    return BadInput(f"{name} must be {expected}, not {shown}.")


def count(name: str, value: object) -> int:
    # Eighteen digits fit SQLite's integers.
    if not re.fullmatch(r"\+?[0-9]{1,18}", str(value).strip()):
        raise wrong(name, "a whole number, 0 or more", value)
    return int(str(value))


def fraction(name: str, value: object) -> float:
    return _number(name, value, 1, ", such as 0.5")


def weight(name: str, value: object) -> float:
    return _number(name, value, 1000)


def _number(name: str, value: object, most: int, example: str = "") -> float:
    with suppress(ValueError):
        if "_" not in str(value) and 0 <= (number := float(str(value))) <= most:
            return number
    raise wrong(name, f"a number from 0 to {most}{example}", value)


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise wrong(name, "true or false, without quotes", value)
    return value


def yes_or_no(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise wrong(name, "1 or 0", value)
    return word in ("1", "true", "yes", "on")


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong(name, "text in quotes", value)
    return value.strip()


def texts(name: str, value: object) -> list[str]:
    """A list of texts, less the empty ones. One text stands for a list of one."""
    items: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise wrong(name, 'a list of texts, such as ["one", "two"]', value)
    return [item.strip() for item in items if item.strip()]


def phrases(name: str, value: object) -> list[str]:
    """As `texts`, but one text is a list written with commas."""
    return texts(name, value.split(",") if isinstance(value, str) else value)


def table(name: str, value: object, keys: Mapping[str, object] | tuple[str, ...]) -> dict[str, Any]:
    """A table that has no keys but `keys`, whose letter case and hyphens are forgiven."""
    if not isinstance(value, dict):
        raise wrong(name, f"a table with the keys {', '.join(keys)}", value)
    checked = {}
    for written, item in value.items():
        key = written.strip().lower().replace("-", "_")
        if key not in keys:
            raise BadInput(f"Unknown key {written!r} in {name}. {suggestion(key, keys)}")
        if key in checked:
            raise BadInput(f"The key {key!r} stands twice in {name}.")
        checked[key] = item
    return checked


def strategy(name: str, value: object) -> str:
    return _choice(name, value, STRATEGIES)


def purpose(name: str, value: object) -> str:
    return _choice(name, value, PURPOSES)


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    chosen = text(name, value).lower().replace("_", "-")
    if chosen not in choices:
        raise BadInput(f"Unknown {name} {value!r}. {suggestion(chosen, choices)}")
    return chosen


def refresh(name: str, value: str) -> str:
    meanings = {"0": "", "false": "", "no": "", "1": "due", "true": "due", "yes": "due", "due": "due", "all": "all"}
    if value.lower() not in meanings:
        raise wrong(name, "1, all or 0", value)
    return meanings[value.lower()]


def languages(name: str, value: object) -> list[str]:
    codes = []
    for word in _words(name, value, nothing=("all", "*")):
        if not (match := _LANGUAGE.fullmatch(word.lower())):
            raise wrong(name, "two-letter ISO 639-1 codes, such as en,de", word)
        codes.append("no" if match[1] in ("nb", "nn") else match[1])  # as pages are labelled
    return list(dict.fromkeys(codes))


def allowed_domains(name: str, value: object) -> list[str]:
    """A folder's index page, as copied from a browser, stands for the folder."""
    entries = []
    for word in _words(name, value, nothing=("all", "*")):
        entries.append(_INDEX_PAGE.sub("", _part_of_site(name, word)))
        if "/" not in entries[-1] and "?" in canonical(_address(name, word)):  # it would allow the whole site
            raise wrong(name, "domains or paths (a pattern with a query goes in include)", word)
    return list(dict.fromkeys(entries))


def denied_domains(name: str, value: object) -> list[str]:
    words = _words(name, value, nothing=("none",))
    if queries := [word for word in words if "?" in word]:  # without its query it would deny far more
        raise wrong(name, "domains or paths (a pattern with a query goes in exclude)", queries[0])
    return list(dict.fromkeys(_part_of_site(name, word) for word in words))


def patterns(name: str, value: object) -> list[str]:
    found = [pattern for item in phrases(name, value) if (pattern := item.strip(QUOTES))]
    if len(found) == 1 and found[0].lower() == ("all" if name == "include" else "none"):
        return []
    if not found and texts(name, value):
        raise wrong(name, "a list separated by commas", value)
    if unfit := [pattern for pattern in found if _NO_PATTERN.search(pattern)]:
        raise wrong(name, "URL patterns such as */docs/*, with commas between and no wildcard but *", unfit[0])
    return list(dict.fromkeys(found))


def render(name: str, value: object) -> list[str]:
    words = _words(name, value, nothing=("auto",))
    if modes := [word.lower() for word in words if word.lower() in _RENDER_MODES]:
        if len(words) > 1 or modes[0] not in ("all", "none"):
            raise wrong(name, "domain names separated by commas, or one of all, none and auto", value)
        return modes
    return list(dict.fromkeys(_domain(name, word) for word in words))


def _words(name: str, value: object, nothing: tuple[str, ...]) -> list[str]:
    """The items of a list. A word of `nothing` empties it, since an empty argument counts as not given."""
    items = texts(name, value)
    words = [word for item in items for part in _LIST_SEPARATORS.split(item) if (word := part.strip(QUOTES))]
    if items and not words:
        raise wrong(name, "a list separated by commas", value)
    return [] if len(words) == 1 and words[0].lower() in nothing else words


def _domain(name: str, word: str) -> str:
    return hostname_of(_address(name, word))


def _part_of_site(name: str, word: str) -> str:
    url = _address(name, word)
    path = _WHOLE_FOLDER.sub("", re.sub("/{2,}", "/", unquote(urlsplit(url).path)))
    if "*" in path:
        raise wrong(name, "domains or paths (a pattern with * goes in include or exclude)", word)
    if re.search("#[/!].", word):  # an application's route, without which the entry is the whole site
        raise wrong(name, "domains or paths (what follows # never reaches the site)", word)
    return hostname_of(url) + path


def _address(name: str, word: str) -> str:
    address = re.sub(r"^([\w*]+:)?//", "", word).removeprefix("*.").removeprefix(".")
    url = absolute(f"http://{address}") or absolute(f"http://[{address}]") or ""
    host = hostname_of(url) if url and not address.startswith(("/", ".")) else ""
    if not _HOST_NAME.fullmatch(host) or host.endswith((".txt", ".csv")):
        raise wrong(name, "domain names separated by commas, such as example.org", word)
    return url
