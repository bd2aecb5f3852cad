import time
from contextlib import contextmanager, nullcontext
from functools import partial
from statistics import median

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import transaction
from django.test import Client
from django.urls import reverse

from downloads.models import Video
from social.cache import keys, store
from social.cache.store import breaker
from social.models import Follow, PersonCounts
from social.queries import has_liked
from social.recount import recount
from social.services import like
from tests.faults.steps import add_pages
from tests.helpers import reloaded, submit, wait_until
from tests.social.helpers import at_once, cache_jobs, people
from tests.social.outages import frozen, stopped

BACKLOG, FOLLOWERS = 500, 100_000


def measure_all(api, redis):
    user = User.objects.create_user("measured")
    second_delete(user, "when idle")
    task = submit(user, add_pages(api, 2000), format="xlsx")
    wait_until(lambda: reloaded(task).has_comments)
    second_delete(user, "during an export", until=lambda: not reloaded(task).is_unfinished)
    simultaneous_likes(user)
    if redis:
        for down in (nullcontext, stopped, frozen):
            page(user, redis, down)
        for down in (stopped, frozen):
            for seconds in (0, 1, 8):
                recovery(user, redis, down, seconds)
    popular_person(user)


def second_delete(user, when, until=lambda: True):
    gaps = []
    while len(gaps) < 10 or not until():
        [video] = _videos(1)
        like(user, video)
        began = time.monotonic()
        store.take_token(keys.video(video.pk))
        while cache.get(keys.video(video.pk)):
            time.sleep(0.01)
        gaps.append(time.monotonic() - began)
    print(f"{len(gaps)} second deletes {when}: median {median(gaps):.2f} s, most {max(gaps):.2f} s")


def simultaneous_likes(user):
    likes = [partial(like, user, video) for video in _videos(50)]
    with _timed("50 likes at once"):
        at_once(*likes)


def page(user, redis, down):
    client, address = Client(HTTP_HOST="localhost"), reverse("video", args=["testVideo01"])
    client.force_login(user)
    client.get(address)
    with down(redis), _timed(f"A video's page, Redis {down.__name__.replace('nullcontext', 'up')}"):
        assert client.get(address).status_code == 200
    breaker.__init__()


def recovery(user, redis, down, seconds):
    """The writes commit together, `seconds` before Redis returns, so their jobs form a backlog."""
    wait_until(lambda: not cache_jobs().exists(), 120)
    videos = _videos(BACKLOG)
    assert not any(has_liked(user, video) for video in videos)
    with down(redis):
        with transaction.atomic():
            for video in videos:
                like(user, video)
            _lose_all_but_the_first_delete()
        time.sleep(seconds)
    breaker.__init__()  # As a process that saw nothing of the outage.
    with _timed(f"Fresh again after Redis {down.__name__}, {cache_jobs().count()} jobs waiting"):
        wait_until(lambda: has_liked(user, videos[-1]))
    assert all(has_liked(user, video) for video in videos)


def _lose_all_but_the_first_delete():
    """On a frozen Redis each would take its timeout, and the worker would keep up."""
    del transaction.get_connection().run_on_commit[1:]


def popular_person(user):
    fans = people(FOLLOWERS)
    Follow.objects.bulk_create((Follow(follower=fan, target=user) for fan in fans), 5000)
    PersonCounts.objects.bulk_create((PersonCounts(user=fan, following=1) for fan in fans), 5000)
    with _timed(f"recount with {FOLLOWERS:,} people"):
        recount()
    with _timed(f"Deleting a person with {FOLLOWERS:,} followers"):
        user.delete()


def _videos(count):
    first = Video.objects.count()
    return [Video.objects.create(youtube_id=f"video{first + n}") for n in range(count)]


@contextmanager
def _timed(what):
    began = time.monotonic()
    yield
    print(f"{what}: {time.monotonic() - began:.2f} s", flush=True)
