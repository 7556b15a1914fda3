"""The headline command, with no seeds, on a rehearsal of the open web."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.crawl import Runner, prose
from tests.support.web import Reply, Web, certified, free_port, html, proxy_variables, text

WIKI = "https://en.wikipedia.org"
SPEECH = {
    "recognition": "speech recognition acoustic model transcription decoder audio phoneme recogniser spoken utterance",
    "synthesis": "speech synthesis vocoder voice prosody waveform synthesiser pitch text-to-speech intonation",
    "phonetics": "phonetics vowel consonant formant articulation spectrogram speech sounds larynx phoneme",
}
DECOYS = {
    "oratory": "speech speaker audience rhetoric podium orator toast wedding applause persuasion eloquence",
    "freedom": "free speech censorship amendment court rights liberty constitution protest law government",
}
SITES = {
    "asr-toolkit.test": "recognition",
    "voices.test": "synthesis",
    "phonetics-lab.test": "phonetics",
    "dictation.test": "recognition",
    "toastmasters.test": "oratory",
    "liberty.test": "freedom",
}
TITLES = {
    "recognition": "Speech recognition",
    "synthesis": "Speech synthesis",
    "phonetics": "Acoustic phonetics",
    "oratory": "Public speaking",
    "freedom": "Freedom of speech",
}


def article(subject, url, links):
    page = html(TITLES[subject], prose((SPEECH | DECOYS)[subject], url, 12), links)
    return page.replace('<a href="https://www.', '<a rel="nofollow" href="https://www.')


def search(hit):
    query = parse_qs(urlsplit(hit.url).query)
    if "search" not in query.get("list", []):
        return Reply(status=404)
    results = [{"ns": 0, "title": f"{title} 0", "snippet": title} for title in TITLES.values()]
    return Reply(json.dumps({"query": {"search": results}}), type="application/json")


def build(web):
    """Returns each page's subject."""
    subjects = {}
    for subject, title in TITLES.items():
        urls = [f"{WIKI}/wiki/{title.replace(' ', '_')}_{number}" for number in range(40)]
        outside = [(f"https://www.{site}/", f"{TITLES[about]} site") for site, about in SITES.items()]
        for url in urls:
            subjects[url] = subject
            web.pages[url] = article(subject, url, [(other, title) for other in urls] + outside)
    for site, subject in SITES.items():
        urls = [f"https://www.{site}/", *(f"https://www.{site}/{subject}/{name}" for name in "abcdefghijklmnopqrst")]
        for url in urls:
            subjects[url] = subject
            web.pages[url] = article(subject, url, [(other, TITLES[subject]) for other in urls])
    web.pages[f"{WIKI}/robots.txt"] = text("User-agent: *\nDisallow: /w/\n")
    web.fallback = search
    return subjects


@pytest.fixture
def open_web(tmp_path):
    context = certified(tmp_path / "ca.pem", "en.wikipedia.org", *(f"www.{site}" for site in SITES))
    with Web(tls=context) as web, Runner(tmp_path) as runner:
        runner.environment |= proxy_variables(web.address)
        runner.dir = tmp_path / "crawls" / "speech"
        yield web, runner


def test_one_word_becomes_a_searchable_collection(open_web):
    web, runner = open_web
    subjects = build(web)
    runner.environment["SSL_CERT_FILE"] = str(runner.cwd / "ca.pem")
    printed = runner.crawl({}, topic="speech", crawl_dir=None, max_pages=50)

    fetched = [url for url in web.page_urls() if url in subjects]
    assert len(fetched) == 50
    assert sum(url.startswith(WIKI) for url in fetched) < 25
    relevant = {url for url in fetched if subjects[url] in SPEECH}
    assert set(runner.items()) == relevant
    assert len(relevant) >= 40
    assert f"to {WIKI}/w/api.php" in printed
    assert "Search them: focuscrawl search " in printed
    found = runner.finish(runner.spawn("-m", "focuscrawl", "search", "vocoder", "--json"))
    assert subjects[json.loads(found)["hits"][0]["url"]] == "synthesis"


def test_certificates_are_verified(open_web):
    web, runner = open_web
    build(web)
    web.pages["https://www.voices.test/"] = article("synthesis", "home", ["https://impostor.test/"])
    web.pages["https://impostor.test/"] = article("synthesis", "impostor", [])
    fast = {"DOWNLOAD_DELAY": 0}
    assert "not trusted" in runner.crawl(fast, expect=1, topic="speech", seeds="https://www.voices.test/")
    assert not web.hits

    printed = runner.crawl(fast | {"FOCUS_CA_CERTS": "ca.pem"}, topic="speech")
    assert set(runner.items()) == {"https://www.voices.test/"}
    assert "impostor.test: robots.txt cannot be read: its certificate is for another name" in printed


def test_with_no_network_it_says_so_and_names_the_remedy(runner):
    runner.environment |= proxy_variables(f"http://127.0.0.1:{free_port()}")
    printed = runner.crawl({}, expect=1, topic="speech", crawl_dir=None)
    assert "-a seeds=" in printed
