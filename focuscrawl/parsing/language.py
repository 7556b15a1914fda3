"""A text's language, from its script and its function words."""

import re
from collections import Counter

from focuscrawl.parsing.function_words import FUNCTION_WORDS
from focuscrawl.parsing.words import split_words

_SAMPLE = 200  # characters, from each of several places
_PLACES = 7
_MIN_HITS = 3
_FEWEST_SIGNS = 3  # of another script, which can be worth enough letters
_KANA = re.compile("[\u3041-\u30ff]")
# The script's usual language, the others written in it, and how many letters of an alphabet one character is worth.
_SCRIPTS = (
    (re.compile("[\u3041-\u30ff\u3400-\u9fff]+"), "zh", ("ja",), 5),
    (re.compile("[\uac00-\ud7a3]+"), "ko", (), 4),
    (re.compile("[\u0400-\u04ff]+"), "ru", ("uk", "bg", "sr", "be", "mk", "kk", "mn", "ky", "tg", "tt"), 2),
    (re.compile("[\u0370-\u03ff]+"), "el", (), 2),
    (re.compile("[\u0600-\u06ff]+"), "ar", ("fa", "ur", "ps", "ug", "ku"), 2),
    (re.compile("[\u05d0-\u05ea]+"), "he", ("yi",), 2),
    (re.compile("[\u0900-\u097f]+"), "hi", ("mr", "ne", "sa"), 2),
    (re.compile("[\u0980-\u09ff]+"), "bn", ("as",), 2),
    (re.compile("[\u0b80-\u0bff]+"), "ta", (), 2),
    (re.compile("[\u0c00-\u0c7f]+"), "te", (), 2),
    (re.compile("[\u0e00-\u0e7f]+"), "th", (), 2),
    (re.compile("[\u0530-\u058f]+"), "hy", (), 2),
    (re.compile("[\u10a0-\u10ff]+"), "ka", (), 2),
)
_PAST_LATIN = re.compile("[\u0370-\u1cff\u3041-\ud7a3]")
_NOT_ASCII_LETTERS = bytes(byte for byte in range(256) if byte > 127 or not chr(byte).isalpha())
_LANGUAGES_OF = {
    word: tuple(language for language, words in FUNCTION_WORDS.items() if word in words)
    for word in frozenset().union(*FUNCTION_WORDS.values())
}
_DECLARED = re.compile(r"\s*([a-z]{2})(?![a-z])")
_RENAMED = {"nb": "no", "nn": "no", "iw": "he", "in": "id", "jp": "ja", "cn": "zh"}


def detect_language(text: str, declared: str = "") -> str:
    """An ISO 639-1 code. The text decides; `declared` (such as `pt-BR`) settles what it leaves open; else empty."""
    match = _DECLARED.match(declared.lower())
    declared = _RENAMED.get(match[1], match[1]) if match else ""
    sample = _sample(text)
    if not sample.isascii() and len(_PAST_LATIN.findall(sample)) >= _FEWEST_SIGNS:
        letters, usual, others = max(
            (sum(map(len, script.findall(sample))) * worth, usual, others) for script, usual, others, worth in _SCRIPTS
        )
        if letters >= max(12, len(sample.encode(errors="replace").translate(None, _NOT_ASCII_LETTERS))):
            return _within_script(sample, letters, usual, others, declared)
    return _by_function_words(sample, declared) or declared


def _sample(text: str) -> str:
    if len(text) <= _PLACES * _SAMPLE:
        return text
    step = len(text) // _PLACES
    return " ".join(text[start : start + _SAMPLE] for start in range(0, step * _PLACES, step))


def _within_script(sample: str, letters: int, usual: str, others: tuple[str, ...], declared: str) -> str:
    if usual == "zh":
        is_japanese = len(_KANA.findall(sample)) * 50 > letters or (declared == "ja" and letters < 200)
        return "ja" if is_japanese else "zh"
    if declared in others and declared not in FUNCTION_WORDS:
        return declared
    # Neighbours share many function words, so a near tie goes to the script's usual language.
    found = _by_function_words(sample, declared if declared in others else usual, among=(usual, *others))
    return found or (declared if declared in others else usual)


def _by_function_words(sample: str, declared: str, among: tuple[str, ...] = ()) -> str:
    hits: dict[str, float] = {}
    words = split_words(sample)
    for word, count in Counter(filter(_LANGUAGES_OF.__contains__, words)).items():
        for language in _LANGUAGES_OF[word]:
            if not among or language in among:
                # One word said often may be a name or a variable.
                hits[language] = hits.get(language, 0) + min((count + 1) / 2, 2.5)
    if not hits:
        return ""
    best = max(sorted(hits), key=hits.__getitem__)
    if hits[best] < max(_MIN_HITS, len(words) / 30):
        return ""
    if hits.get(declared, 0) >= 0.75 * hits[best]:
        return declared
    # A language without a list here shares a few words with some neighbour that has one.
    unlisted = declared and declared not in FUNCTION_WORDS
    return "" if unlisted and best != "en" else best
