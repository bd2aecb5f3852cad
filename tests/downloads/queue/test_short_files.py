"""When a shortfall makes a file partial, and when the About sheet only counts it."""

from base64 import urlsafe_b64decode
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from downloads.demo.standin.paging import CURSOR
from downloads.models import Status
from downloads.reasons import Reason
from downloads.youtube.records import HANDFUL
from tests.helpers import (
    about_of,
    add_video,
    asks_for,
    exported,
    ids_of,
    run_one_slice,
    submit,
    true_ids,
)
from tests.standin import Fault

pytestmark = pytest.mark.slow

NOT_GIVEN = "Replies counted but not given"
EMPTYING = [Fault.EMPTY_LIST, Fault.LOST_PAGE]


def no_replies(index):
    return 0


def one_busy_thread(replies):
    return lambda index: replies * (index == 1)


def asks_for_page(number):
    """In every reading. The stand-in's tokens begin with the place that they lead to."""
    return lambda request: (
        number == (CURSOR.unpack_from(urlsafe_b64decode(request.token))[1] if request.token else 0)
    )


class TestThreadPages:
    @pytest.mark.parametrize("page", [0, 1, 9])
    @pytest.mark.parametrize("count_absent", [False, True])
    @pytest.mark.parametrize("fault", EMPTYING)
    def test_one_that_stays_empty_is_partial(self, api, owner, fault, count_absent, page):
        api.inject(fault, "commentThreads", times=None, when=asks_for_page(page))
        task = exported(owner, add_video(api, 950, replies=no_replies, count_absent=count_absent))
        assert (task.status, task.reason) == (Status.SUCCESS, Reason.ENDED_EARLY)

    @pytest.mark.parametrize("page", [0, 2])
    @pytest.mark.parametrize("fault", EMPTYING)
    def test_one_that_fills_when_asked_again_loses_nothing(self, api, owner, fault, page):
        api.inject(fault, "commentThreads", after=page, times=2)
        task = exported(owner, video := add_video(api, 250))
        assert (task.is_partial, ids_of(task)) == (False, true_ids(video))

    @pytest.mark.parametrize("replies", [True, False])
    def test_an_empty_one_is_the_end_once_youtubes_count_is_reached(self, api, owner, replies):
        api.inject(Fault.EMPTY_PAGE, "commentThreads", times=None)
        video = add_video(api, 101, replies=one_busy_thread(30), count_excess=-1)
        assert not exported(owner, video, replies=replies).is_partial

    @pytest.mark.parametrize(
        "limit", [{"newest": 300}, {"since": datetime(2006, 1, 1, tzinfo=UTC)}], ids=str
    )
    def test_an_empty_one_inside_a_limit_is_partial(self, api, owner, limit):
        api.inject(Fault.EMPTY_PAGE, "commentThreads", times=None)
        task = exported(owner, add_video(api, 500, replies=no_replies), **limit)
        assert (task.reason, task.row_count) == (Reason.ENDED_EARLY, 100)

    @pytest.mark.parametrize(("hidden", "is_partial"), [(HANDFUL, False), (HANDFUL + 1, True)])
    def test_a_video_may_hide_all_of_a_handful(self, api, owner, hidden, is_partial):
        assert exported(owner, add_video(api, 0, count_excess=hidden)).is_partial is is_partial

    @pytest.mark.parametrize("fault", EMPTYING)
    @pytest.mark.parametrize("threads", [1, HANDFUL])
    def test_an_empty_first_one_is_asked_again_also_for_a_handful(self, api, owner, threads, fault):
        api.inject(fault, "commentThreads")
        video = add_video(api, threads, replies=no_replies)
        assert ids_of(exported(owner, video)) == true_ids(video)

    def test_a_video_that_counts_none_is_asked_once(self, api, owner):
        assert not exported(owner, add_video(api, 0)).is_partial
        assert api.count("commentThreads") == 1

    def test_empty_ones_without_end_are_not_followed_for_ever(self, api, owner):
        api.inject(Fault.GAP_PAGE, "commentThreads", after=1, times=None)
        task = exported(owner, add_video(api, 500, replies=no_replies))
        assert (task.reason, task.row_count) == (Reason.ENDED_EARLY, 100)
        assert api.count() < 2 * 40, "in two readings"

    def test_a_small_shortfall_alone_is_counted_and_not_partial(self, api, owner):
        task = exported(owner, add_video(api, 150, count_excess=50), format="xlsx")
        assert (task.is_partial, about_of(task)["Rows below that count"]) == (False, 50)


class TestReplies:
    @pytest.mark.parametrize("page", [0, 1])
    @pytest.mark.parametrize("fault", [Fault.EMPTY_LIST, Fault.COMMENT_NOT_FOUND])
    def test_a_thread_that_gives_far_too_few_is_partial(self, api, owner, fault, page):
        api.inject(fault, "comments", after=page, times=None)
        task = exported(owner, add_video(api, 3, replies=one_busy_thread(250)))
        assert (task.status, task.reason) == (Status.SUCCESS, Reason.REPLIES_MISSING)

    @pytest.mark.parametrize("fault", [Fault.EMPTY_LIST, Fault.COMMENT_NOT_FOUND, Fault.CUT_PAGE])
    def test_it_is_asked_again_first(self, api, owner, fault):
        api.inject(fault, "comments")
        task = exported(owner, video := add_video(api, 3, replies=one_busy_thread(250)))
        assert (task.is_partial, ids_of(task)) == (False, true_ids(video))

    @pytest.mark.parametrize("fault", [Fault.EMPTY_LIST, Fault.COMMENT_NOT_FOUND])
    def test_so_is_a_small_thread_that_denies_its_inline_replies(self, api, owner, fault):
        api.inject(fault, "comments")
        task = exported(owner, video := add_video(api, 3, replies=one_busy_thread(8)))
        assert ids_of(task) == true_ids(video)

    @pytest.mark.parametrize("fault", EMPTYING)
    def test_an_empty_page_is_partial_also_near_the_end(self, api, owner, fault):
        api.inject(fault, "comments", after=3, times=3)
        task = exported(owner, add_video(api, 3, replies=one_busy_thread(350)))
        assert task.reason == Reason.REPLIES_MISSING

    def test_a_thread_that_is_gone_keeps_its_inline_replies_and_is_counted(self, api, owner):
        video = add_video(api, 3, replies=one_busy_thread(250), deleted=[1])
        task = exported(owner, video, format="xlsx")
        assert (task.is_partial, task.row_count, about_of(task)[NOT_GIVEN]) == (False, 3 + 5, 245)

    @pytest.mark.parametrize("replies", [20, 120])
    @pytest.mark.parametrize(("gone", "is_partial"), [(HANDFUL, False), (HANDFUL + 1, True)])
    def test_only_a_few_are_believed_to_be_gone(self, api, owner, replies, gone, is_partial):
        video = add_video(api, 10, replies=lambda _: replies, deleted=range(gone))
        assert exported(owner, video).is_partial is is_partial

    def test_threads_that_go_with_their_video_are_not_taken_for_deleted(self, api, owner):
        video = add_video(api, 3, replies=one_busy_thread(250))
        hide = asks_for(parentId=video.thread(1).comment.id)
        gone = replace(video, private=True)
        api.inject(Fault.COMMENT_NOT_FOUND, when=lambda each: hide(each) and not api.add(gone))
        assert exported(owner, video).reason == Reason.REPLIES_MISSING

    @pytest.mark.parametrize(
        ("given", "withheld", "is_partial"),
        [(1, 10, False), (1, 11, True), (60, 20, False), (60, 21, True)],
    )
    def test_smaller_shortfalls_are_only_counted(self, api, owner, given, withheld, is_partial):
        video = add_video(api, 3, replies=one_busy_thread(given), withheld_replies=withheld)
        task = exported(owner, video, format="xlsx")
        assert (task.is_partial, about_of(task)[NOT_GIVEN]) == (is_partial, withheld)
        assert api.count("comments") == 1 + is_partial

    def test_a_whole_file_counts_no_shortfall(self, api, owner):
        about = about_of(exported(owner, add_video(api, 150), format="xlsx"))
        assert not {NOT_GIVEN, "Rows below that count"} & about.keys()


@pytest.mark.parametrize("resource", ["commentThreads", "comments"])
def test_a_short_copy_is_never_reused(api, owner, friend, resource):
    video = add_video(api, 150, replies=one_busy_thread(250))
    api.inject(Fault.EMPTY_LIST, resource, times=None)
    assert exported(owner, video).is_partial
    api.clear_faults()
    assert ids_of(exported(friend, video)) == true_ids(video)


def test_nor_is_a_fetch_joined_once_it_has_lost_a_page(api, owner, friend, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    api.inject(Fault.LOST_PAGE, "commentThreads", after=1, times=3)
    submit(owner, video := add_video(api, 450, replies=no_replies))
    run_one_slice(), run_one_slice()
    assert ids_of(exported(friend, video)) == true_ids(video)
