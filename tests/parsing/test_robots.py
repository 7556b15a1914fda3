import pytest

from focuscrawl.parsing.robots import RobotsRules

CLEAN = "User-agent: *\nDisallow: /private\nAllow: /private/open\nCrawl-delay: 3\n"


def rules(text):
    return RobotsRules(text if isinstance(text, bytes) else text.encode(), "http://pots.test/robots.txt", "focuscrawl")


def allows(text, path="/a"):
    return rules(text).allows("http://pots.test" + path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " # note\r\n\r\n"),
        CLEAN.replace("User-agent:", "USER-AGENT :\t").replace("Disallow", "  disallow"),
        b"# caf\xe9\n" + CLEAN.encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_rules(text):
    assert [allows(text, path) for path in ("/private/x", "/private/open", "/")] == [False, True, True]
    assert rules(text).crawl_delay == 3


@pytest.mark.parametrize("agent", ["crawl", "focus", "focuscrawler", "focuscrawl-news", "focuscrawl2", ""])
def test_another_token_is_not_our_group(agent):
    assert allows(f"User-agent: {agent}\nDisallow: /")


@pytest.mark.parametrize("agent", ["FocusCrawl", "focuscrawl/1.0", "other\nUser-agent: focuscrawl"])
def test_our_group_replaces_the_general_one(agent):
    text = f"User-agent: *\nDisallow: /a\nCrawl-delay: 9\nUser-agent: {agent}\nDisallow: /b"
    assert (allows(text, "/a"), allows(text, "/b"), rules(text).crawl_delay) == (True, False, 0)


def test_groups_for_one_token_are_merged_and_an_empty_one_allows_all():
    text = "User-agent: focuscrawl\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: focuscrawl\nDisallow: /c"
    assert [allows(text, path) for path in ("/a", "/b", "/c")] == [False, True, False]
    assert allows("User-agent: focuscrawl\nDisallow:\nUser-agent: *\nDisallow: /")


def test_other_records_do_not_end_a_group_but_a_delay_is_for_the_agents_above_it():
    text = "User-agent: focuscrawl\nCrawl-delay: 2\nUser-agent: other\nCrawl-delay: 900\nDisallow: /"
    assert not allows(text)
    assert rules(text).crawl_delay == 2


@pytest.mark.parametrize(
    ("rule", "barred", "allowed"),
    [
        ("/*sort=", "/?sort=up", "/sorted"),
        ("/*.pdf$", "/a/b.pdf", "/b.pdf?x"),
        ("/café", "/caf%C3%A9", "/cafe"),
        ("/%7Eann", "/~ann", "/ann"),
        ("/", "/robots.txt.bak", "/robots.txt"),
    ],
)
def test_patterns(rule, barred, allowed):
    text = f"User-agent: *\nDisallow: {rule}"
    assert (allows(text, barred), allows(text, allowed)) == (False, True)


@pytest.mark.parametrize(("value", "seconds"), [("0.5", 0.5), ("10s", 10), ("-4", 0), ("nan", 0), ("9" * 400, 0)])
def test_crawl_delay(value, seconds):
    assert rules(f"User-agent: *\nCrawl-delay: {value}").crawl_delay == seconds


def test_sitemap_lines():
    text = (
        "Sitemap: /a.xml # main\nsitemap:http://b.test/b.xml\nSitemap: a.xml\nSitemap: /robots.txt\nSitemap: file:///c"
    )
    assert rules(text).sitemaps == ["http://pots.test/a.xml", "http://b.test/b.xml"]


def test_rules_past_the_size_limit_are_not_read():
    text = "User-agent: *\n#" + "x" * 500 * 1024 + "\nDisallow: /a\n#" + "x" * 20_000 + "\nDisallow: /b"
    assert (allows(text, "/a"), allows(text, "/b")) == (False, True)
