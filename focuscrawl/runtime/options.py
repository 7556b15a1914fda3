"""The settings that a crawl runs by, read and checked once."""

import math
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from focuscrawl import __version__
from focuscrawl.config.contact import as_sent, remembered_contact
from focuscrawl.encoder.files import full_name
from focuscrawl.environment import from_environment
from focuscrawl.errors import BadInput
from focuscrawl.limits import Limits
from focuscrawl.parsing.user_agent import product_token
from focuscrawl.store.schedule import Intervals

# Politeness is the scheduler's job, so what it sends out shares one download slot that never waits.
DOWNLOAD_SLOT = "focuscrawl"
# Scrapy would import these, and a server library for each, only to find them switched off.
_SLOW_TO_IMPORT = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}


def setting(settings: BaseSettings, name: str) -> Any:
    """One of our settings: from the command line, else the environment, else the project."""
    given_on_command_line = (settings.getpriority(name) or 0) >= 40
    value = settings.get(name) if given_on_command_line else from_environment(name) or settings.get(name)
    return None if value == "" else value


def complete_settings(settings: BaseSettings) -> None:
    """Fill in those of Scrapy's settings that follow from ours."""
    contact = as_sent(str(setting(settings, "FOCUS_CONTACT") or remembered_contact()))
    priority = settings.getpriority("USER_AGENT")
    if not priority:
        about = f"focused web crawler; {contact}" if contact else "focused web crawler"
        settings.set("USER_AGENT", f"focuscrawl/{__version__} ({about})", "addon")
    elif contact and contact not in str(settings["USER_AGENT"]):
        settings.set("USER_AGENT", f"{settings['USER_AGENT']} ({contact})", priority)
    for switch, extension in _SLOW_TO_IMPORT.items():
        if not settings.getbool(switch):  # Scrapy would also import one that EXTENSIONS sets to None
            settings["EXTENSIONS_BASE"][extension] = None
    slots = settings.getdict("DOWNLOAD_SLOTS") | {DOWNLOAD_SLOT: {"concurrency": 2**20, "delay": 0}}
    settings.delete("DOWNLOAD_SLOTS", 100)
    settings.set("DOWNLOAD_SLOTS", slots, "addon")


class Options:
    """Times are in seconds."""

    def __init__(self, settings: BaseSettings) -> None:
        def ours(name: str, convert: Callable[[Any], Any], default: Any) -> Any:
            value = setting(settings, name)
            return default if value is None else _checked(name, value, convert)

        def scrapys(name: str, convert: Callable[[Any], Any]) -> Any:
            return _checked(name, settings[name], convert)

        _check_numbers(settings)
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        limits = {
            limit.name: ours(f"FOCUS_{limit.name.upper()}", _positive(type(limit.default)), limit.default)
            for limit in fields(Limits)
        }
        longest = ours("FOCUS_REFRESH_MAX_INTERVAL", _positive(float), None)
        shortest = ours("FOCUS_REFRESH_MIN_INTERVAL", _positive(float), min(Intervals.shortest, longest or math.inf))
        if longest and longest < shortest:
            raise BadInput("FOCUS_REFRESH_MIN_INTERVAL must not be above FOCUS_REFRESH_MAX_INTERVAL.")
        self.delay: float = scrapys("DOWNLOAD_DELAY", _seconds)
        self.autothrottle: bool = scrapys("AUTOTHROTTLE_ENABLED", _switch)
        self.concurrency: int = scrapys("CONCURRENT_REQUESTS", _count)
        self.host_concurrency: int = scrapys("CONCURRENT_REQUESTS_PER_DOMAIN", _positive(int))
        self.robots_token = product_token(agent)
        self.obey_robots: bool = scrapys("ROBOTSTXT_OBEY", _switch)
        self.max_redirects: int = scrapys("REDIRECT_MAX_TIMES", _count)
        self.max_url_length: int = scrapys("URLLENGTH_LIMIT", _count)
        self.max_depth: int = scrapys("DEPTH_LIMIT", _count)
        self.lease_seconds: float = ours("FOCUS_LEASE_SECONDS", _positive(float), 60.0)
        self.max_host_wait: float = ours("FOCUS_MAX_HOST_WAIT", _seconds, 45.0)
        self.max_retry_after: float = ours("FOCUS_MAX_RETRY_AFTER", _seconds, 900.0)
        self.max_outage: float = ours("FOCUS_MAX_OUTAGE", _seconds, 1800.0)
        self.max_trap_pages: int = ours("FOCUS_MAX_TRAP_PAGES", _positive(int), 500)
        self.allow_private_addresses: bool = ours("FOCUS_ALLOW_PRIVATE_ADDRESSES", _switch, False)
        self.sitemaps: bool = ours("FOCUS_SITEMAPS", _switch, True)
        self.low_harvest_pages: int = ours("FOCUS_LOW_HARVEST_PAGES", _positive(int), 100)
        self.stop_on_low_harvest: bool = ours("FOCUS_STOP_ON_LOW_HARVEST", _switch, False)
        self.refresh_intervals = Intervals(shortest, longest or max(Intervals.longest, shortest))
        self.refresh_new_pages: int = ours("FOCUS_REFRESH_NEW_PAGES", _count, 1000)
        self.chromium: str = ours("FOCUS_CHROMIUM", str, "")
        self.render_min_score: float = ours("FOCUS_RENDER_MIN_SCORE", _score, 0.2)
        self.render_concurrency: int = ours("FOCUS_RENDER_CONCURRENCY", _positive(int), 4)
        self.max_render_seconds: float = ours("FOCUS_MAX_RENDER_SECONDS", _positive(float), 30.0)
        self.max_render_requests: int = ours("FOCUS_MAX_RENDER_REQUESTS", _positive(int), 100)
        self.max_render_bytes: int = ours("FOCUS_MAX_RENDER_BYTES", _positive(int), 32 * 2**20)
        self.encoder: str | None = ours("FOCUS_ENCODER", lambda name: full_name(str(name)), None)
        self.classifier = ours("FOCUS_CLASSIFIER", _plug_in, None)
        self.scorer = ours("FOCUS_SCORER", _plug_in, None)
        self.without: frozenset[str] = ours("FOCUS_WITHOUT", _names, frozenset())
        self.limits = Limits(**limits)
        self.render_shells = True


def _check_numbers(settings: BaseSettings) -> None:
    """Those of Scrapy's that came as text. Its own complaint would be a traceback."""
    for name, value in settings.items():
        default = getattr(default_settings, name, None) if isinstance(value, str) else None
        if isinstance(default, bool):
            _checked(name, value, _switch)
        elif isinstance(default, int | float) and not re.fullmatch(r"-?\d*\.?\d+", value):
            raise BadInput(f"The setting {name}={value!r} is wrong: it must be a number.")


def _checked(name: str, value: Any, convert: Callable[[Any], Any]) -> Any:
    try:
        return convert(value)
    except ValueError as error:
        raise BadInput(f"The setting {name}={value!r} is wrong: {error}.") from None


def _number(kind: type, wanted: str, *, zero: bool = True) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        try:
            number = kind(value)
        except (TypeError, ValueError):
            number = -1
        if not math.isfinite(number) or number < 0 or (number == 0 and not zero):
            raise ValueError(f"it must be {wanted}")
        return number

    return convert


_seconds = _number(float, "a number of seconds, 0 or more")
_score = _number(float, "a score, 0 or more")
_count = _number(int, "a whole number, 0 or more")


def _positive(kind: type) -> Callable[[Any], Any]:
    return _number(kind, f"a {'whole ' if kind is int else ''}number above 0", zero=False)


def _switch(value: Any) -> bool:
    word = str(value).lower()
    if word not in {"1", "true", "0", "false"}:
        raise ValueError("it must be 1 or 0")
    return word in {"1", "true"}


def _names(value: Any) -> frozenset[str]:
    names = value.split(",") if isinstance(value, str) else value
    return frozenset(name.strip() for name in names if name.strip())


def _plug_in(value: Any) -> Any:
    try:
        return load_object(value)
    except (ImportError, NameError, TypeError) as error:
        raise ValueError(str(error)) from error
