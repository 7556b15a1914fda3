"""When Redis fails, the caller is told to wait, and the repeated call has its effect once."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from focuscrawl.errors import BadInput
from focuscrawl.frontier.base import Counts, FrontierUnavailable, Idle
from focuscrawl.frontier.redis import RedisFrontier
from focuscrawl.records import Outcome
from tests.frontier.helpers import KEPT, connect, drain, entry, take
from tests.support.redis import RedisServer


@pytest.fixture
def twice(client, monkeypatch):
    """Make a call whose script runs but whose reply is lost, then make it again."""

    def lose_reply(*arguments, execute=client.execute_command, **options):
        reply = execute(*arguments, **options)
        if arguments[0] == "EVALSHA":
            raise redis.TimeoutError("Timeout reading from socket")
        return reply

    def call(operation, *arguments):
        with monkeypatch.context() as patch:
            patch.setattr(client, "execute_command", lose_reply)
            with pytest.raises(FrontierUnavailable):
                operation(*arguments)
        return operation(*arguments)

    return call


def test_calls_whose_replies_were_lost_take_effect_once(open_redis, twice):
    frontier = open_redis(host_concurrency=2)
    twice(frontier.add, [entry(f"a.test/{number}") for number in range(4)])
    lease = twice(frontier.lease)
    assert frontier.leased() == [lease.entry] == [entry("a.test/0")]
    assert twice(frontier.retry, lease, "503")
    lease = take(frontier, "a.test/0")
    twice(frontier.release, lease, 0)
    assert twice(frontier.finish, lease, KEPT)
    take(frontier, "a.test/1")
    take(frontier, "a.test/2")
    assert frontier.lease() == Idle(None, 2)
    twice(frontier.recover)
    assert frontier.counts() == Counts(3, 0, 0, {Outcome.KEPT: 1}, 1)


def test_lessons_are_neither_lost_nor_doubled_with_a_reply(open_redis, twice):
    twice(open_redis("one").publish, b"lesson")
    assert twice(open_redis("two").lessons, 9) == [b"lesson"]


def test_a_restart_loses_nothing(open_redis, redis_server, clock):
    frontier = open_redis()
    frontier.add([entry("a.test/1"), entry("a.test/2"), entry("b.test/1")])
    lease = take(frontier, "a.test/1")
    frontier.rest_host("b.test", 30, "Retry-After")
    redis_server.stop()
    for operation in (frontier.lease, frontier.counts, frontier.eviction_warning, lambda: frontier.finish(lease, KEPT)):
        with pytest.raises(FrontierUnavailable):
            operation()
    redis_server.start()
    assert frontier.finish(lease, KEPT)
    assert drain(frontier) == ["a.test/2"]
    assert frontier.lease() == Idle(30, 0)


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"),
        ("CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0"),
        ("REPLICAOF 127.0.0.1 {primary}", "REPLICAOF NO ONE"),
    ],
    ids=["out of memory", "no replicas", "read only"],
)
def test_a_server_that_refuses_writes_is_waited_for(open_redis, client, tmp_path, fault, cure):
    frontier = open_redis()
    frontier.add([entry("a.test/1")])
    # The password keeps the replica from copying the empty primary.
    with RedisServer(tmp_path, "--requirepass", "secret") as primary:
        client.execute_command(*fault.format(primary=primary.port).split())
        for operation in (frontier.lease, lambda: frontier.add([entry("a.test/2"), entry("b.test/1")])):
            with pytest.raises(FrontierUnavailable):
                operation()
        client.execute_command(*cure.split())
    assert drain(frontier) == ["a.test/1"]


def wait_for_outage(frontier):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        frontier.counts()


def test_a_server_busy_with_a_script_is_waited_for(open_redis, client, redis_server):
    frontier = open_redis()
    client.config_set("lua-time-limit", 20)
    with connect(redis_server) as hog, ThreadPoolExecutor() as pool:
        pool.submit(hog.eval, "while true do end", 0)
        try:
            with pytest.raises(FrontierUnavailable, match="BUSY"):
                wait_for_outage(frontier)
        finally:
            client.script_kill()
    assert frontier.lease() == Idle(None, 0)


def test_a_server_that_is_loading_is_waited_for(open_redis, client, redis_server):
    client.mset({f"filler:{number}": f"{number}" * 50 for number in range(1500)})
    client.config_set("rdbcompression", "no")
    client.bgrewriteaof()
    while client.info("persistence")["aof_rewrite_in_progress"]:
        time.sleep(0.01)
    redis_server.stop()
    redis_server.options = ("--key-load-delay", "500", "--loading-process-events-interval-bytes", "1024")
    frontier, problems = open_redis(), set()
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(redis_server.start)
        while not starting.done():
            try:
                frontier.counts()
            except FrontierUnavailable as error:
                problems.add(str(error))
            time.sleep(0.01)
    assert any("loading" in problem for problem in problems)
    assert frontier.lease() == Idle(None, 0)


def test_a_silent_server_is_waited_for(redis_server, client):
    with connect(redis_server, socket_timeout=0.05) as impatient:
        client.client_pause(30_000, all=False)
        with pytest.raises(FrontierUnavailable, match="Timeout"):
            RedisFrontier(impatient, "speech", "one").lease()


def test_a_wrong_password_is_not_waited_for_or_shown(redis_server, client):
    client.config_set("requirepass", "right")
    with connect(redis_server, password="wr0ng") as stranger, pytest.raises(BadInput, match="password") as raised:
        RedisFrontier(stranger, "speech", "one").counts()
    assert "wr0ng" not in str(raised.value)
