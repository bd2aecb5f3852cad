"""What is called new or removed really is, whatever the pages did and the earlier copy covered."""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from downloads import clock
from downloads.demo.standin import ChangingVideo
from downloads.demo.standin.messages import json_response
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Status
from tests.downloads.refreshing.steps import (
    add_channel,
    changes_in,
    checked,
    file_of,
    refreshed,
    reply_id,
    selection_of,
    spending,
    thread_id,
    tick,
    unseen,
    watching,
)
from tests.downloads.test_export_command import LINK, export, in_a_folder, run  # noqa: F401
from tests.helpers import about_of, exported, rows_of, true_ids, work_off
from tests.standin import Fault

pytestmark = pytest.mark.slow


def is_by_id(request):
    return "id" in request.params


def look_ups(api):
    return [each for each in api.requests if each.resource == "comments" and is_by_id(each)]


def changes(*arguments):
    assert export("-o", "out.jsonl", "--changes", *arguments).status == 0
    rows = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    return {row["comment_id"]: row["change"] for row in rows}


class TestRemovals:
    @pytest.mark.parametrize("count_absent", [False, True])
    @pytest.mark.parametrize("page", [0, 2])
    def test_comments_behind_a_cut_are_neither_removed_nor_then_new(
        self, api, owner, video, page, count_absent
    ):
        api.add(video := replace(video, count_absent=count_absent))
        exported(owner, video)
        video.remove(gone := thread_id(video, 2))
        api.inject(Fault.CUT_PAGE, "commentThreads", after=page, times=None)
        short = refreshed(owner, video, changes=True)
        assert (short.is_partial, changes_in(short)) == (True, {})
        api.clear_faults()
        assert changes_in(refreshed(owner, video, changes=True)) == {gone: "removed"}

    def test_a_thread_is_looked_up_and_takes_its_replies_along(self, api, owner, video):
        exported(owner, video)
        gone = video.thread(10)
        video.remove(gone.comment.id), video.remove(reply := reply_id(video, 20, 7))
        removed = [reply, *(each.id for each in (gone.comment, *gone.replies))]
        assert changes_in(refreshed(owner, video, changes=True)) == dict.fromkeys(
            removed, "removed"
        )
        [asked] = [set(each.params["id"].split(",")) for each in look_ups(api)]
        assert asked.intersection(removed) == {reply, gone.comment.id}

    @pytest.mark.parametrize(("gone", "removed"), [(980, 980), (981, "unknown")])
    def test_past_twenty_units_they_are_unknown(self, api, owner, gone, removed):
        api.add(video := ChangingVideo("testVideo01", 1000, replies=lambda index: 0))
        exported(owner, video)
        for index in range(gone):
            video.remove(thread_id(video, index))
        task = refreshed(owner, video, changes=True, format="xlsx")
        assert (about_of(task)["Removed"], len(look_ups(api))) == (removed, 20)

    @pytest.mark.parametrize(
        "fault", [json_response({"items": []}), Fault.COMMENT_NOT_FOUND, Fault.SERVER_ERROR]
    )
    def test_a_look_up_that_fails_or_finds_nothing_at_all_proves_none(
        self, api, owner, video, fault
    ):
        exported(owner, video)
        video.remove(thread_id(video, 2))
        api.inject(fault, "comments", times=None, when=is_by_id)
        about = about_of(refreshed(owner, video, changes=True, format="xlsx"))
        assert (about["Removed"], about["Rows here"]) == ("unknown", 0)

    def test_the_end_of_quota_only_delays_the_look_up(self, api, owner, video, travel):
        exported(owner, video)
        video.remove(gone := thread_id(video, 2))
        api.quota = video.fewest_units()
        assert (task := refreshed(owner, video, changes=True)).status == Status.WAITING
        api.quota = 1
        travel(days=1)
        work_off()
        assert changes_in(task) == {gone: "removed"}


class TestAWatchsGoodCopy:
    @pytest.fixture
    def watch(self, owner, video):
        return watching(owner, Link(Kind.VIDEO, video.id))

    def test_it_outlasts_partial_checks_that_go_on_whatever_the_count(self, api, video, watch):
        before = video.comment_count
        video.post(), video.post(), video.remove(thread_id(video, 202))
        api.inject(Fault.EMPTY_PAGE, "commentThreads", times=None)
        for _ in range(3):
            checked(watch)
            expire_tasks()
            assert (selection_of(watch).count(), unseen(watch)) == (before, (0, 0, 0))
        assert "new unknown, edited unknown, removed unknown" in run("watch", "check").said
        api.clear_faults()
        assert unseen(checked(watch)) == (2, 0, 1)

    def test_in_its_last_days_it_gives_way_and_no_news_is_lost(self, api, owner, video, travel):
        watch = watching(owner, Link(Kind.VIDEO, video.id), every="week")
        video.post()
        api.inject(Fault.EMPTY_PAGE, "commentThreads", times=None)
        for _ in range(6):
            travel(days=4.7)
            expire_tasks()
            assert not selection_of(watch).is_partial
            tick()
        assert (selection_of(watch).is_partial, unseen(watch)) == (True, (1, 0, 0))


class TestCarrying:
    @pytest.fixture
    def busy(self, api):
        """One thread of twelve replies, in which one is edited, one deleted and one posted."""
        api.add(video := ChangingVideo("testVideo01", 3, replies=lambda index: 12 * (index == 1)))
        export("-o", "out.jsonl", LINK)
        video.edit(edited := reply_id(video, 1, 7), "changed")
        video.remove(gone := reply_id(video, 1, 9))
        return video, {
            video.reply(thread_id(video, 1)).id: "new",
            edited: "edited",
            gone: "removed",
        }

    def test_a_refresh_equals_a_fresh_fetch(self, busy):
        video, _ = busy
        assert "1 new, 1 edited, 1 removed" in export("-o", "out.jsonl", "--refresh", LINK).said
        rows = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
        assert [row["comment_id"] for row in rows] == true_ids(video)

    def test_its_changes_are_all_told(self, busy):
        assert changes(LINK) == busy[1]

    def test_a_quick_one_shows_no_zero_for_what_it_did_not_read(self, api, busy):
        with spending(api) as spent:
            status, said = export("-o", "out.jsonl", "--changes", "--quick", LINK)
        assert (status, spent.units) == (0, 2)
        assert "new unknown, edited unknown, removed unknown" in said
        assert changes(LINK) == busy[1], "and the next full one finds it"

    def test_nor_do_its_page_and_its_about_sheet(self, owner, video, signed_in):
        client, first = signed_in(owner), exported(owner, video, format="xlsx")
        video.post()
        address = client.post(f"{first.get_absolute_url()}refresh/", {"quick": "on"}).url
        work_off()
        page = client.get(address, {"changes": "any"})
        for shown in ("New <strong>1<", "Edited <strong>unknown<", "Removed <strong>unknown<"):
            assert shown in page.text
        video.post()
        about = about_of(refreshed(owner, video, changes=True, quick=True, format="xlsx"))
        assert [about[name] for name in ("New", "Edited", "Removed")] == [1, "unknown", "unknown"]

    def test_quick_needs_a_refresh(self):
        status, said = export("--quick", LINK)
        assert (status, "--quick" in said) == (2, True)


class TestWhatTheEarlierCopyDidNotCover:
    @pytest.mark.parametrize(
        "scope", [["--newest", "50"], ["--since", "2025-05-31"], ["--no-replies"]], ids=str
    )
    def test_it_is_new_only_if_it_was_posted_since(self, video, travel, scope):
        export("-o", "out.jsonl", *scope, LINK)
        travel(hours=1)
        new = [video.post(), video.reply(thread_id(video, 240), at=clock.now())]
        assert changes(LINK) == {each.id: "new" for each in new}

    def test_a_thread_that_moves_up_among_the_newest_is_not_new(self, owner, video):
        exported(owner, video, newest=5)
        video.remove(gone := thread_id(video, 2))
        assert changes_in(refreshed(owner, video, changes=True, newest=5)) == {gone: "removed"}

    def test_an_old_comment_that_appears_where_it_did_look_is_new(self, owner, video):
        exported(owner, video)
        approved = video.reply(thread_id(video, 240), at=clock.now() - timedelta(days=3))
        assert changes_in(refreshed(owner, video, changes=True)) == {approved.id: "new"}


class TestSeries:
    @pytest.mark.parametrize("link", [LINK, "@watched"])
    def test_each_search_is_measured_from_its_own_last_run(self, api, video, link):
        video = video if link == LINK else add_channel(api, 2)[1]
        export("-o", "out.jsonl", link)
        for _ in range(2):
            new = {word: video.post(f"a {word}").id for word in ("zebra", "giraffe")}
            for word, id in new.items():
                assert changes("--search", word, link) == {id: "new"}

    def test_a_search_that_is_spelled_otherwise_goes_on(self, video):
        video.post("1,000 zebras")
        changes("--search", '"*1,000*" zebra', LINK)
        new = video.post("1,000 more zebras")
        assert changes("--search", "1,000  ZEBRA", LINK) == {new.id: "new"}

    def test_the_first_run_of_one_is_not_measured_from_another_search(self, video):
        new = video.post("a giraffe")
        changes("--search", "zebra", LINK)
        assert changes("--search", "giraffe", LINK) == {new.id: "new"}

    @pytest.mark.parametrize(
        "between",
        [
            ["--refresh", "@watched"],
            ["--changes", "video000000"],
            ["--changes", "--pseudonyms", "@watched"],
        ],
        ids=str,
    )
    @pytest.mark.parametrize("scope", [[], ["--newest", "5"]], ids=str)
    def test_no_other_download_uses_its_changes_up(self, api, between, scope):
        video, _ = add_channel(api, 2)
        changes(*scope, "@watched")
        new = video.post()
        assert export("-o", "other.jsonl", *between).status == 0
        assert changes(*scope, "@watched") == {new.id: "new"}

    def test_filtered_refreshes_on_the_site_are_series_too(self, owner, video, signed_in):
        whole = exported(owner, video)
        files = {word: file_of(whole, query=word) for word in ("zebra", "giraffe")}
        new = {word: video.post(f"a {word}").id for word in files}
        for word, file in files.items():
            task = signed_in(owner).post(f"{file.get_absolute_url()}refresh/", follow=True)
            work_off()
            found = file_of(task.context["download"], changes="any", query=word)
            assert [row["comment_id"] for row in rows_of(found)] == [new[word]]
