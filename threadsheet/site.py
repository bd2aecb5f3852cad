"""Requests to a site's API. Its errors become ours."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote

from threadsheet.bar import progress_bar
from threadsheet.errors import Error, Failed, Refused

if TYPE_CHECKING:
    from requests import PreparedRequest, Response

Download = Mapping[str, Any]

TIMEOUT_SECONDS = 120
FIRST_WAIT, LONGEST_WAIT = 0.2, 2.0
BYTES_AT_ONCE = 2**20
UNFINISHED = ("WAITING", "DOING")
QUOTA_PAUSES = {f"paused_{each}" for each in ("quota", "no_quota", "reserve", "searches")}


def path_of(download: Download) -> str:
    """The site's own addresses are not followed, since behind a proxy they may name another."""
    return f"/downloads/{quote(download['id'], safe='')}"


class Site:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url.strip().rstrip("/").removesuffix("/api/v1"), token.strip()
        # The library's own errors would repeat a token, also one that was given as the address.
        if not self._url.lower().startswith(("http://", "https://")):
            raise Refused(
                "The site's address must begin with https:// or http://.", "invalid_input"
            )
        if not (self._token.isascii() and self._token.isprintable()):
            raise Refused("The token holds a stray character. Copy it again.", "bad_token")

    def json(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] = {},
        body: Mapping[str, Any] | None = None,
        upload: Path | None = None,
        key: str | None = None,
    ) -> dict[str, Any]:
        sent = _with_file(upload, body) if upload else {"json": body}
        with self._answer(
            method, path, params=query, headers={"Idempotency-Key": key}, **sent
        ) as response:
            answer: dict[str, Any] = response.json()
            return answer

    def file(self, path: str) -> IO[bytes]:
        with self._answer("GET", path, stream=True) as response, ExitStack() as unless_returned:
            file = unless_returned.enter_context(TemporaryFile())
            file.writelines(response.iter_content(BYTES_AT_ONCE))
            unless_returned.pop_all()
            return file

    def wait_for(self, download: Download, *, through_quota: bool = False) -> Download:
        """Return it once it has ended, or waits for quota. Any other pause raises."""
        seconds = FIRST_WAIT
        with progress_bar() as show:
            while download["status"] in UNFINISHED:
                code = download["reason"]["code"] if download["reason"] else ""
                if code in QUOTA_PAUSES and not through_quota:
                    return download
                if code.startswith("paused_") and code not in QUOTA_PAUSES:
                    raise _failure(download)
                time.sleep(seconds)
                seconds = min(seconds * 1.5, LONGEST_WAIT)
                download = self.json("GET", path_of(download))
                if download["progress"]:
                    show(download["progress"])
        return download

    @contextmanager
    def _answer(self, method: str, path: str, **sent: Any) -> Iterator["Response"]:
        import requests

        address = f"{self._url}/api/v1{path}"
        sent |= {"auth": self._sign, "timeout": TIMEOUT_SECONDS, "allow_redirects": False}
        try:
            while True:
                with requests.request(method, address, **sent) as response:
                    if response.status_code < HTTPStatus.MULTIPLE_CHOICES:
                        yield response
                        return
                    if (refusal := _error_in(response)).code != "too_many_requests":
                        raise refusal
                time.sleep(int(response.headers["Retry-After"]))
        except requests.RequestException as error:
            raise Failed(f"The site gave no usable answer: {error}", "unreachable") from error

    def _sign(self, request: "PreparedRequest") -> "PreparedRequest":
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def unless_failed(download: Download) -> Download:
    if download["status"] not in (*UNFINISHED, "SUCCESS"):
        raise _failure(download)
    return download


def _with_file(path: Path, body: Mapping[str, Any] | None) -> dict[str, Any]:
    try:
        files = {"file": (path.name, path.read_bytes())}
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.", "invalid_input") from error
    return {"files": files, "data": {"options": json.dumps(body)}}


def _error_in(response: "Response") -> Error:
    try:
        message, code = (response.json()[name] for name in ("message", "code"))
    except (KeyError, TypeError, ValueError):
        moved = f" It points to {response.headers['Location']}." if response.is_redirect else ""
        words = f"The address answers {response.status_code}, and not as Threadsheet does.{moved}"
        return Failed(words, "unreachable")
    is_the_sites_fault = response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR
    return (Failed if is_the_sites_fault else Refused)(message, code)


def _failure(download: Download) -> Error:
    status = download["status"].lower()
    reason = download["reason"] or {"code": status, "message": f"Its status is {status}."}
    kind = Refused if reason["code"] == "paused_key" else Failed  # As the command has it.
    return kind(f"{download['id']}: {reason['message']}", reason["code"])
