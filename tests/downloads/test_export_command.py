import csv
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db.models import Sum

from downloads import queue
from downloads.demo.standin import FakePlaylist
from downloads.models import DownloadTask, Purpose, QuotaUse, Status
from downloads.queue import pauses
from downloads.terminal import downloading
from downloads.terminal.waiting import work_on
from project.models import Preferences
from project.server import shutdown
from tests.downloads.commands import run
from tests.downloads.comments.pages import live_in
from tests.downloads.queue.batches import PLAYLIST
from tests.helpers import (
    add_video,
    all_batches,
    asks_for,
    ids_of,
    sheets_of,
    submit,
    true_ids,
    work_off,
)
from tests.standin import Fault

pytestmark = pytest.mark.slow

LINK = "https://youtu.be/testVideo01"


@pytest.fixture(autouse=True)
def in_a_folder(api, tmp_path, monkeypatch, morning):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutdown, "request_on_signals", lambda: None)


def export(*arguments):
    return run("export", *arguments)


def ids_in_file(name="out.jsonl"):
    return [json.loads(line)["comment_id"] for line in Path(name).read_bytes().splitlines()]


def test_by_default_it_writes_a_workbook_named_after_the_video(api):
    video = add_video(api, 120, title="拉面 / noodles")
    assert export(LINK).status == 0
    sheets = sheets_of(Path("拉面 noodles [testVideo01].xlsx").read_bytes())
    assert [row[0] for row in sheets["Comments"][1:]] == true_ids(video)
    account = DownloadTask.objects.get().user
    assert (account.is_active, account.has_usable_password()) == (False, False)


def test_a_waiting_command_gets_what_it_asked_for_even_if_the_form_asks_for_less(
    api, owner, monkeypatch
):
    video = add_video(api, 20)

    def ask_for_less_first(work):
        monkeypatch.setattr(downloading, "work_on", work_on)
        assert submit(owner, video, newest=3) != work
        return work_on(work)

    monkeypatch.setattr(downloading, "work_on", ask_for_less_first)
    assert export("--user", "owner", "-o", "out.jsonl", LINK).status == 0
    assert ids_in_file() == true_ids(video)


def test_a_refusal_ends_with_its_code(api):
    add_video(api)
    export("--no-wait", LINK)
    assert run("queue", "retry", DownloadTask.objects.get().pk).said.endswith(" [not_retryable]")
    queue.cancel(task := DownloadTask.objects.get())
    assert f"Queued {task}." in run("queue", "retry", task.pk).said


def test_the_format_follows_the_ending_and_an_id_may_begin_with_a_dash(api, owner):
    video = add_video(api, id="-7dashVideo")
    assert export("-o", "OUT.CSV", "--user", "owner", "--", video.id).status == 0
    with Path("OUT.CSV").open(encoding="utf-8-sig", newline="") as file:
        assert [row["comment_id"] for row in csv.DictReader(file)] == true_ids(video)
    assert DownloadTask.objects.get().user == owner


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "No YouTube link"),
        (["https://example.org/1"], "not a YouTube link"),
        ([LINK, "nonsense"], "nonsense"),
        ([LINK, "-o", "missing/out.xlsx"], "No such file or directory"),
        ([LINK, "-o", "."], "folder"),
        ([LINK, "-o", "out.pdf"], "no format .pdf"),
        ([LINK, "-o", "out.csv", "--format", "xlsx"], "does not match"),
        ([LINK, "--order", "sideways"], "--order: Select a valid choice"),
        ([LINK, "--order", "relevance", "--newest", "5"], "cannot be limited"),
        ([LINK, "--newest", "0"], "--newest: Ensure this value is greater than or equal to 1"),
        ([LINK, "--newest-videos", "0"], "--newest-videos: Ensure this value is greater"),
        ([LINK, "--since", "01/02/2024"], "like 2026-03-09"),
        ([LINK, "--time-zone", "Mars/Olympus"], "--time-zone: Enter a time zone"),
        ([LINK, "--user", "nobody"], "no account named"),
        (["--from", "missing.txt"], "Cannot read missing.txt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_before_any_quota_is_spent(api, arguments, cause):
    status, said = export(*arguments)
    assert (status, said.count("\n"), api.count(), DownloadTask.objects.count()) == (2, 0, 0, 0)
    assert cause in said


def test_a_missing_key_is_named(settings):
    settings.YOUTUBE_API_KEY = ""
    status, said = export(LINK)
    assert (status, "YOUTUBE_API_KEY is not set" in said) == (2, True)


def test_a_bad_key_exits_with_2_and_a_rerun_notices_the_fix(api, settings):
    add_video(api)
    api.key = "another key"
    status, said = export(LINK)
    assert (status, DownloadTask.objects.get().status) == (2, Status.WAITING)
    assert settings.YOUTUBE_API_KEY not in said
    api.key = settings.YOUTUBE_API_KEY
    assert export(LINK).status == 0


def test_a_failure_leaves_an_existing_file_alone(api):
    add_video(api, comments_off=True)
    Path("out.csv").write_text("earlier")
    status, said = export(LINK, "-o", "out.csv")
    assert (status, Path("out.csv").read_text()) == (1, "earlier")
    assert "Comments are turned off" in said
    assert said.endswith(" [comments_disabled]")


@pytest.mark.parametrize("cause", ["Staff have paused", "cannot be reached"])
def test_a_staff_pause_or_no_network_exits_with_1_and_the_task_stays_queued(api, cause):
    pauses.pause() if "Staff" in cause else api.stop()
    status, said = export(LINK)
    assert (status, cause in said, DownloadTask.objects.get().status) == (1, True, Status.WAITING)


@pytest.mark.parametrize("a_worker_finishes_it", [False, True])
def test_when_quota_ends_the_same_command_continues_later(api, travel, a_worker_finishes_it):
    video = add_video(api, 700, replies=lambda _: 0)
    api.quota = 4
    status, said = export(LINK, "-o", "out.jsonl")
    assert (status, ids_in_file("out.partial.jsonl")) == (3, true_ids(video)[:300])
    assert "Fetching goes on at" in said
    assert "[quota_ended]" in said

    api.quota = None
    travel(days=1)
    if a_worker_finishes_it:
        work_off()
    assert export(LINK, "-o", "out.jsonl").status == 0
    assert ids_in_file() == true_ids(video)
    assert api.count() == video.fewest_units() + 1  # The refused request.

    assert export(LINK, "-o", "out.jsonl").status == 0
    assert api.count() == 2 * video.fewest_units() + 1, "a delivered result is not used again"


def test_it_can_wait_for_quota(api, travel, monkeypatch):
    video = add_video(api, 700)
    api.quota = 4

    def overnight():
        api.quota = None
        travel(days=1)

    monkeypatch.setattr("downloads.terminal.downloading.require_running", overnight)
    status, said = export(LINK, "-o", "out.jsonl", "--wait-for-quota")
    assert (status, ids_in_file(), "Waiting" in said) == (0, true_ids(video), True)


def test_a_batch_run_again_the_next_day_pays_for_no_finished_video_twice(api, travel):
    videos = [add_video(api, 150, id=f"video{n:06}", replies=lambda _: 0) for n in range(3)]
    Path("list.txt").write_text("\n".join(f"youtu.be/{video.id}" for video in videos))
    api.quota = 4
    assert export("--from", "list.txt", "-o", "out.jsonl").status == 3
    assert len(ids_in_file("out.partial.jsonl")) in (250, 300), "three pages, whichever came first"

    api.quota = None
    travel(days=1)
    assert export("--from", "list.txt", "-o", "out.jsonl").status == 0
    assert ids_in_file() == [each for video in videos for each in true_ids(video)]
    assert QuotaUse.objects.aggregate(all=Sum("units"))["all"] == api.count("videos") + 6
    assert all_batches().filter(purpose=Purpose.FETCH).count() == 1


def test_a_rerun_tries_only_the_failed_videos_of_a_batch(api, travel):
    ids = [add_video(api, 3, id=f"videO{n:06}").id for n in range(2)]
    api.inject(Fault.UNKNOWN_REASON, times=None, when=asks_for(videoId=ids[1]))
    assert export(*ids, "-o", "out.jsonl").status == 3
    api.clear_faults()
    travel(days=1)
    spent = api.count("commentThreads")
    assert export(*ids, "-o", "out.jsonl").status == 0
    assert api.count("commentThreads") == spent + 1


def test_no_wait_only_submits(api, owner):
    submit(owner, add_video(api, id="otherVideo1"))
    status, said = export(
        LINK, "--no-wait", "--newest", "5", "--since", "2024-03-10", "--no-replies"
    )
    task = DownloadTask.objects.last()
    assert (status, said, api.count()) == (0, f"Queued task {task.pk}, with 1 ahead of it.\n", 0)
    assert (task.conditions.newest, task.conditions.replies) == (5, False)
    assert task.conditions.since == datetime(2024, 3, 10, tzinfo=UTC)


def test_without_a_worker_other_peoples_tasks_do_not_block_it(api, owner):
    theirs = submit(owner, add_video(api, id="otherVideo1"))
    add_video(api)
    assert export(LINK).status == 0
    assert DownloadTask.objects.get(pk=theirs.pk).status == Status.WAITING


def test_the_queue_command(api, owner):
    submit(owner, add_video(api))
    assert "Staff have paused" in run("queue", "pause").said
    assert "WAITING:      1" in run("queue", "status").said
    assert "Queue:        open" in run("queue", "resume").said


def test_an_argument_that_reads_like_two_words_is_still_an_id(api):
    video = add_video(api, id="summerTrips")
    assert (export(video.id, "-o", "out.jsonl").status, ids_in_file()) == (0, true_ids(video))
    assert export("Description").status == 2


@pytest.mark.parametrize("videos", [1, 2])
def test_the_same_command_continues_even_if_it_says_fresh(api, travel, videos):
    ids = [add_video(api, 500, id=f"videO{n:06}", replies=lambda _: 0).id for n in range(videos)]
    statuses = []
    while 0 not in statuses and len(statuses) < 5:
        api.quota = 4 * videos
        statuses.append(export("--fresh", "-o", "out.jsonl", *ids).status)
        travel(days=1)
    assert (statuses, len(ids_in_file())) == ([3, 0], 500 * videos)


def test_fresh_does_not_continue_a_fetch_that_began_without_it(api, travel):
    video = add_video(api, 500, replies=lambda _: 0)
    api.quota = 4
    assert export(LINK).status == 3
    api.quota, spent = None, api.count()
    travel(days=1)
    assert export("--fresh", LINK).status == 0
    assert api.count() - spent == video.fewest_units()


def test_a_rerun_of_a_batch_notices_that_the_key_works_again(api):
    ids = [add_video(api, id=f"videO{n:06}").id for n in range(2)]
    api.inject(Fault.SERVICE_DISABLED, "commentThreads")
    assert [export(*ids).status, export(*ids).status] == [2, 0]


def test_a_quota_refusal_with_nothing_spent_says_where_to_look(api):
    api.quota = 0
    status, said = export(LINK)
    assert (status, "has spent none" in said, "Google Cloud console" in said) == (3, True, True)


def test_an_empty_partial_file_does_not_replace_an_existing_one(api):
    add_video(api)
    api.quota = 1
    Path("out.csv").write_text("earlier")
    status, said = export(LINK, "-o", "out.csv")
    assert (status, Path("out.csv").read_text(), "goes on at" in said) == (1, "earlier", True)
    assert export(LINK, "-o", "new.csv").status == 3


def test_a_failed_fetch_can_be_retried_from_the_terminal_the_next_day(api, travel):
    video = add_video(api, 500, replies=lambda _: 0)
    api.inject(Fault.UNKNOWN_REASON, "commentThreads", after=4, times=None)
    said = export(LINK).said
    task = DownloadTask.objects.get()
    assert f"queue retry {task.pk}" in said
    api.clear_faults()
    travel(hours=36)
    spent = api.count()
    assert run("queue", "retry", task.pk).status == export(LINK, "-o", "out.jsonl").status == 0
    assert (ids_in_file(), api.count() - spent) == (true_ids(video), 1)
    assert run("queue", "retry", task.pk).status == 2


def test_a_dash_sends_the_file_to_standard_output_and_messages_elsewhere(api, capfdbinary):
    video = add_video(api)
    call_command("export", LINK, "-o", "-")
    out, err = capfdbinary.readouterr()
    assert [row[0] for row in sheets_of(out)["Comments"][1:]] == true_ids(video)
    assert (err.endswith(b"to standard output\n"), Path("-").exists()) == (True, False)
    call_command("export", LINK, "-o", "-", "--no-wait")
    out, err = capfdbinary.readouterr()
    assert (out, err.startswith(b"Queued")) == (b"", True)


def test_a_partial_file_on_standard_output_exits_with_3(api, capfdbinary):
    add_video(api, 700, replies=lambda _: 0)
    api.quota = 4
    status, said = export(LINK, "-o", "-", "--format", "jsonl")
    lines = capfdbinary.readouterr().out.splitlines()
    assert (status, len(lines), "The file is partial" in said) == (3, 300, True)


def test_a_file_can_still_be_named_with_a_dash(api):
    video = add_video(api)
    assert export(LINK, "-o", "./-", "--format", "jsonl").status == 0
    assert ids_in_file("-") == true_ids(video)


def test_a_mistyped_link_in_a_list_is_told(api):
    video = add_video(api)
    typo = "https://www.youtub.com/watch?v=kJ7x_Qp2LmA"
    Path("list.txt").write_text(f"1. {LINK}\n2. {typo}\n")
    status, said = export("--from", "list.txt", "-o", "out.jsonl")
    assert (status, ids_in_file("out.partial.jsonl")) == (3, true_ids(video))
    assert f"Left out {typo}: This is not a YouTube link" in said


def test_an_account_is_found_by_its_name_as_it_is_typed(api, django_user_model):
    add_video(api)
    person = django_user_model.objects.create_user("น้ำ")
    assert export(LINK, "--user", "น้ำ", "--no-wait").status == 0
    assert DownloadTask.objects.get().user == person


def test_a_deactivated_account_is_refused_but_not_the_built_in_one(api, owner):
    add_video(api)
    owner.is_active = False
    owner.save()
    status, said = export(LINK, "--user", "owner")
    assert (status, "is deactivated" in said, api.count()) == (2, True, 0)
    assert export(LINK, "--user", "(command line)").status == 0


def test_a_zone_is_stored_as_every_system_spells_it(api):
    assert export(LINK, "--time-zone", "america/NEW_YORK", "--no-wait").status == 0
    assert DownloadTask.objects.get().conditions.time_zone == "America/New_York"


def test_queue_retry_keeps_the_zone_that_export_was_given(api, owner):
    live_in(owner, "Asia/Shanghai")
    export(LINK, "--user", "owner", "--time-zone", "Asia/Tokyo", "--no-wait")
    queue.cancel(task := DownloadTask.objects.get())
    assert run("queue", "retry", str(task.pk)).status == 0
    assert DownloadTask.objects.get().conditions.time_zone == "Asia/Tokyo"


@pytest.fixture
def searchable(api):
    texts = ["I don’t know", "cats", "dogs and cats"]
    videos = [add_video(api, 9, f"testVideo0{n}", texts=texts, reply_texts=["ok"]) for n in (1, 2)]
    api.add(FakePlaylist(PLAYLIST.value, videos, "Pets"))
    return [thread.comment for video in videos for thread in video.truth()]


@pytest.mark.parametrize(("link", "threads"), [(LINK, 9), (PLAYLIST.url, 18)])
def test_search_and_author_filter_the_file_at_no_further_cost(api, searchable, link, threads):
    comments = searchable[:threads]
    assert export(link, "-o", "out.jsonl", "--search", "don't OR cats -dogs").status == 0
    assert ids_in_file() == [each.id for each in comments if "dogs" not in each.text]
    spent, part = api.count("commentThreads"), comments[1].author[2:-1]
    assert export(link, "-o", "out.jsonl", "--search=-ok", "--author", part.upper()).status == 0
    assert ids_in_file() == [each.id for each in comments if part in each.author]
    assert api.count("commentThreads") == spent


@pytest.mark.parametrize(
    ("until", "zone", "is_in"),
    [
        ("2025-06-01", "UTC", True),
        ("2025-05-31", "UTC", False),
        ("2025-06-01", "Pacific/Kiritimati", False),
        ("2025-06-01 20:00", "Asia/Shanghai", True),
        ("2025-06-01T19:59", "Asia/Shanghai", False),
        ("2025-06-01T12:00:10Z", "Asia/Shanghai", False),
        ("2025-06-01T12:00Z", "Asia/Shanghai", True),
    ],
)
def test_until_takes_all_of_its_day_or_minute(api, until, zone, is_in):
    add_video(api, 1, newest=datetime(2025, 6, 1, 12, 0, 30, tzinfo=UTC), replies=lambda n: 0)
    assert export(LINK, "-o", "out.jsonl", "--until", until, "--time-zone", zone).status == 0
    assert len(ids_in_file()) == is_in


@pytest.mark.parametrize(
    ("option", "value", "said"),
    [
        ("--search", '"open', "[open_quote]"),
        ("--search", "x" * 201, "[query_too_long]"),
        ("--search", "\udcff", "no text"),
        ("--author", "x" * 201, "200 characters"),
        ("--until", "yesterday", "--until: Enter a date"),
        ("--until", "9999-12-31T23:59-12:00", "--until: Enter a year"),
    ],
)
def test_a_bad_filter_is_refused_before_any_quota_goes(api, option, value, said):
    result = export(LINK, option, value)
    assert (result.status, said in result.said, api.count()) == (2, True, 0)


@pytest.mark.parametrize("link", [LINK, PLAYLIST.url])
def test_a_filtered_export_changes_no_waiting_request(owner, searchable, link):
    export(link, "--no-wait", "--user", "owner", "--format", "jsonl")
    waiting = all_batches().first() or DownloadTask.objects.get()
    export(link, "-o", "out.jsonl", "--user", "owner", "--search", "dogs")
    work_off()
    assert set(ids_of(waiting)) > set(ids_in_file()) > set()


def test_a_playlists_title_is_paid_for_only_where_it_is_seen(api, owner, searchable):
    export(PLAYLIST.url, "-o", "out.jsonl")
    assert api.count("playlists") == 0
    export(PLAYLIST.url, "-o", "out.jsonl", "--user", "owner")
    assert all_batches().get(user=owner).name == "Pets"
    export(PLAYLIST.url)
    assert len(list(Path().glob("Pets *.xlsx"))) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        [LINK],
        [LINK, "--search", "the", "--pseudonyms"],
        [LINK, "--fresh"],
        [LINK, "youtu.be/otherVideo1"],
    ],
)
def test_the_same_command_collects_what_no_wait_submitted(api, travel, arguments):
    add_video(api), add_video(api, id="otherVideo1")
    assert export(*arguments, "-o", "out.jsonl", "--no-wait").status == 0
    work_off()
    travel(days=2)
    units, tasks = api.count(), DownloadTask.objects.count()
    assert export(*arguments, "-o", "out.jsonl").status == 0
    assert ids_in_file()
    assert (api.count(), DownloadTask.objects.count()) == (units, tasks)
    assert export(*arguments, "-o", "out.jsonl").status == 0
    assert api.count() > units, "once it is collected, the command asks anew"


def test_of_several_that_were_left_only_the_latest_is_collected(api, travel):
    for threads in (3, 4):
        video = add_video(api, threads)
        export(LINK, "--format", "jsonl", "--no-wait")
        work_off()
        travel(days=1)
    export(LINK, "-o", "out.jsonl")
    assert ids_in_file() == true_ids(video)
    video = add_video(api, 5)
    export(LINK, "-o", "out.jsonl")
    assert ids_in_file() == true_ids(video)


def test_commands_with_other_filters_each_collect_their_own(api, travel):
    add_video(api, 30)
    commands = [[LINK, "-o", "out.jsonl", *more] for more in ([], ["--search", "the"])]
    for arguments in commands:
        export(*arguments, "--no-wait")
    work_off()
    travel(days=1)
    units = api.count()
    assert [export(*arguments).status for arguments in commands] == [0, 0]
    assert (api.count(), DownloadTask.objects.count()) == (units, 2)


def test_another_command_leaves_alone_what_is_to_be_collected(api, travel):
    first = add_video(api, 3)
    export(LINK, "-o", "out.jsonl", "--no-wait")
    work_off()
    travel(days=20)
    later = add_video(api, 9)
    export(LINK, "-o", "out.jsonl", "--pseudonyms")
    assert len(ids_in_file()) == later.comment_count
    export(LINK, "-o", "out.jsonl")
    assert ids_in_file() == true_ids(first)


def test_the_reading_layout_is_in_the_language_that_is_named_or_else_the_accounts(api, owner):
    add_video(api)
    Preferences.objects.create(user=owner, language="zh-hans")
    for arguments, first_sheet in [
        (["--layout", "reading"], "Comments"),
        (["--layout", "Reading", "--language", "zh-Hans"], "评论"),
        (["--layout", "reading", "--user", "owner"], "评论"),
        (["--layout", "reading", "--user", "owner", "--language", "en"], "Comments"),
        (["--user", "owner", "--language", "zh-hans"], "Comments"),
    ]:
        assert export(LINK, "-o", "out.xlsx", *arguments).status == 0
        assert next(iter(sheets_of(Path("out.xlsx").read_bytes()))) == first_sheet


def test_a_layout_for_another_format_is_refused_before_any_quota_goes(api):
    result = export(LINK, "-o", "out.csv", "--layout", "reading")
    assert result == (2, "--layout reading is for workbooks, and not for .csv.")
    assert api.count() == 0
