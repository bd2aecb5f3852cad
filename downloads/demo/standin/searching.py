"""The stand-in's search. Like YouTube's, it ends at 500 results, with repeats and short pages."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any
from zlib import crc32

from downloads.demo.standin import shapes
from downloads.demo.standin.messages import Json, Rejection, Request, error_response
from downloads.demo.standin.paging import Pager
from downloads.demo.standin.videos import FakeVideo

MOST_RESULTS = 500
REPEAT_EVERY = 40  # Results.
SHORT_PAGE_EVERY, SHORT_PAGE = 4, 42

ORDERS: dict[str, Callable[[FakeVideo], Any]] = {
    "relevance": lambda video: video.relevance or crc32(video.id.encode()),
    "date": lambda video: -video.published_at.timestamp(),
    "viewCount": lambda video: -video.threads,
    "rating": lambda video: -video.threads,
    "title": lambda video: video.title,
}


def answer(request: Request, pager: Pager, videos: Iterable[FakeVideo]) -> Json:
    params = request.params
    if not (order := ORDERS.get(params.get("order", "relevance"))):
        raise Rejection(error_response(400, "invalidParameter", "Not a valid order."))
    start, end = (_bound(params.get(name)) for name in ("publishedAfter", "publishedBefore"))
    found = [
        each
        for each in videos
        if (start or each.published_at) <= each.published_at <= (end or each.published_at)
        and not each.private
        and _matches(params.get("q", ""), each)
    ]
    results = _with_repeats(sorted(found, key=order))[:MOST_RESULTS]
    scope = str(sorted(pair for pair in params.items() if pair[0] != "pageToken"))
    is_short = pager.page_number() % SHORT_PAGE_EVERY == SHORT_PAGE_EVERY - 1
    window = pager.window(scope, len(results), default=5, most=SHORT_PAGE if is_short else 50)
    items = [shapes.search_result(results[at], request.parts) for at in window.positions]
    return shapes.listing("search", items, window, totalResults=1_000_000)


def _bound(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        raise Rejection(error_response(400, "invalidParameter", "Not a valid time.")) from None


def _matches(query: str, video: FakeVideo) -> bool:
    """Every word must be there. a|b takes either, and -a excludes."""
    text = f"{video.title} {video.description} {' '.join(video.tags)}".casefold()
    return all(
        word[1:] not in text if word.startswith("-") else any(e in text for e in word.split("|"))
        for word in query.casefold().replace('"', "").split()
    )


def _with_repeats(videos: list[FakeVideo]) -> list[FakeVideo]:
    results = []
    for place, video in enumerate(videos, 1):
        results.append(video)
        if place % REPEAT_EVERY == 0:
            results.append(videos[place - REPEAT_EVERY // 2])
    return results
