"""Renders chosen sites and promising shells. The page that was downloaded is handed to the browser as it is."""

import logging
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncio import run_in_thread

from focuscrawl.errors import FocusError
from focuscrawl.parsing.document import Unreadable
from focuscrawl.records import Outcome, Page, Result
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit
from focuscrawl.terminal import printable

if TYPE_CHECKING:
    from focuscrawl.browser.renderer import Rendered, Renderer

logger = logging.getLogger(__name__)

MAX_POSTPONEMENTS = 3
LITTLE_TEXT = 200  # characters; a page with less that moves on is only a redirect
_HTML = "text/html; charset=utf-8"


class RenderingMiddleware(Component):
    """Stands just outside the parsing, so it knows which pages are shells."""

    def _setup(self, services: Services) -> None:
        self._policy, self._navigator, self._parsers = services.rendering, services.navigator, services.parsers
        self._run = services.run
        self._renderer: Renderer | None = None
        self._crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = self._visits.of(request)
        if visit is None or visit.page is None or not self._is_wanted(visit, visit.page):
            return response
        from focuscrawl.browser.chromium import NoBrowser
        from focuscrawl.browser.renderer import Interrupted, Renderer, RenderingFailed

        self._renderer = self._renderer or Renderer(self._crawler)
        try:
            rendered = await self._renderer.render(visit, response)
            if rendered.postponed and visit.entry.attempts < MAX_POSTPONEMENTS:
                visit.entry.attempts += 1
                raise Interrupted(rendered.postponed)
            return await self._adopt(visit, response, rendered)
        except Interrupted as interruption:
            visit.postpone(str(interruption))
        except NoBrowser as error:
            self._do_without(visit, str(error))
        except (RenderingFailed, Unreadable) as error:
            self._note_failure(visit, visit.page, str(error))
        return request if visit.postponed else response

    def _is_wanted(self, visit: Visit, page: Page) -> bool:
        policy, entry = self._policy, visit.entry
        if not policy.is_chosen(entry.url):
            if not (page.empty_shell and policy.renders_shells) or page.noindex:
                return False
            if not policy.is_promising(entry, self._navigator.relevance(page)):
                visit.remark = "scripts and next to no text, and not promising enough to render"
                return False
            return not policy.obstacle
        return "html" in page.content_type and not page.refresh_url and not (page.noindex and page.nofollow)

    async def _adopt(self, visit: Visit, response: Response, rendered: "Rendered") -> Response:
        """The archive keeps the response as it was served; all else gets the rendered page."""
        body = rendered.html.encode(errors="replace")
        directives = visit.directives(response.headers)
        page = await run_in_thread(self._parsers.parse, visit.entry.url, body, _HTML, directives, visit.agent)
        self._crawler.stats.inc_value("focuscrawl/rendered")
        visit.headers = None  # the ETag says nothing of what scripts load, so a refresh must not send it
        if rendered.moved_to and len(page.text) < LITTLE_TEXT:
            page.refresh_url = rendered.moved_to
        visit.page, visit.remark = page, rendered.shortfall and f"rendered, but {rendered.shortfall}"
        if page.empty_shell and not page.refresh_url:
            page.title = page.text = ""
            visit.remark = visit.remark or "no text, even when rendered"
        page.empty_shell = False
        headers = visit.headers = response.headers.copy()
        for validator in ("ETag", "Last-Modified"):  # they are the shell's, and would hide new content from a refresh
            headers.pop(validator, None)
        headers["Content-Type"] = _HTML
        return response.replace(cls=HtmlResponse, body=body, headers=headers, encoding="utf-8")

    def _do_without(self, visit: Visit, why: str) -> None:
        first = not self._policy.obstacle
        self._policy.obstacle = f"Chromium does not start: {why}. Mend that, or name another in FOCUS_CHROMIUM."
        if self._policy.is_chosen(visit.entry.url):
            visit.postpone("Chromium does not start")
            with self._state.guarded():
                raise FocusError(self._policy.obstacle)
        elif first:
            logger.warning("%s", self._policy.obstacle)

    def _note_failure(self, visit: Visit, page: Page, why: str) -> None:
        logger.warning("%s could not be rendered: %s.", printable(visit.entry.url), why)
        self._crawler.stats.inc_value("focuscrawl/rendering_failed")
        visit.remark = f"not rendered: {why}"
        if page.empty_shell:
            visit.page, visit.unreadable = None, Result(Outcome.UNREADABLE, visit.remark)

    async def _close(self) -> None:
        if self._run.outcomes[Outcome.NEEDS_JAVASCRIPT]:
            self._run.shell_remedy = self._policy.remedy
        if self._renderer:
            await self._renderer.close()
