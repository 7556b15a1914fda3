"""A topic's name in folders, indexes and keys."""

import unicodedata
from hashlib import blake2b
from itertools import groupby

# File systems and Elasticsearch allow 255 bytes, prefixes and suffixes included.
MAX_NAME_BYTES = 200


def topic_name(words: str) -> str:
    """NFKC and lower case, with each run of other characters than letters and digits as one `-`."""
    folded = unicodedata.normalize("NFKC", words).strip().lower()
    name = "".join("".join(run) if in_word else "-" for in_word, run in groupby(folded, _is_in_word))
    encoded = name.encode()
    if len(encoded) <= MAX_NAME_BYTES:
        return name
    digest = blake2b(encoded, digest_size=4).hexdigest()
    return f"{encoded[: MAX_NAME_BYTES - len(digest) - 1].decode(errors='ignore').rstrip('-')}-{digest}"


def _is_in_word(character: str) -> bool:
    # Indic and Thai vowels are marks, not letters.
    return unicodedata.category(character)[0] in "LNM"
