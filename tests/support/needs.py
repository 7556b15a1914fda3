import os

import pytest


def need(present, what):
    """Skip a test whose server or program is missing. CI has them all, so there it fails instead."""
    if not present:
        (pytest.fail if os.environ.get("TEST_SKIP_NOTHING") else pytest.skip)(f"needs {what}")
