"""Pages and forms, on folders that are filled without crawling."""

import re
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from focuscrawl.config.resolve import edit_plan, remember, remembered_plan
from focuscrawl.console.catalogue import opened
from focuscrawl.console.plan_fields import plan_values
from focuscrawl.control.explanation import explain
from focuscrawl.control.steering import Runner
from focuscrawl.folder import DATABASE_NAME
from focuscrawl.records import Entry, Outcome, Result, Role
from focuscrawl.runtime.sharing import REDIS_FACT
from focuscrawl.store.history import History
from tests.console.helpers import client_for, fields, href, refusal, stock, texts
from tests.support.crawl import wait_until
from tests.support.stored import document, key, url_of
from tests.support.web import free_port

BIRDS = "/crawls/birds"


def test_home_lists_every_crawl_and_survives_a_broken_one(tmp_path):
    stock(tmp_path / "crawls/birds", [document("tern")])
    stock(tmp_path / "crawls/owls/worker-1", [], "owls")
    (tmp_path / "crawls/torn").mkdir()
    (tmp_path / "crawls/torn" / DATABASE_NAME).write_text("not a database " * 100)
    client = client_for(tmp_path / "elsewhere/birds")
    assert texts(client.get("/"), "#crawls .title") == ["birds", "owls", "torn"]
    assert client.get("/crawls/torn/").status_code == 503

    stock(tmp_path / "elsewhere/birds", [], "gulls")
    headings = [texts(client.get(f"/crawls/{name}/"), "h1") for name in ("birds", "birds-2", "owls-worker-1")]
    assert headings == [["gulls"], ["birds"], ["owls"]]


@pytest.mark.parametrize(
    "path",
    ["/crawls/owls/", "/crawls/../", f"{BIRDS}/pages/7", f"{BIRDS}/pages/{10**30}", f"{BIRDS}/outcomes/x", "/static/x"],
)
def test_what_is_not_there_is_not_found(client, path):
    assert client.get(path).status_code == 404


def test_a_note_ranks_its_page_first_until_it_is_removed(client):
    notes = f"{BIRDS}/pages/{key('gull-7')}/notes"
    shown = client.post(notes, data={"note": "owl"}, follow_redirects=True)
    assert texts(client.get(f"{BIRDS}/search?q=owl"), "#hits .address")[0] == "birds.test/gull-7"
    again = client.post(notes, data={"note": " owl"}, follow_redirects=True)
    assert texts(again, "main > .notice:not([hidden])") == ["The page has that note already."]
    removal = {"remove": re.search(r'name="remove" value="(\d+)"', shown.text)[1]}
    client.post(notes, data=removal)
    twice = client.post(notes, data=removal, follow_redirects=True)
    assert texts(twice, "main > .notice:not([hidden])") == ["The note is removed."]
    assert texts(client.get(f"{BIRDS}/search?q=owl"), "#hits .title") == ["Barn owl"]

    refused = client.post(notes, data={"note": "long " * 500})
    assert "the limit is 2,000" in texts(refused, "[role=alert]")[0]
    assert "long long" in refused.text


def test_teaching_asks_about_the_least_certain_first(client):
    assert texts(client.get(f"{BIRDS}/teach"), "#uncertain .title")[0] == "Nest egg"


@pytest.mark.parametrize(
    ("path", "form", "field", "message"),
    [
        ("steer", {"threshold": "1.5"}, "threshold", "Threshold must be a number from 0 to 1"),
        ("steer", {"threshold": "0.9", "cutoff": "-1"}, "cutoff", "Cutoff must be a whole number"),
        ("steer", {"threshold": "0.9", "weight_anchor": "nan"}, "weight_anchor", "Anchor must be"),
        ("steer/urls", {"urls": "http://a.test/\nftp://me:hunter2@b.test/"}, "urls", "“ftp://b.test/” is not"),
        ("steer/urls", {"urls": " "}, "urls", "Give a URL"),
        ("steer/sites", {"site": "<b>", "action": "block"}, "site", "Site must be"),
        ("steer/sites", {"site": "", "action": "block"}, "site", "Give a site"),
        ("steer/sites", {"site": "cornell", "action": "block"}, "site", "“cornell” is not a site"),
        ("steer/sites", {"site": "wiki test", "action": "block"}, "site", "“wiki test” is not a site"),
        ("steer/sites", {"site": "co.uk", "action": "block"}, "site", "“co.uk” is not a site"),
        ("steer/sites", {"site": "a.test"}, "site", "Choose Boost or Block"),
        ("continue", {"max_pages": "many"}, "max_pages", "Maximum pages must be a whole number"),
        ("settings", {"words": " "}, "words", "Say in a few words"),
        ("settings", {"exclude": "^/tag/.*$"}, "exclude", "Skip URLs like must be URL patterns"),
        ("settings", {"examples": "a.test", "counterexamples": "a.test"}, "counterexamples", "http://a.test/ is among"),
        (f"pages/{key('nest')}/label", {"relevant": "maybe"}, None, "The answer must be"),
    ],
)
def test_bad_steering_marks_its_field_and_changes_nothing(client, folder, path, form, field, message):
    with opened(folder) as crawl:
        crawl.steering.note_runner(Runner(link_parts=["anchor"]))
        marked, said = refusal(client.post(f"{BIRDS}/{path}", data=form))
        assert (marked, said[: len(message)]) == (field, message)
        assert client.get(f"{BIRDS}/{path}", follow_redirects=True).status_code == 200  # as on a reload
        assert (crawl.steering.version, crawl.steering.submitted) == (0, [])
        assert remembered_plan(crawl.folder).threshold == 0.5


def test_a_host_or_a_url_stands_for_its_site(client, folder):
    with opened(folder) as crawl:
        crawl.steering.note_runner(Runner(plug_ins=True))
        client.post(f"{BIRDS}/steer/sites", data={"site": "https://www.Owls.test:8/x, [::1]", "action": "block"})
        assert crawl.steering.site_weights == {"owls.test": 0, "::1": 0}


def test_changes_wait_for_a_crawl_that_has_plug_ins(client, folder):
    with opened(folder) as crawl:
        crawl.steering.note_runner(Runner(plug_ins=True))
        reply = client.post(f"{BIRDS}/steer", data={"threshold": "0"}, follow_redirects=True)
        assert "take effect in the next run" in reply.text
        assert not crawl.apply_changes()
        assert not crawl.store.is_kept(key("bank"))


def test_a_stopped_crawl_takes_no_order(client):
    assert "not running any more" in client.post(f"{BIRDS}/stop", follow_redirects=True).text


def test_the_folder_still_shows_while_redis_is_away(client, folder, monkeypatch):
    url = f"redis://127.0.0.1:{free_port()}/0"
    monkeypatch.setenv("FOCUS_REDIS_URL", f"{url}?password=hunter2")
    with opened(folder) as crawl:
        crawl.folder.db.set_fact(REDIS_FACT, url)
    live, stored = client.get(f"{BIRDS}/"), client.get(f"{BIRDS}/pages/{key('nest')}")
    assert "Cannot use Redis" in live.text
    assert "hunter2" not in live.text + stored.text
    assert "birds.test/nest" in texts(live, "#fetches a")
    assert texts(stored, ".prose") == ["Nest eggs and pensions."]


def test_a_form_changes_only_what_the_user_changed(client, folder):
    def save(view, older, **typed):
        assert client.post(f"{BIRDS}/{view}", data=older | typed).status_code == 303

    with opened(folder) as crawl:
        crawl.steering.note_runner(Runner(plug_ins=True))
        steer = fields(client.get(f"{BIRDS}/steer"), f"[action='{BIRDS}/steer']")
        settings = fields(client.get(f"{BIRDS}/settings"), "form")
        save("steer", steer, threshold="0.7")
        save("steer", steer, cutoff="5")
        save("settings", settings, words="sea birds", allowed_domains="birds.test", languages="English")
        save("settings", settings, not_about="owls, hawks", exclude="*/tag/*")
        plan = remembered_plan(crawl.folder)
        assert (plan.threshold, plan.cutoff, plan.topic.name, plan.topic.words) == (0.7, 5, "birds", "sea birds")
        assert (plan.allowed_domains, plan.exclude, plan.languages) == (("birds.test",), ("*/tag/*",), ("en",))
        assert plan.topic.not_about == ("owls", "hawks")
        save("settings", fields(client.get(f"{BIRDS}/settings"), "form"), allowed_domains="")
        assert remembered_plan(crawl.folder) == replace(plan, allowed_domains=())


def test_a_new_threshold_shows_its_effect_and_live_agrees(client, folder):
    client.post(f"{BIRDS}/steer", data={"threshold": "0.4"})
    wait_until(lambda: texts(client.get(f"{BIRDS}/steer"), "#effect .joined li") == ["Nest egg"])
    assert texts(client.get(f"{BIRDS}/steer"), "#effect > p") == ["0 pages left and 1 joined. 15 kept now."]
    assert texts(client.get(f"{BIRDS}/"), "#fetches td.word")[:2] == ["kept", "rejected"]


def test_every_label_can_be_reviewed_and_taken_back(client, folder):
    with opened(folder) as crawl:
        crawl.steering.note_runner(Runner(plug_ins=True))
        for number in range(60):
            crawl.store.labels.set(key(f"gull-{number}"), url_of(f"gull-{number}"), True)
        first = client.get(href(client.get(f"{BIRDS}/teach"), "#your-labels > p:last-child a"))
        assert len(texts(first, "#labels li") + texts(client.get(href(first, "[rel=next]")), "#labels li")) == 60
        client.post(f"{BIRDS}/pages/{key('gull-59')}/label", data={"relevant": "", "back": "labels"})
        assert crawl.store.labels.get(key("gull-59")) is None


def test_each_submitted_url_is_told_its_fate(client, folder):
    def entry(name):
        return Entry(key(name), url_of(name))

    with opened(folder) as crawl:
        remember(crawl.folder, denied_domains="spam.test")
        crawl.steering.weigh_site("owls.test", 0)
        gone = Result(Outcome.HTTP_ERROR, "HTTP 500")
        crawl.frontier.add([], [(entry("gull-1"), Result(Outcome.KEPT)), (entry("down"), gone)])
        urls = [url_of("new"), "http://spam.test/", url_of("gull-1"), "http://owls.test/x", url_of("down")]
        reply = client.post(f"{BIRDS}/steer/urls", data={"urls": "\n".join(urls)})
        assert texts(reply, "#fates li") == [
            "birds.test/new Queued for the next run.",
            "spam.test/ Not queued: listed under “Stay off these domains”.",
            "birds.test/gull-1 Not queued: it was fetched already (kept).",
            "owls.test/x It waits until you unblock owls.test.",
            "birds.test/down Queued for the next run. Its last try ended so: HTTP 500.",
        ]
        assert crawl.steering.submitted == [urls[0], *urls[3:]]
    explained = client.get(f"{BIRDS}/explain?url={urls[0]}")
    assert texts(explained, "#verdict") == ["Submitted: it is waiting for the next run"]
    assert (
        "Did you mean http://birds.test/gull-1?"
        in texts(client.get(f"{BIRDS}/explain?url=https://www.birds.test/gull-1/"), "#why")[0]
    )
    assert refusal(client.get(f"{BIRDS}/explain?url=what+now"))[0] == "url"


def test_a_path_through_a_sitemap_starts_at_a_seed(folder):
    home, sitemap, page = (url_of(name) for name in ("", "sitemap.xml", "deep"))
    entries = [
        Entry(key("http://hub.test/"), "http://hub.test/", role=Role.SEED),
        Entry(key(home), home, parent_url="http://hub.test/"),
        Entry(key(sitemap), sitemap, role=Role.SITEMAP, parent_url=url_of("robots.txt")),
        Entry(key(page), page, parent_url=sitemap),
    ]
    with opened(folder) as crawl:
        crawl.frontier.add(entries)
        History(crawl.folder.db).add_fetch(entries[1], 0.9, Outcome.KEPT)
        assert explain(crawl, page).path == [entry.url for entry in entries]


def test_a_score_is_never_rounded_across_the_threshold(tmp_path):
    client = client_for(stock(tmp_path / "birds", [document("near", relevance=0.4981, kept=False)]))
    reply = client.get(f"{BIRDS}/pages/{key('near')}")
    assert texts(reply, "#verdict") == ["Its relevance, 0.498, is below the threshold of 0.5."]


def test_a_new_start_url_outside_the_scope_is_refused(client, folder):
    with opened(folder) as crawl:
        remember(crawl.folder, allowed_domains="birds.test")
    assert refusal(client.post(f"{BIRDS}/settings", data={"seeds": "owls.test"}))[0] == "seeds"


def test_a_form_that_is_too_large_gets_a_page_that_leads_back(client):
    reply = client.post(f"{BIRDS}/steer/urls", data={"urls": "x" * 2_000_000})
    assert reply.status_code == 413
    assert "nothing was done" in texts(reply, "[role=alert]")[0]
    assert "Back to this crawl" in texts(reply, "main a")


def test_an_entry_that_holds_a_comma_survives_an_edit_of_its_list(client, folder):
    lists = {"keywords": ["1,000 birds", 'the "robin"'], "not_about": ["Phoenix, Arizona"], "exclude": ["*/a,b/*"]}
    with opened(folder) as crawl:
        edit_plan(crawl.folder, lists)
    form = LexborHTMLParser(client.get(f"{BIRDS}/settings").text)
    edited = {name: f"{form.css_first(f'#{name}').attributes['value']}, wren" for name in lists}
    assert client.post(f"{BIRDS}/settings", data=edited).status_code == 303
    with opened(folder) as crawl:
        after = plan_values(remembered_plan(crawl.folder))
    assert {name: after[name] for name in lists} == {name: [*items, "wren"] for name, items in lists.items()}
