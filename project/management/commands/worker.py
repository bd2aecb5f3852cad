from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from downloads import demo
from project import first_run
from project.jobs.cluster import Worker
from project.supervisor import supervise


class Command(BaseCommand):
    help = "Run the django-q2 cluster that works off the queue, and restart it if it hangs."

    def handle(self, *args: Any, **options: Any) -> None:
        first_run.prepare()
        self.stdout.write("The worker is running. Ctrl-C stops it.")
        self.stdout.flush()
        supervise([Worker(), demo.StandInService()] if settings.DEMO else [Worker()])
