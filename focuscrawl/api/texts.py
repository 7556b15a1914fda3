"""Arguments that take a URL, one text or several."""

import os
from collections.abc import Iterable

from focuscrawl.errors import BadInput
from focuscrawl.parsing.urls import absolute
from focuscrawl.terminal import without_credentials

Text = str | os.PathLike[str]
Texts = Text | Iterable[Text] | None


def texts_of(name: str, given: Texts) -> list[str]:
    items = [] if given is None else given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = []
    for item in items:
        if not isinstance(item, str | os.PathLike):
            raise BadInput(f"{name} must be text or a list of texts, not {type(item).__name__}.")
        texts.append(os.fspath(item))
    return texts


def checked_url(text: str) -> str:
    url = absolute(text.strip()) if isinstance(text, str) else None
    if url is None:
        raise BadInput(f"{without_credentials(str(text))!r} is not an http or https URL.")
    return url
