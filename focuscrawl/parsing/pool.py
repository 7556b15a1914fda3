"""Parsing in child processes, so that a page that crashes, hangs or bloats a parser costs only itself.

The pools built on `multiprocessing` do not serve: they either fork, which copies the folder's lock, or run the user's
main script again in each child, and their children outlive a killed parent.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from queue import Empty, LifoQueue
from socket import socketpair
from typing import Any

from focuscrawl.errors import FocusError
from focuscrawl.limits import Limits
from focuscrawl.parsing.channel import Channel
from focuscrawl.parsing.sitemaps import Sitemap
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.parsing.user_agent import AGENT
from focuscrawl.records import Link, Outcome, Page, Result

# The parent's import path goes along: Scrapyd's egg is on no path that a new interpreter would find.
_PROGRAM = "import sys; sys.path[:] = sys.argv[2:]; import focuscrawl.parsing.worker as w; w.serve(int(sys.argv[1]))"
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would hand each page's memory back to the kernel, and fault it in again for the next.
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
}
_START_SECONDS = 120
_WAIT_SECONDS = 1.0  # for a busy child, before another is started
# None is started if the child gave so many answers meanwhile, and we needed this share of a core to deal with them.
_MANY_ANSWERS = 10
_BUSY_SHARE = 0.9
_LARGE_BODY = 8 * 2**20  # after one, a child is replaced, to give its memory back


class ParserUnavailable(FocusError):
    """The pool is closed or cannot start a child. It is no fault of the page, which should be tried again."""


class ParserPool:
    """Blocking and thread-safe. Children start when first needed."""

    def __init__(self, limits: Limits, size: int = 2) -> None:
        self._limits = limits
        self._size = size
        self._lock = threading.Lock()
        self._children: list[_Child] = []
        self._idle: LifoQueue[_Child] = LifoQueue()  # the last used has the warmest caches
        self._answers = 0
        self._closed = False

    def parse(
        self, url: str, body: bytes, content_type: str = "", headers: Sequence[tuple[str, str]] = (), agent: str = AGENT
    ) -> Page:
        """`document.parse`. Also raises `Unreadable` when the page breaks the parser."""
        page: Page = self._ask("page", url, body, content_type, headers, agent)
        page.links = list(map(tuple.__new__, repeat(Link), zip(*page.links, strict=True)))
        return page

    def read_sitemap(self, url: str, body: bytes) -> Sitemap:
        sitemap: Sitemap = self._ask("sitemap", url, body)
        return sitemap

    def close(self) -> None:
        """End the children and wait for them. Calls in progress raise `ParserUnavailable`."""
        with self._lock:
            self._closed = True
            for child in self._children:
                child.kill()
            self._children.clear()

    def _ask(self, kind: str, url: str, body: bytes, *more: object) -> Any:
        crashes = 0
        while crashes < 2:  # the first child may have been killed from outside
            child, answer = self._take(), None
            try:
                answer = child.ask((kind, url, body, *more), self._limits.max_parse_seconds)
            except TimeoutError:
                reason = f"parsing took longer than FOCUS_MAX_PARSE_SECONDS ({self._limits.max_parse_seconds:g})"
                raise Unreadable(reason, Outcome.OVER_LIMIT) from None
            except (EOFError, OSError):
                crashes += not self._closed
                continue
            finally:
                is_spent = answer is None or (isinstance(answer, Result) and answer.outcome is Outcome.OVER_LIMIT)
                if is_spent or len(body) >= _LARGE_BODY:
                    child.kill()
                self._answers += 1
                self._idle.put(child)
            if isinstance(answer, Result):
                raise Unreadable(answer.reason, answer.outcome)
            return answer
        raise Unreadable(f"the parser crashed or ran out of memory (status {child.kill()})")

    def _take(self) -> "_Child":
        while True:
            child, running, answers, cpu = None, len(self._children), self._answers, time.process_time()
            with suppress(Empty):
                child = self._idle.get(timeout=_WAIT_SECONDS if running else 0)
            with self._lock:
                if self._closed:
                    raise ParserUnavailable("The parser pool is closed.")
                if child and child.is_alive():
                    return child
                if child:
                    self._children.remove(child)
                has_grown = len(self._children) > running  # another thread has started one, which may be enough
                is_busy = time.process_time() - cpu > _BUSY_SHARE * _WAIT_SECONDS
                is_behind = self._idle.empty() and not (is_busy and self._answers - answers >= _MANY_ANSWERS)
                if len(self._children) < self._size and is_behind and not has_grown:
                    self._children.append(_Child(self._limits))
                    self._idle.put(self._children[-1])


class _Child:
    def __init__(self, limits: Limits) -> None:
        ours, theirs = socketpair()
        self._channel = Channel(ours)
        import_path = [Path(path).absolute() for path in sys.path]
        try:
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _PROGRAM, str(theirs.fileno()), *import_path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    pass_fds=[theirs.fileno()],
                    env=os.environ | _ENVIRONMENT,
                    process_group=0,  # out of reach of Ctrl-C from its first instruction
                )
        except OSError as error:
            raise ParserUnavailable(f"Cannot start a parser process: {error}") from error
        try:
            self.ask(limits, _START_SECONDS)
        except (EOFError, OSError):
            self._process.kill()
            cause = self._process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            raise ParserUnavailable(f"Cannot start a parser process: {cause or f'status {self.kill()}'}") from None

    def ask(self, request: object, seconds: float) -> Any:
        self._channel.send(request)
        return self._channel.receive(seconds)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> int:
        """Safe from any thread, and more than once. Returns the exit status."""
        with self._process:
            self._process.kill()
        return self._process.returncode
