"""The demo: the same code, against the built-in stand-in for YouTube's API."""

from django.conf import settings
from django.utils.translation import gettext as _

from downloads.demo import samples
from downloads.demo.standin import StandIn
from downloads.demo.timeline import Timeline
from downloads.links import Kind, Link

CHANNEL = samples.SAMPLE_CHANNEL
DIARY = next(iter(samples.DIARY_TITLES))
CHANNEL_LINK = Link(Kind.HANDLE, CHANNEL.handle)


def stand_in() -> StandIn:
    """Make the stand-in, not yet started, and point this process at it."""
    api = samples.demo_api()
    api.before_answering = Timeline(api).catch_up
    settings.YOUTUBE_API_URL = api.url
    return api


def examples() -> list[tuple[str, str, Link]]:
    """What to try: a label, a title and a link for each."""
    videos = [
        (_("Small"), samples.SMALL),
        (_("Large"), samples.LARGE),
        (_("Multilingual"), samples.MULTILINGUAL),
        (_("Comments off"), samples.COMMENTS_OFF),
    ]
    return [
        *((label, video.title, Link(Kind.VIDEO, video.id)) for label, video in videos),
        (_("Keeps changing"), samples.DIARY_TITLES[DIARY], Link(Kind.VIDEO, DIARY)),
        (_("A whole channel"), CHANNEL.title, CHANNEL_LINK),
    ]
