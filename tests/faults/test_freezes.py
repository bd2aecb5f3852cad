import signal

import pytest

from downloads.models import Comment, DownloadTask, QueueControl, QuotaUse, Snapshot, Status
from downloads.queue import locked
from tests.faults.processes import is_frozen, send
from tests.faults.steps import (
    PATIENCE,
    SHORT_LEASE,
    add_pages,
    assert_ends_whole,
    needs_a_server,
    start_worker,
    wait_for_frozen,
    wait_for_pages,
)
from tests.faults.traps import Trap
from tests.helpers import reloaded, submit, wait_until, work_off
from tests.standin import Fault


@pytest.fixture
def wake_changes_nothing(settings):
    def everything():
        tables = [list(each.objects.values()) for each in (DownloadTask, Snapshot, QuotaUse)]
        return tables, Comment.objects.count(), QueueControl.current().fetch_pause

    def check(worker):
        before = everything()
        worker.send_to_all(signal.SIGCONT)
        worker.send(signal.SIGTERM)
        assert worker.wait() == 0
        assert everything() == before
        files = [f"exports/{each.name}" for each in settings.MEDIA_ROOT.glob("exports/*")]
        assert files == [DownloadTask.objects.get().file.name]

    return check


def freeze_between_transactions(command):
    with locked():
        command.send_to_all(signal.SIGSTOP)
        wait_until(lambda: all(map(is_frozen, command.family())))


def take_over(task, video):
    wait_until(lambda: work_off() or not reloaded(task).is_unfinished, PATIENCE)
    assert_ends_whole(task, video)


def test_a_host_frozen_while_fetching_changes_nothing(processes, api, owner, wake_changes_nothing):
    api.latency = 0.2
    video = add_pages(api, 30)
    task = submit(owner, video)
    worker = processes.start("worker", **SHORT_LEASE)
    wait_for_pages(task, 2)
    freeze_between_transactions(worker)
    api.latency = 0

    take_over(task, video)

    wake_changes_nothing(worker)


def test_a_refusal_that_waited_for_a_frozen_worker_pauses_nothing(
    processes, api, owner, wake_changes_nothing
):
    video, held = add_pages(api, 1), []

    def first_once_frozen(request):
        held.append(request)
        return len(held) == 1 and wait_until(lambda: all(map(is_frozen, family)))

    api.inject(Fault.QUOTA_EXCEEDED, "videos", when=first_once_frozen)
    worker = start_worker(processes, **SHORT_LEASE)
    family = worker.family()
    task = submit(owner, video)
    wait_until(lambda: held, PATIENCE)
    freeze_between_transactions(worker)

    take_over(task, video)

    wake_changes_nothing(worker)


@pytest.mark.parametrize("trap", [Trap.HALF_WRITTEN, Trap.BEFORE_PUBLISHING])
def test_a_frozen_writer_changes_nothing(processes, api, owner, wake_changes_nothing, trap):
    video = add_pages(api, 4)
    task = submit(owner, video)
    trap.set()
    worker = processes.start("worker", **SHORT_LEASE)
    wait_for_frozen(worker)

    take_over(task, video)

    wake_changes_nothing(worker)


def test_a_process_frozen_with_the_queue_locked_only_delays(processes, api, owner):
    video = add_pages(api, 6)
    task = submit(owner, video)
    Trap.IN_CHECKPOINT.set()

    wait_for_frozen(processes.start("worker", **SHORT_LEASE))

    assert_ends_whole(task, video)


@needs_a_server
def test_a_host_frozen_with_the_queue_locked_loses_the_lock(
    processes, api, owner, wake_changes_nothing
):
    video = add_pages(api, 6)
    task = submit(owner, video)
    Trap.IN_CHECKPOINT.set()
    worker = processes.start("worker", **SHORT_LEASE)
    wait_for_frozen(worker)
    worker.send_to_all(signal.SIGSTOP)

    take_over(task, video)

    wake_changes_nothing(worker)


def test_ctrl_z_hands_the_task_back_before_export_sleeps(processes, api):
    api.latency = 0.1
    video = add_pages(api, 30)
    export = processes.start("export", "-o", "out.jsonl", video.id)
    task = wait_until(DownloadTask.objects.first, PATIENCE)
    wait_for_pages(task, 2)

    export.press(signal.SIGTSTP)
    wait_for_frozen(export)
    assert (reloaded(task).status, reloaded(task).lease_until) == (Status.WAITING, None)

    api.latency = 0
    send(export.process, signal.SIGCONT)
    assert export.wait() == 0
    assert_ends_whole(task, video)
