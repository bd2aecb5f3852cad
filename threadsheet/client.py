"""The same functions through a team's site, with an account's access and limits."""

import json
import time
from collections.abc import Iterable, Mapping
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, Unpack
from urllib.parse import quote

from threadsheet.bar import progress_bar
from threadsheet.calls import Call
from threadsheet.options import (
    ColumnOptions,
    CommentOptions,
    Filters,
    Links,
    SummaryOptions,
    VideoOptions,
    given,
)
from threadsheet.results import Result
from threadsheet.site import LONGEST_WAIT, Site, path_of, unless_failed

JSON_LINES = {"format": "jsonl"}


class Client:
    """`url` is the site's address, and `token` comes from the page My account there."""

    def __init__(self, url: str, token: str) -> None:
        self._site = Site(url, token)
        self._call = partial(Call, self._site, {})

    def comments(
        self, links: Links = (), *, download: str = "", **options: Unpack[CommentOptions]
    ) -> Result:
        """`download` names one that the site has, such as "batch-3", in place of links."""
        call = self._call(given(options, CommentOptions))
        filters, order = call.take(Filters.__annotations__), call.take(["order"])
        file = call.take([*ColumnOptions.__annotations__, "pseudonyms"]) | JSON_LINES
        # As in the command, filters go by the real names, and only their file has pseudonyms.
        found = call.fetch(links, download, order | (JSON_LINES if filters else file))
        if filters or download or found["status"] != "SUCCESS":
            query = filters | call.zone | {"sort": order.get("order")}
            made = self._site.json("POST", f"{path_of(found)}/export", query, file | call.zone)
            found = unless_failed(self._site.wait_for(made))
        about = call.about(found)
        return call.result(self._site.file(f"{path_of(found)}/file"), about)

    def videos(self, links: Links = (), **options: Unpack[VideoOptions]) -> Result:
        call = self._call(given(options, VideoOptions))
        about = call.about(call.fetch(links, "", {"choose": True}))
        return call.result(_file_of(about["videos"], about["columns"]), about)

    def summary(
        self, kind: str, links: Links = (), *, download: str = "", **options: Unpack[SummaryOptions]
    ) -> Result:
        """The comparisons go by the account's saved searches."""
        call = self._call(given(options, SummaryOptions))
        query = call.take([*Filters.__annotations__, "channel", "pseudonyms"]) | call.zone
        found = call.fetch(links, download, JSON_LINES)
        path = f"{path_of(found)}/summaries/{quote(kind, safe='')}"
        about = call.about(found, query)  # Asked later, it could call partial lines whole.
        with progress_bar() as show:
            while "percent" in (lines := self._site.json("GET", path, query)):
                show({"activity": f"Counting {lines['percent']}%", "comments": 0, "expected": None})
                time.sleep(LONGEST_WAIT)
        about["columns"] = lines["columns"]
        about["warnings"] += lines["warnings"]
        return call.result(_file_of(lines["items"], lines["columns"]), about)


def _file_of(rows: Iterable[Mapping[str, Any]], names: Iterable[str]) -> IO[bytes]:
    file = TemporaryFile()  # noqa: SIM115 - the result closes it.
    file.writelines(f"{json.dumps({name: row[name] for name in names})}\n".encode() for row in rows)
    return file
