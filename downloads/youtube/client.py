"""The YouTube Data API, as the few calls that an export needs."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from functools import partial
from operator import attrgetter
from typing import Self, TypeVar

from downloads.youtube import errors, records
from downloads.youtube.proxies import Proxy
from downloads.youtube.transport import Transport
from project.chunks import in_chunks

T = TypeVar("T")
Page = TypeVar("Page", records.ThreadPage, records.ReplyPage, records.PlaylistPage)
Params = dict[str, str]
Parser = Callable[[records.Json], T]

COMMENTS_PER_PAGE = 100
COMMENT_PARAMS = {"maxResults": str(COMMENTS_PER_PAGE), "textFormat": "plainText"}
CHANNEL_FILTERS = {"channel": "id", "handle": "forHandle", "username": "forUsername"}
VIDEOS_PER_CALL = IDS_PER_CALL = 50
UNEXPECTED_RETRIES = 2
EMPTY_PAGE_RETRIES = 2
REPLY_RESTARTS = 2
MOST_PAGES_WITHOUT_NEW_REPLIES = 10
# YouTube's own default for safeSearch leaves videos out.
SEARCH_PARAMS = {"part": "snippet", "type": "video", "maxResults": "50", "safeSearch": "none"}
PROBE_TIMEOUT = 5
PROBE_PARAMS = {"part": "snippet", "maxResults": "2"}
NO_VIDEO = "0" * 11
NO_THREAD = f"Ugx{'A' * 16}4AaABAg"


class Client:
    """Threads may share a client. A passing fault is retried after each of `retry_waits`."""

    def __init__(
        self,
        base_url: str,
        key: str,
        *,
        proxy: Proxy | None = None,
        retry_waits: Sequence[float] = (0.5, 1, 2, 4),
        timeout: float = 20,
    ) -> None:
        self._transport = Transport(base_url, key, proxy)
        self.proxy = proxy
        self.budget = self._transport.budget
        self._retry_waits = tuple(retry_waits)
        self._timeout = timeout
        self._payer: int | None = None
        self._is_dropped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Make waiting retries and later calls raise `Closed`. Any thread may call this."""
        self._transport.close()

    @property
    def units(self) -> int:
        """Failed requests cost quota too, unless the key or the quota itself was refused."""
        return self.budget.spent

    @property
    def searches(self) -> int:
        return self._transport.search_budget.spent

    def charged_to(self, payer: int | None) -> Self:
        """Return a copy of the client whose units the budget also counts under that payer."""
        client = copy(self)
        client._payer = payer
        return client

    def drop(self) -> None:
        """Make this copy's later calls raise `Closed`. Those that share its connections go on."""
        self._is_dropped = True

    def probe(self) -> None:
        """Try the key and the network with a single request."""
        self._call_once("videos", {"part": "id", "id": NO_VIDEO}, records.items, PROBE_TIMEOUT)

    def probe_threads(self, video_id: str) -> list[records.Thread]:
        params = {"videoId": video_id, **PROBE_PARAMS}
        return self._call_once("commentThreads", params, records.thread_page, PROBE_TIMEOUT).threads

    def probe_replies(self, parent_id: str) -> None:
        params = {"parentId": parent_id, **PROBE_PARAMS}
        self._call_once("comments", params, records.items, PROBE_TIMEOUT)

    def video(self, id: str) -> records.VideoDetails:
        if found := self.videos([id]):
            return found[0]
        raise errors.VideoNotFound

    def videos(self, ids: Iterable[str]) -> list[records.VideoDetails]:
        """Unknown and private videos are left out."""
        found: list[records.VideoDetails] = []
        for some in in_chunks(list(dict.fromkeys(ids)), VIDEOS_PER_CALL):
            params = {"part": "snippet,statistics,contentDetails", "id": ",".join(some)}
            found += self._call("videos", params, records.videos)
        return found

    def threads(
        self,
        video_id: str,
        token: str = "",
        *,
        relevance: bool = False,
        replies: bool = True,
        expected: bool = False,
        usual_size: int = 0,
    ) -> records.ThreadPage:
        """If threads are `expected`, an empty first page is asked for again like a later one."""
        params = {
            "videoId": video_id,
            "part": "snippet,replies" if replies else "snippet",
            "order": "relevance" if relevance else "time",
            **COMMENT_PARAMS,
        }
        parse = records.thread_page
        return self._page("commentThreads", params, token, parse, expected, usual_size)

    def existing(self, comment_ids: Sequence[str]) -> set[str]:
        """Return those of up to `IDS_PER_CALL` comments or replies that YouTube still has."""
        try:
            return self._call("comments", {"id": ",".join(comment_ids), "part": "id"}, records.ids)
        except errors.ThreadDeleted:
            return set()

    def has_thread(self, thread_id: str) -> bool:
        try:
            params = {"id": thread_id, "part": "id"}
            return bool(self._call("commentThreads", params, records.items))
        except errors.ThreadDeleted:
            return False

    def replies(self, parent_id: str) -> records.Replies:
        """Return every reply in a thread, once each and oldest first."""
        found: dict[str, records.Comment] = {}
        ended = False
        for _ in range(1 + REPLY_RESTARTS):
            with suppress(errors.TokenRefused):
                ended = self._collect_replies(parent_id, found)
                break
        oldest_first = sorted(found.values(), key=attrgetter("published_at"))
        return records.Replies(oldest_first, incomplete=not ended)

    def playlist_page(self, playlist_id: str, token: str = "") -> records.PlaylistPage:
        params = {"playlistId": playlist_id, "part": "snippet,contentDetails", "maxResults": "50"}
        return self._page("playlistItems", params, token, records.playlist_page, expected=True)

    def playlist_title(self, playlist_id: str) -> str:
        """A title is worth one try, and no fault of it should hold up the videos."""
        with suppress(errors.Transient, errors.Unavailable, errors.Unexpected):
            params = {"id": playlist_id, "part": "snippet"}
            return self._call_once("playlists", params, records.first_title, PROBE_TIMEOUT)
        return ""

    def uploads(self, kind: str, value: str) -> records.Uploads:
        """Find a channel's list of uploads. `kind` is "channel", "handle" or "username"."""
        params = {CHANNEL_FILTERS[kind]: value, "part": "snippet,contentDetails,statistics"}
        if found := self._call("channels", params, records.upload_lists):
            return found[0]
        line = "channelNotFound: there is no such channel"
        raise errors.Unavailable(line, reason="channelNotFound")

    def search_page(
        self, asked: Params, start: int | None, end: int | None, token: str = ""
    ) -> records.SearchPage:
        """`asked` has `q`, and what else was chosen. Calls are scarce, so any page is believed."""
        # With one second more, it does not matter whether YouTube takes the end as inside.
        bounds = {"publishedAfter": start, "publishedBefore": end and end + 1}
        period = {name: _rfc_3339(time) for name, time in bounds.items() if time}
        try:
            params = SEARCH_PARAMS | asked | period
            return self._call_with_token("search", params, token, records.search_page)
        except errors.QuotaExceeded as error:
            ended = errors.SearchesEnded(str(error), status=error.status, reason=error.reason)
            raise ended from None

    def _collect_replies(self, parent_id: str, found: dict[str, records.Comment]) -> bool:
        """Add each page to `found`. Return False if one was empty, or the tokens loop."""
        token, used, seen, repeats, all_came = "", set[str](), set[str](), 0, True
        size = COMMENTS_PER_PAGE
        # Counting pages with nothing new also catches a circle of ever-changing tokens.
        while token not in used and repeats < MOST_PAGES_WITHOUT_NEW_REPLIES:
            used.add(token)
            comments, next_token = self._reply_page(parent_id, token, size)
            size = len(comments)
            fresh = {comment.id: comment for comment in comments if comment.id not in seen}
            found.update(fresh)
            seen.update(fresh)
            repeats = 0 if fresh else repeats + 1
            if not comments and (token or next_token):
                all_came = False
            if not (token := next_token):
                return all_came
        return False

    def _reply_page(self, parent_id: str, token: str, usual_size: int) -> records.ReplyPage:
        params = {"parentId": parent_id, "part": "snippet", **COMMENT_PARAMS}
        parse = partial(records.reply_page, parent_id=parent_id)
        return self._page("comments", params, token, parse, usual_size=usual_size)

    def _page(
        self,
        resource: str,
        params: Params,
        token: str,
        parse: Parser[Page],
        expected: bool = False,
        usual_size: int = 0,
    ) -> Page:
        """YouTube sometimes gives an empty or short page, and a full one when it is asked again.

        Give the size of the page before as `usual_size`, so that a list whose pages are all short
        costs one more request and not twice as many.
        """
        ask = partial(self._call_with_token, resource, params, token, parse)
        page = ask()
        for _ in range(EMPTY_PAGE_RETRIES):
            if page[0] or not (expected or token or page.next_token):
                break
            self._wait(min(self._retry_waits, default=0))
            page = ask()
        if page.next_token and 0 < len(page[0]) < usual_size - records.HANDFUL:
            again = ask()
            return again if len(again[0]) > len(page[0]) else page
        return page

    def _call_with_token(self, resource: str, params: Params, token: str, parse: Parser[T]) -> T:
        if not token:
            return self._call(resource, params, parse)
        with_token = {**params, "pageToken": token}
        try:
            return self._call(resource, with_token, parse)
        except errors.Transient as error:
            if error.reason != "processingFailure":
                raise
        # An outage gives this answer too. The token is to blame only if the first page works,
        # and the token still fails after that.
        self._call_once(resource, params, parse, self._timeout)
        try:
            return self._call_once(resource, with_token, parse, self._timeout)
        except errors.Transient as error:
            raise errors.TokenStuck(str(error), status=error.status, reason=error.reason) from None

    def _call(self, resource: str, params: Params, parse: Parser[T]) -> T:
        for retries, wait in enumerate(self._retry_waits):
            try:
                return self._call_once(resource, params, parse, self._timeout)
            except errors.Transient:
                pass
            except errors.Unexpected:
                if retries >= UNEXPECTED_RETRIES:
                    raise
            self._wait(wait)
        return self._call_once(resource, params, parse, self._timeout)

    def _call_once(self, resource: str, params: Params, parse: Parser[T], timeout: float) -> T:
        if self._is_dropped:
            raise errors.Closed
        body = self._transport.get(resource, params, timeout, self._payer)
        try:
            return parse(json.loads(body))
        except records.SHAPE_ERRORS:
            line = f"HTTP 200 badBody: not the JSON that {resource} should return"
            raise errors.Transient(line, status=200, reason="badBody") from None

    def _wait(self, seconds: float) -> None:
        if self._transport.closed.wait(seconds):
            raise errors.Closed


def _rfc_3339(time: int) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"
