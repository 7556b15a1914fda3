"""Dates as a page's language writes them, made readable by the patterns for English."""

import re
from contextlib import suppress
from functools import lru_cache

_ENGLISH = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_REGIONS = {"ar": ("ar", "ar_SY", "ar_DZ", "ar_MA"), "sr": ("sr", "sr_Latn")}  # each with its own names


def in_english(text: str, language: str) -> str:
    """With ASCII digits and English months, and all else in its place."""
    text = text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    if language in ("", "en"):
        return text
    pattern, months = _months_of(language)
    return pattern.sub(lambda name: months.get(name[1].lower(), name[0]).ljust(len(name[0])), text) if months else text


@lru_cache(maxsize=64)
def _months_of(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    from babel import Locale, UnknownLocaleError  # many crawls need none

    months: dict[str, str] = {}
    for code in _REGIONS.get(language, [language]):
        with suppress(UnknownLocaleError):
            for context in Locale.parse(code).months.values():
                for number, name in (*context["wide"].items(), *context["abbreviated"].items()):
                    if len(name := name.lower().rstrip(".")) >= 3 and name[0].isalpha():
                        months.setdefault(name, _ENGLISH[number - 1])
    names = "|".join(map(re.escape, sorted(months, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)ב?({names})\.?(?!\w)", re.IGNORECASE), months  # Hebrew joins "in" to the name
