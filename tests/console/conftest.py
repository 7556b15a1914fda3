import pytest


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """A console lists ./crawls."""
    monkeypatch.chdir(tmp_path)
