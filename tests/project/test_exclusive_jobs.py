"""No scheduled job runs beside itself."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import StringIO

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.utils.module_loading import import_string
from django_q.conf import Conf
from django_q.models import OrmQ

from project import jobs
from project.jobs import exclusive as exclusion
from project.jobs.exclusive import exclusive
from project.models import JobLease
from tests.faults.processes import Processes, this_installation
from tests.faults.steps import PATIENCE, wait_for_frozen
from tests.helpers import wait_until
from tests.project.test_jobs import pass_time, quiet_broker, run, take

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("site")]

FREEZES_HALFWAY = """
import signal
from django.contrib.auth.models import User
from project.jobs.exclusive import exclusive

@exclusive
def chore(dry_run):
    signal.raise_signal(signal.SIGSTOP)
    User.objects.create(username="too-late")

chore()
"""


@exclusive
def chore(*, dry_run):
    return {"runs": 1}


@contextmanager
def stalled(job):
    """Runs the job on another connection, and holds it at its first read. Gives its release."""
    begun, go_on = threading.Event(), threading.Event()

    def stall(execute, sql, *rest):
        is_reading = sql.startswith("SELECT") and not connection.in_atomic_block
        if is_reading and JobLease._meta.db_table not in sql:
            begun.set()
            go_on.wait()
        return execute(sql, *rest)

    def work():
        try:
            with connection.execute_wrapper(stall):
                return job()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(work)
        try:
            assert begun.wait(PATIENCE)
            yield go_on.set
        finally:
            go_on.set()
        assert first.result()


@pytest.mark.parametrize("path", settings.SCHEDULES)
def test_a_job_that_is_delivered_again_does_not_run_beside_itself(path, monkeypatch):
    jobs.enqueue(path)
    broker = quiet_broker()
    assert take(broker)

    with stalled(import_string(path)):
        pass_time(monkeypatch, Conf.RETRY + 1)
        [again] = take(broker)
        run(again, broker)

    assert (again["success"], again["result"]) == (True, {})
    assert not OrmQ.objects.exists()
    assert import_string(path)()


def test_other_jobs_and_dry_runs_are_not_held_up():
    first, *others = map(import_string, settings.SCHEDULES)
    with stalled(first):
        assert all([first(dry_run=True), *(job() for job in others)])


@pytest.mark.parametrize("path", settings.SCHEDULES)
def test_a_command_waits_for_its_turn(path, monkeypatch):
    command = "recount" if "recount" in path else path.rpartition(".")[2]
    take_lease, refusals = exclusion._Lease.take, []

    def release_once_refused(lease):
        if not (taken := take_lease(lease)):
            refusals.append(release())
        return taken

    with stalled(import_string(path)) as release:
        monkeypatch.setattr(exclusion._Lease, "take", release_once_refused)
        call_command(command, stdout=(output := StringIO()))

    assert refusals
    assert all(kind in output.getvalue() for kind in import_string(path)(dry_run=True))


def test_a_run_may_last_for_many_leases(settings):
    settings.QUEUE_LEASE_SECONDS = 2
    job = exclusive(lambda dry_run: {"people": User.objects.count()})
    with stalled(job):
        began = JobLease.objects.get().renewed_at
        wait_until(lambda: (JobLease.objects.get().renewed_at - began).total_seconds() > 3)
        assert job() == {}


def test_a_run_that_fails_frees_the_job():
    job = exclusive(lambda dry_run: 1 / 0)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            job()


def test_a_frozen_run_is_replaced_and_writes_nothing_when_it_wakes(settings, tmp_path):
    with Processes(tmp_path, **this_installation(), QUEUE_LEASE_SECONDS=2) as processes:
        frozen = processes.start("shell", "-c", FREEZES_HALFWAY)
        wait_for_frozen(frozen)
        assert chore() == {}
        settings.QUEUE_LEASE_SECONDS = 2
        assert chore(wait=True) == {"runs": 1}

        frozen.send(signal.SIGCONT)

        assert frozen.wait() == 1
    assert "lost its lease" in frozen.output
    assert not User.objects.exists()
