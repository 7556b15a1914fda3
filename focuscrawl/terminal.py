"""Making untrusted text safe to show."""

import re

# C0 and C1 controls, the bidirectional overrides that reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CREDENTIALS = re.compile(r"(\w+://)[^/\s]*@|([?&]password=)[^&\s]*")


def printable(text: str) -> str:
    """One line that cannot move the cursor or recolour the terminal."""
    return _UNPRINTABLE.sub(" ", text)


def without_credentials(text: str) -> str:
    """Drop `user:password@` and the value of `?password=` from every URL in the text."""
    return _CREDENTIALS.sub(r"\1\2", text) if "@" in text or "password=" in text else text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
