from pathlib import Path

import pytest

from focuscrawl.config.resolve import open_crawl
from focuscrawl.errors import BadInput


def plan_of(**arguments):
    folder, plan = open_crawl(arguments, shared=False)
    folder.close()
    return plan


def refusal(**arguments):
    """The message, having checked that nothing on disk changed."""
    before = _snapshot()
    with pytest.raises(BadInput) as caught:
        plan_of(**arguments)
    assert _snapshot() == before
    assert "\n" not in str(caught.value)
    return str(caught.value)


def _snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
