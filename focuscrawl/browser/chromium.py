"""One Chromium for the crawl, started when first needed and replaced when it dies. It has no network."""

import asyncio
import os
import signal
from contextlib import suppress

from playwright.async_api import Browser, Playwright, async_playwright

from focuscrawl.terminal import printable

START_SECONDS = 60.0
STOP_SECONDS = 5.0
_DISABLED_FEATURES = (
    # Chromium draws its own window as web pages, even when headless, which costs a second for each page that we show.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
    # Our list replaces Playwright's. Of that one, these would change a page's requests, or make their own.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect,ThirdPartyStoragePartitioning",
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
    # And these would get in the way of opening and closing pages.
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
)
# Whatever is not answered by us goes to a proxy whose name, like every name and address, does not resolve.
# That holds for WebSockets, workers, prefetches and Chromium's own services alike.
_ARGUMENTS = (
    "--proxy-server=http://no-network.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pings",
    "--disable-gpu",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    "--js-flags=--max-old-space-size=512",
)
# The crawl's own environment holds the secrets of its logins.
_PASSED_ON = ("PATH", "HOME", "TMP", "TEMP", "LANG", "LC_", "XDG_", "LD_", "FONTCONFIG_", "SNAP", "SYSTEMROOT")


class NoBrowser(Exception):
    """Chromium does not start."""


class Chromium:
    def __init__(self, program: str) -> None:
        self._program = program
        self._changing = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._pid: int | None = None
        self._failure = ""

    async def running(self) -> Browser:
        async with self._changing:
            if self._failure:
                raise NoBrowser(self._failure)
            if self._browser is None or not self._browser.is_connected():
                await self._stop()
                try:
                    self._browser = await asyncio.wait_for(self._start(), START_SECONDS)
                except Exception as error:  # Playwright raises plain ones when its driver dies
                    self._failure = _cause(error)
                    raise NoBrowser(self._failure) from error
            return self._browser

    async def discard(self, browser: Browser) -> None:
        """For one that no longer answers."""
        async with self._changing:
            if browser is self._browser:
                self._kill()
                await self._stop()

    async def close(self) -> None:
        async with self._changing:
            await self._stop()

    async def _start(self) -> Browser:
        self._playwright = await async_playwright().start()
        browser = await self._playwright.chromium.launch(
            executable_path=self._program,
            args=_ARGUMENTS,
            env={name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)},
            chromium_sandbox=not _is_root(),  # as root it refuses to start with one
            handle_sigint=False,  # Ctrl-C is for the crawl, which closes the browser in its turn
            handle_sigterm=False,
        )
        session = await browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        self._pid = next(process["id"] for process in processes if process["type"] == "browser")
        return browser

    async def _stop(self) -> None:
        if self._browser and self._browser.is_connected():
            try:
                await asyncio.wait_for(self._browser.close(), STOP_SECONDS)
            except Exception:
                self._kill()
        if self._playwright:
            with suppress(Exception):
                await asyncio.wait_for(self._playwright.stop(), STOP_SECONDS)
        self._playwright = self._browser = self._pid = None

    def _kill(self) -> None:
        if self._pid and self._browser and self._browser.is_connected():
            with suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._pid = None


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _cause(error: Exception) -> str:
    text = str(error)
    if "sandboxing failed" in text or "No usable sandbox" in text:
        return "this system gives it no sandbox"
    if "has been closed" in text:
        return "it exits at once"
    return printable(text.partition("\n")[0])[:200].rstrip(".") or type(error).__name__
