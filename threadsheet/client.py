"""The same functions through a team's site, with an account's access and limits."""

import json
import time
from collections.abc import Iterable, Mapping
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, Unpack
from urllib.parse import quote

from threadsheet.bar import progress_bar
from threadsheet.errors import Refused
from threadsheet.options import (
    ColumnOptions,
    CommentOptions,
    Filters,
    Links,
    SummaryOptions,
    VideoOptions,
    given,
    links_or_file,
)
from threadsheet.results import Notice, Result, checked
from threadsheet.site import LONGEST_WAIT, Download, Site, path_of, unless_failed

IN_THE_API = {"search": "q", "refresh": "fresh"}
JSON_LINES = {"format": "jsonl"}


class Client:
    """`url` is the site's address, and `token` comes from the page My account there."""

    def __init__(self, url: str, token: str) -> None:
        self._site = Site(url, token)

    def comments(
        self, links: Links = (), *, download: str = "", **options: Unpack[CommentOptions]
    ) -> Result:
        """`download` names one that the site has, such as "batch-3", in place of links."""
        call = Call(self._site, given(options, CommentOptions))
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
        call = Call(self._site, given(options, VideoOptions))
        about = call.about(call.fetch(links, "", {"choose": True}))
        return call.result(_file_of(about["videos"], about["columns"]), about)

    def summary(
        self, kind: str, links: Links = (), *, download: str = "", **options: Unpack[SummaryOptions]
    ) -> Result:
        """The comparisons go by the account's saved searches."""
        call = Call(self._site, given(options, SummaryOptions))
        query = call.take([*Filters.__annotations__, "channel"]) | call.zone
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


class Call:
    """Deals one call's options out to the requests that take them. The rest are submitted."""

    def __init__(self, site: Site, options: dict[str, Any]) -> None:
        self._site, self._options = site, options
        self._allow_partial = options.pop("allow_partial", False)
        self._wait_for_quota = options.pop("wait_for_quota", False)
        self._left_out: list[Notice] = []
        self.zone = self.take(["time_zone"])
        self._for_changes = {"fresh": True} if options.get("changes") else {}
        if self._for_changes:
            options["changes"] = "any"

    def take(self, names: Iterable[str]) -> dict[str, Any]:
        taken = [name for name in names if name in self._options]
        return {IN_THE_API.get(name, name): self._options.pop(name) for name in taken}

    def fetch(self, links: Links, download: str, more: Mapping[str, Any]) -> Download:
        """Return the download once it has ended, or has run out of quota."""
        entries, file = links_or_file(links)
        wait_for = partial(self._site.wait_for, through_quota=self._wait_for_quota)
        if not download:
            rest = self.take(list(self._options))
            body = {"links": entries, **rest, **self._for_changes, **self.zone, **more}
            made = self._site.json("POST", "/downloads", body=body, upload=file)
            for each in made["left_out"]:
                self._left_out.append(Notice(each["code"], f"{each['text']}: {each['message']}"))
            if self._left_out and not file:  # As in the command, only a list may have bad lines.
                raise Refused(self._left_out[0].message, self._left_out[0].code)
            return unless_failed(wait_for(made))
        if names := ["links"] * bool(entries or file) + list(self._options):
            raise TypeError(f"A download has been fetched already, and takes no {names[0]}.")
        # Even one that has failed may have comments.
        return wait_for(self._site.json("GET", path_of({"id": download})))

    def about(self, download: Download, query: Mapping[str, Any] = {}) -> dict[str, Any]:
        return self._site.json("GET", f"{path_of(download)}/about", {**self.zone, **query})

    def result(self, file: IO[bytes], about: dict[str, Any]) -> Result:
        about["warnings"] += (each._asdict() for each in self._left_out)
        return checked(Result(file, about), allow_partial=self._allow_partial)


def _file_of(rows: Iterable[Mapping[str, Any]], names: Iterable[str]) -> IO[bytes]:
    file = TemporaryFile()  # noqa: SIM115 - the result closes it.
    file.writelines(f"{json.dumps({name: row[name] for name in names})}\n".encode() for row in rows)
    return file
