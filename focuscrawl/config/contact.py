"""The operator's contact, which goes into the User-Agent. It is remembered for the user, not for a crawl."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from string import punctuation
from urllib.parse import quote

from focuscrawl.parsing.urls import hostname_of
from focuscrawl.parsing.user_agent import has_contact
from focuscrawl.parsing.user_files.typed_urls import typed_url

_QUESTION = """\
Sites expect a crawler to say who runs it, and Wikipedia may block one that does not.
Your answer is sent to every site in the User-Agent, and remembered in {file}."""
MISSING = (
    "No contact of your own is set, so Wikipedia and other sites may block this crawl. "
    "Set FOCUS_CONTACT to your e-mail address or web page."
)


def is_local(seeds: Sequence[str]) -> bool:
    """A crawl that starts on this machine, such as the tutorial's, is not troubled for a contact."""
    return bool(seeds) and all(url and re.fullmatch(r"localhost|127[\d.]+|::1", hostname_of(url)) for url in seeds)


def as_sent(typed: str) -> str:
    """In ASCII, as a header must be, and with the scheme that a web page is often typed without."""
    contact = " ".join(typed.split())
    if not has_contact(contact):
        contact = typed_url(contact) or contact
    return quote(contact, safe=f" {punctuation}", errors="replace")


def contact_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "focuscrawl", "contact")  # noqa: PTH111


def remembered_contact() -> str:
    try:
        return " ".join(contact_file().read_text("utf-8-sig").split())
    except (OSError, UnicodeError):
        return ""


def remember_contact(contact: str) -> None:
    """An empty one records that the user has been asked. Raises `OSError`."""
    contact_file().parent.mkdir(parents=True, exist_ok=True)
    contact_file().write_text(f"{contact}\n", "utf-8")


def ask_for_contact() -> str:
    """Asks only on a terminal, and only a user who has never been asked."""
    if os.path.exists(contact_file()) or not _is_in_foreground():  # noqa: PTH110
        return ""
    print(_QUESTION.format(file=contact_file()), file=sys.stderr)
    while True:
        print("Your e-mail address or web page (Enter for none): ", end="", file=sys.stderr, flush=True)
        answer = " ".join(sys.stdin.readline().split())
        if not answer or (has_contact(as_sent(answer)) and answer.isprintable()):
            break
        print("Give your own, like name@example.org or https://example.org/me.", file=sys.stderr)
    try:
        remember_contact(answer)
    except OSError as error:
        print(f"It could not be remembered: {error.strerror}.", file=sys.stderr)
    return answer


def _is_in_foreground() -> bool:
    """A job in the background would be suspended if it read from the terminal."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except (AttributeError, OSError):  # no job control
        return True
