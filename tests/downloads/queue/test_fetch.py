"""A fetch from submit to file, against every paging trap."""

from dataclasses import replace

import pytest
from django.db import DatabaseError, transaction

from downloads import queue
from downloads.models import Comment, Status
from downloads.queue import peek, quota
from downloads.reasons import Reason
from downloads.search import blocks
from downloads.slices import storing
from downloads.youtube.paging import CHEAP_RESTART_PAGES, MOST_RESTARTS
from tests.helpers import (
    add_video,
    asks_for,
    exported,
    ids_of,
    reloaded,
    rows_of,
    run_one_slice,
    run_out_attempts,
    submit,
    true_ids,
    work_off,
)
from tests.standin import Fault


@pytest.fixture
def one_page_a_slice(settings):
    settings.QUEUE_SLICE_SECONDS = 0


@pytest.mark.parametrize(
    "options",
    [{}, {"pinned": True}, {"inline_replies": 2}, {"withheld_replies": 1}, {"count_absent": True}],
    ids=str,
)
def test_every_comment_arrives_for_the_fewest_units(api, owner, options):
    video = add_video(api, 450, **options)
    task = exported(owner, video)
    assert (task.status, task.is_partial) == (Status.SUCCESS, False)
    assert ids_of(task) == true_ids(video)
    assert api.count() == quota.spent_today(peek().now) == video.fewest_units()


def test_a_row_holds_what_the_api_gave(api, owner):
    video = add_video(api, 60, pinned=True)
    truth = [
        (each, thread) for thread in video.truth() for each in (thread.comment, *thread.replies)
    ]
    assert rows_of(exported(owner, video)) == [
        {
            "comment_id": comment.id,
            "parent_id": comment.parent_id or None,
            "video_id": video.id,
            "author": comment.author,
            "author_channel_id": comment.author_channel_id,
            "text": comment.text,
            "likes": comment.likes,
            "reply_count": 0 if comment.parent_id else thread.reply_count,
            "published_at": f"{comment.published_at:%Y-%m-%dT%H:%M:%SZ}",
            "updated_at": f"{comment.updated_at:%Y-%m-%dT%H:%M:%SZ}",
            "by_uploader": comment.author_channel_id == video.channel_id,
            "has_image": comment.has_image,
            "url": f"https://www.youtube.com/watch?v={video.id}&lc={comment.id}",
        }
        for comment, thread in truth
    ]


def test_a_video_without_comments_gives_a_complete_empty_file(api, owner):
    task = exported(owner, add_video(api, 0))
    assert (task.status, task.is_partial, rows_of(task)) == (Status.SUCCESS, False, [])


def test_awkward_text_survives_the_database(api, owner):
    texts = [
        "👨‍👩‍👧 𠮷",
        "nul\0inside",
        "  spaced  ",
        "a\r\nb",
        "",
        "%s ? \\",
        "x" * 10_000,
        "a\ud83db",
    ]
    video = add_video(api, len(texts), texts=texts, title="🎉 标题", replies=lambda _: 0)
    task = exported(owner, video)
    assert [row["text"] for row in rows_of(task)] == [*texts[:-1], "a\ufffdb"]
    assert task.video.title == "🎉 标题"


def test_ids_that_differ_only_in_case_stay_apart(api, owner):
    lower, upper = add_video(api, 3, id="caseVideo0a"), add_video(api, 5, id="caseVideo0A")
    tasks = submit(owner, lower), submit(owner, upper)
    work_off()
    assert [ids_of(task) for task in tasks] == [true_ids(lower), true_ids(upper)]

    twin = Comment.objects.filter(snapshot=tasks[0].snapshot).first()
    original, twin.pk, twin.comment_id = twin.comment_id, None, twin.comment_id.swapcase()
    twin.save()
    assert Comment.objects.filter(comment_id=original).count() == 1


def test_slices_add_up_at_no_extra_cost(api, owner, one_page_a_slice):
    video = add_video(api, 520)
    task = exported(owner, video)
    assert task.attempt == 6
    assert ids_of(task) == true_ids(video)
    assert api.count() == video.fewest_units()


@pytest.mark.slow
@pytest.mark.parametrize("resource", ["commentThreads", "comments"])
@pytest.mark.parametrize(
    "fault",
    [
        Fault.EMPTY_PAGE,
        Fault.GAP_PAGE,
        Fault.SHORT_PAGE,
        Fault.DUPLICATES,
        Fault.INVALID_TOKEN,
        Fault.SERVER_ERROR,
        Fault.CUT_BODY,
        Fault.NOT_JSON,
    ],
)
def test_a_passing_trap_loses_nothing(api, owner, fault, resource):
    video = add_video(api, 350, replies=lambda index: 250 * (index == 120))
    api.inject(fault, resource, after=1)
    task = exported(owner, video)
    assert not task.is_partial
    assert ids_of(task) == true_ids(video)


@pytest.mark.parametrize("sliced", [False, True])
def test_a_thread_token_that_points_at_itself_ends_as_partial(api, owner, settings, sliced):
    settings.QUEUE_SLICE_SECONDS = 0 if sliced else 60
    api.inject(Fault.SELF_TOKEN, "commentThreads", times=None)
    task = exported(owner, add_video(api, 500, replies=lambda _: 0))
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.THREADS_LOOPED, 200)


def test_a_reply_token_that_points_at_itself_costs_only_those_replies(api, owner):
    api.inject(Fault.SELF_TOKEN, "comments", times=None)
    task = exported(owner, add_video(api, 300, replies=lambda index: 350 * (index == 0)))
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.REPLIES_MISSING, 500)


def test_a_dead_token_restarts_without_paying_for_stored_replies(api, owner, one_page_a_slice):
    video = add_video(api, 400, replies=lambda index: 8 * (index % 50 == 0))
    task = submit(owner, video)
    run_one_slice(), run_one_slice()
    api.expire_tokens()
    work_off()
    assert not reloaded(task).is_partial
    assert ids_of(task) == true_ids(video)
    assert api.count("comments") == 8


def test_a_token_that_is_always_refused_ends_as_partial(api, owner):
    api.inject(Fault.INVALID_TOKEN, "commentThreads", times=None)
    task = exported(owner, add_video(api, 400, replies=lambda _: 0))
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.TOKEN_REFUSED, 100)
    assert api.count("commentThreads") < MOST_RESTARTS


@pytest.mark.slow
@pytest.mark.parametrize("page", [2, CHEAP_RESTART_PAGES + 2])
def test_a_token_that_keeps_failing_is_dropped(api, owner, travel, page):
    video = add_video(api, 100 * page + 150, replies=lambda _: 0)
    api.quota = 1 + page
    task = exported(owner, video)
    stuck = asks_for(pageToken=task.snapshot.cursor["token"])
    api.inject(Fault.PROCESSING_FAILURE, times=None, when=stuck)
    api.expire_tokens()
    api.quota = None
    travel(days=1)
    run_out_attempts(travel)
    assert (reloaded(task).is_partial, ids_of(task)) == (False, true_ids(video))


def test_a_page_that_fails_with_every_token_ends_as_partial(api, owner):
    api.inject(Fault.PROCESSING_FAILURE, times=None, when=lambda request: request.token)
    task = exported(owner, add_video(api, 400, replies=lambda _: 0))
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.TOKEN_REFUSED, 100)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"broadcast": "live"}, Reason.STREAM_NOT_OVER),
        ({"broadcast": "upcoming"}, Reason.STREAM_NOT_OVER),
        ({"comments_off": True}, Reason.COMMENTS_DISABLED),
        ({"members_only": True}, Reason.MEMBERS_ONLY),
        ({"private": True}, Reason.VIDEO_NOT_FOUND),
    ],
)
def test_a_final_error_fails_in_plain_words(api, owner, options, reason):
    task = exported(owner, add_video(api, **options))
    assert (task.status, task.explanation) == (Status.FAILED, reason.label)
    assert api.count() <= 2


def test_an_unknown_error_fails_and_a_retry_goes_on_from_the_checkpoint(api, owner):
    video = add_video(api, 400, replies=lambda _: 0)
    api.inject(Fault.UNKNOWN_REASON, "commentThreads", after=2, times=None)
    task = exported(owner, video)
    assert (task.status, task.snapshot.row_count) == (Status.FAILED, 200)
    assert "403 somethingNew" in task.last_error

    api.clear_faults()
    spent = api.count()
    queue.retry(task)
    work_off()
    assert ids_of(task) == true_ids(video)
    assert api.count() - spent == 2


def test_one_videos_lasting_server_error_backs_off_then_fails(api, owner, travel):
    video = add_video(api, 300)
    api.inject(Fault.SERVER_ERROR, after=1, times=None, when=asks_for(videoId=video.id))
    task = exported(owner, video)
    assert (task.status, task.failures) == (Status.WAITING, 1)
    assert task.not_before > peek().now
    run_out_attempts(travel)
    assert (reloaded(task).status, reloaded(task).reason) == ("FAILED", Reason.TOO_MANY_ATTEMPTS)


@pytest.mark.slow
def test_one_thread_whose_replies_always_fail_does_not_cost_the_video(api, owner, travel):
    video = add_video(api, 900, replies=lambda index: 9 * (index == 3))
    thread_id = video.thread(3).comment.id
    api.inject(Fault.PROCESSING_FAILURE, times=None, when=asks_for(parentId=thread_id))
    task = submit(owner, video)
    run_out_attempts(travel), run_out_attempts(travel)
    task = reloaded(task)
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.REPLIES_MISSING, 905)


@pytest.mark.parametrize("fault", [Fault.UNKNOWN_REASON, Fault.MEMBERS_ONLY])
def test_a_second_try_gets_past_replies_that_are_refused(api, owner, fault):
    api.inject(fault, "comments", times=None)
    video = add_video(api, 300, replies=lambda index: 9 * (index == 3))
    exported(owner, video)
    task = exported(owner, video)
    assert (task.status, task.reason, task.row_count) == ("SUCCESS", Reason.REPLIES_MISSING, 305)


def test_the_video_is_looked_up_again_for_a_new_fetch(api, owner):
    video = add_video(api, title="Before")
    exported(owner, video)
    api.add(replace(video, title="After"))
    assert exported(owner, video, refresh=True).video.title == "After"


def test_a_stream_can_be_retried_once_it_is_over(api, owner):
    task = exported(owner, stream := add_video(api, broadcast="live"))
    api.add(replace(stream, broadcast="none", threads=30))
    queue.retry(task)
    work_off()
    assert reloaded(task).snapshot.youtube_count == len(ids_of(task)) > 30


def test_pages_that_are_stored_together_get_their_own_keys_and_blocks(api, owner, monkeypatch):
    monkeypatch.setattr(blocks, "ROWS_PER_BLOCK", 2)
    videos = [add_video(api, 5, id=f"video{n:06}", replies=lambda _: 0) for n in range(2)]
    one, other = (submit(owner, video).snapshot for video in videos)
    threads, others = (list(video.truth()) for video in videos)

    def store(*pages):
        with transaction.atomic():
            added = storing.add(*(storing.pack(*page) for page in pages))
        for (snapshot, _), keys in zip(pages, added, strict=True):
            assert keys.items() <= set(snapshot.comments.values_list("comment_id", "pk"))
        return [len(keys) for keys in added]

    assert store((one, threads[:3]), (other, []), (other, others[:1])) == [3, 0, 1]
    assert store((other, others[:3]), (one, threads[2:]), (other, others[2:])) == [2, 2, 2]
    for snapshot in (one, other):
        stored = list(snapshot.comments.order_by("pk").values_list("comment_id", "pk"))
        unpacked = [blocks.unpack(each.data).numbers for each in snapshot.blocks.order_by("pk")]
        packed = [zip(each.comment_ids(), each["id"], strict=True) for each in unpacked]
        assert [pair for pairs in packed for pair in pairs] == stored
        assert (snapshot.row_count, snapshot.last_comment) == (5, stored[-1][1])


def test_a_row_that_cannot_be_stored_is_an_error_and_no_silent_loss(api, owner):
    video = add_video(api, 3, replies=lambda _: 0)
    snapshot = submit(owner, video).snapshot
    first, second, third = video.truth()

    def insert(*threads):
        with transaction.atomic():
            storing.add(storing.pack(snapshot, threads))
        return snapshot.row_count

    assert (insert(first), insert(first, second, second)) == (1, 2)
    with pytest.raises(DatabaseError):
        insert(first, third._replace(comment=third.comment._replace(likes=None)))
    assert snapshot.comments.count() == 2
