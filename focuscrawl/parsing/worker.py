"""A ParserPool's child process. Its standard input is a pipe that nothing is written to, and closes with the parent."""

import fcntl
import gc
import math
import os
import resource
import signal
from contextlib import suppress
from pathlib import Path
from socket import socket
from typing import Any

from focuscrawl.limits import Limits
from focuscrawl.parsing.channel import Channel
from focuscrawl.parsing.document import parse
from focuscrawl.parsing.sitemaps import read_sitemap
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.records import Outcome, Result

_GRACE_SECONDS = 5


def serve(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _die_with_parent()
    channel = Channel(socket(fileno=descriptor))
    with suppress(EOFError, ConnectionError):
        limits = channel.receive()
        parse("http://localhost/", b"<p>Load the libraries before memory is bounded.")
        _bound_memory(limits.max_parse_bytes)
        gc.freeze()
        gc.set_threshold(100_000)  # a page makes thousands of objects, and no cycles
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the parent reads it only if the start fails
        channel.send("ready")
        while True:
            request = channel.receive()
            # The parent's deadline comes first. This one ends an orphan where SIGIO does not (macOS).
            signal.alarm(min(math.ceil(limits.max_parse_seconds) + _GRACE_SECONDS, 2**30))
            answer = _answer(request, limits)
            signal.alarm(0)
            channel.send(answer)


def _answer(request: Any, limits: Limits) -> object:
    """A Page or a Sitemap, or else the Result that says why there is none."""
    kind, url, body, *details = request
    try:
        if kind == "sitemap":
            return read_sitemap(url, body, limits)
        content_type, headers, agent = details
        page: Any = parse(url, body, content_type, headers=headers, agent=agent, limits=limits)
        page.links = list(zip(*page.links, strict=True))  # columns are several times quicker to send
        return page
    except Unreadable as error:
        return error.result
    except MemoryError:
        return Result(
            Outcome.OVER_LIMIT, f"parsing needs more memory than FOCUS_MAX_PARSE_BYTES ({limits.max_parse_bytes})"
        )
    except Exception as error:  # no page may stop the crawl
        return Result(Outcome.UNREADABLE, f"the parser failed: {error!r}"[:200])


def _die_with_parent() -> None:
    """Have the kernel send SIGIO, which kills, when standard input closes.

    A watching thread could not run while C code holds the GIL, and Linux's parent-death signal follows the thread that
    started the child, not its process.
    """
    for deadly in (signal.SIGIO, signal.SIGALRM):
        signal.signal(deadly, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [deadly])
    with suppress(OSError):
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, fcntl.fcntl(0, fcntl.F_GETFL) | os.O_ASYNC)


def _bound_memory(allowance: int) -> None:
    """Allow that much address space beyond what the libraries have mapped. Only Linux enforces it."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError, OverflowError):
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + allowance, resource.getrlimit(resource.RLIMIT_AS)[1]))
