import pytest
from scrapy.settings import Settings

from focuscrawl.parsing.user_agent import has_contact, product_token
from focuscrawl.runtime.options import complete_settings

CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Safari/537.36"


@pytest.mark.parametrize(
    "agent",
    [
        "MyBot",
        "MyBot/1.0 (me@example.org) Scrapy/2.19",
        "MyBot (+https://example.org/1)",
        "Mozilla/5.0 (compatible; MyBot/1.0; +https://example.org/bot)",
        "Mozilla/5.0 (compatible; MyBot; +https://example.org/bot)",
        "Mozilla/5.0 (compatible) MyBot/1.0",
        "Mozilla/5.0 (compatible; +https://example.org/2) MyBot",
        "Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.1; Trident/6.0) MyBot/2",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; MyBot/1.0) Chrome/120.0 Safari/537.36",
        "Mozilla/5.0 (Linux; Android 6; Nexus 5X Build/MMB29P) Chrome/120 Mobile Safari/537.36 (compatible; MyBot/2.1)",
        "Mozilla/5.0 (MyBot; +https://example.org/bot)",
        "Mozilla/5.0 (compatible; Linux x86_64; MyBot/2.0)",
        "Scrapy/2.19 MyBot/1.0",
        f"{CHROME} (MyBot)",
        f"{CHROME} MyBot/1.0",
        f"{CHROME} (MyBot/0.1; +https://example.org/bot)",
    ],
)
def test_the_crawlers_name_in_a_user_agent(agent):
    assert product_token(agent) == "MyBot"


@pytest.mark.parametrize("agent", ["", CHROME, f"{CHROME} (me@example.org)"])
def test_with_no_name_our_own_is_used(agent):
    assert product_token(agent) == "focuscrawl"


def test_a_contact_is_an_address_a_url_or_a_wiki_user():
    assert all(map(has_contact, ["Bot (me@example.org)", "Bot (+https://example.org)", "Bot (wikipedia:en; User:Me)"]))
    assert not has_contact("focuscrawl/1.0 (focused web crawler)")
    assert not any(map(has_contact, ["Bot (crawler; you@example.org)", "Name@example.org", "https://example.org/me"]))
    assert all(map(has_contact, ["bayou@example.org", "you@kiln.org", "Bot (you@example.org; ann@kiln.org)"]))


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("example.org/me", "http://example.org/me"),
        ("Ян <yan@example.org>", "%D0%AF%D0%BD <yan@example.org>"),
        ("https://example.org/~a%20b", "https://example.org/~a%20b"),
    ],
)
def test_a_contact_as_typed_fits_a_header(typed, sent):
    settings = Settings()
    settings.set("FOCUS_CONTACT", typed, "cmdline")
    complete_settings(settings)
    assert settings["USER_AGENT"].endswith(f"; {sent})")
    assert has_contact(settings["USER_AGENT"])
