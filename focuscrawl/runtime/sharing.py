"""What a crawl keeps in Redis when it has many workers, and in its folder when it has one."""

import json
import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from focuscrawl.control.steering import Steering
from focuscrawl.errors import BadInput, FocusError
from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.base import Frontier
from focuscrawl.frontier.redis_team import Team
from focuscrawl.frontier.sqlite import SqliteFrontier
from focuscrawl.parsing.copies import bands_of, is_copy_of_outline, outline
from focuscrawl.records import Page
from focuscrawl.removal.rules import Removals
from focuscrawl.store.history import History
from focuscrawl.store.pages import BATCH, PageStore
from focuscrawl.terminal import without_credentials

if TYPE_CHECKING:
    from redis import Redis
    from scrapy.settings import BaseSettings

    from focuscrawl.frontier.redis import RedisFrontier

logger = logging.getLogger(__name__)

REDIS_FACT = "redis_url"  # without credentials; set once a folder has worked on a shared crawl
SOCKET_SECONDS = 10
START_URLS_AT_ONCE = 500


def connect(url: str, settings: "BaseSettings | None" = None) -> "Redis":
    """scrapy-redis makes the client, so its other `REDIS_*` settings apply."""
    from redis import RedisError
    from scrapy.settings import Settings
    from scrapy_redis.connection import get_redis_from_settings

    theirs = Settings({name: value for name, value in (settings or {}).items() if name.startswith("REDIS_")})
    timeouts = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS}
    parameters = timeouts | theirs.getdict("REDIS_PARAMS")
    theirs.setdict({"REDIS_URL": url, "REDIS_PARAMS": parameters, "REDIS_DECODE_RESPONSES": False})
    try:
        client: Redis = get_redis_from_settings(theirs)
        client.ping()
        _refuse_cluster(client)
    except ValueError:
        raise BadInput("REDIS_URL must look like redis://host:6379/0.") from None
    except RedisError as error:
        raise FocusError(f"Cannot use Redis at {without_credentials(url)}: {error}") from None
    return client


def _refuse_cluster(client: "Redis") -> None:
    """The scripts work out their own keys, which a server that spreads keys over shards does not allow."""
    from redis import ResponseError

    with suppress(ResponseError):  # some hosted servers do not tell
        about: Any = client.info("cluster")
        if about.get("cluster_enabled"):
            raise BadInput("REDIS_URL names a server in cluster mode. focuscrawl needs one with cluster mode off.")


def frontier_of(folder: CrawlFolder, redis_url: str | None) -> Frontier:
    """The frontier that a folder's crawl uses, for a command that runs beside it."""
    remembered = folder.db.fact(REDIS_FACT)
    if not remembered:
        return SqliteFrontier(folder.db)
    from focuscrawl.frontier.redis import RedisFrontier

    return RedisFrontier(connect(redis_url or remembered), folder.topic_name, folder.id)


@contextmanager
def open_frontier(
    folder: CrawlFolder, client: "Redis | None", redis_url: str | None
) -> Iterator[tuple[Frontier, "Shared | None"]]:
    """The frontier for a run. Raises `BadInput` if the folder's crawl has had the other kind."""
    db = folder.db
    if client is None:
        if remembered := db.fact(REDIS_FACT):
            raise BadInput(f"{folder.path} belongs to a shared crawl. Set REDIS_URL, which was {remembered}.")
        yield SqliteFrontier(db), None
        return
    from focuscrawl.frontier.redis_retrying import RetryingFrontier
    from focuscrawl.runtime.internals import was_interrupted

    if not db.fact(REDIS_FACT) and History(db).last_run():
        raise BadInput(f"{folder.path} holds a crawl with a queue of its own. Give each worker another crawl_dir.")
    is_told_to_stop = Steering(folder).is_told_to_stop
    frontier = RetryingFrontier(client, folder.topic_name, folder.id, lambda: was_interrupted() or is_told_to_stop())
    if warning := frontier.eviction_warning():
        logger.warning("%s", warning)
    db.set_fact(REDIS_FACT, without_credentials(str(redis_url)).partition("?")[0])
    try:
        _join(frontier.team, folder)
        Removals(db).share(frontier)
        yield frontier, Shared(frontier)
    finally:
        frontier.leave()


def _join(team: Team, folder: CrawlFolder) -> None:
    """The folder is the truth about its pages, so Redis is told them again whenever the two differ."""
    known, store = team.join(socket.gethostname(), str(folder.path.resolve())), PageStore(folder)
    if folder.shared_crawl_id not in ("", team.crawl_id):
        logger.warning("Redis was reset or emptied since this folder's last run, so that run's queue is gone.")
    folder.db.set_fact("shared_crawl_id", team.crawl_id)
    if known == store.count_kept():
        return
    kept_by_key: dict[int, bool] = {}
    while documents := store.scan(next(reversed(kept_by_key), None), BATCH):
        for document in documents:
            kept_by_key[document.key] = document.kept
            if document.page.fingerprint:
                team.note_fingerprint(document.key, outline(document.page), bands_of(document.page))
    team.hold(kept_by_key)


class Shared:
    """What workers share besides URLs."""

    def __init__(self, frontier: "RedisFrontier") -> None:
        self.frontier = frontier
        self.team = frontier.team

    def original_of(self, key: int, page: Page) -> str | None:
        """The URL of another worker's page that this one copies. If there is none, later copies will find this one."""
        earlier = self.team.note_fingerprint(key, outline(page), bands_of(page)) if page.fingerprint else []
        original = next((url for url, theirs in earlier if is_copy_of_outline(page, url, theirs)), None)
        if original:
            self.team.forget_fingerprint(key)
        return original

    def take_start_urls(self, queue: Callable[[list[str]], object]) -> bool:
        """Entries are removed only once queued; scrapy-redis would pop first, and lose them to a kill."""
        entries = self.frontier.start_urls(START_URLS_AT_ONCE)
        if entries:
            queue([_url_in(entry.decode(errors="replace")) for entry in entries])
            self.frontier.drop_start_urls(entries)
        return bool(entries)

    def mark(self, fact: str) -> None:
        self.frontier.set_fact(fact, "yes")

    def is_marked(self, fact: str) -> bool:
        return bool(self.frontier.fact(fact))


def _url_in(entry: str) -> str:
    """scrapy-redis takes a bare URL, or JSON with one."""
    try:
        return str(json.loads(entry)["url"])
    except (ValueError, TypeError, KeyError):
        return entry
