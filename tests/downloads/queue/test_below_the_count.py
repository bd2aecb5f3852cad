"""Pages that end too soon or come short, with no error to show it."""

from datetime import UTC, datetime

import pytest

from downloads.demo.standin import ChangingVideo, FakePlaylist
from downloads.reasons import Reason
from tests.downloads.queue.batches import PLAYLIST, submit_batch
from tests.downloads.refreshing.steps import refreshed, spending
from tests.helpers import (
    about_of,
    add_video,
    exported,
    ids_of,
    reloaded,
    run_one_slice,
    submit,
    true_ids,
    work_off,
)
from tests.standin import Fault

LONG_AGO = datetime(2006, 1, 1, tzinfo=UTC)


def flat_video(api, threads, **options):
    return add_video(api, threads, replies=lambda index: 0, **options)


def busy_thread(api, replies):
    return add_video(api, 3, replies=lambda index: replies * (index == 1))


class TestFarBelowTheCount:
    @pytest.mark.parametrize(
        "scope", [{}, {"replies": False}, {"newest": 500}, {"since": LONG_AGO}], ids=str
    )
    def test_it_is_read_once_more_and_then_partial_with_both_figures(self, api, owner, scope):
        video = flat_video(api, 100, count_excess=1900)
        task = exported(owner, video, format="xlsx", **scope)
        assert (task.is_partial, task.row_count, api.count("commentThreads")) == (True, 100, 2)
        assert "YouTube counts 2,000 and gave 100." in task.explanation
        assert about_of(task)["Reason"] == task.explanation

    def test_a_second_reading_that_is_whole_pays_for_no_reply_twice(self, api, owner):
        api.inject(Fault.CUT_PAGE, "commentThreads")
        task = exported(owner, video := add_video(api, 450))
        assert (task.is_partial, ids_of(task)) == (False, true_ids(video))
        assert api.count() == video.fewest_units() + 1

    @pytest.mark.parametrize(
        ("given", "hidden", "is_partial"),
        [(75, 25, False), (74, 26, True), (2, 10, False), (2, 11, True)],
    )
    def test_the_bound_is_a_quarter_and_ten(self, api, owner, given, hidden, is_partial):
        assert exported(owner, flat_video(api, given, count_excess=hidden)).is_partial is is_partial
        assert api.count("commentThreads") == 1 + is_partial

    @pytest.mark.parametrize("scope", [{"newest": 20}, {"replies": False}], ids=str)
    def test_a_narrow_scope_is_not_a_shortfall(self, api, owner, scope):
        video = add_video(api, 150, replies=lambda index: 3)
        assert not exported(owner, video, **scope).is_partial
        assert api.count("commentThreads") == (1 if "newest" in scope else 2)

    def test_nor_is_a_busy_pinned_thread_from_before_the_period(self, api, owner):
        video = add_video(api, 30, replies=lambda index: 200 * (index == 29), pinned=True)
        task = exported(owner, video, since=video.thread(28).comment.published_at)
        assert (task.is_partial, task.row_count) == (False, 29)

    def test_the_next_person_is_not_served_it(self, api, owner, friend):
        api.inject(Fault.CUT_PAGE, "commentThreads", times=2)
        assert exported(owner, video := flat_video(api, 300)).is_partial
        assert ids_of(exported(friend, video)) == true_ids(video)

    def test_nor_joins_its_second_reading(self, api, owner, friend):
        api.inject(Fault.CUT_PAGE, "commentThreads", times=2)
        submit(owner, video := flat_video(api, 300))
        run_one_slice()
        assert ids_of(exported(friend, video)) == true_ids(video)

    def test_nothing_is_carried_from_it(self, api, owner):
        api.add(video := ChangingVideo("testVideo01", 120, replies=lambda index: 8 * (index < 3)))
        api.inject(Fault.CUT_PAGE, "commentThreads", times=2)
        exported(owner, video)
        with spending(api) as spent:
            task = refreshed(owner, video, quick=True)
        assert (task.snapshot.carried_count, spent.units) == (0, video.fewest_units())

    def test_a_batchs_page_gives_the_figures_in_the_readers_language(self, api, owner, signed_in):
        videos = [flat_video(api, 100, count_excess=1900), add_video(api, id="testVideo02")]
        api.add(FakePlaylist(PLAYLIST.value, videos))
        batch = submit_batch(owner, [PLAYLIST])
        work_off()
        assert reloaded(batch).is_partial
        page = signed_in(owner).get(batch.get_absolute_url(), headers={"Accept-Language": "zh"})
        assert "YouTube 计数为 2,000 条，实际给出 100 条。" in page.text

    def test_half_of_a_threads_replies_are_too_few(self, api, owner):
        video = add_video(api, 1, replies=lambda index: 100, withheld_replies=100)
        task = exported(owner, video)
        assert (task.reason, api.count("comments")) == (Reason.REPLIES_MISSING, 2)
        assert "YouTube counts 200 and gave 100." in task.explanation

    def test_so_are_a_few_missing_from_every_thread(self, api, owner):
        api.inject(Fault.CUT_PAGE, "comments", times=None)
        task = exported(owner, add_video(api, 10, replies=lambda index: 12))
        assert "YouTube counts 130 and gave 70." in task.explanation


class TestShortPages:
    @pytest.mark.parametrize("page", [0, 4])
    def test_one_is_asked_for_again(self, api, owner, page):
        api.inject(Fault.THINNED_PAGE, "commentThreads", after=page)
        task = exported(owner, video := flat_video(api, 1000))
        assert (task.is_partial, ids_of(task)) == (False, true_ids(video))
        assert api.count() == video.fewest_units() + 1

    def test_so_is_one_of_replies(self, api, owner):
        api.inject(Fault.THINNED_PAGE, "comments", after=1)
        assert ids_of(exported(owner, video := busy_thread(api, 450))) == true_ids(video)

    @pytest.mark.parametrize("page", [0, 4])
    def test_one_that_stays_short_between_full_ones_is_partial(self, api, owner, page):
        api.inject(Fault.THINNED_PAGE, "commentThreads", after=page, times=2)
        task = exported(owner, flat_video(api, 1000))
        assert "YouTube counts 1,000 and gave 950." in task.explanation

    def test_unless_the_count_is_reached(self, api, owner):
        api.inject(Fault.SHORT_PAGE, "commentThreads", after=1, times=2)
        assert not exported(owner, flat_video(api, 400)).is_partial

    @pytest.mark.parametrize("seconds", [0, 60])
    def test_where_all_are_short_one_request_is_added(self, api, owner, settings, seconds):
        settings.QUEUE_SLICE_SECONDS = seconds
        api.inject(Fault.SHORT_PAGE, "commentThreads", times=11)
        task = exported(owner, video := flat_video(api, 600, count_excess=20))
        assert (task.is_partial, ids_of(task)) == (False, true_ids(video))
        assert api.count("commentThreads") == 10 + 1 + 1
