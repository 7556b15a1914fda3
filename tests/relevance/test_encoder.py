"""The sentence encoder: finding it, choosing it, and storing its vectors."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from hashlib import sha1

import numpy as np
import pytest

from focuscrawl.cli.main import main
from focuscrawl.encoder.choice import encoder_for_crawl, encoder_of
from focuscrawl.encoder.files import DEFAULT, find
from focuscrawl.encoder.opening import opening_of
from focuscrawl.errors import BadInput
from focuscrawl.folder import CrawlFolder
from focuscrawl.records import Document, Entry, Page
from focuscrawl.relevance.links.names import NameVectors
from focuscrawl.relevance.reader import Reader
from focuscrawl.store.pages import PageStore
from tests.support.crawl import FAST, fill
from tests.support.web import Reply


@pytest.fixture
def folder(tmp_path):
    with CrawlFolder.claim(tmp_path / "crawl") as claimed:
        yield claimed


@pytest.fixture
def model_folder(encoder, tmp_path):
    (path := tmp_path / "model").mkdir()
    (path / "model.onnx").symlink_to(find(DEFAULT).weights)
    (path / "tokenizer.json").symlink_to(find(DEFAULT).tokenizer)
    return path


def test_texts_of_like_meaning_get_like_vectors(encoder):
    bird, *others = encoder.encode(["birds", "Puffin", "Mortgage rates", "", "odd \ud800 " * 9000])
    likeness = np.array(others) @ bird
    assert likeness[0] > likeness[1] + 0.1
    assert np.linalg.norm(others, axis=1) == pytest.approx(1)
    assert (encoder.reads("en"), encoder.reads(""), encoder.reads("de")) == (True, True, False)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            Page("", "The kiln (pottery)", "The kiln (pottery)\nIt's an oven for clay."),
            "The kiln pottery. oven for clay",
        ),
        (Page("", "Jobs", "Jobs in IT: C#, C++ & you.", meta="We are hiring!"), "Jobs. hiring Jobs in IT C# C++"),
        (Page("", "Firing stoneware", "Clay", meta="Firing stoneware - at home"), "Firing stoneware. at home Clay"),
        (Page("", "Diet", "The T cell is fond of vitamin A."), "Diet. T cell fond of vitamin A"),
        (Page("", "Electric kiln element", "Electric kiln elements"), "Electric kiln element. Electric kiln elements"),
        (Page("", "मिट्टी", "मिट्टी के बर्तन।"), "मिट्टी. मिट्टी के बर्तन"),
        (Page("", "Öfen", "Was ist das?", meta="Ton", language="de"), "Öfen. Ton Was ist das?"),
    ],
)
def test_an_english_page_is_read_without_punctuation_fillers_and_repeats_of_its_title(page, text):
    assert opening_of(page)[0] == text


def test_pages_that_are_encoded_together_each_get_their_own_vector(encoder, monkeypatch):
    subjects = ["Puffins", "Mortgage rates", "Stoneware", "Volcanoes"]
    pages = [Page("", name, f"All about {name}. " * length) for name in subjects for length in (1, 20, 40)]
    alone = np.array([encoder.page_vector(replace(page)) for page in pages])
    encoded, runs, run = Page("", "Kilns", vector=b"12"), [], encoder._run
    monkeypatch.setattr(encoder, "_run", lambda ids: runs.append(len(ids)) or run(ids))
    encoder.encode_pages([encoded, *pages])
    assert np.vecdot(alone, [encoder.page_vector(page) for page in pages]).min() > 0.98
    assert (encoded.vector, sum(runs), max(runs)) == (b"12", 12, 8)


def test_links_of_one_name_are_encoded_once(encoder, monkeypatch):
    names, read, encode = NameVectors(Reader(None, encoder=encoder)), [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts, tokens: read.extend(texts) or encode(texts, tokens))
    anchors = ["Contact", "Puffin", "Contact", "Puffin"]
    links = [Entry(key, f"http://site.test/{key}", anchor=anchor) for key, anchor in enumerate(anchors)]
    for batch in (links[:3], links[3:]):
        names.ask_for(batch)
        assert names.start(10) == len(batch)
        while not names.collect():
            time.sleep(0.01)
    assert sorted(read) == ["Contact", "Puffin"]
    vectors = names.of(links).vectors
    assert np.array_equal(vectors[:2], vectors[2:])
    assert vectors[0] @ vectors[1] < 0.5


def test_a_folder_remembers_its_encoder_and_drops_the_vectors_of_another(encoder, folder, model_folder):
    store, page = PageStore(folder), Page("http://site.test/", "Kilns", "Clay is fired.")
    encoder_for_crawl(folder.db, None).page_vector(page)
    store.save(Document(1, page, 0.9, 0.0, kept=True))
    assert encoder_for_crawl(folder.db, DEFAULT) is encoder
    assert store.vectors.get(1) == page.vector

    assert encoder_for_crawl(folder.db, str(model_folder)).name == str(model_folder)
    assert encoder_for_crawl(folder.db, None).name == encoder_of(folder.db).name == str(model_folder)
    assert store.vectors.kept_without(encoder.reads) == [1]
    assert encoder_for_crawl(folder.db, "None") is encoder_for_crawl(folder.db, None) is encoder_of(folder.db) is None


def test_reindex_encodes_the_kept_pages_that_the_encoder_reads(encoder, folder):
    store = PageStore(folder)
    for key, (language, kept) in enumerate([("en", True), ("de", True), ("en", False)]):
        page = Page(f"http://site.test/{key}", "Kilns", "Clay is fired.", language=language)
        store.save(Document(key, page, 0.9, 0.0, kept))
    folder.close()
    assert main(["reindex", "--embedded", "--crawl-dir", str(folder.path)]) == 0
    with CrawlFolder.open(folder.path) as reopened:
        assert [bool(PageStore(reopened).vectors.get(key)) for key in range(3)] == [True, False, False]
        assert reopened.db.fact("encoder") == DEFAULT


def test_a_vector_lasts_as_long_as_the_text_that_it_describes(folder):
    store, page = PageStore(folder), Page("http://site.test/", "Kilns", "Clay is fired.", vector=b"12")
    for text, vector in [("Clay is fired.", b"12"), ("Clay is dried.", b"")]:
        store.save(Document(1, page, 0.9, 0.0))
        store.save(Document(1, replace(page, text=text, vector=b""), 0.8, 1.0))
        assert store.get(1).page.vector == vector
    store.save(Document(1, page, 0.9, 0.0))
    store.remove(1)
    assert store.vectors.get(1) == b""


def test_a_wrong_name_or_folder_is_refused_and_not_remembered(folder, tmp_path, model_folder):
    (model_folder / "model.onnx").unlink()
    (model_folder / "model.onnx").write_text("<html>")
    for setting, cause in [("./missing", "no folder"), (tmp_path, "must hold"), (model_folder, "cannot be loaded")]:
        with pytest.raises(BadInput, match=cause):
            encoder_for_crawl(folder.db, str(setting))
    assert encoder_of(folder.db).name == DEFAULT


def test_the_model_is_downloaded_once_at_its_pinned_revision(encoder, web, tmp_path):
    def model():
        environment = os.environ | {"HF_ENDPOINT": web.address, "HF_HUB_CACHE": str(tmp_path / "hub")}
        command = [sys.executable, "-m", "focuscrawl", "model"]
        return subprocess.run(command, env=environment, capture_output=True, text=True, cwd=tmp_path)

    web.fallback = Reply(status=502)
    away = model()
    assert (away.returncode, "Traceback" in away.stderr) == (1, False)
    _, weights, tokenizer = find(DEFAULT)
    for path in (weights, tokenizer):
        body, revision = path.read_bytes(), tokenizer.parent
        headers = {"X-Repo-Commit": revision.name, "ETag": sha1(body).hexdigest()}
        address = f"{web.address}/{DEFAULT}/resolve/{revision.name}/{path.relative_to(revision)}"
        web.pages[address] = Reply(body, headers=headers)
    assert "Downloading" in model().stderr
    requests = len(web.hits)
    again = model()
    assert (again.stderr, len(web.hits)) == ("", requests)
    assert str(tmp_path / "hub") in again.stdout


def test_a_crawl_goes_on_without_the_model_and_stores_vectors_once_it_is_there(encoder, web, runner, tmp_path):
    fill(web, 5)
    runner.environment |= {"HF_ENDPOINT": web.address, "HF_HUB_CACHE": str(tmp_path / "empty")}
    assert runner.crawl(seeds="http://clay.test/", max_pages=2).count("goes on without it") == 1
    web.hits.clear()
    reindex = [sys.executable, "-m", "focuscrawl", "reindex", "--crawl-dir", runner.dir]
    said = subprocess.run(reindex, env=os.environ | runner.environment, capture_output=True, text=True, check=True)
    assert ("`focuscrawl model`" in said.stderr, web.hits) == (True, [])  # only a crawl downloads it unasked
    del runner.environment["HF_HUB_CACHE"]
    assert "encoder" not in runner.crawl()
    assert all("clay.test" in url for url in web.urls())
    with CrawlFolder.open(runner.dir) as crawled:
        # Those of the first run too.
        assert [bool(one.page.vector) for one in PageStore(crawled).kept()] == [True] * 6


def test_where_onnxruntime_has_no_wheel_a_crawl_goes_without(encoder, folder, monkeypatch, caplog, capsys):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert encoder_for_crawl(folder.db, None) is encoder_of(folder.db) is None
    assert "needs the package onnxruntime" in caplog.text
    assert main(["model"]) == 1
    assert "needs the package onnxruntime" in capsys.readouterr().err


def test_a_page_that_the_encoder_fails_on_costs_no_other(encoder, web, runner, tmp_path):
    urls = fill(web, 12)
    (tmp_path / "sitecustomize.py").write_text(
        "import time, focuscrawl.encoder.model as model\n"
        "read = model.opening_of\n"
        "model.opening_of = lambda page: 1 / 0 if page.url.endswith('/3') else time.sleep(0.2) or read(page)\n"
    )
    runner.environment["PYTHONPATH"] = str(tmp_path)
    together = FAST | {"CONCURRENT_REQUESTS_PER_DOMAIN": 12}  # so that the page is in a batch with others
    _, said = runner.start(together, seeds="http://clay.test/", strategy="breadth-first").communicate(timeout=120)
    assert "ZeroDivisionError" in said
    assert set(urls) - set(runner.items()) == {urls[3]}
