"""The feed and a profile with 100,000 followers, beside 100."""

from io import StringIO

from django.contrib.auth.models import User
from django.core.management import call_command

from downloads.models import Video
from social import services
from social.models import Follow, Like
from tests.benchmarks.measuring import medians, page_getter, report_growth

SIZES = (100, 100_000)
FIRST_FAN = 1000


def run():
    User.objects.bulk_create(
        (User(pk=FIRST_FAN + n, username=f"fan{n}") for n in range(max(SIZES))), 1000
    )
    videos = [Video.objects.create(youtube_id=f"video{n:06}") for n in range(50)]
    # Every fan has liked something, so the feed's table is large too.
    Like.objects.bulk_create(
        (Like(user_id=FIRST_FAN + n, video=videos[n % 50]) for n in range(max(SIZES))), 1000
    )
    stars = [make_star(size, videos) for size in SIZES]
    call_command("recount", stdout=StringIO())
    readers = [make_reader(star) for star in stars]
    for what, pages in pages_of(stars, readers).items():
        report_growth(f"{what}, 100,000 followers over 100", *medians(*pages))


def make_star(followers, videos):
    star = User.objects.create_user(f"star{followers}")
    follows = (Follow(follower_id=FIRST_FAN + n, target=star) for n in range(followers - 1))
    Follow.objects.bulk_create(follows, 1000)
    Follow.objects.bulk_create(Follow(follower=star, target_id=FIRST_FAN + n) for n in range(50))
    Like.objects.bulk_create(Like(user=star, video=video) for video in videos)
    return star


def make_reader(star):
    reader = User.objects.create_user(f"reader-of-{star.username}")
    services.follow(reader, star)
    return page_getter(reader)


def pages_of(stars, readers):
    cases = list(zip(stars, readers, SIZES, strict=True))
    return {
        "a follower's feed": [get("/library/", star.username) for star, get, _ in cases],
        "their own feed": [page_getter(star)("/library/", "fan49") for star in stars],
        "profile": [get(f"/people/{star.pk}/", f"{size:,}") for star, get, size in cases],
        "followers": [get(f"/people/{star.pk}/followers/", "reader-of") for star, get, _ in cases],
        "friends": [get(f"/people/{star.pk}/friends/", "fan49") for star, get, _ in cases],
    }
