"""Views of one page or URL: reading it, why it was kept, and its notes."""

from flask import Flask, abort, redirect, request, url_for
from werkzeug.wrappers import Response

from focuscrawl.config.resolve import remembered_plan
from focuscrawl.console.catalogue import FAILURES, state_of
from focuscrawl.console.context import collection, console, crawl, crawl_page, link, retrainer, see
from focuscrawl.console.forms import FieldError, quoted
from focuscrawl.console.markdown import characters_left_out, page_html
from focuscrawl.console.views.control import steer
from focuscrawl.console.views.status import MEANINGS
from focuscrawl.control.explanation import explain
from focuscrawl.errors import BadInput
from focuscrawl.parsing.urls import key_of
from focuscrawl.parsing.user_files.typed_urls import typed_url
from focuscrawl.records import Document, Outcome
from focuscrawl.store.merged import MergedStore

_KEY_RANGE = range(-(2**63), 2**63)
_STATES = {
    "unseen": "Unseen",
    "submitted": "Submitted",
    "queued": "Queued",
    "waiting": "Waiting",
    "leased": "Being fetched",
}


def add_routes(app: Flask) -> None:
    app.get("/crawls/<name>/explain")(look_up)
    app.get("/crawls/<name>/pages/<int(signed=True):key>")(stored_page)
    app.post("/crawls/<name>/pages/<int(signed=True):key>/notes")(note)


def look_up() -> Response:
    text = request.args.get("url", "")
    if not (url := typed_url(text)):
        return steer(FieldError("url", f"{quoted(text)} is not a web address, such as https://example.org/page."))
    if address := _address_of(key_of(url)):
        return redirect(address, 303)
    stored = crawl()
    record = stored.frontier.record(key_of(url))
    stamp = _stamp(record, url in stored.steering.submitted)
    if request.headers.get("X-Live") == stamp:
        return Response(status=204)
    about = explain(stored, url)
    meaning = _STATES.get(about.state) or MEANINGS[Outcome(about.outcome)]
    other = record.result.other_url if record and record.result else ""
    parts = stored.steering.link_weights
    return crawl_page("url.html", url=url, about=about, meaning=meaning, other=other, link_parts=parts, stamp=stamp)


def stored_page(key: int, error: Exception | None = None) -> Response:
    stored = crawl()
    if key in _KEY_RANGE and not stored.store.history(key) and (address := _address_of(key)):
        return redirect(address, 303)
    document, label = stored_document(key), stored.store.labels.get(key)
    stamp = _stamp(document.relevance, document.kept, label, remembered_plan(stored.folder).threshold)
    if request.headers.get("X-Live") == stamp:
        return Response(status=204)
    try:
        about, outage = explain(stored, document.page.url), ""
    except FAILURES as failure:
        about, outage = None, str(failure)
    return crawl_page(
        "page.html",
        error,
        document=document,
        about=about,
        outage=outage,
        stamp=stamp,
        body="" if "X-Live" in request.headers else page_html(document.page),
        left_out=characters_left_out(document.page),
        label=label,
        notes=stored.store.notes(key),
        collection=collection(),
    )


def note(key: int) -> Response:
    store = crawl().store
    stored_document(key)
    before = {str(one.id): one.id for one in store.notes(key)}
    if "remove" in request.form:
        if request.form["remove"] in before:
            store.remove_note(key, before[request.form["remove"]])
        return see(link("stored_page", key=key), "The note is removed.")
    try:
        store.add_note(key, request.form.get("note", ""))
    except BadInput as error:
        return stored_page(key, FieldError("note", str(error)))
    is_new = len(store.notes(key)) > len(before)
    return see(link("stored_page", key=key), "Note added." if is_new else "The page has that note already.")


def stored_document(key: int) -> Document:
    return (key in _KEY_RANGE and crawl().store.get(key)) or abort(404, "This crawl has stored no such page.")


def _address_of(key: int) -> str | None:
    """Of a stored page's view, which may be under another worker's folder."""
    with collection().folders() as folders:
        holder = MergedStore(folders).holder(key)
        name = None if holder is None else console().catalogue.name_of(folders[holder].path)
    return url_for("stored_page", name=name, key=key) if name else None


def _stamp(*facts: object) -> str:
    """An explanation needs the models, so a refresh asks for one only when something that it shows has changed."""
    steering, meter = crawl().steering, retrainer().meter
    progress = (steering.version, steering.is_applied, retrainer().is_busy, meter.latest and meter.latest.is_known)
    return str(hash(repr((state_of(crawl()), progress, facts))))
