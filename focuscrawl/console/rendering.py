"""Templates, for the console and the report alike. They are read as package data, so a wheel or an egg will do."""

import re
import time
from functools import cache
from importlib import resources
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from focuscrawl.terminal import printable, without_credentials


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def static_text(name: str) -> str:
    return (resources.files("focuscrawl.console") / "static" / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("focuscrawl.console"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_without_controls,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "score": "{:.2f}".format, "short": _short_url, "when": _when}
    environment.filters["without_secrets"] = _without_secrets
    environment.tests["web_url"] = lambda url: url.startswith(("http://", "https://"))
    return environment


def _without_controls(value: object) -> object:
    """Escaping leaves the characters that turn a line round, with which a URL could pass for another."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _without_secrets(message: str) -> str:
    """A server's URL may hold its password before the host or, as Redis allows, in the query."""
    return re.sub(r"([?&]password=)[^&\s]*", r"\1***", without_credentials(message))


def _short_url(url: str) -> str:
    return unquote(without_credentials(url).removeprefix("https://").removeprefix("http://"))


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(moment))
