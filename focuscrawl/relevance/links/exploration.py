"""What a link is worth beyond its own page: for the links that it may bring to light, and for what it may teach."""

import numpy as np

from focuscrawl.records import Page, Place
from focuscrawl.relevance.arrays import Array, logit, sigmoid
from focuscrawl.relevance.evidence import Candidates, Mark, directories_of, kinds_of, sections_of
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.strategies import scatter

_CURIOSITY = 0.6  # log-odds for a directory that was never tried
_JITTER = 0.05  # breaks ties, which would otherwise go by the order on the page
_TRIES = 2  # fetches of a kind of link that halve the hope in it
_COMMON = 8  # a section is common once this many pages link into it
_LEAD_WORTH = 10.0  # relevant pages that a good lead is worth
_BEST_LEAD = 0.1  # the most that it scores once the topic is found, so that likely pages go first
_LIST_SHARE = 0.4  # of a page's text that is links, for it to be a list
_ENTRY_LINES, _ENTRY_CHARACTERS = 3, 150  # at most, in a list that says something about each link
_LONG_LIST = 20  # links
_PROBES = 4  # links of such a list that are tried, on average
_PROBE_SCORE = 0.9  # if the list is surely on the topic
_TITLE_COSINES = 0.15, 0.5  # with the topic, from unrelated to surely on it


def exploration(links: Candidates, expected: Array, leads: Array, board: Scoreboard) -> Array:
    """Log-odds to add to the `expected` ones. `leads` are the chances that the links lead to relevant pages."""
    evidence, lots = links.evidence, scatter(links)
    tried = board.tried.take(directories_of(evidence))
    chance = sigmoid(expected + _CURIOSITY / np.sqrt(1 + tried) + _JITTER * lots)
    chance = np.maximum(chance, _hope(evidence, board) + 0.1 * sigmoid(expected))
    chance = np.maximum(chance, _probes(evidence, lots, board) * (tried == 0))
    most = _BEST_LEAD + (1 - _BEST_LEAD) * board.lost
    return logit(chance + (1 - chance) * most * (1 - (1 - leads) ** (_LEAD_WORTH / most))) - expected


def _hope(evidence: Array, board: Scoreboard) -> Array:
    """A kind of link that many pages have, such as a "see all", gets a few tries however dull its words: if it pays,
    it pays many times. Not so a page's own source or history.
    """
    offered = board.offered.take(sections_of(evidence)) ** 2
    cited = (evidence["parent_sum"] + 1) / (evidence["parent_count"] + 3)
    hope = cited * offered / (offered + _COMMON**2) / (1 + board.tried.take(kinds_of(evidence)) / _TRIES)
    return np.asarray(hope * (evidence["marks"] & Mark.NAMESAKE == 0))


def _probes(evidence: Array, lots: Array, board: Scoreboard) -> Array:
    """The names in a list of people or products say nothing, so a few are drawn by lot to stand for the others.

    A seed's links need no such help, as they are all that a crawl has at first.
    """
    lister, length = evidence["lister"], evidence["lister_links"]
    is_drawn = (lots * length < _PROBES) & (evidence["parent_count"] == 1)
    is_open = (evidence["marks"] & Mark.LISTED > 0) & (evidence["depth"] > 1) & (board.won.take(lister) < 2)
    return np.asarray(_PROBE_SCORE * board.appeal.take(lister) * (is_drawn & is_open))


def is_list(page: Page) -> bool:
    """Whether its text is largely links, or largely entries that each have one."""
    links = [link for link in page.links if link.place is not Place.NAVIGATION]
    if len(links) < _LONG_LIST:
        return False
    entries, linked = sum(link.place is not Place.TEXT for link in links), sum(len(link.anchor) for link in links)
    is_brief = page.text.count("\n") < entries * _ENTRY_LINES and len(page.text) < entries * _ENTRY_CHARACTERS
    return is_brief or linked > _LIST_SHARE * len(page.text)


def list_appeal(relevance: float, title: float) -> float:
    """The chance that a list is on the topic. Its title counts too, since a list has little other text."""
    return max(relevance, float(np.interp(title, _TITLE_COSINES, (0, 1))))
