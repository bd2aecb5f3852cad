from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from project.server import first_run
from project.server.cluster import Worker
from project.server.supervisor import Service, supervise


class Command(BaseCommand):
    help = "Run the django-q2 cluster that works off the queue, and restart it if it hangs."

    def handle(self, *args: Any, **options: Any) -> None:
        first_run.prepare()
        self.stdout.write("The worker is running. Ctrl-C stops it.")
        self.stdout.flush()
        services: list[Service] = [Worker()]
        if settings.DEMO:
            from downloads.demo.site import StandInService

            services.append(StandInService())
        supervise(services)
