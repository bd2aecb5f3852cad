"""What the stand-in serves before and after an upgrade. The writers name these by their ids."""

from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from downloads.demo.standin import ChangingVideo, FakeChannel, FakePlaylist, FakeVideo
from tests.standin import Fault, Response

PAGE = 100
TEXTS = ["我要参加抽奖活动 🎉", "=1+1", "two\nlines", "Ünïcödé", "plain"]


class Changes(NamedTuple):
    new: int
    edited: int
    removed: int


CHANGES = Changes(3, 2, 2)  # What `changed` does. A watch notices it by the count.


def _video(id, threads, kind=FakeVideo):
    """One thread in fifty needs a request for its replies."""
    return kind(
        id, threads, title=f"标题 of {id}", texts=TEXTS, replies=lambda n: 7 * (n % 50 == 2)
    )


def _unchanged(id):
    return _video(id, CHANGING[id], ChangingVideo)


def changed(id):
    """Each kind of change is found both on its first page and on its last."""
    video = _unchanged(id)
    ids = [thread.comment.id for thread in video.truth()]
    video.post("some news")
    video.post("more news")
    video.reply(ids[-1], "a new reply")
    for edited, removed in [(0, 1), (-2, -3)]:
        video.edit(ids[edited], "edited")
        video.remove(ids[removed])
    return video


CHANGING = {"oldChanged2": 350, "oldChanged6": 350} | dict.fromkeys(
    ["oldChanged1", "oldChanged3", "oldChanged4", "oldChanged5", "oldChanged7", "oldPaused01"], 10
)
LONG = ["oldLooping1", "oldLooping2", "oldFailing1", "oldCancel01", "oldKilled01", "oldQuota001"]
SHORT = """oldNarrow01 oldExpired1 oldWaiting1 oldChannel1 oldChannel2 oldBatched1 oldBatched2
    oldBatched3 oldUnread01 oldUnread02 oldCommand1 oldCommand2
    oldShared01 oldShared02 oldShared03 oldShared04 oldRetried1 oldScript01
    oldShared05 oldShared06 oldShared07 oldShared08""".split()  # noqa: SIM905

VIDEOS = {
    "oldWhole001": _video("oldWhole001", 130),
    "oldNoPages1": _video("oldNoPages1", 10),
    "oldNoReply1": FakeVideo("oldNoReply1", 1, replies=lambda n: 60),
    "oldHidden01": FakeVideo("oldHidden01", 2, replies=lambda n: 15, withheld_replies=15),
    **{id: _video(id, 5 * PAGE) for id in LONG},
    **{id: _video(id, 10) for id in SHORT},
    **{id: changed(id) for id in CHANGING},
}

# A playlist of two pages, each with one of its two newest videos.
_listed = [_video(f"oldListed{place:02}", 3) for place in range(60)]
for _place, _days in [(7, 1), (55, 2)]:
    _listed[_place] = replace(_listed[_place], newest=_listed[0].newest + timedelta(days=_days))
VIDEOS |= {video.id: video for video in _listed}


def fill(api):
    api.add(
        *VIDEOS.values(),
        FakeChannel(videos=[VIDEOS["oldChannel1"], VIDEOS["oldChannel2"]], handle="oldChannel"),
        FakeChannel(
            "UColdWatched000000000000",
            videos=[VIDEOS["oldChanged4"], VIDEOS["oldChanged5"]],
            handle="oldWatched",
        ),
        FakePlaylist("PLoldLongList00000", _listed),
        FakePlaylist("PLoldShortList0000", [VIDEOS["oldUnread01"], VIDEOS["oldUnread02"]]),
    )


def go_back_in_time(api):
    """Serve the changing videos as they were, until the writer asks for `timePasses`."""

    def change_on_request(request):
        if is_asked := request.resource == "timePasses":
            fill(api)
        return is_asked

    api.add(*map(_unchanged, CHANGING))
    api.inject(Response(200, b"{}"), when=change_on_request)


def misbehave(api):
    """They leave the old release with a partial file, a failure, no quota and short copies."""
    for id, fault in {
        "oldLooping1": Fault.SELF_TOKEN,
        "oldLooping2": Fault.SELF_TOKEN,
        "oldFailing1": Fault.UNKNOWN_REASON,
        "oldQuota001": Fault.QUOTA_EXCEEDED,
    }.items():
        api.inject(fault, "commentThreads", after=2, times=None, when=is_for(id))
    nothing, thread = Response(200, b'{"items": []}'), VIDEOS["oldNoReply1"].thread(0).comment.id
    api.inject(nothing, "commentThreads", times=None, when=is_for("oldNoPages1"))
    api.inject(nothing, times=None, when=lambda request: request.params.get("parentId") == thread)


def is_for(video_id):
    return lambda request: request.params.get("videoId") == video_id
