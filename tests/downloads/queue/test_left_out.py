"""What was asked for and not delivered makes a file partial. What has nothing to give does not."""

from pathlib import Path

import pytest

from downloads import queue
from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.links import Kind, Link, LinkRefusal, leave_out
from downloads.models.conditions import Conditions
from downloads.models.excerpt import Part
from tests.downloads.api.conftest import Script
from tests.downloads.queue.batches import PLAYLIST, links_to, make_videos, submit_batch
from tests.downloads.test_export_command import export, ids_in_file, in_a_folder  # noqa: F401
from tests.helpers import (
    about_of,
    add_video,
    all_batches,
    content_of,
    reloaded,
    sheets_of,
    true_ids,
    work_off,
)

TYPO = "https://youtu.be/kJ7x_Qp2Lm"
OTHER_SITE = "https://example.org/talk"


def finished(client, *lines):
    work = client.post("/", {"links": "\n".join(lines)}, follow=True).context["download"]
    work_off()
    return reloaded(work)


@pytest.fixture
def client(api, owner, signed_in):
    return signed_in(owner)


@pytest.fixture
def urls(api):
    return [link.url for link in links_to(api, make_videos(2))]


@pytest.fixture
def playlist(api):
    closed = [
        FakeVideo("commentsOff", 3, comments_off=True),
        FakeVideo("privateOne1", 0, private=True),
    ]
    api.add(FakePlaylist(PLAYLIST.value, [*make_videos(1), *closed]))
    return PLAYLIST


@pytest.mark.parametrize("good", [1, 2])
def test_a_mistyped_link_stays_on_record_in_every_later_file(client, owner, urls, good):
    first = finished(client, *urls[:good], TYPO)
    refreshed = queue.refresh(first).download
    another = queue.submit_file(owner, first, first.conditions)
    work_off()
    for work in map(reloaded, (first, refreshed, another)):
        about, page = about_of(work), client.get(work.get_absolute_url()).text
        assert (work.reason, about["Status"]) == ("links_left_out", "partial")
        assert about["Link left out"] == f"{TYPO}: {LinkRefusal.SHORT_VIDEO_ID.label}"
        assert f"Left out {TYPO}" in page
        assert 'id="retry"' not in page


@pytest.mark.parametrize("good", [1, 2])
def test_another_sites_link_is_only_reported(client, urls, good):
    page = client.post("/", {"links": "\n".join([*urls[:good], OTHER_SITE])}, follow=True)
    work_off()
    assert f"Left out {OTHER_SITE}" in page.text
    assert about_of(page.context["download"])["Status"] == "complete"


@pytest.mark.parametrize(
    ("text", "refusal", "is_lost"),
    [
        ("yotu.be/kJ7x_Qp2LmA", "mistyped_host", True),
        ("youtube.com/c/Soup", "custom_url", True),
        ("#NAME?", "id_as_formula", True),
        ("kJ7x_Qp2Lm", "not_a_video_id", True),
        ("Unavailable", "not_a_video_id", False),
        ("see below", "not_a_video_id", False),
        ("kJ7x_Qp2Lm", "no_links", True),
        ("nonsense", "no_links", False),
        ("subscribers", "word_or_id", False),
        ("youtube.com/@soup", "row_without_video", False),
    ],
)
def test_a_stray_cell_is_told_from_a_damaged_link(text, refusal, is_lost):
    assert leave_out(text, LinkRefusal(refusal)).is_youtube_link == is_lost


def test_a_thousand_stray_lines_do_not_crowd_out_a_mistyped_link(client, urls):
    work = finished(client, *urls, *(f"{OTHER_SITE}{n}" for n in range(1001)), TYPO)
    assert work.is_partial


def test_the_record_is_in_the_readers_language(client, urls):
    client.cookies["django_language"] = "zh-hans"
    about = about_of(finished(client, *urls, TYPO))
    assert "cut short" in about["Link left out"]


def test_a_list_without_its_mistyped_link_is_another_request(client, urls):
    for lines in ([*urls, TYPO], urls, [*urls, TYPO]):
        client.post("/", {"links": "\n".join(lines)})
    work_off()
    assert [each.is_partial for each in all_batches().order_by("pk")] == [True, False]


def test_the_command_exits_with_3_until_the_list_is_mended(api):
    video = add_video(api)
    Path("list.txt").write_text(f"youtu.be/{video.id}\n{TYPO}\n")
    export("--from", "list.txt", "-o", "out.jsonl", "--no-wait")
    status, said = export("--from", "list.txt", "-o", "out.jsonl")
    assert (status, ids_in_file("out.partial.jsonl")) == (3, true_ids(video))
    assert (said.strip().endswith("[links_left_out]"), all_batches().count()) == (True, 1)
    Path("list.txt").write_text(f"youtu.be/{video.id}\n{OTHER_SITE}\n")
    assert export("--from", "list.txt", "-o", "out.jsonl").status == 0


def test_the_api_keeps_the_record(owner, urls):
    script = Script(owner)
    address = script.submit(urls[0], TYPO)["url"]
    work_off()
    download = script.get(address)
    assert (download["is_partial"], download["reason"]["code"]) == (True, "links_left_out")
    assert [(each["text"], each["code"]) for each in download["left_out"]] == [
        (TYPO, "short_video_id")
    ]
    assert script.get(download["comments_url"])["is_partial"]


def test_videos_with_nothing_to_give_are_listed_and_the_rest_is_complete(client, owner, playlist):
    batch = finished(client, playlist.url)
    page = client.get(batch.get_absolute_url()).text
    assert ("The file is complete." in page, 'id="retry"' in page) == (True, False)
    assert "Comments are turned off" in page
    assert "Some comments were not fetched" not in page
    assert "2 videos have no public comments" in page
    another = queue.submit_file(owner, batch, batch.conditions)
    work_off()
    for work in (batch, another):
        about = {row[0]: row for row in sheets_of(content_of(work))["About"]}
        assert (about["Status"][1], about["Videos without public comments"][1]) == ("complete", 2)
        assert "turned off" in about["commentsOff"][4]
        assert "private" in about["privateOne1"][4]
        assert about["commentsOff"][6] == about["privateOne1"][6] == "", "no count of 0"
    script = Script(owner)
    assert not script.get(f"/downloads/batch-{batch.pk}/comments")["is_partial"]
    videos = script.get(f"/downloads/batch-{batch.pk}/videos")["items"]
    assert [each["row_count"] for each in videos] == [reloaded(batch).row_count, None, None]


def test_a_channels_address_beside_its_video_is_not_asked_for(api):
    video = add_video(api)
    Path("list.csv").write_text(f"youtu.be/{video.id},https://youtube.com/c/Soup\n")
    assert export("--from", "list.csv", "-o", "out.jsonl").status == 0


def test_the_command_names_them_and_exits_with_0(playlist):
    status, said = export(playlist.url, "-o", "out.jsonl")
    assert (status, "commentsOff: " in said, "privateOne1: " in said) == (0, True, True)


def test_a_channels_part_of_the_list_is_complete_too(owner, playlist):
    batch = submit_batch(owner, [playlist])
    work_off()
    channel = batch.tasks_in_order().first().video.channel_id
    part = queue.submit_file(owner, batch, Conditions(), Part(channel=channel))
    work_off()
    assert about_of(part)["Status"] == "complete"


@pytest.mark.parametrize(("named", "is_partial"), [("privateOne1", True), ("commentsOff", False)])
def test_a_video_that_was_named_and_not_found_is_missing(owner, playlist, named, is_partial):
    batch = submit_batch(owner, [playlist, Link(Kind.VIDEO, named)])
    work_off()
    assert (reloaded(batch).is_partial, queue.may_retry(reloaded(batch))) == (is_partial, False)


def test_a_batch_in_which_no_video_has_anything_to_give_writes_no_empty_file(api, owner):
    api.add(FakePlaylist(PLAYLIST.value, [FakeVideo("commentsOff", 3, comments_off=True)]))
    batch = submit_batch(owner, [PLAYLIST])
    work_off()
    batch = reloaded(batch)
    assert (batch.status, batch.has_file, queue.may_retry(batch)) == ("FAILED", False, False)


def test_a_watch_is_not_partial_for_them_at_any_check(owner, playlist):
    watch = queue.add_watch(owner, [playlist]).watch
    for _ in range(2):
        work_off()
        assert (reloaded(watch.task).status, reloaded(watch.task).reason) == ("SUCCESS", "")
        queue.check_now(reloaded(watch))


def test_a_record_without_codes_still_opens(client, urls):
    batch = finished(client, *urls)
    all_batches().update(left_out=[[TYPO, "An older sentence."]])
    assert f"Left out {TYPO}: An older sentence." in client.get(batch.get_absolute_url()).text
