"""Text to words, the same way for relevance and for search."""

import re
import unicodedata

# Thai, Lao, Myanmar, Khmer, kana and Han, less their punctuation. Hangul has spaces, but glues particles to its words.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3007\u3041-\u3096\u30a1-\u30fa"
    "\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
# Accents and vowel signs, which `\w` would take for the end of a word.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0df3"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_RUN = re.compile(f"([{_UNSPACED}]+)|([^\\W{_UNSPACED}](?:[^\\W{_UNSPACED}]+|[{_MARKS}]+)*+)")
_PUNCTUATION = re.compile("[\xa0\u2010-\u2016\u2018-\u2027]")  # often all that keeps a text from being ASCII
_ASCII_BREAKS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


def split_words(text: str) -> list[str]:
    """Runs of letters and digits, in NFKC and lower case. Scripts without spaces give overlapping pairs."""
    spaced = _spaced(text).decode()
    return spaced.split() if spaced.isascii() else _split_further(spaced.split())


def spaced_words(text: str) -> bytes:
    """The same words in UTF-8, with spaces between them."""
    spaced = _spaced(text)
    return spaced if spaced.isascii() else " ".join(_split_further(spaced.decode().split())).encode()


def _spaced(text: str) -> bytes:
    """Translating bytes is several times faster than a regular expression, which is left the few hard pieces."""
    if not text.isascii() and not (text := _PUNCTUATION.sub(" ", text)).isascii():
        # Soft hyphens and the dot that lower-casing leaves of a Turkish İ would split or respell a word.
        text = unicodedata.normalize("NFKC", text).replace("\xad", "").replace("İ", "i").lower()
    return text.encode(errors="replace").translate(_ASCII_BREAKS)


def _split_further(pieces: list[str]) -> list[str]:
    words: list[str] = []
    for piece in pieces:
        if piece.isascii() or (piece.isalpha() and not _HAS_UNSPACED.search(piece)):
            words.append(piece)
            continue
        for unspaced, word in _RUN.findall(piece):
            if len(unspaced) > 1:
                words.extend(map(str.__add__, unspaced, unspaced[1:]))
            else:
                words.append(word or unspaced)
    return words


def has_unspaced(text: str) -> bool:
    """Whether `split_words` cuts some of the text into pairs."""
    return not text.isascii() and _HAS_UNSPACED.search(text) is not None
