"""Bytes to text. A browser's order holds (byte-order mark, header, meta tag, detection) unless the bytes refute it."""

import re
from collections import Counter
from typing import NamedTuple

from frostwork.encoding import autodetect_encoding, bom_encoding, declared_encoding, decode, resolve_label

UTF8 = "UTF-8"
_SAMPLE = 32_768  # bytes, from the first that is not ASCII
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_ASCII, _HIGH = bytes(range(128)), bytes(range(128, 256))
_PASSAGE = re.compile(rb"[\x80-\xff][^<>\n]{20,}")
_MULTIBYTE = frozenset({"GBK", "Big5", "Shift_JIS", "EUC-JP", "EUC-KR"})
_GLUED = re.compile(r"[a-z][^\x00-\u036f\W][a-z]")
_ISO_2022_JP = re.compile(rb"\x1b\$[B@]")
_FOREIGN_WORD = re.compile(r"[^\W\x00-\u036f]{3,}")
_LATIN = frozenset(
    {"macintosh", *(f"windows-125{n}" for n in (0, 2, 4, 7, 8))}
    | {f"ISO-8859-{n}" for n in (2, 3, 4, 10, 13, 14, 15, 16)}
)
# Encodings that detection reports as a close relative.
_DETECTED_AS = {"KOI8-R": "KOI8-U", "gb18030": "GBK", "ISO-8859-8-I": "windows-1255", "x-mac-cyrillic": "windows-1251"}


class Decoded(NamedTuple):
    text: bytes  # valid UTF-8, which is what the HTML parser reads
    encoding: str  # what it was, by its WHATWG name


def to_utf8(body: bytes, content_type: str = "") -> Decoded:
    labels = [name for label in _CHARSET.findall(content_type)[:4] if (name := resolve_label(label))]
    mark = bom_encoding(body)
    body = body[mark[1] :] if mark else body
    encoding = mark[0] if mark and mark[0] != UTF8 else _wide_encoding(body, labels)
    if not encoding and body.isascii() and not (b"\x1b" in body and _ISO_2022_JP.search(body)):
        return Decoded(body, next(iter(_legacy(labels)), UTF8))
    if not encoding:
        encoding = "ISO-2022-JP" if body.isascii() else _encoding_of(body, labels)
    if encoding:
        return Decoded(decode(body, encoding).encode(), encoding)
    return Decoded(body, UTF8)


def _wide_encoding(body: bytes, labels: list[str]) -> str:
    """UTF-16 without a byte-order mark. A header that claims it for a body without zeros is wrong."""
    start = body[:1024]
    if start[:4].count(0) == 2 and b"<" in start[:2]:
        return "UTF-16BE" if start[0] == 0 else "UTF-16LE"
    return labels[0] if labels and labels[0].startswith("UTF-16") and 0 in start else ""


def _encoding_of(body: bytes, labels: list[str]) -> str:
    """Empty for valid UTF-8, which text in another encoding next to never is."""
    try:
        body.decode()
    except UnicodeDecodeError:
        pass
    else:
        return ""
    first = _NOT_ASCII.search(body)
    start = max(first.start() - 100, 0) if first else 0
    sample = body[start : start + _SAMPLE]
    high_bytes = len(sample.translate(None, _ASCII))
    faults = len(sample) - len(sample.decode(errors="ignore").encode())
    declared = [*labels, declared_encoding(body) or ""]
    if faults <= high_bytes * (0.35 if UTF8 in declared else 0.15):
        return UTF8  # with stray bytes
    return _choose(_legacy(declared), _detected(sample), sample, high_bytes)


def _detected(sample: bytes) -> str:
    """One stray byte rules an encoding out for the detector, so the parts of a longer sample vote."""
    whole = autodetect_encoding(sample.rstrip(_HIGH) if len(sample) == _SAMPLE else sample)
    votes: Counter[str] = Counter()
    for passage in _PASSAGE.findall(sample)[:20]:
        votes[autodetect_encoding(passage)] += len(passage)
    del votes[UTF8]
    favourite, count = votes.most_common(1)[0] if votes else (whole, 0)
    is_clear = count >= 100 and count > 0.6 * votes.total()
    return favourite if is_clear and favourite in _MULTIBYTE and whole not in _MULTIBYTE else whole


def _legacy(encodings: list[str]) -> list[str]:
    return [name for name in encodings if name and not name.startswith(("UTF", "replacement", "x-user", "ISO-2022"))]


def _choose(declared: list[str], guess: str, sample: bytes, high_bytes: int) -> str:
    for encoding in declared:
        if _DETECTED_AS.get(encoding, encoding) == guess:
            return encoding
    for encoding in declared:
        if not _is_refuted(encoding, guess, sample, high_bytes):
            return encoding
    return guess


def _is_refuted(encoding: str, guess: str, sample: bytes, high_bytes: int) -> bool:
    """Detection errs on little text and among Latin alphabets, so it overrules a declaration only on good evidence."""
    text, guessed = decode(sample, encoding), decode(sample, guess)
    faults = text.count("\ufffd") - guessed.count("\ufffd")
    if faults > high_bytes / 20:
        return True
    if guess in _LATIN:
        # Accents read as another script give stray letters, never words of it.
        return encoding not in _LATIN and not _FOREIGN_WORD.search(text) and len(_GLUED.findall(text)) >= 2
    foreign = sum(map(len, _FOREIGN_WORD.findall(guessed)))
    is_mostly_words = foreign * 4 >= high_bytes
    return is_mostly_words and foreign >= (4 if encoding in _LATIN else 16)
