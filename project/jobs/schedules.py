from django.conf import settings
from django_q.models import Schedule

from project.jobs.broker import Priority

TIMEOUT_SECONDS = 3600


def create_schedules() -> None:
    """Add the missing schedules. What staff changed in the admin stays."""
    options = {"q_options": {"cluster": Priority.LOW.value, "timeout": TIMEOUT_SECONDS}}
    for function, minutes in settings.SCHEDULES.items():
        Schedule.objects.get_or_create(
            name=function.rpartition(".")[2],
            defaults={
                "func": function,
                "kwargs": repr(options),
                "schedule_type": Schedule.MINUTES,
                "minutes": minutes,
            },
        )
