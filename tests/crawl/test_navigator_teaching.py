"""What the navigator learns from people, from earlier runs and from other workers."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import redis

from focuscrawl.config.topic import Topic
from focuscrawl.errors import BadInput
from focuscrawl.frontier.redis import RedisFrontier
from focuscrawl.records import Outcome, Role, Tier
from focuscrawl.relevance.arrays import sigmoid
from focuscrawl.relevance.model_file import FILE_NAME
from tests.relevance.pages import key, link, page, url


def fetch_some(crawl, *subjects, count=6):
    for number in range(count):
        for subject in subjects:
            crawl.fetch(page(subject, f"{subject}{number}"))


def label(crawl, name, relevant):
    crawl.store.labels.set(key(name), url(name), relevant)


def test_examples_and_labels_outrank_the_model(open_crawl):
    crawl = open_crawl()
    label(crawl, "labelled", False)
    assert crawl.fetch(page("banking", "example"), Role.EXAMPLE) == 1
    assert crawl.fetch(page("pottery", "counterexample"), Role.COUNTEREXAMPLE) == 0
    assert crawl.fetch(page("pottery", "labelled"), Role.EXAMPLE) == 0


def verdicts(crawl):
    return {stored.page.url: (stored.relevance, stored.kept) for stored in crawl.store.scan(None, 1000)}


def kept_subjects(crawl):
    return Counter(stored.page.title.split()[0] for stored in crawl.store.kept())


def test_labels_that_agree_move_their_like_and_clearing_them_undoes_it(open_crawl):
    crawl = open_crawl(cutoff=1)
    crawl.fetch(page("weather", "", [link("a", "vase"), link("b", "football league"), link("football8")]))
    fetch_some(crawl, "pottery", "football", "banking", count=8)
    crawl.fetch(page("football", "football8", [link("beyond")]))
    assert crawl.entry("beyond").tier is Tier.WAITING
    before, score = verdicts(crawl), crawl.entry("b").score
    for number in range(8):
        label(crawl, f"football{number}", True)
    crawl.settle()
    assert kept_subjects(crawl) == {"pottery": 8, "football": 9}
    assert crawl.store.get(key("football8")).keywords
    assert crawl.frontier.record(key("football8")).result.outcome is Outcome.KEPT
    assert crawl.entry("b").score > score
    assert crawl.entry("beyond").tier is Tier.NORMAL

    crawl = open_crawl(cutoff=1)
    for number in range(8):
        label(crawl, f"football{number}", None)
    crawl.settle()
    assert verdicts(crawl) == before


def test_a_no_reaches_pages_that_name_the_topic_only_from_pages_that_do(open_crawl):
    crawl = open_crawl()
    fetch_some(crawl, "pottery")
    for number in range(10):
        crawl.fetch(replace(page("pottery", f"shop{number}"), title="shop"))
    for number in range(8):
        label(crawl, f"shop{number}", False)
    crawl.settle()
    assert kept_subjects(crawl) == {"pottery": 6}


def test_a_new_topic_or_new_examples_judge_the_stored_pages_again(open_crawl):
    def kept_by(topic, **plan):
        crawl = open_crawl(topic, **plan)
        crawl.settle()
        for stored in crawl.store.scan(None, 100):
            parts = crawl.navigator.reasons(stored).parts
            assert stored.relevance == 1 or sigmoid(sum(parts.values())) == pytest.approx(stored.relevance, abs=0.005)
        return kept_subjects(crawl)

    fetch_some(open_crawl(), "pottery", "football", "banking", count=5)
    assert kept_by(Topic("pottery", "pottery and football")) == {"pottery": 5, "football": 5}
    assert kept_by(Topic("pottery", "pottery and football", not_about=("pottery",))) == {"football": 5}
    examples = tuple(url(f"banking{number}") for number in range(3))
    assert kept_by(Topic("pottery", "xq7"), example_urls=examples) == {"bank": 5}
    assert kept_by(Topic("pottery", "pottery")) == {"pottery": 5}


def test_one_negative_label_does_not_empty_the_collection(open_crawl):
    crawl = open_crawl()
    fetch_some(crawl, "pottery", count=8)
    label(crawl, "pottery0", False)
    crawl.settle()
    assert crawl.store.count_kept() == 7


def test_a_counterexample_beside_bare_words_rejects_only_its_like(open_crawl):
    crawl = open_crawl()
    crawl.fetch(page("banking", "counterexample"), Role.COUNTEREXAMPLE)
    assert min(crawl.fetch(page("pottery", str(number))) for number in range(8)) >= 0.5


def test_a_withdrawn_label_is_unlearnt_and_an_example_stays(open_crawl):
    crawl = open_crawl()
    crawl.fetch(page("pottery", "example"), Role.EXAMPLE)
    fetch_some(crawl, "banking")
    for verdict in (True, None):
        label(crawl, "banking0", verdict)
        crawl.settle()
        assert crawl.store.get(key("banking0")).kept == bool(verdict)
    assert [document.relevance for document in crawl.store.kept()] == [1]


def test_a_new_threshold_is_applied_to_stored_pages(open_crawl):
    crawl = open_crawl()
    fetch_some(crawl, "pottery", "banking", count=15)
    crawl = open_crawl(threshold=0)
    crawl.settle()
    assert crawl.store.count_kept() == crawl.frontier.counts().outcomes[Outcome.KEPT] == 30
    crawl.navigator.plan = replace(crawl.navigator.plan, threshold=0.5)
    crawl.navigator.reconsider()
    crawl.settle()
    assert crawl.store.count_kept() == 15


def test_a_resumed_crawl_goes_on_from_its_saved_models(open_crawl):
    def opinions(crawl):
        crawl.navigator.reconsider()
        crawl.settle()
        return crawl.navigator.explain(crawl.entry("last")) | {"page": crawl.navigator.relevance(page("pottery"))}

    crawl = open_crawl()
    crawl.fetch(
        page("weather", "", [*(link(f"pottery{number}", "north") for number in range(6)), link("last", "north")])
    )
    fetch_some(crawl, "pottery", "banking")
    before = opinions(crawl)
    crawl.navigator.save()
    assert before["learnt"] > 0.05
    assert opinions(open_crawl()) == pytest.approx(before, abs=0.05)


def test_examples_and_labels_survive_a_kill_before_any_save(open_crawl):
    examples = tuple(url(f"football{number}") for number in range(4))
    crawl = open_crawl(example_urls=examples)
    for example in examples:
        crawl.fetch(page("football", example), Role.EXAMPLE)
    fetch_some(crawl, "pottery")
    for number in range(4):
        label(crawl, f"pottery{number}", False)
    crawl = open_crawl(example_urls=examples)
    crawl.settle()
    assert crawl.navigator.relevance(page("football")) > 0.5 > crawl.navigator.relevance(page("pottery"))


def test_a_failed_save_leaves_the_old_models(open_crawl, monkeypatch):
    def torn(file, **arrays):
        file.write(b"PK")
        raise OSError("disk full")

    crawl = open_crawl()
    crawl.navigator.save()
    saved = (crawl.folder.models_dir / FILE_NAME).read_bytes()
    monkeypatch.setattr(np, "savez", torn)
    with pytest.raises(OSError, match="disk full"):
        crawl.navigator.save()
    assert [path.read_bytes() for path in crawl.folder.models_dir.iterdir()] == [saved]


@pytest.mark.parametrize("damage", ["cut", "pickle"])
def test_an_unusable_model_file_is_set_aside_with_a_warning(open_crawl, caplog, damage):
    crawl = open_crawl()
    crawl.navigator.save()
    path = crawl.folder.models_dir / FILE_NAME
    if damage == "cut":
        path.write_bytes(path.read_bytes()[:500])
    else:
        np.savez(path, version=1, objects=np.array([{}], object))
    assert open_crawl().fetch(page("pottery")) > 0.5
    assert "damaged" in caplog.text


def test_models_of_a_later_version_are_refused(open_crawl):
    crawl = open_crawl()
    crawl.folder.models_dir.mkdir()
    np.savez(crawl.folder.models_dir / FILE_NAME, version=99)
    with pytest.raises(BadInput, match="version 99"):
        open_crawl()


def test_a_worker_learns_what_another_was_shown(open_crawl, redis_server):
    client = redis.Redis.from_url(redis_server.url)
    first = open_crawl(name="first", frontier=RedisFrontier(client, "lessons", "first"))
    for number in range(4):
        first.fetch(page("football", f"example{number}"), Role.EXAMPLE)
    first.fetch(page("weather", "", [link(str(number), "north") for number in range(9)]))
    for number in range(8):
        first.fetch(page("football", str(number)))
    first.frontier.publish(b"not a lesson")

    second = open_crawl(name="second", frontier=RedisFrontier(client, "lessons", "second"))
    assert second.navigator.relevance(page("football")) < 0.5
    second.settle()
    assert second.navigator.relevance(page("football")) > 0.5
    assert second.navigator.explain(second.entry("8"))["learnt"] > 0.5
