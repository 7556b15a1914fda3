"""nltk's Snowball stemmers, by language code."""

import importlib
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec, module_from_spec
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
    """Importing nltk loads all of it, and SciPy and scikit-learn too: over a second. So its packages are left empty."""
    if "nltk" in sys.modules:
        return importlib.import_module("nltk.stem.snowball")
    try:
        for name in ("nltk", "nltk.stem", "nltk.corpus"):
            spec = find_spec(name)
            assert spec
            sys.modules[name] = module_from_spec(spec)
        vars(sys.modules["nltk.corpus"])["stopwords"] = None  # we have our own
        return importlib.import_module("nltk.stem.snowball")
    except (ImportError, AttributeError):  # a release whose stemmers need more
        pass
    finally:
        # Forget this reduced nltk, so that a spider which imports it gets the whole library.
        for name in [name for name in sys.modules if name.partition(".")[0] == "nltk"]:
            del sys.modules[name]
    return importlib.import_module("nltk.stem.snowball")
