"""`focuscrawl ui`: the web console."""

import argparse
import logging
import os
import signal
import socket
import sys
from pathlib import Path

from focuscrawl.cli.support.common import add_setting_flag
from focuscrawl.cli.support.store_settings import Settings
from focuscrawl.errors import BadInput, FocusError
from focuscrawl.folder import holds_crawl

DEFAULT_PORT = 8700
THREADS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, metavar="N", help="default: %(default)s; 0 picks one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a token")
    add_setting_flag(parser, "a setting for the crawls it starts")


def run(args: argparse.Namespace) -> None:
    from waitress.server import create_server

    from focuscrawl.console.access import Access
    from focuscrawl.console.app import MAX_REQUEST_BYTES, create_app
    from focuscrawl.console.context import Console

    settings = Settings(args, "UI_TOKEN", "CONTACT")
    if redis_url := settings.given.get("REDIS_URL"):
        os.environ["FOCUS_REDIS_URL"] = redis_url  # a folder remembers it without the password
    given_token = settings.get("UI_TOKEN")
    access = Access.for_address(args.host, given_token)
    passed_on = [pair for pair in args.set if not pair.startswith(("UI_TOKEN=", "FOCUS_UI_TOKEN="))]
    console = Console(_crawl_dir(args.crawl_dir), passed_on, settings.elastic(), settings.get("CONTACT") or "")
    with _listen(args.host, args.port) as listener:
        host, port = listener.getsockname()[:2]
        app = create_app(console, access, port)
        server = create_server(app, sockets=[listener], threads=THREADS, max_request_body_size=MAX_REQUEST_BYTES)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that has to wait
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        print(address_to_open(host, port, "" if given_token else access.token), flush=True)
        print("The console runs until Ctrl-C. Crawls that it starts go on without it.", file=sys.stderr)
        server.run()


def address_to_open(host: str, port: int, token: str) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/{f'?token={token}' if token else ''}"


def _crawl_dir(given: str | None) -> Path | None:
    if not given:
        return Path() if holds_crawl(Path()) else None
    path = Path(given).expanduser()
    if path.is_file():
        raise BadInput(f"--crawl-dir {path} is a file, not a folder.")
    return path


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise BadInput("--port must be from 0 to 65535.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise FocusError(f"Cannot listen on {host}, port {port}: {reason}.") from error
