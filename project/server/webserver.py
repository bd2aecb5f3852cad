"""Waitress as a supervised service."""

import socket
from typing import Any

from django.conf import settings
from waitress import serve

from project.server.supervisor import Service


class WebServer(Service):
    name = "web server"

    def __init__(self, host: str, port: int) -> None:
        # Bound here, so that a busy port is reported before anything starts.
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.socket = socket.create_server((host, port), family=family)
        self.host = f"[{host}]" if ":" in host else host
        self.url = f"http://{self.host}:{self.socket.getsockname()[1]}/"

    def run(self) -> None:
        from project.wsgi import application

        serve(application, sockets=[self.socket], threads=8, ident="", **_proxy_options())


def _proxy_options() -> dict[str, Any]:
    if not settings.TRUSTED_PROXY:
        # Django ignores these headers, and the demo's sign-in needs to see that they are there.
        return {"clear_untrusted_proxy_headers": False}
    return {
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
