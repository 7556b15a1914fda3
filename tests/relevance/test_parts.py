"""The small parts of the models, each on its own."""

import subprocess
import sys
from array import array

import numpy as np
import pytest

from focuscrawl.errors import BadInput
from focuscrawl.records import Entry, Page
from focuscrawl.relevance.evaluation import evaluate
from focuscrawl.relevance.evidence import EVIDENCE, Source, gather, unpack
from focuscrawl.relevance.judge import Judge
from focuscrawl.relevance.links.distiller import distil
from focuscrawl.relevance.sample import ROW, Sample, term_matrix
from focuscrawl.relevance.signals.neighbours import Neighbours
from focuscrawl.relevance.training_examples import TrainingExample, decode, encode
from tests.relevance.pages import POTTERY, WORDS, link, page


def test_key_phrases_are_the_pages_own_words_and_pairs():
    text = "Salt glaze is made in the kiln. Potters like salt glaze. A kiln for salt glaze is hot. Kilns crack."
    _, phrases = Judge(POTTERY).describe(Page("", "Firing", text, language="en"))
    assert phrases[0] == "salt glaze"
    assert "kiln" in phrases
    assert not {"salt", "kilns", "the", "kiln potters"} & set(phrases)


def test_a_word_used_once_or_only_in_the_title_is_no_key_phrase():
    text = "Least Concern (LC). " + "The owl hunts voles over fields. " * 3
    _, phrases = Judge(POTTERY).describe(Page("", "Owl - Zqwiki", text, language="en"))
    assert set(" ".join(phrases).split()) == {"owl", "hunts", "voles", "fields"}


def test_long_words_that_start_alike_are_different_key_phrases():
    text = "Electroencephalography helps. Electroencephalograms help. " * 2
    phrases = " ".join(Judge(POTTERY).describe(Page("", "", text, language="en"))[1]).split()
    assert {"electroencephalography", "electroencephalograms"} <= set(phrases)


def test_a_hub_links_to_relevant_pages_whatever_it_is_itself():
    links = {1: [3, 4, 5], 2: [6, 7, 8, 99], 3: [4], 4: [4], 5: [], 6: [], 7: [], 8: []}
    relevance = np.array([0, 0.9, 1, 1, 1, 0.1, 0.1, 0.1])
    hubs, authorities = distil(np.array(list(links)), relevance, [array("q", to).tobytes() for to in links.values()])
    assert hubs[0] == 1 > hubs[2] > hubs[1] > hubs[3] == 0
    assert authorities[2:5].min() > 10 * authorities[5:].max()


def test_a_second_link_adds_to_the_evidence_and_the_same_parent_counts_once():
    lexicon = Judge(POTTERY).reader.lexicon("en")
    entry = Entry(1, "http://site.test/1")
    for anchor, source in [("clay", Source(7, 0.25, 2)), ("the kiln", Source(8, 0.5, 1)), ("clay", Source(8, 0.5, 3))]:
        entry.evidence = gather(entry, link("1", anchor), source, lexicon)
    (evidence,) = unpack([entry.evidence])
    assert np.count_nonzero(evidence["name_terms"]) == 2
    assert [evidence[name] for name in ("parent_count", "parent_sum", "parent_best", "distance")] == [2, 0.75, 0.5, 1]


def test_a_full_sample_keeps_the_rarer_kind():
    rows = np.zeros(30, ROW)
    rows["key"], rows["relevance"][:3] = range(30), 1
    sample = Sample(10)
    sample.add(rows)
    sample.remove(1)
    assert sample.in_order()["key"].tolist() == [0, 2, *range(23, 30)]


def test_a_training_example_decodes_as_it_was_sent_and_damaged_ones_are_refused():
    row = Judge(POTTERY).assess(5, page("pottery"))
    packed = encode(TrainingExample(row, bytes(EVIDENCE.itemsize)))
    assert decode(packed).page.tobytes() == row.tobytes()
    wild_evidence = encode(TrainingExample(row, b"\xff" * EVIDENCE.itemsize))
    wild_fields = []
    for field in ("folder_tokens", "neighbours"):
        evidence = unpack([b""])
        evidence[field] = np.iinfo(evidence[field].dtype).max
        wild_fields.append(encode(TrainingExample(row, evidence.tobytes())))
    row["vector"][0, 0] = np.nan
    for bad in (b"", packed[:-1], packed[1:], wild_evidence, *wild_fields, encode(TrainingExample(row, b""))):
        assert decode(bad) is None


def test_evaluation_scores_separable_pages_and_names_their_terms():
    labelled = [(page(subject, str(n)), subject == "football") for subject in ("football", "weather") for n in range(8)]
    result = evaluate(POTTERY, labelled, terms=5)
    assert (result.precision, result.recall, result.f1, result.folds) == (1, 1, 1, 5)
    assert len(result.terms_for) == len(result.terms_against) == 5
    assert all(word in WORDS["football"] for word, _ in result.terms_for)
    assert all(word in WORDS["weather"] for word, _ in result.terms_against)


def test_evaluation_does_not_score_pages_that_the_model_has_seen():
    labelled = [(page("weather", str(number)), number % 2 == 0) for number in range(40)]
    assert evaluate(POTTERY, labelled).precision < 0.75


def test_evaluation_needs_both_kinds():
    with pytest.raises(BadInput, match="at least 2"):
        evaluate(POTTERY, [(page("pottery", str(number)), number > 0) for number in range(5)])


def test_a_topic_of_words_loads_nothing_heavy_and_downloads_nothing(web, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    script = """
import logging, sys
from focuscrawl.config.topic import Topic
from focuscrawl.relevance.judge import Judge
assert Judge(Topic("birds", "birds")).classifier.aim.any()
assert not {"wordllama", "bm25s", "nltk", "sklearn", "scipy.stats"} & set(sys.modules) and not logging.root.handlers
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not list(home.iterdir())
    assert not web.hits


def test_the_term_matrix_holds_no_padding():
    rows = np.zeros(3, ROW)
    rows["terms"][0, :2], rows["weights"][0, :2] = (0, 7), (0.6, 0.8)
    rows["terms"][2, 0], rows["weights"][2, 0] = 7, 1
    matrix = term_matrix(rows)
    assert matrix.nnz == 3
    assert (matrix @ matrix.T).toarray()[0].tolist() == pytest.approx([1, 0, 0.8])


@pytest.mark.parametrize("count", [0, 1, 30])
def test_one_page_has_the_cosines_by_terms_that_it_has_among_many(count):
    random, rows = np.random.default_rng(0), np.zeros(40, ROW)
    for length, (terms, weights) in enumerate(zip(rows["terms"], rows["weights"], strict=True)):
        terms[:length], weights[:length] = random.permutation(60)[:length] + 1, random.random(length)
    neighbours = Neighbours(rows[:count])
    one_by_one = np.vstack([neighbours.by_terms(row[None]) for row in rows])
    np.testing.assert_allclose(one_by_one, neighbours.by_terms(rows), rtol=1e-5)
    assert one_by_one.any() == (count > 1)  # the first page has no terms
