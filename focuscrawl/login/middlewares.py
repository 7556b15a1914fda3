"""The downloader middlewares of logins. A crawl without logins loads none of them."""

from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from cachetools import FIFOCache
from scrapy import Request
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncio import is_asyncio_available

from focuscrawl.errors import BadInput
from focuscrawl.login.accounts import LOG_OUT, Account
from focuscrawl.login.session import ANONYMOUS, LITTLE_TEXT, LoginSession
from focuscrawl.login.signs import is_log_out_link
from focuscrawl.login.submit import UNMASKED
from focuscrawl.middlewares.subrequests import Subrequests, redirect_target
from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.records import Entry, Outcome, Page, Result, Role
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Refused, Visit

LOGIN_PAGE = Result(Outcome.LOGIN, "a login page")
MAX_REDIRECTS_REMEMBERED = 1_000


class _LoginComponent(Component):
    def _setup(self, services: Services) -> None:
        if not services.accounts.all:
            raise NotConfigured
        self._accounts = services.accounts

    def _account(self, request: Request) -> Account | None:
        url = absolute(request.url)
        return self._accounts.of(url) if url else None


class CredentialsMiddleware(_LoginComponent):
    """Stands last, so that no redirect, retry, cache or queue ever gets a request with credentials on it."""

    def _setup(self, services: Services) -> None:
        super()._setup(services)
        self._replaced: WeakKeyDictionary[Request, dict[str, list[bytes]]] = WeakKeyDictionary()

    def process_request(self, request: Request) -> None:
        account = self._account(request)
        if account is None or request.meta.get(ANONYMOUS):
            return
        if account.logs_out(request.url):
            raise Refused(LOG_OUT)
        credentials = account.headers_for(request)
        self._replaced[request] = {name: request.headers.getlist(name) for name in credentials}
        request.headers.update(credentials)

    def process_response(self, request: Request, response: Response) -> Response:
        if request in self._replaced and (account := self._account(request)):
            self._restore(request)
            account.take_cookies(request, response)
            if not request.meta.get(UNMASKED):
                for name, values in list(response.headers.items()):
                    response.headers.setlist(name, [account.masked(value) for value in values])
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._restore(request)

    def _restore(self, request: Request) -> None:
        for name, values in self._replaced.pop(request, {}).items():
            if values:
                request.headers.setlist(name, values)
            else:
                del request.headers[name]


class MaskingMiddleware(_LoginComponent):
    """Stands between unpacking and parsing."""

    def process_response(self, request: Request, response: Response) -> Response:
        account = self._account(request)
        if account is None or request.meta.get(UNMASKED):
            return response
        body = account.masked(response.body)
        return response if body == response.body else response.replace(body=body)


class LoginMiddleware(_LoginComponent):
    """Logs in under the lease of a site's first URL, and sees denials before Scrapy follows their redirects."""

    def _setup(self, services: Services) -> None:
        super()._setup(services)
        if not is_asyncio_available():
            raise BadInput("Logins need Scrapy's asyncio reactor. Leave TWISTED_REACTOR at its default.")
        self._frontier = services.frontier
        parts = Subrequests(self._crawler), services.parsers, services.frontier, services.throttle, services.state
        self._logins = {account: LoginSession(account, *parts) for account in self._accounts.all}
        self._sessions: WeakKeyDictionary[Visit, int] = WeakKeyDictionary()
        # A login page with an odd name is known only once it is read. Then what led to it is queued again.
        self._redirected: FIFOCache[int, list[Entry]] = FIFOCache(MAX_REDIRECTS_REMEMBERED)

    async def process_request(self, request: Request) -> Request | None:
        visit, account = self._visits.of(request), self._account(request)
        if visit is None or account is None:
            return None
        login = self._logins[account]
        if not await login.admit(visit):
            return request
        self._sessions[visit] = login.session
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = self._visits.of(request)
        if visit is None or visit not in self._sessions:
            return response
        if response.status in (401, 403):
            again = await self._denied(visit, f"HTTP {response.status}", sure=response.status == 401)
        else:
            again = await self._redirects_to_login(visit, redirect_target(response))
        return request if again else response

    async def review_page(self, visit: Visit, page: Page) -> bool:
        """Whether the visit is put back. Raises `Refused` for a login page."""
        if visit not in self._sessions:
            return False
        login = self._login_of(visit)
        if page.refresh_url:
            return await self._redirects_to_login(visit, page.refresh_url)
        if page.has_password_form:
            return await self._review_form(visit, page)
        if visit.unauthorized:
            return await self._denied(visit, "HTTP 401 for its content", sure=len(page.text) < LITTLE_TEXT)
        if login.offers_login(page) and await self._denied(visit, "a notice to log in", sure=False):
            return True
        login.note_page(visit.entry.url, page)
        return False

    def note_log_out_links(self, visit: Visit, page: Page) -> None:
        """The crawl's rules then refuse them, whichever page links to them by whichever words."""
        for link in page.links:
            if (account := self._accounts.of(link.url)) and link.key != visit.entry.key and is_log_out_link(link):
                account.log_out_keys.add(link.key)

    async def _review_form(self, visit: Visit, page: Page) -> bool:
        login, entry = self._login_of(visit), visit.entry
        only_a_form = len(page.text) < LITTLE_TEXT
        sources = self._redirected.pop(entry.key, []) if only_a_form else []
        if sources and not login.is_login_page(entry.url):
            login.login_pages.append(entry.url.partition("?")[0])
            with self._state.guarded():
                self._frontier.reopen(sources)
            raise Refused(LOGIN_PAGE)
        if login.is_login_page(entry.url) and (entry.role is Role.LINK or entry.hops):
            raise Refused(LOGIN_PAGE)
        if await self._denied(visit, "a login form in place of the page", sure=only_a_form):
            return True
        if only_a_form:
            raise Refused(Result(Outcome.LOGIN, "it asks for a password although the session is alive"))
        login.note_page(entry.url, page)
        return False

    async def _redirects_to_login(self, visit: Visit, target: str | None) -> bool:
        login, entry = self._login_of(visit), visit.entry
        if target is None or (login.is_login_page(entry.url) and entry.role is Role.LINK):
            return False
        if login.is_login_page(target) and key_of(target) != entry.key:
            return await self._denied(visit, "a redirect to the login page", sure=True)
        self._redirected.setdefault(key_of(target), []).append(replace(entry))
        return False

    async def _denied(self, visit: Visit, sign: str, *, sure: bool) -> bool:
        return await self._login_of(visit).review_denial(visit, self._sessions[visit], sign, sure=sure)

    def _login_of(self, visit: Visit) -> LoginSession:
        account = self._account(visit.request)
        assert account
        return self._logins[account]


class LoginPageMiddleware(_LoginComponent):
    """Stands first, and so sees each page as it was parsed and rendered."""

    @cached_property
    def _logins(self) -> LoginMiddleware:
        middleware = self._crawler.get_downloader_middleware(LoginMiddleware)
        assert middleware
        return middleware

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = self._visits.of(request)
        if visit is None or visit.page is None:
            return response
        self._logins.note_log_out_links(visit, visit.page)
        return request if await self._logins.review_page(visit, visit.page) else response
