"""Runs the commands of compose.yaml and the Dockerfile's health check, outside any container."""

import json
import re
import signal
import sys

import pytest
import yaml
from playwright.sync_api import expect

from tests import servers
from tests.browser.test_setup import (
    FAR_AWAY,
    KEY,
    REAL_SITE,
    VIDEO,
    choose_account,
    enter_code,
    enter_key,
    ids_in_workbook,
)
from tests.faults.processes import MANAGE, Processes
from tests.faults.steps import needs_a_server
from tests.faults.test_supervisor import address_of
from tests.helpers import true_ids, wait_until
from tests.standin import StandIn

SERVICES = yaml.safe_load((MANAGE.parent / "compose.yaml").read_text())["services"]
DOCKERFILE = (MANAGE.parent / "Dockerfile").read_text()
HEALTH_CHECK = json.loads(re.search(r"^HEALTHCHECK .*?CMD (.*?)$", DOCKERFILE, re.M | re.S)[1])


@pytest.fixture
def host(tmp_path):
    with servers.MySQL() as database, servers.Redis() as cache, StandIn([VIDEO], key=KEY) as api:
        places = {
            "DATA_DIR": tmp_path / "data",
            "DATABASE_URL": database.url,
            "REDIS_URL": cache.url,
        }
        assert set(places) == set(SERVICES["web"]["environment"])
        unset = {"SECRET_KEY": "", "YOUTUBE_API_KEY": ""}
        with Processes(tmp_path, YOUTUBE_API_URL=api.url, **places, **unset) as processes:
            yield processes
        print(processes.logs())


@needs_a_server
def test_from_compose_up_to_a_workbook(host, browser):
    port = str(servers.free_port())

    def is_healthy():
        check = [each.replace("8000", port) for each in HEALTH_CHECK[1:]]
        return host.start_program([sys.executable, *check]).wait() == 0

    assert host.start(*SERVICES["migrate"]["command"]).wait(120) == 0
    assert not is_healthy()
    worker = host.start(*SERVICES["worker"]["command"])
    web = host.start(*SERVICES["web"]["command"], "--host", "127.0.0.1", "--port", port)
    page = browser.new_page(base_url=address_of(web), extra_http_headers=FAR_AWAY)
    wait_until(is_healthy, 90)

    page.goto("/setup/")
    enter_code(page, web)
    enter_key(page, KEY)
    choose_account(page)
    expect(page.locator(REAL_SITE)).to_be_visible(timeout=90_000)
    assert ids_in_workbook(page) == true_ids(VIDEO)
    wait_until(is_healthy)

    for service in (web, worker):
        service.send(signal.SIGTERM)
        assert service.wait(30) == 0
        wait_until(lambda service=service: not service.family(), 10)
