import random
from collections import Counter
from datetime import timedelta
from multiprocessing import Value
from queue import SimpleQueue

import pytest
from django.db import transaction
from django.utils import timezone
from django_q.conf import Conf
from django_q.models import OrmQ, Schedule
from django_q.models import Task as JobRecord
from django_q.monitor import monitor
from django_q.scheduler import scheduler
from django_q.signing import SignedPackage
from django_q.worker import worker

from project import jobs
from project.jobs import Priority
from project.jobs.broker import Broker
from project.jobs.schedules import create_schedules


def quiet_broker():
    """One whose poller never comes due."""
    broker = Broker()
    broker.next_tick = float("inf")
    return broker


@pytest.fixture
def broker(site):
    return quiet_broker()


def take(broker):
    return [SignedPackage.loads(payload) | {"ack_id": pk} for pk, payload in broker.dequeue()]


def run(job, broker):
    """Through django-q2's own worker and monitor."""
    waiting, done = SimpleQueue(), SimpleQueue()
    waiting.put(job)
    waiting.put("STOP")
    worker(waiting, done, Value("f", -1))
    done.put("STOP")
    monitor(done, broker)


def pass_time(monkeypatch, seconds):
    later = timezone.now() + timedelta(seconds=seconds)
    monkeypatch.setattr(timezone, "now", lambda: later)


@pytest.mark.slow
def test_priorities_are_drawn_six_to_three_to_one(broker, monkeypatch):
    monkeypatch.setattr(random, "choices", random.Random(1).choices)
    OrmQ.objects.bulk_create(
        OrmQ(key=each, payload=each, lock=timezone.now()) for each in list(Priority) * 500
    )

    drawn = Counter(payload for _ in range(500) for _, payload in broker.dequeue())

    assert drawn == pytest.approx({"critical": 300, "default": 150, "low": 50}, abs=20)


def test_a_priority_alone_is_drawn_every_time_oldest_first(broker):
    for number in range(3):
        jobs.enqueue("builtins.abs", number, priority=Priority.LOW)

    assert [job["args"] for _ in range(3) for job in take(broker)] == [(0,), (1,), (2,)]


def test_a_delayed_job_waits_and_holds_up_no_other(broker, monkeypatch):
    jobs.enqueue("builtins.abs", 1, delay=600)
    assert take(broker) == []
    jobs.enqueue("builtins.abs", 2)
    [prompt] = take(broker)
    broker.acknowledge(prompt["ack_id"])

    pass_time(monkeypatch, 601)

    assert [job["args"] for job in [prompt, *take(broker)]] == [(2,), (1,)]


def test_a_job_rolls_back_with_its_transaction(broker):
    with transaction.atomic():
        jobs.enqueue("builtins.abs", 1)
        assert jobs.waiting(Priority.DEFAULT) == 1
        transaction.set_rollback(True)

    assert jobs.waiting(Priority.DEFAULT) == 0


def test_a_job_goes_to_one_cluster_and_to_another_if_that_dies(broker, monkeypatch):
    jobs.enqueue("builtins.abs", 1)
    [job], other = take(broker), quiet_broker()
    assert take(other) == []

    pass_time(monkeypatch, Conf.RETRY + 1)

    assert take(other) == [job]


def test_the_poller_goes_first_and_leaves_no_row(site, settings):
    jobs.enqueue("builtins.abs", 1, priority=Priority.CRITICAL)
    broker = Broker()

    assert [job["func"] for job in take(broker) + take(broker)] == [settings.POLLER, "builtins.abs"]
    assert OrmQ.objects.count() == 1


def test_a_failed_job_is_recorded_and_not_repeated(broker):
    jobs.enqueue("builtins.abs", "not a number")

    run(*take(broker), broker)

    assert "bad operand" in JobRecord.objects.get(success=False).result
    assert not OrmQ.objects.exists()


def test_schedules_run_on_the_low_queue(broker, settings):
    create_schedules()
    Schedule.objects.update(next_run=timezone.now() - timedelta(seconds=1))

    scheduler(broker)
    assert jobs.waiting(Priority.LOW) == OrmQ.objects.count() == len(settings.SCHEDULES)
    taken = [job for _ in settings.SCHEDULES for job in take(broker)]
    for job in taken:
        run(job, broker)

    assert {job["func"]: job["success"] for job in taken} == dict.fromkeys(settings.SCHEDULES, True)
    assert jobs.waiting(Priority.LOW) == 0
    assert not Schedule.objects.filter(next_run__lte=timezone.now())
