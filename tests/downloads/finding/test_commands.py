"""`videos`, and `export` and `watch` with a search."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.models import Watch
from project.server import shutdown
from tests.downloads.commands import run
from tests.downloads.finding.steps import MARCH, QUERY, add_topic, ids, on_topic
from tests.downloads.queue.batches import PLAYLIST
from tests.standin import Fault


@pytest.fixture(autouse=True)
def in_a_folder(api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutdown, "request_on_signals", lambda: None)


def rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def videos_in(name):
    return sorted({row["video_id"] for row in rows(name)})


def test_videos_lists_the_counts_and_fetches_no_comment(api):
    api.add(on_topic(1, MARCH, 90))
    status, said = run("videos", "--find", QUERY, "-o", "list.csv")
    [row] = rows("list.csv")
    assert (status, row["title"], row["comment_count"], row["rank"]) == (
        0,
        "Heat pump 1",
        "90",
        "1",
    )
    assert ("no census" in said, "about 3 units" in said) == (True, True)
    assert api.count("commentThreads") == 0


def delete_second_video(name):
    if name.endswith("xlsx"):
        workbook = openpyxl.load_workbook(name)
        workbook["Videos"].delete_rows(3)
        workbook.save(name)
    else:
        lines = Path(name).read_bytes().splitlines(keepends=True)
        del lines[1 + name.endswith("csv")]
        Path(name).write_bytes(b"".join(lines))


@pytest.mark.parametrize("name", ["list.csv", "list.xlsx", "list.jsonl"])
def test_export_reads_the_list_back_without_its_deleted_rows(api, name):
    titles = {"-kJ7x_Qp2Lm": "=1+1", "secondVideo": "b", "commentText": "see youtu.be/kJ7x_Qp2LmA"}
    videos = [FakeVideo(id, 1, title=title) for id, title in titles.items()]
    api.add(FakePlaylist(PLAYLIST.value, [*videos, FakeVideo("privateOne1", private=True)]))
    assert run("videos", PLAYLIST.url, "-o", name).status == 0
    delete_second_video(name)
    status, said = run("export", "--from", name, "-o", "out.jsonl")
    found = {json.loads(each)["video_id"] for each in Path("out.jsonl").read_bytes().splitlines()}
    assert (status, found, "Left out" in said) == (0, {"-kJ7x_Qp2Lm", "commentText"}, False)


def test_export_takes_a_search_and_both_days_of_a_period(api):
    videos = add_topic(api, 184)
    period = ["--published-after", "2025-03-02", "--published-before", "2025-03-04"]
    assert run("export", "--find", QUERY, *period, "-o", "out.csv").status == 0
    assert videos_in("out.csv") == ids(videos[1:4])


def test_it_says_when_it_stopped_at_the_maximum(api):
    add_topic(api, 5)
    status, said = run("export", "--find", QUERY, "--most-videos", "2", "-o", "out.csv")
    assert (status, len(videos_in("out.csv")), "maximum of 2" in said) == (0, 2, True)


def test_a_list_that_waits_for_searches_is_partial_and_a_rerun_goes_on(api):
    videos, api.searches = add_topic(api, 130), 1
    command = ["videos", "--find", QUERY, "-o", "list.csv"]
    status, said = run(*command)
    assert (status, said.strip().endswith("[searches_ended]")) == (3, True)
    assert (len(rows("list.partial.csv")), Path("list.csv").exists()) == (49, False)
    api.searches = 2
    assert (run(*command).status, videos_in("list.csv")) == (0, ids(videos))
    assert not Path("list.partial.csv").exists()


def test_a_rerun_does_not_pay_again_for_the_pages_before_an_error(api):
    videos, command = add_topic(api, 130), ["videos", "--find", QUERY, "-o", "list.csv"]
    api.inject(Fault.UNKNOWN_REASON, "search", after=2, times=None)
    assert run(*command).status == 3
    api.clear_faults()
    before = api.count("search")
    assert (run(*command).status, videos_in("list.csv")) == (0, ids(videos))
    assert api.count("search") == before + 1


def test_without_any_search_left_no_list_is_written(api):
    api.searches = 0
    assert (run("videos", "--find", QUERY, "-o", "a.csv").status, [*Path().glob("a.*")]) == (1, [])


def test_an_export_that_waits_for_searches_is_never_whole(api):
    videos, api.searches = add_topic(api, 3), 0
    command = ["export", "--find", QUERY, "-o", "out.csv"]
    assert (run(*command).status, Path("out.csv").exists()) == (3, False)
    api.searches = 1
    assert (run(*command).status, videos_in("out.csv")) == (0, ids(videos))


@pytest.mark.parametrize("command", ["videos", "export"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no_links"),
        (["--find", " "], "--find"),
        (["--find", "", "@name"], "--find"),
        (["heat pump"], "use --find"),
        (["--find", "a", "--region", "Mars"], "--region"),
        (["--find=a", "--published-after=2025-02-02", "--published-before=2025-02-01"], "before"),
        (["@name", "--most-videos", "5"], "needs_a_search"),
        (["@name", "--video-kinds", "clips"], "--video-kinds"),
    ],
)
def test_bad_input_is_refused_before_any_call(api, command, arguments, cause):
    status, said = run(command, *arguments, "-o", "out.csv")
    assert (status, cause in said, api.count()) == (2, True, 0), said


def test_a_list_is_no_package(api):
    assert (run("videos", "--find", QUERY, "-o", "list.zip").status, api.count()) == (2, 0)


def test_watch_add_takes_a_search(api):
    add_topic(api, 3)
    assert run("watch", "add", "--find", QUERY, "--most-videos", "2").status == 0
    assert (run("watch", "check").status, Watch.objects.get().videos.count()) == (0, 2)
