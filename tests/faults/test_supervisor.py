import re
import signal
import socket
import sys
import time
from urllib.parse import urlsplit

import pytest
import urllib3
from django.conf import global_settings
from django.contrib.auth.models import User

from downloads import queue
from downloads.models import FetchPause, Status
from tests.faults.processes import MANAGE, is_alive, send
from tests.faults.steps import (
    PATIENCE,
    SHORT_LEASE,
    add_pages,
    assert_ends_whole,
    stall_after,
    start_worker,
    wait_for_pages,
)
from tests.helpers import reloaded, submit, wait_until
from tests.standin import Fault

SERVE = ("serve", "--port", "0")


def address_of(server):
    return wait_until(lambda: re.search(r"Address: +(\S+)", server.output), PATIENCE)[1]


def wait_until_healthy(server):
    url = f"{address_of(server)}healthz"
    wait_until(lambda: urllib3.request("GET", url, timeout=PATIENCE).status == 200, PATIENCE)


def assert_nothing_left(server):
    wait_until(lambda: not server.family(), 15)
    socket.create_server(("127.0.0.1", urlsplit(address_of(server)).port)).close()


@pytest.fixture
def stalled_task(api, owner):
    stall_after(api, 2)
    return submit(owner, add_pages(api, 5))


@pytest.mark.parametrize("under_make", [False, True])
def test_ctrl_c_leaves_nothing(processes, stalled_task, under_make):
    if under_make:
        recipe = f"run:\n\t@exec '{sys.executable}' '{MANAGE}' {' '.join(SERVE)}\n"
        (processes.folder / "Makefile").write_text(recipe)
    server = processes.start_program(["make", "run"]) if under_make else processes.start(*SERVE)
    wait_for_pages(stalled_task, 2)

    server.press(signal.SIGINT)

    assert server.wait(15) in (0, -signal.SIGINT if under_make else 0)
    assert_nothing_left(server)
    assert reloaded(stalled_task).status == Status.WAITING
    assert "Traceback" not in server.output


@pytest.mark.parametrize("command", ["start", "serve"])
def test_ctrl_c_while_its_processes_are_loading_is_quiet(processes, command):
    server = processes.start(command, "--port", "0")
    wait_until(lambda: len(server.family()) > 2, PATIENCE)
    time.sleep(0.1)

    server.press(signal.SIGINT)

    assert server.wait(30) in (0, -signal.SIGINT)
    wait_until(lambda: not server.family(), 15)
    assert "Traceback" not in server.output


def test_a_service_that_cannot_be_started_again_ends_them_all(processes):
    in_a_folder = f"mkdir gone; cd gone; exec '{sys.executable}' '{MANAGE}' {' '.join(SERVE)}"
    server = processes.start_program(["sh", "-c", in_a_folder])
    wait_until_healthy(server)
    server.family()
    (processes.folder / "gone").rmdir()

    server.services()[0].kill()

    assert server.wait(30) == 1
    assert "cannot be started" in server.output
    assert_nothing_left(server)


def test_a_killed_supervisor_leaves_no_orphans_and_frees_its_port(processes, stalled_task):
    server = processes.start(*SERVE)
    wait_for_pages(stalled_task, 2)
    wait_until_healthy(server)

    server.send(signal.SIGKILL)

    assert_nothing_left(server)
    assert reloaded(stalled_task).status == Status.WAITING


def test_no_orphans_when_the_services_leaders_are_killed_too(processes):
    server = processes.start(*SERVE)
    wait_until_healthy(server)
    leaders = server.services()

    server.send(signal.SIGSTOP)
    for process in [*leaders, server.process]:
        process.kill()

    assert_nothing_left(server)


@pytest.mark.parametrize("start_method", ["spawn", "fork"])
def test_only_a_clusters_own_processes_are_ever_forked(processes, start_method):
    server = processes.start(*SERVE)
    wait_until_healthy(server)

    def is_forked(process):
        return process.cmdline() == process.parent().cmdline()

    pool = [child for service in server.services() for child in service.children()]
    assert [is_forked(each) for each in server.services()] == [False, False]
    assert [is_forked(each) for each in pool] == [start_method == "fork"] * 6


def test_frozen_orphans_of_a_killed_sentinel_are_found_and_ended(processes, api, owner):
    worker = start_worker(processes)
    assert_ends_whole(submit(owner, video := add_pages(api, 1)), video)
    [sentinel] = worker.services()
    pool = sentinel.children()
    wait_until(lambda: all(each.num_threads() > 1 for each in pool))  # Each holds its lifeline.

    for process in pool:
        send(process, signal.SIGSTOP)
    sentinel.kill()

    wait_until(lambda: not any(map(is_alive, pool)), PATIENCE)
    assert_ends_whole(submit(owner, video, refresh=True), video)


def test_a_hung_cluster_is_restarted(processes, api, owner):
    worker = start_worker(processes, **SHORT_LEASE)
    [sentinel] = worker.services()
    video, cluster = add_pages(api, 2), [sentinel, *sentinel.children()]
    task = submit(owner, video)
    assert_ends_whole(task, video)

    for process in cluster:
        send(process, signal.SIGSTOP)
    wait_until(lambda: not any(map(is_alive, cluster)), PATIENCE)

    assert_ends_whole(submit(owner, video, refresh=True), video)
    assert "died or hung" in worker.output


def test_serve_checks_the_key_and_shows_the_first_password_once(processes, settings):
    first = processes.start(*SERVE)
    wait_until_healthy(first)
    first.send(signal.SIGTERM)
    assert first.wait() == 0
    second = processes.start(*SERVE, "--no-worker", YOUTUBE_API_KEY="a-wrong-key")
    wait_until(lambda: "API key:" in second.output, PATIENCE)

    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    [password] = re.findall(r"password (\w+)", first.output)
    assert User.objects.get(username="admin").check_password(password)
    assert "password" not in second.output
    assert re.findall(r"API key: +(\w+)", first.output + second.output) == ["works", "REFUSED"]
    assert settings.YOUTUBE_API_KEY not in first.output
    assert "a-wrong-key" not in second.output


@pytest.mark.parametrize("fault", [Fault.UNAUTHORIZED, Fault.PROJECT_SUSPENDED])
def test_serve_does_not_say_that_a_suspended_key_works(processes, api, fault):
    api.inject(fault, times=None)
    serve = processes.start(*SERVE, "--no-worker")
    wait_until(lambda: "API key:" in serve.output, PATIENCE)
    assert re.search(r"API key: +REFUSED .*not suspended", serve.output)


def test_a_stored_key_reaches_workers_that_are_already_running(
    processes, api, owner, staff, signed_in, settings
):
    settings.YOUTUBE_API_KEY = ""
    workers = [start_worker_without_key(processes), start_worker_without_key(processes)]
    task = submit(owner, video := add_pages(api, 2))
    wait_until(lambda: queue.fetch_pause(queue.peek()) == FetchPause.KEY, PATIENCE)

    signed_in(staff).post("/admin/project/storedkey/", {"key": api.key})

    assert_ends_whole(task, video)
    assert not any(api.key in worker.output for worker in workers)


def start_worker_without_key(processes):
    worker = processes.start("worker", "--wait-for-key", YOUTUBE_API_KEY="")
    wait_until(lambda: "is running" in worker.output, PATIENCE)
    return worker
