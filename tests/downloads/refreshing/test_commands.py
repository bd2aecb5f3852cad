"""`export --refresh`, `export --changes` and `watch`."""

import json
from pathlib import Path

import pytest

from downloads import queue
from downloads.models import Watch
from downloads.models.watch import PausedBy
from downloads.terminal import watching
from tests.downloads.queue.batches import all_ids
from tests.downloads.refreshing.steps import add_channel, spending, thread_id
from tests.downloads.test_export_command import LINK, export, ids_in_file, in_a_folder, run  # noqa: F401
from tests.helpers import asks_for, reloaded, run_one_slice, true_ids
from tests.standin import Fault

pytestmark = pytest.mark.slow


def changes_in_file():
    rows = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    return {row["comment_id"]: row["change"] for row in rows}


def test_refresh_gives_the_whole_file_and_says_what_it_saved(api, video):
    status, said = export("-o", "out.jsonl", "--refresh", LINK)
    assert (status, "plain fetch" in said) == (0, True)
    video.post()
    with spending(api) as spent:
        status, said = export("-o", "out.jsonl", "--refresh", "--quick", LINK)
    assert (status, spent.units, ids_in_file()) == (0, 4, true_ids(video))
    for words in (
        "1 new, edited unknown, removed unknown",
        "saved about 25",
        "75 replies were carried over",
    ):
        assert words in said


def test_changes_of_a_channel(api):
    videos = add_channel(api)
    export("-o", "out.jsonl", "--changes", "@watched")
    assert changes_in_file() == dict.fromkeys(all_ids(videos), "new")
    new, edited = videos[0].post("a zebra"), thread_id(videos[2], 0)
    videos[2].edit(edited, "changed")
    assert export("-o", "out.jsonl", "--changes", "@watched").status == 0
    assert changes_in_file() == {new.id: "new", edited: "edited"}
    wanted, _ = videos[1].post("a zebra"), videos[1].post("a horse")
    export("-o", "out.jsonl", "--changes", "--search", "zebra", "@watched")
    assert changes_in_file() == {wanted.id: "new"}


@pytest.mark.parametrize("first", ["--changes", "--refresh"])
def test_a_rerun_after_the_end_of_quota_gives_all_the_changes(api, video, travel, first):
    export("-o", "out.jsonl", LINK)
    new = video.post()
    video.remove(gone := thread_id(video, 249))
    api.quota = 2
    assert export("-o", "out.jsonl", first, "--quick", LINK).status == 3
    api.quota = 3
    travel(days=1)
    assert export("-o", "out.jsonl", "--changes", "--quick", LINK).status == 0
    assert changes_in_file() == {new.id: "new", gone: "removed"}


def test_watch_adds_checks_lists_and_removes(api, owner):
    videos = add_channel(api)
    assert run("watch", "add", "--user", "owner", "--every", "Week", "@watched").status == 0
    watch = Watch.objects.get()
    assert api.count() == 0
    assert run("watch", "check") == (
        0,
        f"Watch {watch.pk}: 0 new, 0 edited, 0 removed. Videos: 3. Units: {api.count()}.\n",
    )
    videos[0].post()
    assert "1 new" in run("watch", "check").said
    assert not watch.videos.exclude(earlier=None), "without a worker, it clears up after itself"
    assert run("watch", "list").said.split("\t")[:3] == [str(watch.pk), "owner", "week"]
    assert run("watch", "remove", str(watch.pk)).status == 0
    assert run("watch", "list") == (0, "There are no watches.\n")


def test_check_reads_todays_counts_although_an_earlier_check_was_under_way(api):
    videos = add_channel(api)
    run("watch", "add", "@watched")
    run("watch", "check")
    queue.check_now(Watch.objects.get())
    run_one_slice()
    videos[0].post()
    assert "1 new" in run("watch", "check").said


def test_check_says_what_did_not_fit_and_skips_what_is_paused(api, video, settings):
    settings.DAILY_QUOTA = 20
    run("watch", "add", LINK), run("watch", "add", "@watched")
    queue.pause_watch(Watch.objects.latest("pk"), PausedBy.OWNER)
    status, said = run("watch", "check")
    assert (status, api.count(), api.count("channels")) == (3, 10, 0)
    assert "does not fit" in said
    assert "does not fit" in run("watch", "list").said


def test_check_stops_at_a_refused_key(api, video):
    run("watch", "add", LINK)
    api.inject(Fault.KEY_INVALID, times=None)
    assert run("watch", "check").status == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ("add", "nonsense"),
        ("add", "--user", "nobody", LINK),
        ("add", "--newest-videos", "0", LINK),
        ("remove", "7"),
        ("remove", "9" * 30),
    ],
)
def test_bad_input_is_refused(arguments):
    assert run("watch", *arguments).status == 2
    assert not Watch.objects.exists()


def test_changes_are_not_delivered_again_after_one_video_failed(api):
    videos = add_channel(api, 2)
    export("-o", "out.jsonl", "@watched")
    videos[0].post("monday")
    api.inject(
        Fault.UNKNOWN_REASON, "commentThreads", times=None, when=asks_for(videoId=videos[1].id)
    )
    assert export("-o", "out.jsonl", "--changes", "@watched").status == 3
    api.clear_faults()
    tuesday = [each.post().id for each in videos]
    assert export("-o", "out.jsonl", "--changes", "@watched").status == 0
    assert changes_in_file() == dict.fromkeys(tuesday, "new")


def test_check_goes_on_past_a_watch_that_is_removed_or_leads_nowhere(api, video, monkeypatch):
    for link in ("youtu.be/testVideo02", "@nobody", LINK):
        run("watch", "add", link)
    work_on = watching.work_on

    def removed_meanwhile(batch):
        if batch.links == [["video", "testVideo02"]]:
            queue.delete(reloaded(batch))
        return work_on(batch)

    monkeypatch.setattr(watching, "work_on", removed_meanwhile)
    status, said = run("watch", "check")
    assert (status, "channel was not found" in said, "Videos: 1." in said) == (1, True, True)
