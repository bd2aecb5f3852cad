"""The calls that a topic takes to list, and the page of a list of 5,000 videos."""

from datetime import timedelta
from random import Random

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from tests.benchmarks.measuring import medians, page_getter, report
from tests.downloads.finding.steps import (
    MARCH,
    PERIOD,
    SIX_MONTHS,
    add_topic,
    ids,
    listed,
    on_topic,
    videos_of,
)
from tests.downloads.finding.test_windows import SHAPES
from tests.standin import StandIn


def run():
    for shape in SHAPES:
        for order in ("relevance", "newest", "date"):
            report_calls(shape, order)
    report_pages()


def report_calls(shape, order):
    """In the order "newest", relevance is asked for, and the ranking goes by age alone."""
    dice, videos = Random(1), []
    for number in range(1800):
        age = SIX_MONTHS * SHAPES[shape](dice) // timedelta(seconds=1)
        rank = -age - 1 if order == "newest" else 0
        videos.append(on_topic(number, MARCH + timedelta(seconds=age), relevance=rank))
    with StandIn(videos, searches=None) as api:
        settings.YOUTUBE_API_URL = api.url
        asked = {"search_order": "date" if order == "date" else "relevance", **PERIOD}
        listing = listed(alone(), most_videos=2000, **asked)
        assert sorted(videos_of(listing)) == ids(videos)
        report(f"calls for 1,800 videos: {shape}, by {order}", api.count("search"), at_most=70)


def alone():
    """Nobody else has submitted, so no reserve is kept."""
    User.objects.all().delete()
    return User.objects.create_user("owner")


def report_pages():
    with StandIn(searches=None) as api:
        settings.YOUTUBE_API_URL = api.url
        add_topic(api, 5000)
        listing = listed(owner := alone(), most_videos=5000, **PERIOD)
        report("calls for 5,000 videos", api.count("search"))
    url, get, client = (
        listing.get_absolute_url(),
        page_getter(owner),
        Client(SERVER_NAME="localhost"),
    )
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")

    def tick():
        answer = client.post(f"{url}tick/", {"off": "topic000007"}, headers={"HX-Request": "true"})
        assert "4,999 of 5,000" in answer.text

    actions = {
        "the page": get(url, "of 5,000"),
        "filtered and sorted": get(f"{url}?video_q=pump&video_sort=title&page=50", "of 5,000"),
        "a tick": tick,
    }
    for name, seconds in zip(actions, medians(*actions.values(), runs=11), strict=True):
        report(f"5,000 videos: {name}, seconds", seconds, at_most=0.5)
