"""Requests and answers between a ParserPool and its child."""

import pickle
import select
from contextlib import suppress
from multiprocessing.connection import Connection
from socket import SO_SNDBUF, SOL_SOCKET, socket
from typing import Any

_BUFFER = 2**21  # bytes; a page that does not fit makes the two processes take turns


class Channel:
    """One message at a time, pickled straight through the socket. `Connection.send` copies a page four more times."""

    def __init__(self, end: socket) -> None:
        with suppress(OSError):  # macOS refuses more than its limit
            end.setsockopt(SOL_SOCKET, SO_SNDBUF, _BUFFER)
        self._end = Connection(end.detach())  # closes itself when it is collected
        self._reader = open(self._end.fileno(), "rb", closefd=False)  # noqa: SIM115
        self._poll = select.poll()
        self._poll.register(self._end, select.POLLIN)

    def send(self, message: object) -> None:
        with open(self._end.fileno(), "wb", closefd=False) as writer:
            pickle.dump(message, writer, pickle.HIGHEST_PROTOCOL)

    def receive(self, seconds: float | None = None) -> Any:
        """Raises `TimeoutError` if no message has begun in time, and `EOFError` if the other end is gone."""
        if seconds is not None and not self._poll.poll(min(seconds, 2**20) * 1000):
            raise TimeoutError
        try:
            return pickle.load(self._reader)
        except pickle.UnpicklingError as error:  # it ended in the middle of one
            raise EOFError from error
