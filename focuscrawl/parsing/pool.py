"""Parsing in child processes, so that a page that crashes, hangs or bloats a parser costs only itself."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from focuscrawl.errors import FocusError
from focuscrawl.limits import Limits
from focuscrawl.parsing import wire
from focuscrawl.parsing.sitemaps import Sitemap
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.records import Outcome, Page

# The parent's import path goes along: Scrapyd's egg is on no path that a new interpreter would find.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; from focuscrawl.parsing.worker import serve; serve(int(sys.argv[1]))"
)
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would hand each page's memory back to the kernel, and fault it in again for the next.
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
}
_START_SECONDS = 120
_PATIENCE_SECONDS = 0.2  # of waiting in the event loop, before a thread takes over
_CHILD_SECONDS = 1.0  # of waiting for a child, before another is started
_BATCH_SECONDS = 5.0
_LARGE_BODY = 8 * 2**20  # after one, a child is replaced, to give its memory back
_SEND_BUFFER = 2**20  # the system may grant less


class ParserUnavailable(FocusError):
    """The pool is closed or cannot start a child. It is no fault of the page, which should be tried again."""


class Unparsed(NamedTuple):
    url: str
    body: bytes
    content_type: str
    robots_header: list[str]


class ParserPool:
    """Blocking and thread-safe. Children start when first needed."""

    def __init__(self, limits: Limits, size: int = 2) -> None:
        self._limits = limits
        self._size = size
        self._changed = threading.Condition()
        self._children: list[_Child] = []
        self._idle: list[_Child] = []
        self._closed = False

    def parse(self, url: str, body: bytes, content_type: str = "", robots_header: Sequence[str] = ()) -> Page:
        """`document.parse`. Also raises `Unreadable` when the page breaks the parser."""
        return wire.unpack_page(self._ask(("page", url, body, content_type, list(robots_header))))

    async def parse_async(self, url: str, body: bytes, content_type: str, robots_header: Sequence[str]) -> Page:
        """`parse` for an asyncio loop. It spares a thread where a child is free and answers quickly."""
        request = ("page", url, body, content_type, list(robots_header))
        child = self._take_idle(sum(map(len, (url, body, content_type, *robots_header))))
        if child:
            try:
                answered = await child.send_and_wait(request)
            except BaseException:
                self._discard(child)
                raise
            if answered:
                return wire.unpack_page(self._ask(request, child))
        return await asyncio.to_thread(lambda: wire.unpack_page(self._ask(request, child)))

    def parse_batch(self, batch: Sequence[Unparsed]) -> list[Page | None]:
        """Small pages in one exchange. None is for `parse` to try: only alone can a page be blamed for a failure."""
        child, packed = self._take(), None
        try:
            seconds = min(self._limits.max_parse_seconds, _BATCH_SECONDS)
            with suppress(EOFError, OSError):
                packed, _ = child.ask(("batch", list(map(tuple, batch))), seconds)
        finally:
            self._give_back(child, packed is not None)
        return [page and wire.unpack_page(page) for page in packed or [None] * len(batch)]

    def read_sitemap(self, url: str, body: bytes) -> Sitemap:
        return wire.unpack_sitemap(self._ask(("sitemap", url, body)))

    def close(self) -> None:
        """End the children and wait for them. Calls in progress raise `ParserUnavailable`."""
        with self._changed:
            self._closed = True
            children, idle, self._idle = list(self._children), self._idle, []
            self._changed.notify_all()
        for child in children:
            child.kill()
        for child in idle:
            self._discard(child)

    def _ask(self, request: Any, sent_to: "_Child | None" = None) -> Any:
        try:
            result, failure = self._exchange(request, sent_to)
        except _Crashed:
            # The child may have been killed from outside, so only a second crash is held against the page.
            try:
                result, failure = self._exchange(request, None)
            except _Crashed as crash:
                raise Unreadable(f"the parser crashed or ran out of memory (status {crash})") from None
        if failure:
            raise Unreadable(failure[0], Outcome(failure[1]))
        return result

    def _exchange(self, request: Any, sent_to: "_Child | None") -> Any:
        child, size = sent_to or self._take(), len(request[2])
        reusable = False
        try:
            answer = child.answer() if sent_to else child.ask(request, self._limits.max_parse_seconds)
            failure = answer[1]
            reusable = size < _LARGE_BODY and not (failure and failure[1] == Outcome.OVER_LIMIT)
            return answer
        except TimeoutError:
            reason = f"parsing took longer than FOCUS_MAX_PARSE_SECONDS ({self._limits.max_parse_seconds:g})"
            raise Unreadable(reason, Outcome.OVER_LIMIT) from None
        except (EOFError, OSError):
            raise (
                ParserUnavailable("The parser pool is closed.") if self._closed else _Crashed(child.kill())
            ) from None
        finally:
            self._give_back(child, reusable)

    def _take_idle(self, size: int) -> "_Child | None":
        """A child that can be sent so much without blocking."""
        with self._changed:
            return self._idle.pop() if self._idle and size < self._idle[-1].room else None

    def _take(self) -> "_Child":
        with self._changed:
            while not self._closed:
                if self._idle:
                    child = self._idle.pop()  # the last used has the warmest caches
                    if child.is_alive():
                        return child
                    self._discard(child)
                elif not self._children:
                    return self._start()
                else:
                    can_grow = len(self._children) < self._size and all(child.is_ready for child in self._children)
                    if not self._changed.wait(_CHILD_SECONDS) and can_grow and self._is_short_handed():
                        return self._start()
        raise ParserUnavailable("The parser pool is closed.")

    def _is_short_handed(self) -> bool:
        return not self._closed and not self._idle and len(self._children) < self._size

    def _start(self) -> "_Child":
        try:
            child = _Child(self._limits)
        except OSError as error:
            raise ParserUnavailable(f"Cannot start a parser process: {error}") from error
        self._children.append(child)
        return child

    def _give_back(self, child: "_Child", reusable: bool) -> None:
        with self._changed:
            if reusable and not self._closed:
                self._idle.append(child)
                self._changed.notify()
                return
        self._discard(child)

    def _discard(self, child: "_Child") -> None:
        child.kill()
        child.release()
        with self._changed:
            self._children.remove(child)
            self._changed.notify()


class _Crashed(Exception):
    """A child ended in the middle of a request, with this exit status."""


class _Child:
    def __init__(self, limits: Limits) -> None:
        self.is_ready = False
        self._limits = limits
        self._channel, theirs = socket.socketpair()
        with suppress(OSError):
            self._channel.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
        self.room = self._channel.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) // 2  # Linux counts its overhead
        with theirs:
            theirs.setblocking(True)
            self._process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, str(theirs.fileno()), *(Path(path).absolute() for path in sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=os.environ | _ENVIRONMENT,
                process_group=0,  # out of reach of Ctrl-C from its first instruction
            )

    def ask(self, request: Any, seconds: float) -> Any:
        if not self.is_ready:
            self._greet()
        deadline = time.monotonic() + seconds
        self._channel.settimeout(max(seconds, 0.001))
        wire.send(self._channel, request)
        return wire.receive(self._channel, deadline)

    async def send_and_wait(self, request: Any) -> bool:
        """Whether the answer has begun to arrive after a moment. If not, `answer` finds out why."""
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        descriptor = self._channel.fileno()
        loop.add_reader(descriptor, woken.set)
        alarm = loop.call_later(min(_PATIENCE_SECONDS, self._limits.max_parse_seconds), woken.set)
        try:
            self._channel.settimeout(self._limits.max_parse_seconds)
            wire.send(self._channel, request)
            await woken.wait()
            self._channel.setblocking(False)
            return bool(self._channel.recv(1, socket.MSG_PEEK))
        except OSError:
            return False
        finally:
            alarm.cancel()
            loop.remove_reader(descriptor)

    def answer(self) -> Any:
        return wire.receive(self._channel, time.monotonic() + self._limits.max_parse_seconds)

    def _greet(self) -> None:
        try:
            wire.send(self._channel, asdict(self._limits))
            wire.receive(self._channel, time.monotonic() + _START_SECONDS)
        except (EOFError, OSError):
            status = self.kill()
            said = self._process.stderr.read().decode(errors="replace").strip() if self._process.stderr else ""
            cause = said.rpartition("\n")[2] or f"it ended with status {status}"
            raise ParserUnavailable(f"Cannot start a parser process: {cause}") from None
        self.is_ready = True

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> int:
        """Safe from any thread, and more than once. Returns the exit status."""
        self._process.kill()
        return self._process.wait()

    def release(self) -> None:
        for stream in (self._channel, self._process.stdin, self._process.stderr):
            if stream:
                stream.close()
