"""Orders, and fetching less."""

import pytest

from downloads.exports import contents
from downloads.reasons import Reason
from tests.helpers import about_of, add_video, exported, ids_in, ids_of, rows_of, true_ids
from tests.standin import Fault

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(contents, "THREADS_PER_CHUNK", 37)
    monkeypatch.setattr(contents, "REPLIES_PER_CHUNK", 11)


@pytest.mark.parametrize(
    ("order", "key"),
    [
        ("time", lambda comment: -comment.published_at.timestamp()),
        ("oldest", lambda comment: comment.published_at),
        ("likes", lambda comment: (-comment.likes, -comment.published_at.timestamp())),
    ],
)
def test_threads_are_sorted_here_and_replies_follow_oldest_first(api, owner, order, key):
    video = add_video(api, 330, pinned=True)
    api.inject(Fault.REVERSED_PAGE, "comments", times=None)
    expected = sorted(video.truth(), key=lambda thread: key(thread.comment))
    assert ids_of(exported(owner, video, order=order)) == ids_in(expected)


def test_relevance_keeps_youtubes_order_and_says_when_it_was_cut(api, owner):
    video = add_video(api, 500, relevance_limit=250)
    task = exported(owner, video, order="relevance")
    assert ids_of(task) == ids_in(map(video.thread, video.most_relevant))
    assert task.reason == Reason.RELEVANCE_CUT


def test_relevance_that_reaches_every_thread_is_complete_but_labelled(api, owner):
    task = exported(owner, add_video(api, 150), order="relevance", format="xlsx")
    assert about_of(task)["Status"] == "complete"
    assert "cuts it short" in about_of(task)["Order"]


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("newest", [1, 10, 99, 100, 101, 250, 400, 9999])
def test_newest_threads_stop_the_fetch_as_soon_as_they_can(api, owner, newest, pinned):
    video = add_video(api, 400, pinned=pinned, replies=lambda index: 6 * (index % 20 == 5))
    wanted = list(video.truth())[:newest]
    task = exported(owner, video, newest=newest)
    assert (ids_of(task), task.is_partial) == (ids_in(wanted), False)
    assert api.count("commentThreads") == min(4, -(-(newest + pinned) // 100))
    assert api.count("comments") == sum(bool(thread.replies) for thread in wanted)


def test_newest_threads_are_counted_once_across_duplicates_and_restarts(api, owner, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    video = add_video(api, 600)
    api.inject(Fault.INVALID_TOKEN, "commentThreads", after=1)
    api.inject(Fault.DUPLICATES, "commentThreads", times=None)
    assert ids_of(exported(owner, video, newest=350)) == ids_in(list(video.truth())[:350])


def test_a_date_limit_is_not_fooled_by_an_old_pinned_comment(api, owner):
    video = add_video(api, 900, pinned=True, replies=lambda index: 30 * (index in (3, 170, 899)))
    wanted = list(video.truth())[:150]
    task = exported(owner, video, since=wanted[-1].comment.published_at)
    assert ids_of(task) == ids_in(wanted)
    assert (api.count("commentThreads"), api.count("comments")) == (2, 1)


def test_without_replies_no_reply_page_is_asked_for(api, owner):
    video = add_video(api, 250)
    found = rows_of(exported(owner, video, replies=False))
    assert [(row["comment_id"], row["reply_count"]) for row in found] == [
        (thread.comment.id, thread.reply_count) for thread in video.truth()
    ]
    assert api.count("comments") == 0


def test_about_states_the_limits(api, owner):
    video = add_video(api, 30)
    since = video.thread(20).comment.published_at
    task = exported(owner, video, newest=5, since=since, replies=False, format="xlsx")
    assert about_of(task)["Conditions"] == (
        f"only the newest 5 threads; only threads since {since:%Y-%m-%d %H:%M} UTC; no replies"
    )


@pytest.mark.parametrize("limit", [{"newest": 20}, {"replies": False}, {"order": "relevance"}])
def test_a_cut_down_fetch_is_never_reused_as_a_whole_one(api, owner, limit):
    video = add_video(api, 250, relevance_limit=120)
    exported(owner, video, **limit)
    assert ids_of(exported(owner, video)) == true_ids(video)


def test_a_whole_fetch_serves_narrower_requests_for_free(api, owner):
    video = add_video(api, 250, pinned=True)
    threads = list(video.truth())
    exported(owner, video)
    assert ids_of(exported(owner, video, newest=40, order="oldest")) == ids_in(threads[39::-1])
    assert ids_of(exported(owner, video, since=threads[9].comment.published_at)) == ids_in(
        threads[:10]
    )
    assert len(ids_of(exported(owner, video, replies=False))) == 250
    assert api.count() == video.fewest_units()
