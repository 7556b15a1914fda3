"""Which encoder a crawl uses. Its folder remembers, because vectors of two models cannot be compared."""

import logging
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from focuscrawl.database import Database
from focuscrawl.encoder.files import (
    DEFAULT,
    NONE,
    EncoderUnavailable,
    check_runtime,
    download,
    find,
    full_name,
    has_runtime,
)
from focuscrawl.environment import from_environment

if TYPE_CHECKING:
    from focuscrawl.encoder.model import Encoder

logger = logging.getLogger(__name__)

ENCODER_FACT = "encoder"


def encoder_for_crawl(db: Database, setting: str | None, *, may_download: bool = True) -> "Encoder | None":
    """For a run that stores pages: the one that FOCUS_ENCODER names, else the folder's, else the default.

    It is downloaded if need be. If that fails the run goes without, and the next one tries again.
    """
    name = full_name(setting) if setting else db.fact(ENCODER_FACT, DEFAULT)
    if name != NONE and not may_download and has_runtime() and not find(name):
        logger.warning("The sentence encoder is not downloaded, so no page gains a vector. Run `focuscrawl model`.")
        return None
    encoder = None if name == NONE else _load_or_download(name)
    if encoder or name == NONE:
        db.set_fact(ENCODER_FACT, name)
    return encoder


def encoder_of(db: Database | None) -> "Encoder | None":
    """For a command: the folder's, else the one that a crawl would choose. FOCUS_ENCODER=none wins. No download."""
    setting = from_environment("FOCUS_ENCODER")
    name = full_name(setting) if setting else DEFAULT
    if db and name != NONE:
        name = db.fact(ENCODER_FACT, name)
    return _load(name) if name != NONE and has_runtime() and find(name) else None


def _load_or_download(name: str) -> "Encoder | None":
    try:
        check_runtime()
        if not find(name):
            if not Path(name).is_absolute():  # `download` says that such a folder is gone
                logger.info("Downloading the sentence encoder %s. This happens once.", name)
            download(name)
    except EncoderUnavailable as error:
        logger.warning("%s The crawl goes on without it, and may find less. `focuscrawl model` tries again.", error)
        return None
    return _load(name)


@cache
def _load(name: str) -> "Encoder":
    from focuscrawl.encoder.model import Encoder

    return Encoder(find(name) or download(name))
