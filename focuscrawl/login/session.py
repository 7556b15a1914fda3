"""Keeps one login's session alive, and tells its end from a page that the account may not see.

Both look the same: a 401, or a way to the login page. So a page that was read earlier is asked for again.
If that is now denied too, the session is over. If it is served to us and denied to a stranger, it lives.
"""

import asyncio
import logging
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread

from focuscrawl.frontier.base import Frontier
from focuscrawl.login.accounts import Account
from focuscrawl.login.signs import is_log_in_url, is_same_page
from focuscrawl.login.submit import LoginFailed, log_in
from focuscrawl.middlewares.subrequests import Subrequests, redirect_target, subrequest
from focuscrawl.parsing.document import Unreadable
from focuscrawl.parsing.pool import ParserPool
from focuscrawl.records import Page, Role
from focuscrawl.runtime.failures import describe
from focuscrawl.runtime.state import RunState
from focuscrawl.runtime.visit import Visit, header_text
from focuscrawl.scheduler.throttle import MAX_REST, Throttle
from focuscrawl.terminal import printable

logger = logging.getLogger(__name__)

ANONYMOUS = "focuscrawl_anonymous"  # in a request's meta: send it without credentials
MAX_LOGINS = 3  # in a row, with no page read in between
MAX_DENIALS = 3  # in a row, when nothing shows whether the session lives
DENIAL_DISCOUNT = 0.1
LITTLE_TEXT = 600  # characters; with more, a login form may be only a box beside the content


@dataclass(eq=False)
class LoginSession:
    account: Account
    _subrequests: Subrequests
    _parsers: ParserPool
    _frontier: Frontier
    _throttle: Throttle
    _state: RunState

    def __post_init__(self) -> None:
        self.login_pages = [self.account.login.form] if self.account.login.form else []
        self.session = 0  # counts the logins, so that a late answer to an old session starts no new one
        self._logged_in = not self.account.login.form or len(self.account.jar) > 0
        self._given_up = ""
        self._busy = asyncio.Lock()
        self._fruitless_logins = 0
        self._denials = 0  # since the last page
        self._logged_in_for: set[int] = set()
        self._private_page: str | None = None
        self._untested_pages: deque[str] = deque(maxlen=3)

    def is_login_page(self, url: str) -> bool:
        return is_log_in_url(url) or any(is_same_page(url, page) for page in self.login_pages)

    def offers_login(self, page: Page) -> bool:
        """With a form, or as a short notice that links to one."""
        if page.has_password_form:
            return True
        return len(page.text) < LITTLE_TEXT and any(self.is_login_page(link.url) for link in page.links)

    def note_page(self, url: str, page: Page) -> None:
        self._fruitless_logins = self._denials = 0
        if not self.offers_login(page):
            self._untested_pages.append(url)

    async def admit(self, visit: Visit) -> bool:
        """Whether the visit may go on. If not it is put back, as after reading robots.txt."""
        if self._logged_in and not self._given_up:
            return True
        visit.postpone("the login came first")
        async with self._busy:
            if not (self._logged_in or self._given_up):
                await self._log_in(visit)
        if self._given_up:
            self._set_aside(visit)
        return False

    async def review_denial(self, visit: Visit, session: int, sign: str, *, sure: bool) -> bool:
        """Whether the visit is put back. A sign that is not `sure` counts only if the session proves to be over."""
        async with self._busy:
            if session == self.session and self._logged_in and not self._given_up:
                alive = await self._is_alive(visit)
                # A guessed sitemap may well lead to the login page, and is not worth a login or a host.
                if alive or (alive is None and (not sure or visit.entry.role is Role.SITEMAP)):
                    return False
                self._lose_session(visit, sign, proved=alive is False)
        visit.postpone(sign)
        if self._given_up:
            self._set_aside(visit)
        return True

    def _lose_session(self, visit: Visit, sign: str, *, proved: bool) -> None:
        login, entry = self.account.login, visit.entry
        if login.form and (proved or entry.key not in self._logged_in_for):
            self._logged_in_for.add(entry.key)
            self._logged_in = False
            logger.info("The session at %s seems to have ended (%s). Logging in again.", login.site, sign)
        elif proved or self._denials + 1 >= MAX_DENIALS:
            what = "has expired" if proved else "is not accepted"
            remedy = "Export the cookies again" if login.cookies and not login.form else "Check its secrets"
            self._give_up(f"{what}: {entry.url} gave {sign}. {remedy}")
        else:
            self._denials += 1
        if not proved:
            entry.score *= DENIAL_DISCOUNT  # another page may settle the question

    async def _log_in(self, visit: Visit) -> None:
        if self._fruitless_logins >= MAX_LOGINS:
            self._give_up(f"does not hold: {MAX_LOGINS} logins in a row opened no page")
            return
        self._fruitless_logins += 1
        try:
            await log_in(self.account, self._subrequests, visit)
        except LoginFailed as failure:
            self._give_up(f"failed: {failure}")
        except Exception as error:
            if self._fruitless_logins >= MAX_LOGINS:
                self._give_up(f"failed: {describe(error)}")
            with self._state.guarded():
                self._throttle.page_failed(visit.host, describe(error))
                self._throttle.asked_to_wait(visit.host, self._fruitless_logins, "its login form did not answer")
        else:
            self._logged_in = True
            self.session += 1
            logger.info("Logged in to %s.", self.account.login.site)

    async def _is_alive(self, visit: Visit) -> bool | None:
        """None if there is no telling."""
        if self._private_page:
            served = await self._is_served(visit, self._private_page)
            if served is not None:
                return served
            self._private_page = None
        while self._untested_pages:
            url = self._untested_pages.pop()
            if await self._is_served(visit, url, anonymous=True) is False:
                self._private_page = url
                return await self._is_served(visit, url)
        return None

    async def _is_served(self, visit: Visit, url: str, *, anonymous: bool = False) -> bool | None:
        try:
            response = await self._subrequests.run(
                visit, subrequest(url, {ANONYMOUS: anonymous, "dont_merge_cookies": True})
            )
        except Exception:  # whatever kept the answer away, it says nothing about the session
            return None
        if response.status in (401, 403) or redirect_target(response):
            return False
        return not await self._offers_login(response) if response.status == 200 else None

    async def _offers_login(self, response: Response) -> bool:
        content_type = header_text(response.headers, "Content-Type")
        with suppress(Unreadable):
            page = await run_in_thread(self._parsers.parse, response.url, response.body, content_type, [])
            return self.offers_login(page)
        return False

    def _give_up(self, why: str) -> None:
        self._given_up = printable(f"the login for {self.account.login.site} {why}")
        logger.warning("T%s. Its URLs stay queued for the next run.", self._given_up[1:])

    def _set_aside(self, visit: Visit) -> None:
        visit.postpone(self._given_up)
        with self._state.guarded():
            self._frontier.rest_host(visit.host, MAX_REST, self._given_up, until_next_run=True)
