"""`export` replaces nothing with less, and drops no request."""

import stat
from pathlib import Path

import pytest

from downloads.models import DownloadTask
from tests.downloads.test_export_command import LINK, export, ids_in_file, in_a_folder  # noqa: F401
from tests.helpers import add_video, all_batches, true_ids, video_tasks, work_off


def mode_of(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


def test_a_partial_result_has_a_name_of_its_own_until_the_whole_arrives(api, travel):
    video = add_video(api, 300, replies=lambda _: 0)
    Path("talk.jsonl").write_text("earlier")
    api.quota = 3
    status, said = export(LINK, "-o", "talk.jsonl")
    assert (status, Path("talk.jsonl").read_text()) == (3, "earlier")
    assert ids_in_file("talk.partial.jsonl") == true_ids(video)[:200]
    assert "to talk.partial.jsonl" in said

    api.quota = None
    travel(days=1)
    assert export(LINK, "-o", "talk.jsonl").status == 0
    assert ids_in_file("talk.jsonl") == true_ids(video)
    assert not Path("talk.partial.jsonl").exists()


@pytest.mark.parametrize(
    ("given", "written"), [("a.b.CSV", "a.b.partial.CSV"), ("talk", "talk.partial")]
)
def test_the_name_given_never_holds_a_partial_file(api, given, written):
    add_video(api, 200, replies=lambda _: 0)
    api.quota = 2
    assert export(LINK, "-o", given, "--format", "csv").status == 3
    assert (Path(given).exists(), Path(written).exists()) == (False, True)


def test_an_empty_partial_file_does_not_replace_one_with_rows(api):
    add_video(api)
    api.quota = 1
    Path("out.partial.csv").write_text("earlier")
    assert export(LINK, "-o", "out.csv").status == 1
    assert Path("out.partial.csv").read_text() == "earlier"


@pytest.mark.parametrize("mode", [0o600, 0o664], ids=oct)
def test_a_replaced_file_keeps_its_mode_and_lends_it_to_the_partial_one(api, travel, mode):
    add_video(api, 200, replies=lambda _: 0)
    Path("out.csv").touch()
    Path("out.csv").chmod(mode)
    api.quota = 2
    export(LINK, "-o", "out.csv")
    assert mode_of("out.partial.csv") == mode
    api.quota = None
    travel(days=1)
    assert (export(LINK, "-o", "out.csv").status, mode_of("out.csv")) == (0, mode)


@pytest.mark.parametrize("kind", [video_tasks, all_batches])
def test_two_formats_are_two_requests_with_one_fetch_and_each_is_collected(api, travel, kind):
    ids = [add_video(api, id=f"videO{n:06}").id for n in range(1 + (kind is all_batches))]
    for name in ("out.csv", "out.jsonl", "out.jsonl"):
        assert export(*ids, "-o", name, "--no-wait").status == 0
    assert [each.conditions.format for each in kind().order_by("pk")] == ["csv", "jsonl"]
    work_off()
    travel(days=2)
    assert [export(*ids, "-o", name).status for name in ("out.csv", "out.jsonl")] == [0, 0]
    assert (kind().count(), api.count("commentThreads")) == (2, len(ids))


def test_a_command_that_has_had_its_file_does_not_collect_the_other_formats(api, travel):
    add_video(api, 3)
    for name in ("out.csv", "out.jsonl"):
        export(LINK, "-o", name, "--no-wait")
    work_off()
    export(LINK, "-o", "out.jsonl")
    travel(days=20)
    later = add_video(api, 5)
    export(LINK, "-o", "out.jsonl")
    assert ids_in_file() == true_ids(later)


def test_a_waiting_command_in_another_format_leaves_the_queued_one_its_file(api):
    video = add_video(api)
    export(LINK, "--format", "csv", "--no-wait")
    assert (export(LINK, "-o", "out.jsonl").status, ids_in_file()) == (0, true_ids(video))
    assert DownloadTask.objects.earliest("pk").file.name.endswith(".csv")
    assert api.count() == video.fewest_units()
