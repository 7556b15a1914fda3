"""Views that run a crawl and steer it."""

from collections.abc import Sequence
from functools import partial

from flask import Flask, request
from werkzeug.wrappers import Response

from focuscrawl.config import values
from focuscrawl.console import submissions
from focuscrawl.console.catalogue import FAILURES, state_of
from focuscrawl.console.context import (
    apply_changes,
    changing,
    collection,
    console,
    crawl,
    crawl_page,
    link,
    retrainer,
    see,
)
from focuscrawl.console.effects import Change
from focuscrawl.console.forms import Field, FieldError, edits, urls
from focuscrawl.console.launcher import launch
from focuscrawl.console.plan_fields import MAX_PAGES
from focuscrawl.console.views.status import live
from focuscrawl.control.steering import BLOCK, BOOST, NORMAL, Order
from focuscrawl.errors import BadInput

URLS = Field("urls", "URLs", urls, "One to a line. They go to the head of the queue, as start URLs do.", 3)
THRESHOLD = Field(
    "threshold",
    "Threshold",
    values.fraction,
    "The relevance, from 0 to 1, at which a page is kept. Stored pages are held against it again.",
    is_number=True,
)
CUTOFF = Field(
    "cutoff",
    "Cutoff",
    values.count,
    "Links wait when their page is this many steps from an on-topic page.",
    is_number=True,
)
_WEIGHT = "weight_"
_ACTIONS = {"block": (BLOCK, "is blocked"), "boost": (BOOST, "is boosted"), "reset": (NORMAL, "is back to normal")}


def add_routes(app: Flask) -> None:
    app.post("/crawls/<name>/<any(pause, resume, stop):order>")(command)
    app.post("/crawls/<name>/continue")(continue_crawl)
    app.get("/crawls/<name>/steer")(steer)
    app.post("/crawls/<name>/steer")(tune)
    app.post("/crawls/<name>/steer/urls")(submit)
    app.post("/crawls/<name>/steer/sites")(weigh_site)


def continue_crawl() -> Response:
    if state_of(crawl()).is_active:
        return see(link("live"), "The crawl is running already.")
    try:
        max_pages = MAX_PAGES.read(request.form)
        with retrainer().suspended():
            return see(link("live"), *launch(crawl().folder.path, max_pages, console().settings))
    except FAILURES as error:
        return live(None if str(error) == state_of(crawl()).detail else error)


def command(order: str) -> Response:
    state = state_of(crawl())
    if not state.is_active or state.word == "stopping":
        return see(link("live"), "The crawl is not running any more.")
    crawl().steering.command(Order.RUN if order == "resume" else Order(order))
    return see(link("live"))


def steer(error: Exception | None = None, submitted: Sequence[submissions.Submitted] = ()) -> Response:
    return crawl_page(
        "steer.html",
        error,
        steering=crawl().steering,
        boost=BOOST,
        fields={field.name: field for field in (URLS, THRESHOLD, CUTOFF)},
        weight_fields=_weight_fields(),
        submitted=submitted,
        collection=collection(),
        typed={} if submitted else request.values,
    )


def tune() -> Response:
    try:
        arguments, weights = edits([THRESHOLD, CUTOFF], request.form), edits(_weight_fields(), request.form)
    except BadInput as error:
        return steer(error)
    if not (arguments or weights):
        return see(link("steer"), "Nothing was changed.")
    parts = {name.removeprefix(_WEIGHT): weight for name, weight in weights.items()}
    if "threshold" in arguments:
        with changing(Change(f"You set the threshold to {arguments['threshold']:g}")):
            crawl().steering.tune(arguments, parts)
    else:
        crawl().steering.tune(arguments, parts)
        apply_changes()
    return see(link("steer"), "Saved.")


def submit() -> Response:
    try:
        if not (given := URLS.read(request.form)):
            raise FieldError(URLS.name, "Give a URL.")
        return steer(submitted=submissions.submit(crawl(), given))
    except FAILURES as error:
        return steer(error)


def weigh_site() -> Response:
    try:
        sites = Field("site", "Site", partial(submissions.typed_sites, crawl())).read(request.form)
        if request.form.get("action") not in _ACTIONS:
            raise FieldError("site", "Choose Boost or Block.")
        known = submissions.fetched_sites(crawl())
    except FAILURES as error:
        return steer(error)
    weight, done = _ACTIONS[request.form["action"]]
    for site in sites:
        crawl().steering.weigh_site(site, weight)
    apply_changes()
    unknown = [site for site in sites if site not in known and weight != NORMAL]
    said = [f"{site} {done}." for site in sites] + [f"No page has come from {site} so far." for site in unknown]
    return see(link("live" if request.form.get("back") == "live" else "steer"), " ".join(said))


def _weight_fields() -> list[Field]:
    return [Field(_WEIGHT + part, part.capitalize(), values.weight) for part in crawl().steering.link_weights]
