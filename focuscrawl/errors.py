"""Failures that reach the user as one message and an exit code, never as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class FocusError(Exception):
    """The work could not be done."""

    exit_code = 1


class BadInput(FocusError):
    """An argument, a setting or a file that the user gave is wrong."""

    exit_code = 2


class DamagedText(FocusError):
    """A stored text cannot be unpacked. SQLite does not notice such damage."""


class Stopped(FocusError):
    """The user stopped a run while it was waiting, so it could not end in the usual way."""

    exit_code = 0


@contextmanager
def as_bad_input(problem: str) -> Iterator[None]:
    """For work on a path that the user named. The system's reason follows the `problem`."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{problem}: {error.strerror}.") from error
