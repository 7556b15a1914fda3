"""From the start form to a running crawl, or back to the form."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from focuscrawl.config.contact import remember_contact, remembered_contact
from focuscrawl.config.names import topic_name
from focuscrawl.config.resolve import copy_plan, edit_plan, named_topic, open_crawl, remembered_plan
from focuscrawl.config.topic import Plan
from focuscrawl.console import plan_fields as fields
from focuscrawl.console.catalogue import FAILURES, Card, opened
from focuscrawl.console.context import Console
from focuscrawl.console.deletion import delete_crawl
from focuscrawl.console.forms import Field, FieldError
from focuscrawl.console.launcher import NothingFetched, launch
from focuscrawl.control.status import downloaded
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.environment import from_environment
from focuscrawl.errors import BadInput
from focuscrawl.folder import CrawlFolder
from focuscrawl.removal.rules import Removals
from focuscrawl.terminal import without_credentials

FIRST = [fields.TOPIC, fields.SEEDS, fields.MAX_PAGES, fields.CONTACT]
MORE = [fields.NOT_ABOUT, fields.EXAMPLES, *fields.SCOPE]
_OF_PLAN = [fields.SEEDS, *MORE]
_ADDED_ONLY = (fields.SEEDS, fields.EXAMPLES)  # a crawl has fetched those that it had, so an empty field undoes nothing
_FORM_FACT = "start_form"


class Difference(NamedTuple):
    label: str
    was: str
    will_be: str


@dataclass
class NeedsReview(Exception):
    """The form does not show all that would happen. `form` is what to show instead."""

    form: dict[str, str]
    existing: Card | None = None  # None for a prepared topic
    plan: Plan | None = None
    differences: tuple[Difference, ...] = ()


def start(console: Console, form: Mapping[str, str]) -> tuple[Path, list[str]]:
    """Returns the crawl's folder and its warnings."""
    typed = {field.name: field.read(form) for field in (*FIRST, *MORE)}
    words, shared = typed["topic"], bool(from_environment("REDIS_URL"))
    cards = console.catalogue.cards()
    namesakes = [card for card in cards if topic_name(words) in (card.topic_name, topic_name(card.topic))]
    retried = [card for card in cards if card in namesakes or card.name == form.get("retry")]
    false_starts = [card for card in retried if _is_false_start(card.path)]
    sound = (card for card in namesakes if card not in false_starts)
    existing = min(sound, key=lambda card: card.state.is_active, default=None)
    if existing and existing.state.is_active and not shared:
        raise FieldError("topic", f"The crawl “{existing.topic}” is running already. It is listed under Crawls.")
    plan = _plan_before(words, existing)
    if form.get("reviewed") != _review_mark(words, existing):
        _ask_for_review(form, typed, plan, existing)
    fields.check_seeds(typed["seeds"], plan, typed)
    _note_contact(console, typed["contact"])
    for card in false_starts:
        console.forget(card.path)
        delete_crawl(card.path, console.elastic)
    return _run(console, form, typed, plan, existing, shared)


def form_of_false_start(crawl: StoredCrawl) -> dict[str, str] | None:
    """What was typed, if the crawl was started here and has no page, label or removal to lose."""
    form: dict[str, str] | None = crawl.folder.db.fact(_FORM_FACT)
    if not form or crawl.folder.is_running() or crawl.store.scan(None, 1):
        return None
    if Removals(crawl.folder.db).targets or crawl.store.labels.since(0):
        return None
    with suppress(*FAILURES):
        return None if downloaded(crawl.frontier.counts()) else form
    return None


def _is_false_start(path: Path) -> bool:
    with suppress(*FAILURES), opened(path) as crawl:
        return form_of_false_start(crawl) is not None
    return False


def _review_mark(words: str, existing: Card | None) -> str:
    return f"{topic_name(words)} {existing.name if existing else ''}"


def _plan_before(words: str, existing: Card | None) -> Plan:
    try:
        if existing is None:
            return named_topic(words)[0]
        with opened(existing.path) as crawl:
            return remembered_plan(crawl.folder)
    except FAILURES as error:
        raise FieldError("topic", str(error)) from None


def _ask_for_review(form: Mapping[str, str], typed: Mapping[str, Any], plan: Plan, existing: Card | None) -> None:
    before = fields.plan_values(plan)
    shown = {**form, "reviewed": _review_mark(typed["topic"], existing)}
    unshown = [field for field in _OF_PLAN if before[field.name] and not typed[field.name]]
    if existing is None:
        if unshown:
            raise NeedsReview(shown | {field.name: fields.as_text(field, before[field.name]) for field in unshown})
        return
    if fields.EXAMPLES in unshown:
        shown["examples"] = fields.as_text(fields.EXAMPLES, before["examples"])
    differences = tuple(
        Difference(field.label, *(fields.as_text(field, side[field.name]) for side in (before, typed)))
        for field in _changed(before, typed)
    )
    raise NeedsReview(shown, existing, plan, differences)


def _changed(before: Mapping[str, Any], typed: Mapping[str, Any], *, continues: bool = True) -> list[Field]:
    differing = [field for field in _OF_PLAN if typed[field.name] != before[field.name]]
    return [field for field in differing if typed[field.name] or not (continues and field in _ADDED_ONLY)]


def _note_contact(console: Console, contact: str) -> None:
    if console.contact or contact == remembered_contact():
        return
    try:
        remember_contact(contact)
    except OSError as error:
        raise FieldError("contact", f"The contact cannot be remembered: {error.strerror}.") from error


def _run(
    console: Console, form: Mapping[str, str], typed: Mapping[str, Any], plan: Plan, existing: Card | None, shared: bool
) -> tuple[Path, list[str]]:
    changed = _changed(fields.plan_values(plan), typed, continues=existing is not None)
    # Beside a running worker, this one gets a folder of its own.
    continued = existing.path if existing and not existing.state.is_active else None
    with console.retrainer(continued).suspended() if continued else nullcontext():
        folder = _open(console, plan.topic.name if existing else typed["topic"], continued, shared)
        with folder:
            if existing is None:
                folder.db.set_fact(_FORM_FACT, {name: without_credentials(form.get(name, "")) for name in typed})
            elif not continued:
                with CrawlFolder.open(existing.path) as other:
                    copy_plan(other, folder)
            edit_plan(folder, {field.name: typed[field.name] for field in changed})
        try:
            return folder.path, launch(folder.path, typed["max_pages"], console.settings)
        except FAILURES as error:
            if _is_false_start(folder.path):
                delete_crawl(folder.path, console.elastic)
            raise FieldError("seeds", str(error)) if isinstance(error, NothingFetched) else error from None


def _open(console: Console, words: str, continued: Path | None, shared: bool) -> CrawlFolder:
    try:
        if continued:
            return CrawlFolder.claim(continued)
        path = console.catalogue.folder_for(words)
        return open_crawl({"topic": words, "crawl_dir": str(path or "")}, shared=shared)[0]
    except BadInput as error:
        raise FieldError("topic", str(error)) from None
