"""One call of a client, from its options to its result."""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from typing import IO, Any
from uuid import uuid4

from threadsheet.options import Links, links_or_file
from threadsheet.results import Result, checked
from threadsheet.site import UNFINISHED, Download, Site, path_of, unless_failed

IN_THE_API = {"search": "q", "refresh": "fresh"}


class Call:
    """Deals the options out to the requests that take them. The rest are submitted."""

    def __init__(self, site: Site, keys: dict[str, str], options: dict[str, Any]) -> None:
        """`keys` has the Idempotency-Key of each refresh that the client has yet to deliver."""
        self._site, self._keys, self._options = site, keys, options
        self._allow_partial = options.pop("allow_partial", False)
        self._wait_for = partial(site.wait_for, through_quota=options.pop("wait_for_quota", False))
        self._for_changes = {"fresh": True} if options.get("changes") else {}
        if self._for_changes:
            options["changes"] = "any"
        self.zone = self.take(["time_zone"])
        self._left_out: list[dict[str, str]] = []
        self._finished_request = ""

    def take(self, names: Iterable[str]) -> dict[str, Any]:
        taken = [name for name in names if name in self._options]
        return {IN_THE_API.get(name, name): self._options.pop(name) for name in taken}

    def fetch(self, links: Links, download: str, more: Mapping[str, Any]) -> Download:
        """Return the download once it has ended, or has run out of quota."""
        if not download:
            return self._submit(links, {**self.take(list(self._options)), **more})
        if names := ["links"] * any(links_or_file(links)) + list(self._options):
            raise TypeError(f"A download has been fetched already, and takes no {names[0]}.")
        # Even one that has failed may have comments.
        return self._wait_for(self._site.json("GET", path_of({"id": str(download)})))

    def _submit(self, links: Links, options: Mapping[str, Any]) -> Download:
        entries, file = links_or_file(links)
        # As in the command, only a list may have bad lines.
        body = {"links": entries, "strict": not file, **options, **self._for_changes, **self.zone}
        # Without a key, a refresh within ten minutes would give the same changes again.
        request = json.dumps([body, str(file)], sort_keys=True)
        key = self._keys.setdefault(request, uuid4().hex) if body.get("fresh") else None
        made = self._site.json("POST", "/downloads", body=body, upload=file, key=key)
        self._left_out = [
            {"code": each["code"], "message": f"{each['text']}: {each['message']}"}
            for each in made["left_out"]
        ]
        found = self._wait_for(made)
        if found["status"] == "SUCCESS":
            self._finished_request = request
        elif found["status"] not in UNFINISHED:
            self._keys.pop(request, None)
        return unless_failed(found)

    def about(self, download: Download, query: Mapping[str, Any] = {}) -> dict[str, Any]:
        return self._site.json("GET", f"{path_of(download)}/about", {**self.zone, **query})

    def result(self, file: IO[bytes], about: dict[str, Any]) -> Result:
        self._keys.pop(self._finished_request, None)
        about["warnings"] += self._left_out
        return checked(Result(file, about), allow_partial=self._allow_partial)
