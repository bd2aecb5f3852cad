from dataclasses import replace
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser

from downloads.setup import operator
from downloads.terminal.serving import RealSite, Site
from project.server import first_run, shutdown, webserver
from project.server.supervisor import supervise
from project.signals import demo_starting


class Command(BaseCommand):
    help = "Set up on the first run, then run the web server and the worker."
    needs_key = True
    demo_has_own_worker = False
    # Loading every view here would only delay the process that serves them, and keep the memory.
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        parser.add_argument("--demo", action="store_true", help="use made-up videos and no key")
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--no-worker", action="store_true", help="run the web server alone")
        parser.add_argument("--no-browser", action="store_true", help="do not open the browser")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        site = Site(webserver.listen(host, port), host, with_worker=not options["no_worker"])
        first_run.prepare(needs_key=self.needs_key)
        serve = self.serve_demo if settings.DEMO else Site.serve
        serve(site, open_browser=not options["no_browser"])

    def serve_demo(self, site: Site, *, open_browser: bool) -> None:
        settings.SETUP_CODE = operator.new_code()
        demo = replace(site, with_worker=site.with_worker or self.demo_has_own_worker)
        demo.serve(open_browser=open_browser, seed=self.seed_demo)
        if not shutdown.requested():  # The set-up in the browser has ended the demo.
            supervise([RealSite(site)])

    def seed_demo(self) -> None:
        with first_run.one_at_a_time():
            demo_starting.send(None)
