"""Which language's Wikipedia to ask."""

import re
from collections.abc import Sequence

# Letters, and the languages that use them, the likeliest first. The first row that matches decides, so
# kana comes before Han, and letters of one language before the script it shares.
_SCRIPTS = (
    ("[\u3041-\u30ff]", "ja"),
    ("[\uac00-\ud7af]", "ko"),
    ("[\u3400-\u9fff]", "zh ja"),
    ("[ў]", "be"),
    ("[їєґі]", "uk be kk"),
    ("[ђћјљњџ]", "sr mk"),
    ("[\u0400-\u04ff]", "ru uk bg sr be mk kk"),
    ("[\u0370-\u03ff]", "el"),
    ("[\u0530-\u058f]", "hy"),
    ("[\u0590-\u05ff]", "he yi"),
    ("[\u067e\u0686\u0698\u06af\u06a9\u06cc]", "fa ur"),
    ("[\u0600-\u06ff]", "ar fa ur"),
    ("[\u0900-\u097f]", "hi mr ne"),
    ("[\u0980-\u09ff]", "bn"),
    ("[\u0b80-\u0bff]", "ta"),
    ("[\u0e00-\u0e7f]", "th"),
    ("[\u10a0-\u10ff]", "ka"),
)


def wikipedia_api(words: str, languages: Sequence[str]) -> str:
    """Of the languages to keep, the first that suits the words' script; with none given, that script's own."""
    likely = _languages_of_script(words)
    if likely:
        suited = [code for code in languages if code in likely]
    else:
        other_scripts = {code for _, codes in _SCRIPTS for code in codes.split()}
        suited = [code for code in languages if code not in other_scripts]
    language = (*suited, *languages, *likely, "en")[0]
    return f"https://{language}.wikipedia.org/w/api.php"


def _languages_of_script(words: str) -> list[str]:
    # A lone Greek letter among Latin ones is a symbol.
    words = re.sub("(?<![\u0370-\u03ff])[\u0370-\u03ff](?![\u0370-\u03ff])", "", words.lower())
    return next((codes.split() for letters, codes in _SCRIPTS if re.search(letters, words)), [])
