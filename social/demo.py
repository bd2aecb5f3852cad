"""The demo's made-up people, with their follows, likes and shares, and a watch and a study."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.contrib.auth.models import User

from downloads import queue
from downloads.comments.selection import Selection
from downloads.demo import samples
from downloads.demo.standin.service import Server
from downloads.demo.timeline import Timeline
from downloads.exports import samples as saved_samples
from downloads.labels import codebooks, marking, subjects
from downloads.links import Kind, Link
from downloads.models import Comment, DownloadTask, Video
from downloads.models.conditions import Conditions, Filters
from downloads.refusals import Refused
from downloads.search.blocks import asks
from downloads.search.folding import fold
from downloads.slices.run import run_slice
from social import services
from social.models import Audience

ADA, BRUNO, XIAOYU = "ada.made-up", "bruno.made-up", "小雨.made-up"
VISITOR = ""  # The demo's own account, whatever it is called.

# Not the front page's samples: a recent copy of one would spare the visitor its fetch.
BICYCLE, TOMATOES, SHELVES = (Link(Kind.VIDEO, each.id) for each in samples.SAMPLE_PLAYLIST.videos)
WEEKEND = Link(Kind.PLAYLIST, samples.SAMPLE_PLAYLIST.id)

# Ada is the visitor's friend. Xiaoyu becomes one when followed back, which opens an export.
FOLLOWS = {VISITOR: [ADA, BRUNO], ADA: [VISITOR, BRUNO], BRUNO: [ADA], XIAOYU: [VISITOR, ADA]}
SHARES = [
    (ADA, SHELVES, "xlsx", Audience.FRIENDS),
    (BRUNO, TOMATOES, "xlsx", Audience.EVERYONE),
    (XIAOYU, BICYCLE, "csv", Audience.FRIENDS),
    (ADA, WEEKEND, "xlsx", Audience.CHOSEN),  # The visitor is the one chosen.
]
LIKES = {XIAOYU: [TOMATOES], BRUNO: [SHELVES, TOMATOES], ADA: [TOMATOES]}

STUDY = "Tomato comments (made up)"
STUDY_LABELS = {
    "Question": "It asks something.",
    "Story": "It says a good deal, and asks nothing.",
    "Remark": "It says little, and asks nothing.",
}
LONGEST_SHORT = {ADA: 45, BRUNO: 55}  # In characters. They differ, so some comments are disputed.


def seed_once() -> None:
    """Run before the workers start. What the visitor then changes or deletes stays so."""
    visitor = User.objects.filter(is_staff=True, is_active=True).order_by("pk").first()
    seeds = {"seeded": _seed_people, "seeded-watch": _seed_watch, "seeded-study": _seed_study}
    for name, seed in seeds.items():
        if visitor and not (done := settings.DATA_DIR / name).exists():
            seed(visitor)
            done.touch()


def _seed_people(visitor: User) -> None:
    cast = {VISITOR: visitor} | {name: _made_up(name) for name in (ADA, BRUNO, XIAOYU)}
    _share_exports(cast)
    _relate(cast)


def _seed_watch(visitor: User) -> None:
    """It is checked before and after something has happened."""
    with _quick_stand_in() as api, suppress(Refused):
        timeline = Timeline(api)
        watch = queue.add_watch(visitor, [Link(Kind.PLAYLIST, samples.DIARY_ID)]).watch
        _run_or_cancel(watch.task)
        timeline.catch_up()
        queue.check_now(watch)
        _run_or_cancel(watch.task)


def _seed_study(visitor: User) -> None:
    """Two made-up coders have labelled a sample, each by a simple rule of their own."""
    shared = DownloadTask.objects.with_file().filter(
        user__username=BRUNO, video__youtube_id=TOMATOES.value
    )
    if not (download := shared.first()):
        return
    selection = Selection.of(download, Conditions(filters=Filters(sample=20, seed="1")))
    definitions = [{"name": name, "definition": text} for name, text in STUDY_LABELS.items()]
    with suppress(Refused):
        study = codebooks.create_with(
            visitor, definitions, [ADA, BRUNO], name=STUDY, takes_one=True
        )
        question, long, short = study.choices
        saved_samples.save(visitor.pk, study, "Sample 1", selection)
        for pk, subject in subjects.stored(list(selection.matches.column("id"))):
            text = Comment.objects.get(pk=pk).text
            for name, longest_short in LONGEST_SHORT.items():
                label = (
                    question if asks(fold(text)) else long if len(text) > longest_short else short
                )
                marking.give(_made_up(name).pk, label, [subject])


def _made_up(name: str) -> User:
    """Without a password, nobody can sign in as them."""
    return User.objects.filter(username=name).first() or User.objects.create_user(name)


def _share_exports(cast: dict[str, User]) -> None:
    with _quick_stand_in():
        for name, link, format, audience in SHARES:
            task = queue.submit(cast[name], [link], Conditions(format=format)).download
            _run_or_cancel(task)
            with suppress(Refused):
                services.share(task, audience, [cast[VISITOR]])


def _run_or_cancel(download: DownloadTask) -> None:
    while task := queue.claim(only=download):
        run_slice(task)
    with suppress(Refused):  # It has finished, unless an earlier run left the queue paused.
        queue.cancel(download)


def _relate(cast: dict[str, User]) -> None:
    for name, targets in FOLLOWS.items():
        for target in targets:
            services.follow(cast[name], cast[target])
    for name, links in LIKES.items():
        for link in links:
            services.like(cast[name], Video.objects.get(youtube_id=link.value))


@contextmanager
def _quick_stand_in() -> Iterator[Server]:
    """The demo's own stand-in is not running yet, and is slow on purpose."""
    usual_url = settings.YOUTUBE_API_URL
    with samples.demo_api(latency=0) as api:
        settings.YOUTUBE_API_URL = api.url
        try:
            yield api
        finally:
            settings.YOUTUBE_API_URL = usual_url
