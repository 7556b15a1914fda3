"""The models on disk: one file of named arrays, which runs no code when it is loaded."""

import logging
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

import numpy as np

from focuscrawl.errors import BadInput
from focuscrawl.relevance.arrays import State

FILE_NAME = "relevance.npz"
VERSION = 1

logger = logging.getLogger(__name__)


class Model(Protocol):
    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


def save_models(directory: Path, models: Mapping[str, Model]) -> None:
    """A reader, or a run after a crash, finds either the old file or the new one. One process writes."""
    arrays = {f"{name}.{part}": array for name, model in models.items() for part, array in model.state().items()}
    directory.mkdir(exist_ok=True)
    draft = directory / f"{FILE_NAME}.tmp"
    try:
        with draft.open("wb") as file:
            np.savez(file, allow_pickle=False, version=np.array(VERSION), **arrays)
        draft.replace(directory / FILE_NAME)
    finally:
        draft.unlink(missing_ok=True)


def load_models(directory: Path, models: Mapping[str, Model]) -> None:
    """Models that the file lacks stay as they are, as do all if it is damaged: they can be learnt again."""
    path = directory / FILE_NAME
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        version = int(arrays["version"])
    except FileNotFoundError:
        return
    except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
        logger.warning("%s is damaged. The models start afresh.", path)
        return
    if version > VERSION:
        raise BadInput(f"{path} has version {version}, and this focuscrawl reads up to {VERSION}. Upgrade focuscrawl.")
    for name, model in models.items():
        prefix = f"{name}."
        if state := {part.removeprefix(prefix): array for part, array in arrays.items() if part.startswith(prefix)}:
            model.restore(state)
