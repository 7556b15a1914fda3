import random
import time

import pytest

from focuscrawl.errors import BadInput
from focuscrawl.folder import CrawlFolder
from focuscrawl.parsing.sketching import fingerprint
from focuscrawl.records import Link
from focuscrawl.store.fields import FIELD_NAMES, item_fields
from focuscrawl.store.search import analysis
from focuscrawl.store.search.embedded import EmbeddedIndex
from focuscrawl.store.search.query import parse_query
from focuscrawl.store.search.searcher import search
from focuscrawl.store.times import read_moment
from tests.support.stored import DAY, NOON, archived, document, key, response, url_of


def results(folder, text):
    return search(EmbeddedIndex(folder), parse_query(text))


def names(documents):
    return [one.page.url.rpartition("/")[2] for one in documents]


def indexed_terms(folder):
    folder.db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, search_terms, row)")
    return {term for (term,) in folder.db.execute("SELECT term FROM temp.terms")} - {"#"}


@pytest.mark.parametrize("kept", [True, False])
def test_a_page_comes_back_whole_but_for_its_links(store, kept):
    saved = document("a", "Text\x00 ünd\n语音", "Title", kept=kept, keywords=["x y"], depth=2, anchor="here")
    saved.page.headings, saved.page.meta, saved.page.emphasis = "Heading", "Meta", "Stress"
    saved.page.markdown, saved.page.canonical_url, saved.page.amp_url = "# Text", "http://a.test/", "http://a.test/amp"
    saved.page.published, saved.page.author, saved.page.license = "2024-03", "Ann Potter", "CC0"
    saved.page.links = [Link("http://b.test/", 1)]
    store.save(saved)
    saved.page.links = []
    assert store.get(saved.key) == saved
    assert store.get(key("other")) is None


def test_lone_surrogates_do_not_stop_a_save(store):
    store.save(document("a", "x\ud800y", "t\udc80", anchor="\ud800", keywords=["\ud800"]), response())
    assert store.get(key("a")).page.text == "x?y"


def test_a_kept_page_has_the_documented_fields():
    fields = item_fields(document("http://www.birds.test/a"), "birds")
    assert tuple(fields) == FIELD_NAMES
    assert len(fields) == 19
    assert (fields["site"], fields["fetched_at"]) == ("birds.test", "2026-03-01T12:00:00Z")


def test_saving_again_stores_the_page_once(folder, store):
    for minute in range(3):
        store.save(document("a", "heron", fetched_at=NOON + 60 * minute), response())
    assert (store.count_kept(), results(folder, "heron").total, len(archived(folder.path))) == (1, 1, 1)
    assert store.get(key("a")).fetched_at == NOON + 120


def test_a_changed_page_replaces_its_terms_and_is_archived_again(folder, store):
    store.save(document("a", "heron"), response(b"old"))
    store.save(document("a", "egret"), response(b"new"))
    assert indexed_terms(folder) == {"egret"}
    assert [payload for *_, payload in archived(folder.path)] == [b"old", b"new"]


def test_a_rejected_page_is_unindexed_until_it_is_judged_again(folder, store):
    store.save(document("a", "heron", kept=False), response())
    assert (indexed_terms(folder), archived(folder.path), store.outbox.pending()) == (set(), [], 0)
    store.rejudge(key("a"), 0.9, True, "waders", ["marsh"])
    assert results(folder, "heron marsh subtopic:waders").total == 1
    assert [(kind, payload) for kind, _, _, payload in archived(folder.path)] == [("conversion", b"heron")]
    store.rejudge(key("a"), 0.1, False, "", [])
    assert (indexed_terms(folder), store.count_kept(), store.get(key("a")).page.text) == (set(), 0, "heron")
    store.rejudge(key("a"), 0.9, True, "", [])
    assert len(archived(folder.path)) == 1


def test_a_removed_page_is_gone(folder, store):
    store.save(document("a", "heron"))
    store.remove(key("a"))
    store.remove(key("a"))
    assert (store.get(key("a")), indexed_terms(folder), results(folder, "herron").suggestion) == (None, set(), None)


def test_a_rolled_back_save_leaves_nothing_and_loses_no_word(folder, store):
    def save_and_fail():
        with folder.db.transaction():
            store.save(document("a", "plumage"), response())
            raise RuntimeError

    with pytest.raises(RuntimeError):
        save_and_fail()
    store.save(document("b", "plumage"), response())
    assert [url for _, url, _, _ in archived(folder.path)] == [url_of("b")]
    assert (store.count_kept(), results(folder, "plumgae").suggestion) == (1, "plumage")


def test_a_search_finds_what_a_killed_crawl_of_format_1_had_not_indexed(folder, store):
    for name in "ab":
        store.save(document(name, "heron"))
    folder.db.execute("INSERT INTO search_terms (search_terms) VALUES ('delete-all')")
    folder.db.execute("UPDATE searchable SET checksum = -1")
    with CrawlFolder.open(folder.path) as reopened:
        assert results(reopened, "heron").total == 2
    folder.db.execute("INSERT INTO search_terms (search_terms) VALUES ('integrity-check')")


def test_a_new_stemmer_does_not_corrupt_the_index(folder, store, monkeypatch):
    store.save(document("a", "herons wading"))
    monkeypatch.setattr(analysis, "stemmer", lambda language: lambda word: word[:3])
    upgraded = type(store)(folder)
    upgraded.save(document("a", "egrets"))
    folder.db.execute("INSERT INTO search_terms (search_terms) VALUES ('integrity-check')")
    assert (results(folder, "egrets").total, results(folder, "herons").total) == (1, 0)
    upgraded.rebuild_index()
    assert indexed_terms(folder) == {"egr"}


def test_since_shows_what_is_new_or_changed(store):
    for name in ("same", "changed"):
        store.save(document(name))
    store.save(document("promoted", kept=False))
    store.save(document("same", fetched_at=NOON + DAY, relevance=0.7))
    store.save(document("changed", "Other words.", fetched_at=NOON + DAY))
    store.save(document("new", fetched_at=NOON + DAY + 1))
    assert store.history(key("changed")) == (url_of("changed"), "", NOON, NOON + DAY)
    store.rejudge(key("promoted"), 0.9, True, "", [])
    assert names(store.kept(since=NOON + 1)) == ["changed", "promoted", "new"]


def test_listing_reaches_every_page_once(store, monkeypatch):
    monkeypatch.setattr("focuscrawl.store.pages.BATCH", 4)
    for number in range(11):
        store.save(document(str(number), relevance=number / 10, kept=number >= 2))
    assert names(store.kept()) == [str(number) for number in range(2, 11)]
    assert names(store.best(2)) == ["10", "9"]
    scanned = store.scan(None, 4)
    while batch := store.scan(scanned[-1].key, 4):
        scanned += batch
    assert [one.key for one in scanned] == sorted(key(str(number)) for number in range(11))


def test_the_least_certain_pages_are_unlabelled_and_near_the_threshold(store):
    for relevance in (0.1, 0.44, 0.5, 0.52, 0.9):
        store.save(document(str(relevance), relevance=relevance, kept=relevance >= 0.5))
    store.labels.set(key("0.5"), url_of("0.5"), False)
    assert names(store.least_certain(0.5, 2)) == ["0.52", "0.44"]
    store.labels.set(key("0.5"), url_of("0.5"), None)
    assert names(store.least_certain(0.5, 1)) == ["0.5"]


def test_labels_say_what_is_new(store):
    store.labels.set(1, "http://a.test/", True)
    store.labels.set(2, "http://b.test/", False)
    seen = store.labels.since(0)[-1].serial
    store.labels.set(2, "http://b.test/", False)
    store.labels.set(1, "http://a.test/", None)
    assert [(label.key, label.relevant) for label in store.labels.since(seen)] == [(1, None)]
    assert (store.labels.get(1), store.labels.get(2)) == (None, False)


def test_only_the_later_of_two_copies_is_a_duplicate(store):
    chance = random.Random(1)
    text, other = (" ".join("".join(chance.choices("abcdefgh", k=6)) for _ in range(600)) for _ in range(2))
    for name in ("first", "second"):
        copy = document(name, text)
        copy.page.title, copy.page.fingerprint = "Kilns", fingerprint(text)
        store.save(copy)

    def original(name, words, *, has_fingerprint=True):
        page = document(name, words).page
        page.title, page.fingerprint = "Kilns", fingerprint(words) if has_fingerprint else b""
        found = store.original_of(key(name), page)
        return found and found.page.url

    assert original("print", f"{text} Print this") == url_of("first")
    assert original("first", text) is None
    assert original("other", other) is None
    assert original("other", text, has_fingerprint=False) is None
    store.remove(key("first"))
    assert original("print", text) == url_of("second")


def test_an_alias_lasts_until_it_becomes_a_page(store):
    for name in ("print", "mobile", "print"):
        store.duplicates.add_alias(url_of("a"), url_of(name))
    assert store.duplicates.aliases(key("a")) == [url_of("mobile"), url_of("print")]
    store.save(document("mobile"))
    assert store.duplicates.aliases(key("a")) == [url_of("print")]


def test_notes_survive_everything(folder, store):
    store.save(document("a"))
    store.add_note(key("a"), "  field\x1b guide ")
    store.add_note(key("a"), "field guide")
    store.save(document("a", "New text."))
    store.rejudge(key("a"), 0.1, False, "", [])
    store.remove(key("a"))
    store.save(document("a", "Back."))
    store.rebuild_index()
    assert results(folder, '"field guide"').hits[0].notes == ["field guide"]
    store.remove_note(key("a"), store.notes(key("a"))[0].id)
    assert indexed_terms(folder) == {"back"}


@pytest.mark.parametrize(("name", "text"), [("a", " "), ("a", "x" * 2001), ("missing", "fine")], ids=range(3))
def test_a_bad_note_is_refused(store, name, text):
    store.save(document("a"))
    with pytest.raises(BadInput):
        store.add_note(key(name), text)
    assert store.notes(key(name)) == []


def test_moments():
    assert read_moment("2026-03-01") == read_moment("2026-03") == NOON - DAY / 2
    assert read_moment("2026-03-01 12:00") == read_moment("2026-03-01t14:00+02:00") == NOON
    assert read_moment("7d") == pytest.approx(time.time() - 7 * DAY, abs=600)
    assert [read_moment(text) for text in ("", "7", "yesterday", "2026-13-01", "0000", "-1d")] == [None] * 6
