import pytest

from focuscrawl.database import Database
from focuscrawl.frontier.base import Policy
from focuscrawl.frontier.redis import RedisFrontier
from focuscrawl.frontier.sqlite import SqliteFrontier
from tests.frontier.helpers import Clock, ClockedRedis, connect


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def db(tmp_path):
    database = Database(tmp_path / "crawl.sqlite")
    yield database
    database.close()


@pytest.fixture
def open_sqlite(tmp_path, clock):
    """Each call opens the same file anew, as another run or process would."""
    opened = []

    def open_frontier(**policy):
        opened.append(Database(tmp_path / "crawl.sqlite"))
        return SqliteFrontier(opened[-1], Policy(**{"site_gap": 0} | policy), clock)

    yield open_frontier
    for database in opened:
        database.close()


@pytest.fixture
def client(redis_server, clock):
    with connect(redis_server, ClockedRedis) as connection:
        connection.clock = clock
        yield connection


@pytest.fixture
def open_redis(client):
    def open_frontier(worker="one", topic="speech", **policy):
        return RedisFrontier(client, topic, worker, Policy(**{"site_gap": 0} | policy))

    return open_frontier


@pytest.fixture(params=["sqlite", "redis"])
def open_frontier(request):
    return request.getfixturevalue(f"open_{request.param}")


@pytest.fixture
def frontier(open_frontier):
    """With no gap between a site's hosts."""
    return open_frontier()
