"""Runs the site or the worker until they are stopped, and goes from the demo to the real site."""

import os
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.urls import reverse

from downloads import queue
from downloads.setup import operator
from downloads.slices import probing
from downloads.terminal import without_server
from downloads.youtube.errors import BadKey
from project import api_key
from project.database import write_ahead_log
from project.environment import DEMO_VARIABLE, ENV_FILE
from project.server import desktop, first_run, shutdown
from project.server.cluster import Worker
from project.server.supervisor import Service, supervise
from project.server.webserver import EVERYWHERE, WebServer


def run(services: Sequence[Service]) -> None:
    """This process keeps its connection open, and by that `restore` knows that the site runs."""
    try:
        with without_server.demo_api():
            supervise(services)
    finally:
        write_ahead_log.remove()


@dataclass(frozen=True)
class Site:
    listener: socket.socket
    host: str
    with_worker: bool

    def serve(self, *, open_browser: bool = False, seed: Callable[[], None] | None = None) -> None:
        web = WebServer(self.listener, self.host)
        settings.ALLOWED_HOSTS.append(web.host)
        # Said at once: what follows can take long enough for a Ctrl-C, which would lose it.
        if password := first_run.create_first_account():
            sign_in = f"{first_run.FIRST_ACCOUNT}, password {password} (shown only once)"
            _say("Made the first account.", {"Sign in": sign_in})
        lines = _introduction(web)
        if seed:
            seed()
        shutdown.request_on_signals()
        _say("Threadsheet is running. Ctrl-C stops it.", lines)
        if open_browser:
            desktop.open_in_browser(lines.get("Open", web.local_url))
        run([web, Worker()] if self.with_worker else [web])


class RealSite(Service):
    """The real site takes over the demo's socket. Its settings need a process of their own."""

    name = "site"
    function = f"{__name__}.serve_for_real"
    grace_seconds = Worker.grace_seconds + 5

    def __init__(self, site: Site) -> None:
        self.site = site

    def arguments(self) -> tuple[Any, ...]:
        return self.site.listener, self.site.host, self.site.with_worker

    def start(self) -> None:
        os.environ[DEMO_VARIABLE] = "0"
        super().start()


def serve_for_real(listener: socket.socket, host: str, with_worker: bool) -> None:
    first_run.prepare(needs_key=False)
    Site(listener, host, with_worker).serve()


def _say(heading: str, lines: dict[str, str]) -> None:
    labelled = (f"  {label + ':':<10}{text}" for label, text in lines.items())
    print(heading, *labelled, sep="\n", flush=True)


def _introduction(web: WebServer) -> dict[str, str]:
    lines = {
        "Mode": "demo, with made-up videos and comments" if settings.DEMO else "YouTube API",
        "Address": web.url + (f" (public: {settings.SITE_URL}/)" if settings.SITE_URL else ""),
        "Settings": f"{ENV_FILE}{'' if ENV_FILE.exists() else ' (not created yet)'}",
        "Data": str(settings.DATA_DIR),
    }
    if settings.DEMO:
        lines["Open"] = operator.link(web.local_url)
        lines["Set-up"] = (
            f'choose "Use real videos". If it asks for a code, give {settings.SETUP_CODE}'
        )
    else:
        lines["API key"] = _check_key(web)
    if web.host in EVERYWHERE and not settings.SITE_URL:
        lines["Note"] = "set SITE_URL to the address that other machines will use"
    return lines


def _check_key(web: WebServer) -> str:
    """A bad key only pauses fetching, so the site starts all the same."""
    if not api_key.current().key:
        page = web.local_url + reverse("admin:project_storedkey_changelist").lstrip("/")
        state = "UNREADABLE, as SECRET_KEY has changed" if api_key.is_stored() else "MISSING"
        return f"{state}. A superuser can enter one at {page}"
    if not (error := probing.probe()):
        return "works"
    verdict = "REFUSED" if isinstance(error, BadKey) else "not confirmed"
    pause = queue.pause_on_everyone(queue.peek())
    return f"{verdict} ({error}). {pause.for_staff if pause else ''}".rstrip()
