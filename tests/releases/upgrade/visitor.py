"""Someone who uses a real `serve` over HTTP. Redirects are not followed."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPMessage
from typing import NamedTuple
from urllib.parse import urlencode

CSRF_TOKEN = "x" * 32


class Answer(NamedTuple):
    status: int
    headers: HTTPMessage
    content: bytes

    @property
    def text(self):
        return self.content.decode()

    def json(self):
        return json.loads(self.content)


class Visitor(NamedTuple):
    port: int
    session: str = ""
    token: str = ""

    def get(self, path):
        return self.ask("GET", path)

    def post(self, path, **fields):
        """Return the address that the form leads to."""
        answer = self.ask("POST", path, urlencode(fields | {"csrfmiddlewaretoken": CSRF_TOKEN}))
        assert answer.status == 302, answer.text
        return answer.headers["Location"]

    def ask(self, method, path, body=None, headers=None):
        headers = headers or {
            "Authorization": f"Bearer {self.token}",
            "Cookie": f"csrftoken={CSRF_TOKEN}; sessionid={self.session}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
