"""A crawl's topic and scope as fields, for the start form and for Settings."""

import csv
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from focuscrawl.config import values
from focuscrawl.config.contact import as_sent
from focuscrawl.config.resolve import check_words
from focuscrawl.config.scope import Scope
from focuscrawl.config.topic import Plan
from focuscrawl.config.topic_file import is_topic_path
from focuscrawl.console.forms import Field, FieldError, quoted, urls
from focuscrawl.errors import BadInput
from focuscrawl.parsing.user_agent import has_contact
from focuscrawl.parsing.user_files.typed_urls import typed_url
from focuscrawl.store.search.filters import filter_values


def _topic(label: str, text: str) -> str:
    if not text:
        raise BadInput("Say in a few words what to collect.")
    if is_topic_path(text):
        raise BadInput("Give the topic in words, or name a prepared one. Only the command line takes a file.")
    check_words(words := " ".join(text.split()))
    return words


def _contact(label: str, text: str) -> str:
    if text and not (has_contact(as_sent(text)) and text.isprintable()):
        raise BadInput(
            f"{label} must be like name@example.org or https://example.org/me, and yours: not {quoted(text)}."
        )
    return text


def _domains(check: Callable[[str, str], list[str]]) -> Callable[[str, str], list[str]]:
    def checked(label: str, text: str) -> list[str]:
        entries = check(label, text)
        # An intranet's host has no dot. Its scheme shows that it is meant as one.
        for host in (entry.partition("/")[0] for entry in entries):
            if not (typed_url(host) or "." in host or ":" in host or f"//{host}" in text):
                raise BadInput(f"{quoted(host)} is not a domain, such as example.org.")
        return entries

    return checked


def _items(label: str, text: str) -> list[str]:
    """Separated by commas. One that holds a comma stands in quotes, as `as_text` writes it."""
    try:
        return values.texts(label, next(csv.reader([",".join(text.splitlines())], skipinitialspace=True), []))
    except csv.Error:
        raise BadInput(f"{label} has an entry that is too long.") from None


def _patterns(name: str) -> Callable[[str, str], list[str]]:
    def checked(label: str, text: str) -> list[str]:
        try:
            return values.patterns(name, _items(name, text))
        except BadInput as error:
            raise BadInput(label + str(error).removeprefix(name)) from None

    return checked


def _languages(label: str, text: str) -> list[str]:
    return values.languages(label, list(filter_values("language", text)) or text)


def _limit(label: str, text: str) -> int:
    return values.count(label, text or 0)


TOPIC = Field("topic", "Topic", _topic)
WORDS = Field("words", "Topic", _topic)
DESCRIPTION = Field("description", "Description", values.text, "What a wanted page is about, in a sentence or two.", 3)
KEYWORDS = Field("keywords", "Keywords", _items, "Separated by commas.")
NOT_ABOUT = Field("not_about", "Not about", _items, "Subjects to leave out, separated by commas.")
SEEDS = Field("seeds", "Start URLs", urls, "One to a line. With none, the crawl searches for its own.", 3)
EXAMPLES = Field("examples", "URLs of example pages", urls, "Pages that show what you want.", 2)
COUNTEREXAMPLES = Field("counterexamples", "URLs of unwanted pages", urls, "Pages that show what you do not want.", 2)
ALLOWED = Field(
    "allowed_domains",
    "Stay on these domains",
    _domains(values.allowed_domains),
    "Such as example.org, example.net/docs. Empty for any.",
)
DENIED = Field("denied_domains", "Stay off these domains", _domains(values.denied_domains))
INCLUDE = Field("include", "Follow only URLs like", _patterns("include"), "Such as */docs/*, where * is any text.")
EXCLUDE = Field("exclude", "Skip URLs like", _patterns("exclude"), "Such as */_sources/*, *.pdf")
LANGUAGES = Field("languages", "Languages", _languages, "Such as en, de. Empty for any.")
MAX_PER_SITE = Field("max_per_site", "Pages per site", _limit, "Over all runs. 0 means no limit.", is_number=True)
MAX_PAGES = Field("max_pages", "Maximum pages", values.count, "For this run. 0 means no limit.", is_number=True)
CONTACT = Field(
    "contact",
    "Contact",
    _contact,
    "Your e-mail address or web page. It is sent to every site, and remembered. Wikipedia may block a crawl without.",
)

SCOPE = [ALLOWED, DENIED, INCLUDE, EXCLUDE, LANGUAGES]


def plan_values(plan: Plan) -> dict[str, Any]:
    """By the names of their fields, as those read them."""
    topic = plan.topic
    lists = {
        "keywords": topic.keywords,
        "not_about": topic.not_about,
        "seeds": plan.seeds,
        "examples": plan.example_urls,
        "counterexamples": plan.counterexample_urls,
    } | {field.name: getattr(plan, field.name) for field in SCOPE}
    single = {"words": topic.words, "description": topic.description, "max_per_site": plan.max_per_site}
    return single | {name: list(items) for name, items in lists.items()}


def check_seeds(seeds: Iterable[str], plan: Plan, typed: Mapping[str, Any]) -> None:
    """Against the plan with the scope that is `typed`."""
    limits: dict[str, Any] = {field.name: tuple(typed[field.name]) for field in SCOPE}
    scope = Scope(replace(plan, **limits))
    for url in seeds:
        if reason := scope.against_seed(url):
            raise FieldError(SEEDS.name, f"{url} would not be fetched: {reason}.")


def as_text(field: Field, value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    if field in (ALLOWED, DENIED):
        value = [entry if "." in entry or entry == "localhost" else f"//{entry}" for entry in value]
    if field in (KEYWORDS, NOT_ABOUT, INCLUDE, EXCLUDE):
        value = ['"{}"'.format(item.replace('"', '""')) if "," in item or '"' in item else item for item in value]
    return ("\n" if field.rows else ", ").join(value)
