"""What `start` and `serve` choose and say, as real processes."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
import urllib3

from project import environment
from project.server import desktop
from tests.faults.processes import MANAGE, Processes
from tests.faults.test_supervisor import address_of
from tests.helpers import wait_until

pytestmark = pytest.mark.slow

EMBEDDED = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "SECRET_KEY", "YOUTUBE_API_KEY"], "")


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path, DATA_DIR=tmp_path / "new/data", **EMBEDDED) as started:
        yield started


def said_by(command):
    address_of(command)
    return command.output


def test_start_is_the_real_site_with_a_key_and_stays_so_without_it(processes):
    with_key = processes.start("start", "--port", "0", "--no-worker", YOUTUBE_API_KEY="a-key")
    assert "Mode:     YouTube API" in said_by(with_key)

    without = said_by(processes.start("start", "--port", "0", "--no-worker"))
    assert ("YouTube API" in without, "MISSING" in without, "demo" in without) == (
        True,
        True,
        False,
    )


def test_a_ctrl_c_while_the_key_is_checked_does_not_lose_the_first_password(processes):
    with closing(socket.create_server(("127.0.0.1", 0))) as silent:
        api = {"YOUTUBE_API_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        server = processes.start("serve", "--port", "0", YOUTUBE_API_KEY="a-key", **api)
        silent.settimeout(60)
        with closing(silent.accept()[0]):
            server.send(signal.SIGINT)
            server.wait()
    assert re.search(r"Sign in: +admin, password \w{16} ", server.output)
    assert "is running" not in server.output


def test_start_never_hides_a_broken_site_behind_the_demo(manage, tmp_path):
    (tmp_path / "new/data").mkdir(parents=True)
    (tmp_path / "new/data/threadsheet.sqlite3").write_text("no database" * 100)
    result = manage("start", "--port", "0", YOUTUBE_API_KEY="")
    [line] = result.stderr.splitlines()
    assert (result.returncode, "database is unusable" in line) == (2, True)


@pytest.mark.parametrize("command", ["serve --port 0", "worker"])
def test_the_released_commands_still_refuse_to_run_without_a_key(manage, command):
    result = manage(*command.split(), YOUTUBE_API_KEY="")
    assert (result.returncode, "YOUTUBE_API_KEY is not set" in result.stderr) == (2, True)


def test_a_taken_port_gets_one_clear_line(manage):
    with closing(socket.create_server(("127.0.0.1", 0))) as other:
        port = other.getsockname()[1]
        result = manage("serve", "--port", str(port))
    [line] = result.stderr.splitlines()
    assert (result.returncode, f"Port {port} is taken" in line) == (2, True)


@contextmanager
def typed_in_a_terminal(tmp_path, *flags):
    """Yields the file in which its browser notes what it is asked to open."""
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    own = {"DATA_DIR": str(tmp_path / "data"), "DJANGO_SETTINGS_MODULE": "project.settings"}
    desk = {"BROWSER": str(browser), "DISPLAY": "none", "YOUTUBE_API_KEY": "a-key"}
    env = {name: value for name, value in os.environ.items() if name != "SSH_CONNECTION"}
    screen, terminal = os.openpty()
    command = [sys.executable, MANAGE, "serve", "--no-worker", "--port", "0", *flags]
    with subprocess.Popen(command, env=env | EMBEDDED | own | desk, stdout=terminal) as server:
        os.close(terminal)
        try:
            with open(screen, closefd=False) as lines:
                yield opened, next(line.split()[1] for line in lines if "Address:" in line)
        finally:
            server.terminate()
    os.close(screen)


def test_serve_opens_the_browser_unless_told_not_to(tmp_path):
    with typed_in_a_terminal(tmp_path, "--no-browser") as (opened, address):
        assert urllib3.request("GET", address, timeout=60).status == 200
        assert not opened.exists()
    with typed_in_a_terminal(tmp_path) as (opened, address):
        assert wait_until(lambda: opened.exists() and opened.read_text()) == f"{address}\n"


def test_the_demo_opens_the_link_that_carries_the_code(tmp_path):
    with typed_in_a_terminal(tmp_path, "--demo") as (opened, address):
        link = wait_until(lambda: opened.exists() and opened.read_text()).strip()
        with requests.Session() as browser:
            browser.trust_env = False
            assert "Set-up code" in browser.get(f"{address}setup/", timeout=60).text
            assert "Enter the demo" in browser.get(link, timeout=60).text
            assert "Set-up code" not in browser.get(f"{address}setup/", timeout=60).text


@pytest.mark.parametrize(
    ("platform", "variables", "is_typed", "expected"),
    [
        ("linux", ["WAYLAND_DISPLAY"], True, True),
        ("linux", [], True, False),
        ("linux", ["DISPLAY"], False, False),
        ("darwin", [], True, True),
        ("darwin", ["SSH_CONNECTION"], True, False),
        ("win32", [], True, True),
    ],
)
def test_only_a_desktop_gets_a_browser(monkeypatch, platform, variables, is_typed, expected):
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", dict.fromkeys(variables, "set"))
        patch.setattr(sys, "platform", platform)
        patch.setattr(sys, "stdout", SimpleNamespace(isatty=lambda: is_typed))
        found = desktop.has_someone_at_a_screen()
    assert found is expected


@pytest.mark.parametrize(("platform", "folder"), [("win32", "Local"), ("darwin", ".local/share")])
def test_the_data_folder_is_the_systems_own_but_stays_put_on_a_mac(
    monkeypatch, tmp_path, platform, folder
):
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", {"HOME": str(tmp_path), "LOCALAPPDATA": f"{tmp_path}/Local"})
        patch.setattr(environment, "IN_CHECKOUT", False)
        patch.setattr(sys, "platform", platform)
        found = environment.data_dir(demo=False)
    assert found == Path(tmp_path, folder, "threadsheet")
