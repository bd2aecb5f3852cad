"""The links that the demo knows. A real site never imports this module."""

from django.utils.translation import gettext as _

from downloads.demo import samples, topic
from downloads.links.addresses import Kind, Link
from downloads.links.refusals import LinkError, LinkRefusal

TOPIC = topic.QUERY


def require_samples(links: list[Link]) -> None:
    """A real link must never get invented comments. A search finds only made-up videos."""
    if any(link.name not in samples.NAMES for link in links if link.kind != Kind.SEARCH):
        raise LinkError(LinkRefusal.NOT_IN_DEMO, sample=samples.SMALL.id)


def examples() -> list[tuple[str, str, Link]]:
    """List what to try on the front page, each with a label, a title and a link."""
    channel, diary = samples.SAMPLE_CHANNEL, next(iter(samples.DIARY_TITLES))
    videos = [
        (_("Small"), samples.SMALL),
        (_("Large"), samples.LARGE),
        (_("Multilingual"), samples.MULTILINGUAL),
        (_("Much to count"), samples.REVIEW),
        (_("Comments off"), samples.COMMENTS_OFF),
    ]
    return [
        *((label, video.title, Link(Kind.VIDEO, video.id)) for label, video in videos),
        (_("Keeps changing"), samples.DIARY_TITLES[diary], Link(Kind.VIDEO, diary)),
        (_("A whole channel"), channel.title, Link(Kind.HANDLE, channel.handle)),
        (_("A topic to find"), TOPIC, Link(Kind.SEARCH, TOPIC)),
    ]
