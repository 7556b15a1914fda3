"""The Compose file is valid. It is not run: that needs a Docker engine."""

import json
import shutil
import subprocess
from pathlib import Path

from tests.support.needs import need


def test_the_file_is_valid_and_publishes_ports_on_loopback_only():
    need(shutil.which("docker-compose"), "docker-compose")
    printed = subprocess.check_output(
        ["docker-compose", "config", "--format", "json"], cwd=Path(__file__).parent.parent
    )
    services = json.loads(printed)["services"]
    assert set(services) == {"redis", "elasticsearch", "kibana", "worker"}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
