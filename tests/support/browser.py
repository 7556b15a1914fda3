"""Real headless Chromium, which reaches loopback and a proxy that serves nothing."""

import shutil
from contextlib import contextmanager

import pytest

from tests.support.needs import need
from tests.support.web import Web

PATIENCE_MS = 90_000
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def launched():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with Web() as nowhere, sync_playwright() as playwright:
        arguments = [*_QUIET, f"--proxy-server={nowhere.address}"]  # Chromium never sends loopback to a proxy
        chromium = playwright.chromium.launch(executable_path=chromium_path(), args=arguments)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: while Playwright is up, no other event loop can run in this thread."""
    need(chromium_path(), "Chromium")
    with launched() as browser:
        yield browser


@pytest.fixture
def new_tab(chromium):
    """Opens tabs, with Playwright's options for a context. A script error, a breach of the page's content
    security policy or a dialog in any of them fails the test."""
    contexts, problems = [], []

    def open_tab(**options):
        contexts.append(chromium.new_context(**options))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", problems.append)
        tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert problems == []
