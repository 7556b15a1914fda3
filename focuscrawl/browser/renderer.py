"""Shows one page in the browser until it is quiet, and takes what it then says."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from playwright.async_api import Browser, BrowserContext, Error, Page
from scrapy.http import Response

from focuscrawl.browser.chromium import STOP_SECONDS, Chromium, NoBrowser
from focuscrawl.browser.page_loads import PageLoads, script_cache
from focuscrawl.middlewares.subrequests import Subrequests
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit

POLL_SECONDS = 0.1
QUIET_SECONDS = 0.5  # with no request and no new text, after which a page is done
BLANK_SECONDS = 3.0  # the same for a page with next to no text, which may be waiting on a timer
RESTLESS_SECONDS = 5.0  # without more text, for a page that never stops polling or ticking; twice that if blank
LAST_WORD_SECONDS = 3.0  # to give up its text when its time is over
SOME_TEXT = 200

# A second fence: the browser's flags already leave these without a network.
_WITHOUT_SOCKETS = """
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"])
    delete globalThis[name];
"""
_TEXT_LENGTH = """() => {
    const shadowed = root => [...root.querySelectorAll("*")].flatMap(node => node.shadowRoot ?? []).reduce(
        (sum, tree) => sum + shadowed(tree) + [...tree.children].reduce((own, child) => own + shown(child), 0), 0);
    const shown = node => node?.checkVisibility() ? (node.innerText ?? "").length : 0;
    return document.readyState == "loading" ? -1 : shown(document.body) + shadowed(document);
}"""
# Open shadow trees are written out where they are shown. What is said to browsers without scripts is dropped.
_SNAPSHOT = """limit => {
    const inert = document.implementation.createHTMLDocument("");
    const copy = (node, parent) => {
        if (node.localName == "noscript") return;
        const twin = parent.appendChild(inert.importNode(node, false));
        const slotted = node.localName == "slot" ? node.assignedNodes() : [];
        if (node.localName == "script" && !/json/.test(node.type)) return;
        for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) copy(child, twin);
    };
    const holder = inert.createElement("div");
    copy(document.documentElement, holder);
    const html = holder.innerHTML;
    return html.length > limit ? null : "<!doctype html>" + html;
}"""


class RenderingFailed(Exception):
    """The page is to blame."""


class Interrupted(Exception):
    """The page is not to blame, and is to be fetched again."""


class Rendered(NamedTuple):
    html: str
    moved_to: str
    shortfall: str
    postponed: str


class Renderer(Component):
    def _setup(self, services: Services) -> None:
        assert services.rendering.chromium
        self._options, self._chromium = services.options, Chromium(services.rendering.chromium)
        self._loads_of = partial(
            PageLoads, self._options, services.url_filter, services.accounts, Subrequests(self._crawler), script_cache()
        )
        self._tabs = asyncio.Semaphore(self._options.render_concurrency)

    async def close(self) -> None:
        await self._chromium.close()

    async def render(self, visit: Visit, response: Response) -> Rendered:
        """Raises `RenderingFailed`, `Interrupted` or `NoBrowser`."""
        async with self._tabs:
            for _ in range(2):  # a browser that dies takes innocent pages with it
                self._heed_stop()
                try:
                    browser = await self._chromium.running()
                except NoBrowser:
                    self._heed_stop()  # Ctrl-C also reaches a driver that is only starting
                    raise
                try:
                    return await self._render_in(browser, visit, response)
                except (RenderingFailed, Interrupted):
                    raise
                except Exception as error:  # Playwright raises plain ones when its driver dies
                    if isinstance(error, Error) and browser.is_connected():
                        crashed = "crash" in error.message.lower()
                        raise RenderingFailed("the page crashed" if crashed else "the browser cannot show it") from None
                    await self._chromium.discard(browser)
        raise RenderingFailed("the browser crashed")

    def _heed_stop(self) -> None:
        if self._state.failure or not self._crawler.crawling:
            raise Interrupted("the run ended while it was being rendered")

    async def _render_in(self, browser: Browser, visit: Visit, response: Response) -> Rendered:
        limit = self._options.max_render_seconds
        opening = browser.new_context(
            user_agent=self._crawler.settings["USER_AGENT"], service_workers="block", accept_downloads=False
        )
        context = await asyncio.wait_for(opening, limit + STOP_SECONDS)
        try:
            page = await asyncio.wait_for(context.new_page(), limit + STOP_SECONDS)
            await asyncio.wait_for(_minimise(page), limit + STOP_SECONDS)
            loads = self._loads_of(visit, response)
            loads.main_frame = page.main_frame
            return await self._supervise(asyncio.create_task(self._show(page, loads, visit.entry.url)), loads)
        finally:
            await self._dismiss(browser, context)

    async def _supervise(self, showing: "asyncio.Task[str]", loads: PageLoads) -> Rendered:
        """A page that hangs answers no call, so the clock is watched from outside."""
        try:
            while not (await asyncio.wait([showing], timeout=POLL_SECONDS))[0]:
                self._heed_stop()
                if time.monotonic() > loads.deadline + LAST_WORD_SECONDS:
                    raise RenderingFailed("it hung for longer than FOCUS_MAX_RENDER_SECONDS")
            return Rendered(showing.result(), loads.moved_to, loads.shortfall, loads.postponed)
        finally:
            loads.stop()
            showing.cancel()

    async def _show(self, page: Page, loads: PageLoads, url: str) -> str:
        await page.context.route("**/*", loads.serve)
        await page.context.add_init_script(_WITHOUT_SOCKETS)
        page.on("popup", _close_quietly)
        await page.goto(url, wait_until="commit", timeout=0)
        await _wait_until_quiet(page, loads)
        loads.stop()
        html = await page.evaluate(_SNAPSHOT, self._options.max_render_bytes)
        if not isinstance(html, str) or len(html) > 2 * self._options.max_render_bytes:
            raise RenderingFailed("it grew larger than FOCUS_MAX_RENDER_BYTES")
        return html

    async def _dismiss(self, browser: Browser, context: BrowserContext) -> None:
        try:
            await asyncio.wait_for(context.close(), STOP_SECONDS)
        except Exception:
            await self._chromium.discard(browser)


async def _minimise(page: Page) -> None:
    """Even headless, Chromium draws its tab's spinner, which takes a tenth of a core. The page stays visible."""
    session = await page.context.new_cdp_session(page)
    window = await session.send("Browser.getWindowForTarget")
    await session.send(
        "Browser.setWindowBounds", {"windowId": window["windowId"], "bounds": {"windowState": "minimized"}}
    )


async def _wait_until_quiet(page: Page, loads: PageLoads) -> None:
    length, changed_at, grew_at = -1, time.monotonic(), time.monotonic()
    while time.monotonic() < loads.deadline:
        await asyncio.sleep(POLL_SECONDS)
        if loads.awaits_news and not loads.moved_to:
            continue  # it is not done whatever it shows, and to measure that costs CPU in three processes
        before, length = length, await page.evaluate(_TEXT_LENGTH)
        length = length if isinstance(length, int) else 0  # the page can make any call return anything
        now = time.monotonic()
        if length != before:
            changed_at = now
        if length > before + SOME_TEXT / 10:
            grew_at = now
        if loads.moved_to:
            return
        has_text = length >= SOME_TEXT
        quiet = 0 if loads.busy or length < 0 else now - max(changed_at, loads.active_at)
        if quiet > (QUIET_SECONDS if has_text else BLANK_SECONDS):
            return
        if length >= 0 and now - max(grew_at, loads.news_at) > RESTLESS_SECONDS * (1 if has_text else 2):
            return
    loads.shortfall = loads.shortfall or "it was still loading after FOCUS_MAX_RENDER_SECONDS"


async def _close_quietly(page: Page) -> None:
    with suppress(Error):
        await page.close()
