"""Settings given in the environment."""

import os

PREFIX = "FOCUS_"


def from_environment(name: str) -> str | None:
    """The setting's variable always starts with FOCUS_, so that another program's REDIS_URL is never picked up."""
    return os.environ.get(PREFIX + name.removeprefix(PREFIX)) or None
