"""The names of the months: some that are always known, and those of a page's own language."""

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache

# These are read whatever language a page declares, as templates often declare the wrong one.
_MONTH_NAMES = """
    jan january januar janvier enero gennaio janeiro januari января stycznia ledna ocak січня ianuarie
    feb february februar février febrero febbraio fevereiro februari февраля lutego února şubat лютого februarie
    mar march märz mars marzo março maart марта marca března mart березня marts maret martie mrt
    apr april avril abril aprile апреля kwietnia dubna nisan квітня aprilie
    may mai mayo maggio maio mei мая maja května mayıs травня maj
    jun june juni juin junio giugno junho июня czerwca června haziran червня iunie
    jul july juli juillet julio luglio julho июля lipca července temmuz липня iulie
    aug august août agosto augustus августа sierpnia srpna ağustos серпня augusti agustus
    sep sept september septembre septiembre settembre setembro сентября września září eylül вересня septembrie
    oct october oktober octobre octubre ottobre outubro октября października října ekim жовтня octombrie
    nov november novembre noviembre novembro ноября listopada listopadu kasım листопада noiembrie
    dec december dezember décembre diciembre dicembre dezembro декабря grudnia prosince aralık грудня desember decembrie
"""
MONTHS = {name: at for at, row in enumerate(_MONTH_NAMES.strip().splitlines(), 1) for name in row.split()}
_SHORTENED = {(name[:size], at) for name, at in MONTHS.items() for size in (3, 4, 5)}
_MEANINGS = Counter(name for name, _ in _SHORTENED)
MONTHS = {name: at for name, at in _SHORTENED if _MEANINGS[name] == 1} | MONTHS
_ENGLISH = [row.split()[0] for row in _MONTH_NAMES.strip().splitlines()]
_KNOWN = frozenset("en de fr es it pt nl ru pl cs tr uk ro sv da id zh ja ko".split())  # noqa: SIM905
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_REGIONS = {"ar": ("ar", "ar_SY", "ar_DZ", "ar_MA"), "sr": ("sr", "sr_Latn")}  # each with its own names


def in_english(text: str, language: str) -> str:
    """With ASCII digits and English months, and all else in its place."""
    text = text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    if not language or language in _KNOWN:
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
