"""nltk's Snowball stemmers, by language code."""

import importlib
import sys
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType

SNOWBALL_NAMES = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}
# Every suffix that the English stemmer changes ends in one of these.
_ENGLISH_ENDINGS = ("s", "e", "y", "i", "l", "ed", "ing", "ion", "ism", "er", "ator", "ant", "ent", "ic")
# nltk imports these if it can, for parts that we do not use. They take over a second.
_OPTIONAL_FOR_NLTK = ("scipy.stats", "sklearn", "sklearn.feature_extraction", "sklearn.preprocessing")


def stemmer_for(language: str) -> Callable[[str], str]:
    """Words of a language that has no stemmer stay as they are."""
    if language not in SNOWBALL_NAMES:
        return str
    stem: Callable[[str], str] = _snowball().SnowballStemmer(SNOWBALL_NAMES[language]).stem
    return partial(_stem_english, stem) if language == "en" else stem


def _stem_english(stem: Callable[[str], str], word: str) -> str:
    """Many new words are names, and nltk is slow to find that no rule applies."""
    is_plain = word.isalnum() and word.islower()
    return word if is_plain and not word.endswith(_ENGLISH_ENDINGS) else stem(word)


@cache
def _snowball() -> ModuleType:
    if "nltk" in sys.modules:
        return importlib.import_module("nltk.stem.snowball")
    hidden = [name for name in _OPTIONAL_FOR_NLTK if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        return importlib.import_module("nltk.stem.snowball")
    finally:
        # Forget this reduced nltk, so that a spider which imports it gets the whole library.
        for name in [*hidden, *(name for name in sys.modules if name.partition(".")[0] == "nltk")]:
            del sys.modules[name]
