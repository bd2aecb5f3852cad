"""Waitress as a supervised service."""

import errno
import gc
import os
import socket
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.signals import request_started
from waitress import serve

from project.server.first_run import BAD_INPUT
from project.server.supervisor import Service

EVERYWHERE = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}
LARGE_BYTES = 2**20


class WebServer(Service):
    """The supervisor holds its socket, so requests wait while one server replaces another."""

    name = "web server"
    function = f"{__name__}.run"
    passed_settings = ["ALLOWED_HOSTS", "SETUP_CODE"]

    def __init__(self, listener: socket.socket, host: str) -> None:
        # glibc would otherwise keep a large request's memory, once for each of the threads.
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(LARGE_BYTES))
        self.listener = listener
        self.host = f"[{host}]" if ":" in host else host
        port = listener.getsockname()[1]
        self.url = f"http://{self.host}:{port}/"
        self.local_url = f"http://{EVERYWHERE.get(self.host, self.host)}:{port}/"

    def arguments(self) -> tuple[Any, ...]:
        return (self.listener,)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0].rstrip(".")
        message = f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = (
                f"Port {port} is taken, perhaps by a Threadsheet that is already running. "
                f"Stop that program, or add --port {port % 65535 + 1}."
            )
        raise CommandError(message, returncode=BAD_INPUT) from error


def run(listener: socket.socket) -> None:
    from project.wsgi import application

    import_module(settings.ROOT_URLCONF)  # Or the first visitor would wait for every view to load.
    request_started.connect(collect_garbage_if_large)
    serve(application, sockets=[listener], threads=8, ident="", **_proxy_options())


def collect_garbage_if_large(environ: dict[str, Any], **signal: Any) -> None:
    """A refused form keeps its text in a reference cycle, and collections are rare."""
    if int(environ.get("CONTENT_LENGTH") or 0) > LARGE_BYTES:
        gc.collect()


def _proxy_options() -> dict[str, Any]:
    if not settings.TRUSTED_PROXY:
        # Django ignores these headers, and the demo's sign-in needs to see that they are there.
        return {"clear_untrusted_proxy_headers": False}
    return {
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
