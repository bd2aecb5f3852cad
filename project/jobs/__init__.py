"""The glue to django-q2. A job is a function's dotted path, with JSON-able arguments."""

from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from project.jobs.broker import Broker, Priority

__all__ = ["Priority", "end_waits", "enqueue", "waiting"]


def enqueue(
    function: str,
    *arguments: object,
    priority: Priority = Priority.DEFAULT,
    delay: float = 0,
    timeout: int | None = None,
) -> None:
    """Queue a job. It commits, or rolls back, with the caller's transaction."""
    options = {"broker": Broker(priority, delay)} | ({"timeout": timeout} if timeout else {})
    async_task(function, *arguments, q_options=options)


def end_waits() -> None:
    """Make every job and schedule due, after the clock was put back. Each is safe to repeat."""
    now = timezone.now()
    OrmQ.objects.filter(lock__gt=now).update(lock=now)
    Schedule.objects.filter(next_run__gt=now).update(next_run=now)


def waiting(priority: Priority) -> int:
    """Count the jobs of this priority that have not finished."""
    return int(OrmQ.objects.filter(key=priority).count())
