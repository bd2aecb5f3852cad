"""New, edited and removed comments, in files and on the page."""

import csv
import io

import pytest

from downloads import clock, queue
from downloads.exports.names import download_name
from downloads.formats import COLUMNS
from downloads.housekeeping.expiry import expire_tasks
from social import services
from social.models import Audience
from tests.downloads.comments.pages import export_these, links, shown, visit
from tests.downloads.queue.batches import submit_batch
from tests.downloads.refreshing.steps import (
    CHANNEL,
    add_channel,
    ask_again,
    changes_in,
    checked,
    file_of,
    refreshed,
    reply_id,
    thread_id,
    watching,
)
from tests.helpers import (
    about_of,
    exported,
    reloaded,
    rows_of,
    run_one_slice,
    sheets_of,
    true_ids,
    work_off,
)
from tests.standin import Fault


@pytest.fixture
def changed(owner, video):
    """By id, what has happened since the owner's download."""
    exported(owner, video)
    edited, gone = thread_id(video, 2), video.thread(11)
    video.edit(edited, "now about a giraffe")
    video.like(thread_id(video, 3), 12345)
    new = [video.post("a giraffe thread"), video.reply(thread_id(video, 240), "a late reply")]
    video.remove(gone.comment.id)
    removed = [each.id for each in (gone.comment, *gone.replies)]
    return {each.id: "new" for each in new} | {edited: "edited"} | dict.fromkeys(removed, "removed")


def test_the_file_has_each_change_and_only_the_ids_of_a_removed_comment(owner, video, changed):
    task = refreshed(owner, video, changes=True)
    assert (changes_in(task), task.row_count) == (changed, len(changed))
    assert "changes" in download_name(task)
    *_, last = rows = rows_of(task)
    assert {tuple(row) for row in rows} == {(*COLUMNS, "change")}
    assert {name for name, value in last.items() if value is not None} == {
        "comment_id",
        "parent_id",
        "video_id",
        "change",
    }
    assert changes_in(refreshed(owner, video, changes=True)) == {}


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_spreadsheet_leaves_its_other_cells_empty(owner, video, changed, format):
    content = refreshed(owner, video, changes=True, format=format).file.read()
    is_csv = format == "csv"
    header, *rows = (
        csv.reader(io.StringIO(content.decode("utf-8-sig")))
        if is_csv
        else sheets_of(content)["Comments"]
    )
    assert header == [*COLUMNS, "change"]
    assert {row[0]: row[-1] for row in rows} == changed
    assert rows[-1][2:] == [video.id, *[""] * 10, "removed"]
    assert rows[0][6] == ("0" if is_csv else 0), "no likes are not a missing value"


def test_about_counts_them(owner, video, changed):
    about = about_of(refreshed(owner, video, changes=True, format="xlsx"))
    assert [about[name] for name in ("New", "Edited", "Removed", "Rows here")] == [2, 1, 3, 6]


def test_with_no_earlier_copy_all_is_new(owner, video):
    assert changes_in(refreshed(owner, video, changes=True)) == dict.fromkeys(
        true_ids(video), "new"
    )


def test_a_short_fetch_reports_no_removals_and_hides_none_from_the_next(api, owner, video, changed):
    api.inject(Fault.EMPTY_PAGE, "commentThreads", after=1, times=None)
    short = refreshed(owner, video, changes=True, format="xlsx")
    assert short.is_partial
    assert about_of(short)["Removed"] == "unknown"
    assert "Not all removals are known" in about_of(short)["Warning"]
    api.clear_faults()
    assert changes_in(refreshed(owner, video, changes=True)) == changed


def test_what_a_short_earlier_copy_lacked_is_not_new(api, owner, video):
    api.inject(Fault.EMPTY_PAGE, "commentThreads", after=1, times=None)
    assert exported(owner, video).is_partial
    api.clear_faults()
    video.remove(gone := thread_id(video, 2))
    new = video.post(at=clock.now())
    assert changes_in(refreshed(owner, video, changes=True)) == {gone: "removed", new.id: "new"}


@pytest.mark.parametrize("scope", [{"newest": 50}, {"replies": False}])
def test_a_narrower_scope_reports_the_changes_within_it(owner, video, changed, scope):
    late_reply = reply_id(video, 240, 8)
    outside = {late_reply} if "newest" in scope else {id for id in changed if "." in id}
    within = {id: change for id, change in changed.items() if id not in outside}
    assert changes_in(refreshed(owner, video, changes=True, **scope)) == within


def test_a_thread_that_newer_ones_push_out_is_not_removed(owner, video):
    exported(owner, video, newest=12)
    new = [video.post().id for _ in range(3)]
    gone = [thread_id(video, 2), reply_id(video, 1, 0)]
    for each in gone:
        video.remove(each)
    found = changes_in(refreshed(owner, video, changes=True, newest=12))
    assert found == dict.fromkeys(new, "new") | dict.fromkeys(gone, "removed")


def test_the_page_shows_searches_and_exports_them(owner, video, changed, signed_in):
    client, task = signed_in(owner), refreshed(owner, video)
    page = visit(client, links(visit(client, task), 'id="what-changed"')[0])
    stored = {id for id, change in changed.items() if change != "removed"}
    assert set(shown(page)) == stored
    assert all(f'data-removed="{id}"' in page for id in changed.keys() - stored)
    assert changes_in(export_these(client, page)) == changed

    page = visit(client, task, changes="any", q="giraffe")
    assert sorted(changed[id] for id in shown(page)) == ["edited", "new"]
    assert "data-removed" not in page
    page = visit(client, links(page, 'id="only-edited"')[0])
    assert list(changes_in(export_these(client, page)).values()) == ["edited"]


def test_the_page_gives_the_cost_before_and_the_saving_after(owner, video, signed_in):
    client, first = signed_in(owner), exported(owner, video)
    page = visit(client, first)
    assert f"about {video.fewest_units()} units" in page
    assert "Quick, for about 4:" in page
    address = client.post(f"{first.get_absolute_url()}refresh/", {"quick": "on"}).url
    work_off()
    page = visit(client, address)
    assert ("cost 4 units of quota." in page, "saved about 25" in page) == (True, True)
    assert "75 replies were carried over" in page


@pytest.mark.parametrize(
    "params", [{"changes": "x"}, {"changes": "any", "changed_after": "0001-01-01T00:00+14:00"}]
)
def test_a_spoiled_link_is_no_error(owner, video, signed_in, params):
    assert "Correct the marked" in visit(signed_in(owner), refreshed(owner, video), **params)


def test_a_share_opens_no_change_outside_its_filters(owner, friend, video, changed, signed_in):
    shared = file_of(refreshed(owner, video), query="thread")
    services.share(shared, Audience.EVERYONE)
    client = signed_in(friend)
    page = visit(client, shared, changes="any")
    assert (len(shown(page)), "data-removed" in page) == (1, False)
    for action in ("refresh", "watch"):
        assert client.post(f"{shared.get_absolute_url()}{action}/").status_code == 404


def test_a_shared_file_of_changes_opens_no_other_comments(owner, friend, video, changed, signed_in):
    shared = refreshed(owner, video, changes=True)
    services.share(shared, Audience.EVERYONE)
    assert set(shown(visit(signed_in(friend), shared, sort="time"))) < changed.keys()


def test_an_earlier_copy_that_expires_meanwhile_leaves_its_date_to_go_by(owner, video, travel):
    exported(owner, video)
    travel(days=29)
    new, edited = video.post(at=clock.now()), thread_id(video, 7)
    video.edit(edited, "changed", at=clock.now())
    task = ask_again(owner, video, changes=True)
    travel(days=1)
    expire_tasks()
    work_off()
    assert changes_in(task) == {new.id: "new", edited: "edited"}


def test_a_narrower_download_since_does_not_make_the_rest_new(owner, video, changed):
    exported(owner, video, refresh=True, newest=10)
    assert changes_in(refreshed(owner, video, changes=True)) == changed


def test_a_cancelled_batch_swallows_no_changes(api, owner, one_video_a_slice):
    videos = add_channel(api, 2)
    first = submit_batch(owner, [CHANNEL])
    work_off()
    new = [each.post().id for each in videos]
    cancelled = queue.refresh(reloaded(first)).download
    while not cancelled.tasks.filter(status="SUCCESS"):
        run_one_slice()
    queue.cancel(cancelled)
    again = queue.refresh(reloaded(first)).download
    work_off()
    assert changes_in(file_of(reloaded(again), changes="any")) == dict.fromkeys(new, "new")


def test_whoever_reuses_a_refresh_does_not_see_its_changes(
    owner, friend, video, changed, signed_in
):
    theirs = refreshed(owner, video)
    task = exported(friend, video)
    assert task.snapshot == theirs.snapshot
    page = visit(signed_in(friend), task, changes="any")
    assert ("data-removed" in page, "data-change" in page) == (False, False)


def test_the_docs_own_format_writes_them(owner, video, changed, settings):
    settings.EXPORT_FORMATS = settings.EXPORT_FORMATS | {
        "tsv": "tests.downloads.formats.tsv_example.write_tsv"
    }
    content = refreshed(owner, video, changes=True, format="tsv").file.read().decode()
    assert len(content.splitlines()) == 1 + len(changed)


def test_an_upload_that_only_a_watch_has_fetched_is_new_to_a_batch(api, owner):
    add_channel(api, 1)
    first = submit_batch(owner, [CHANNEL])
    watch = watching(owner)
    _, upload = add_channel(api, 2)
    checked(watch)
    again = queue.refresh(reloaded(first)).download
    work_off()
    assert list(changes_in(file_of(reloaded(again), changes="any"))) == true_ids(upload)
