"""A real Redis server on loopback, which a test may kill and start again."""

import shutil
import subprocess
import time

import pytest

from tests.support.needs import need
from tests.support.web import free_port


class RedisServer:
    """Keeps its data in `folder`, in an append-only file. `options` go to redis-server."""

    def __init__(self, folder, *options):
        self.folder = folder
        self.options = options
        self.port = free_port()
        self._process = None

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        """Returns once the data is loaded."""
        log = self.folder / "redis.log"
        log.write_text("")
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(self.folder)]
        command += ["--save", "", "--appendonly", "yes", "--appendfsync", "no", "--logfile", str(log), *self.options]
        self._process = subprocess.Popen(command)
        deadline = time.monotonic() + 60
        # Its own log, unlike the port, cannot be answered by some other server.
        while "Ready to accept connections" not in log.read_text():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"redis-server did not start:\n{log.read_text()}")
            time.sleep(0.005)

    def stop(self):
        """As in a crash. Every write that was answered is in the file."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()


@pytest.fixture
def redis_server(tmp_path_factory):
    need(shutil.which("redis-server"), "redis-server")
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server
