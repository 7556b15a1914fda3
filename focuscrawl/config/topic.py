"""What a topic is, and the whole plan of a crawl for it."""

from dataclasses import dataclass, field

from focuscrawl.parsing.urls import origin_of
from focuscrawl.parsing.wording import Wording, read_wording
from focuscrawl.records import Page

STRATEGIES = ("learned", "best-first", "parent", "breadth-first", "depth-first", "random")


@dataclass(frozen=True)
class PositionWeights:
    """How much a word counts in each part of a page."""

    title: float = 4.0
    headings: float = 2.0
    meta: float = 2.0
    emphasis: float = 1.5
    body: float = 1.0


@dataclass(frozen=True)
class Subtopic:
    name: str
    description: str = ""
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Topic:
    name: str  # as in folders, indexes and keys
    words: str  # as the user typed it, or a topic file's `title`
    description: str = ""
    keywords: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()  # for seed search; `words` when there are none
    examples: tuple[Page, ...] = ()  # those that need no fetch: texts and local documents
    counterexamples: tuple[Page, ...] = ()
    subtopics: tuple[Subtopic, ...] = ()
    weights: PositionWeights = field(default_factory=PositionWeights)
    not_about: tuple[str, ...] = ()

    @property
    def wording(self) -> Wording:
        """What `words` ask for, and all that they or `not_about` exclude."""
        text, excluded = read_wording(self.words)
        return Wording(text, tuple(dict.fromkeys([*excluded, *self.not_about])))


@dataclass(frozen=True)
class Login:
    """How to log in to one site. Secrets stand as `${NAME}`, for an environment variable."""

    origins: tuple[str, ...]
    username: str = ""
    password: str = ""
    form: str = ""  # the URL of the login form; without one the password is for basic auth
    fields: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    cookies: str = ""  # the path of a cookies.txt

    @property
    def site(self) -> str:
        return self.origins[0]

    def covers(self, url: str) -> bool:
        """The same host and port. A login for http holds for https too, but never the other way round."""
        origin = origin_of(url)
        return origin in self.origins or origin.replace("https:", "http:", 1) in self.origins


@dataclass(frozen=True)
class Plan:
    topic: Topic
    seeds: tuple[str, ...] = ()
    search_seeds: bool = True
    example_urls: tuple[str, ...] = ()
    counterexample_urls: tuple[str, ...] = ()
    allowed_domains: tuple[str, ...] = ()  # host names (lower case, ASCII, no port), each with or without a path
    denied_domains: tuple[str, ...] = ()
    include: tuple[str, ...] = ()  # URL patterns
    exclude: tuple[str, ...] = ()
    follow: bool = True
    purpose: str = "search"
    languages: tuple[str, ...] = ()  # keep only pages in these; empty for all
    max_pages: int = 1000
    max_per_site: int = 0
    threshold: float = 0.5
    cutoff: int = 3
    strategy: str = "learned"
    render: tuple[str, ...] = ()  # host names, or just "all" or "none"; empty for promising shells only
    logins: tuple[Login, ...] = ()
    refresh: str = ""  # which pages this run revisits instead of crawling on: "due" or "all"
