import os
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from downloads import queue
from downloads.slices import probing
from downloads.youtube.errors import BadKey
from project.environment import ENV_FILE
from project.server import first_run
from project.server.cluster import Worker
from project.server.supervisor import Service, supervise
from project.server.webserver import WebServer


class Command(BaseCommand):
    help = "Set up on the first run, then run the web server and the worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        parser.add_argument("--demo", action="store_true", help="use made-up videos and no key")
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--no-worker", action="store_true", help="run the web server alone")

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **options: Any) -> None:
        web = self.listen(host, port)
        first_run.prepare()
        password = first_run.create_first_account()
        services: list[Service] = [web] if no_worker else [web, Worker()]
        if settings.DEMO:
            from downloads.demo.site import StandInService
            from social.demo import seed_once

            seed_once()
            services.append(StandInService())
        self.announce(web, password)
        supervise(services)

    def listen(self, host: str, port: int) -> WebServer:
        try:
            web = WebServer(host, port)
        except (OSError, OverflowError) as error:
            number = getattr(error, "errno", None) or 0
            cause = os.strerror(number) if number > 0 else error
            raise CommandError(
                f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port.",
                returncode=first_run.BAD_INPUT,
            ) from error
        settings.ALLOWED_HOSTS.append(web.host)
        return web

    def check_key(self) -> str:
        """A bad key only pauses fetching, so the site starts all the same."""
        if not (error := probing.probe()):
            return "works"
        verdict = "REFUSED" if isinstance(error, BadKey) else "not confirmed"
        pause = queue.pause_on_everyone(queue.peek())
        return f"{verdict} ({error}). {pause.for_staff if pause else ''}".rstrip()

    def announce(self, web: WebServer, password: str | None) -> None:
        lines = {
            "Mode": "demo, with made-up videos and comments" if settings.DEMO else "YouTube API",
            "Address": web.url + (f" (public: {settings.SITE_URL}/)" if settings.SITE_URL else ""),
            "Settings": f"{ENV_FILE}{'' if ENV_FILE.exists() else ' (not created yet)'}",
            "Data": str(settings.DATA_DIR),
        }
        if password:
            lines["Sign in"] = f"{first_run.FIRST_ACCOUNT}, password {password} (shown only once)"
        if not settings.DEMO:
            lines["API key"] = self.check_key()
        if web.host in ("0.0.0.0", "[::]") and not settings.SITE_URL:
            lines["Note"] = "set SITE_URL to the address that other machines will use"
        self.stdout.write("Threadsheet is running. Ctrl-C stops it.")
        for label, value in lines.items():
            self.stdout.write(f"  {label + ':':<10}{value}")
        self.stdout.flush()
