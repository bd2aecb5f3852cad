"""The glue to django-q2. A job is a function's dotted path, with JSON-able arguments."""

from django_q.models import OrmQ
from django_q.tasks import async_task

from project.jobs.broker import Broker, Priority

__all__ = ["Priority", "enqueue", "waiting"]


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


def waiting(priority: Priority) -> int:
    """How many jobs of this priority have not finished."""
    return int(OrmQ.objects.filter(key=priority).count())
