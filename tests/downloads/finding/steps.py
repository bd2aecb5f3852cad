"""What the tests of finding and choosing videos share."""

from datetime import UTC, datetime, timedelta

from downloads import queue
from downloads.demo.standin import FakeVideo
from downloads.links import Kind, Link
from downloads.models import Purpose
from downloads.models.conditions import Conditions
from downloads.models.video_scope import VideoScope
from tests.helpers import reloaded, submit_links, work_off

QUERY = "heat pump"
SEARCH = Link(Kind.SEARCH, QUERY)
MARCH = datetime(2025, 3, 1, tzinfo=UTC)
SIX_MONTHS = timedelta(days=184)
PERIOD = {"published_after": MARCH, "published_before": MARCH + SIX_MONTHS}


def on_topic(number, published, threads=1, **options):
    options = {"title": f"Heat pump {number}", "replies": lambda index: 0} | options
    return FakeVideo(f"topic{number:06}", threads, published=published, **options)


def add_topic(api, count, threads=1):
    """Spread over six months, the oldest first."""
    videos = [on_topic(n, MARCH + SIX_MONTHS * n / count, threads) for n in range(count)]
    api.add(*videos)
    return videos


def ask(user, links=(SEARCH,), *, purpose=Purpose.FETCH, format="jsonl", refresh=False, **scope):
    options = {"video_scope": VideoScope(**scope), "purpose": purpose, "refresh": refresh}
    return submit_links(user, links, Conditions(format=format), **options)


def fetched(*arguments, **options):
    download = ask(*arguments, **options)
    work_off()
    return reloaded(download)


def listed(*arguments, **options):
    return fetched(*arguments, purpose=Purpose.LIST, **options)


def chosen_from(listing, format="jsonl", **choice):
    download = queue.fetch_chosen(listing, Conditions(format=format), **choice).download
    work_off()
    return reloaded(download)


def videos_of(download):
    """The ids of a list's videos, or of a file's."""
    return list(download.excerpts.order_by("pk").values_list("video__youtube_id", flat=True))


def ids(videos):
    return [each.id for each in videos]


def searches(api):
    return [each.params for each in api.requests if each.resource == "search"]
