"""One of anything is in the singular."""

from io import StringIO

from django.core.management import call_command

from downloads.demo.standin import FakePlaylist
from downloads.exports import descriptions
from downloads.models.conditions import Conditions, Filters
from downloads.models.video_scope import VideoScope
from tests.downloads.comments.pages import visit
from tests.downloads.queue.batches import PLAYLIST, submit_batch
from tests.helpers import add_video, run_one_slice


def said_by(*arguments):
    call_command(*arguments, stdout=(said := StringIO()), stderr=said)
    return said.getvalue()


def test_in_the_command(api, tmp_path):
    video = add_video(api, 1, replies=lambda _: 0)
    export = ["export", video.id, "-o", str(tmp_path / "one.csv")]
    assert "Wrote 1 change, up to" in said_by(*export, "--changes")
    assert "Wrote 1 comment, up to" in said_by(*export)
    assert "Wrote 0 changes, up to" in said_by(*export, "--changes")


def test_in_conditions():
    ones = Conditions(newest=1, filters=Filters(least_likes=1))
    twos = Conditions(newest=2, filters=Filters(least_likes=2))
    assert descriptions.limits(ones) == ["only the newest 1 thread", "at least 1 like"]
    assert descriptions.limits(twos) == ["only the newest 2 threads", "at least 2 likes"]


def test_on_a_batchs_pages(api, staff, signed_in):
    video = add_video(api, 1, replies=lambda _: 0)
    batch = submit_batch(staff, [PLAYLIST], video_scope=VideoScope(newest_videos=1))
    api.add(FakePlaylist(PLAYLIST.value, [video]))
    run_one_slice()
    page = visit(signed_in(staff), batch)
    assert "0 of about 1 comment." in page
    assert "the newest 1 video of each list" in page
    assert "0 of 1 task<" in signed_in(staff).get("/admin/downloads/batch/").text
