"""A topic is understood as a whole, with the encoder and without it."""

from dataclasses import replace

import pytest

from focuscrawl.config.topic import Subtopic, Topic
from focuscrawl.records import Page
from focuscrawl.relevance.classifier import OWN_KEYS
from focuscrawl.relevance.deciding_words import deciding_words
from focuscrawl.relevance.judge import Judge

PAGES = {
    "robin": (
        "European robin",
        "The robin is a small songbird with a red breast. These birds sing in winter, nest in hedges and feed on "
        "worms. Like other garden birds it lays five eggs, and the chicks have brown feathers.",
    ),
    "raptors": (
        "Bird of prey",
        "A bird of prey hunts other animals with its talons and hooked beak. Birds of prey include eagles, hawks and "
        "falcons. These raptors spot their prey from far above.",
    ),
    "ownership": (
        "Ownership in Rust",
        "Rust is a programming language whose compiler checks who owns each value. Rust code borrows references, and "
        "cargo builds a crate. The Rust programming language needs no garbage collector.",
    ),
    "corrosion": (
        "Removing rust from iron",
        "Rust forms when iron meets water and air. Scrub the rust off the gate with a wire brush and vinegar, then "
        "paint the metal so that no rust comes back.",
    ),
    "spanish": (
        "Learning the Spanish language",
        "Spanish is a language with regular spelling. A language course teaches its verbs and vocabulary, and "
        "speaking the language with a tutor builds fluency.",
    ),
    "bread": (
        "Baking sourdough bread",
        "Mix flour, water and salt with the starter, and let the dough rise overnight. Bake the bread in a hot oven "
        "until the loaf has a dark crust. Baking bread takes patience.",
    ),
}


@pytest.fixture(params=["with the encoder", "without"])
def judge_of(request):
    encoder = None if request.param == "without" else request.getfixturevalue("encoder")
    return lambda words, **more: Judge(Topic("topic", words, **more), encoder=encoder)


def page(name):
    return Page(name, *PAGES[name], language="en")


def kept(judge):
    return {name for name in PAGES if judge.assess(0, page(name))["relevance"][0] >= 0.5}


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("birds", {"robin", "raptors"}),
        ("birds, not birds of prey", {"robin"}),
        ("birds -prey", {"robin"}),
        ("Rust programming language", {"ownership"}),
        ("birds and bread", {"robin", "raptors", "bread"}),
        ("I am looking for articles about how to bake bread at home.", {"bread"}),
    ],
)
def test_the_wording_decides_what_is_kept(judge_of, words, wanted):
    assert kept(judge_of(words)) == wanted


def test_a_single_letter_can_name_the_topic(judge_of):
    text = "{0} is a programming language. Programming in {0} starts with a function, and {0} has many libraries."
    wanted, other = (Page(name, f"{name} programming", text.format(name), language="en") for name in "RC")
    judge = judge_of("R programming")
    assert judge.classifier.query.match(judge.digest(wanted)).in_title
    assert judge.classifier.query.match(judge.digest(other)).whole == 0


def test_not_about_excludes_even_what_resembles_an_example(judge_of):
    assert kept(judge_of("birds", not_about=("birds of prey",), examples=(page("robin"),))) == {"robin"}


def test_an_exclusion_counts_in_the_opening_words_and_not_in_passing(judge_of):
    judge, (title, text) = judge_of("birds, not birds of prey"), PAGES["robin"]
    mention, filler = "It is a bird of prey. ", f"{text} " * 9
    early, late = (Page("", title, body, language="en") for body in (mention + filler, filler + mention))
    assert judge.assess(0, early)["relevance"] < 0.5 < judge.assess(0, late)["relevance"]


def test_excluded_pages_take_pages_like_them_along(judge_of):
    judge = judge_of("birds, not birds of prey")
    hawks = Page("", "Hawks", "These birds, like eagles and falcons, have talons.", language="en")
    alone = judge.assessment(0, hawks).row["relevance"]
    for key, name in enumerate(["robin", "raptors"] * 4, OWN_KEYS):
        judge.classifier.observe(judge.assess(key, page(name)))
    judge.classifier.refit()
    assert judge.assess(0, hawks)["relevance"] < alone - 0.1
    assert "robin" in kept(judge)


@pytest.mark.parametrize(
    ("url", "counts"),
    [
        ("http://site.test/Birds/a.html", True),
        ("http://site.test/wild%20bird/1/", True),
        ("http://birds.test/about/", False),
        ("http://site.test/login?next=/birds/a", False),
        ("file:///home/birds/a.html", False),
    ],
)
def test_folders_that_name_the_topic_speak_for_a_page(url, counts):
    parts = Judge(Topic("topic", "birds")).assessment(0, replace(page("robin"), url=url)).parts
    assert (parts.get("address", 0) > 0) == counts


def test_a_page_near_no_subtopic_gets_none(judge_of):
    judge = judge_of("hobbies", subtopics=(Subtopic("birds"), Subtopic("baking", keywords=("bread", "cake"))))
    found = [judge.describe(page(name))[0] for name in ("robin", "bread", "spanish", "ownership")]
    assert found == ["birds", "baking", "", ""]


def test_the_deciding_words_name_the_topic_and_the_exclusion(judge_of):
    judge = judge_of("birds, not birds of prey")
    robin, raptors = (deciding_words(page(name), judge.classifier, judge.reader) for name in ("robin", "raptors"))
    assert robin.in_favour[0] == "birds"
    assert raptors.against[0] == "prey"
    assert deciding_words(replace(page("robin"), title="", text=""), judge.classifier, judge.reader) == ([], [])
