"""A check's outcome, as the page, the list, the API, the command and the mails tell it."""

import re
from dataclasses import replace

import lxml.html
import pytest

from downloads import queue
from downloads.links import Kind, Link
from downloads.models import Watch
from downloads.reasons import Reason
from tests.downloads.api.conftest import Script
from tests.downloads.comments.pages import visit
from tests.downloads.refreshing.steps import (
    CHANNEL,
    add_channel,
    checked,
    spending,
    thread_id,
    unseen,
    watching,
)
from tests.downloads.refreshing.test_notices import delivered
from tests.downloads.test_export_command import run
from tests.helpers import asks_for, work_off
from tests.standin import Fault

ONE_VIDEO = Link(Kind.VIDEO, "video000000")
MISTYPED = Link(Kind.HANDLE, "wacthed")


def part_of(page, id):
    element = lxml.html.fromstring(page).get_element_by_id(id)
    return element.xpath(".//@data-watch"), " ".join(element.text_content().split())


def turn(**changes):
    return lambda api, videos: api.add(replace(videos[0], **changes))


def fail(fault, resource):
    return lambda api, videos: (videos[0].post(), api.inject(fault, resource, times=None))


# The links, what befalls them, the outcome, its reason, and the command's exit status.
CASES = {
    "private": ([ONE_VIDEO], turn(private=True), "failing", Reason.VIDEO_NOT_FOUND, 0),
    "off": ([ONE_VIDEO], turn(comments_off=True), "failing", Reason.COMMENTS_DISABLED, 0),
    "closed": ([CHANNEL], fail(Fault.CHANNEL_CLOSED, "channels"), "failing", "channel_closed", 1),
    "refused": ([CHANNEL], fail(Fault.UNKNOWN_REASON, "videos"), "failing", Reason.API_ERROR, 1),
    "unread": (
        [ONE_VIDEO],
        fail(Fault.UNKNOWN_REASON, "commentThreads"),
        "failing",
        "api_error",
        1,
    ),
    "one private": ([CHANNEL], turn(private=True), "partial", Reason.VIDEOS_MISSING, 0),
    "one off": ([CHANNEL], turn(comments_off=True), "partial", Reason.VIDEOS_MISSING, 0),
    "mistyped": ([CHANNEL, MISTYPED], turn(), "partial", "list_unread", 0),
}


@pytest.mark.parametrize("case", CASES)
def test_every_front_tells_the_same(api, owner, signed_in, case):
    links, befall, outcome, reason, exit_status = CASES[case]
    videos, watch = add_channel(api, 2, threads=2), queue.add_watch(owner, links).watch
    work_off()
    befall(api, videos)

    status, said = run("watch", "check")

    state = Script(owner).get(f"/watches/{watch.pk}")
    assert (state["reason"] or {}).get("code") == reason
    assert (state["outcome"], status) == (outcome, exit_status)
    sentence, client = Reason(reason).label, signed_in(owner)
    for address, id in [(watch, "state"), ("/watches/", "watch-list"), ("/", "watch-list")]:
        badges, text = part_of(visit(client, address), id)
        assert (badges, str(sentence) in text, "Nothing new" in text) == ([outcome], True, False)
    assert (f"{sentence} " in said, f"[{reason}]" in said) == (True, True)
    assert f"{outcome} [{reason}]" in run("watch", "list").said
    assert "0 new" not in said
    assert not part_of(visit(client, watch), "what-changed")[1].endswith(" 0")


def test_a_video_that_never_had_public_comments_is_no_trouble(api, owner):
    videos = add_channel(api, threads=2)
    api.add(replace(videos[0], private=True), replace(videos[1], comments_off=True))
    state = Script(owner).get(f"/watches/{checked(watching(owner)).pk}")
    assert (state["outcome"], state["reason"]) == ("ok", None)


def test_a_video_that_was_never_read_is_not_said_to_have_no_comments(api, owner, signed_in):
    assert "No comments could be read" in visit(signed_in(owner), watching(owner, ONE_VIDEO))


def test_a_cancelled_check_is_not_green(api, owner, signed_in):
    add_channel(api, 1, threads=2)
    watch = queue.add_watch(owner, [CHANNEL]).watch
    queue.cancel(watch.task)
    badges, text = part_of(visit(signed_in(owner), "/watches/"), "watch-list")
    assert (badges, "was cancelled" in text) == (["failing"], True)


def test_a_link_that_was_left_out_stays_on_record_until_it_is_added_without(api, owner, signed_in):
    add_channel(api, 1, threads=2)
    script, cut = Script(owner), "https://youtu.be/short"
    added = script.expect(201, "post", "/watches", {"links": ["@watched", cut, "@wacthed"]})
    work_off()
    assert [each["text"] for each in script.get(added["url"])["left_out"]] == [cut, MISTYPED.url]
    assert cut in visit(signed_in(owner), added["page_url"])

    added = script.expect(201, "post", "/watches", {"links": ["@watched", cut]})
    work_off()
    assert script.get(added["url"])["reason"]["code"] == Reason.LINKS_LEFT_OUT
    script.expect(200, "post", "/watches", {"links": ["@watched"]})
    checked(Watch.objects.get(pk=added["id"]))
    assert script.get(added["url"])["outcome"] == "ok"


def test_removals_and_edits_are_news(api, owner, signed_in):
    [video], client = add_channel(api, 1), signed_in(owner)
    watch = watching(owner)
    video.remove(thread_id(video, 2))
    checked(watch)
    text = part_of(visit(client, "/watches/"), "watch-list")[1]
    assert ("1 removed" in text, "Nothing new" in text) == (True, False)

    posted = video.post()
    checked(watch)
    for text in ("once", "twice"):
        video.edit(thread_id(video, 3), text), video.edit(posted.id, text), video.post()
        checked(watch)
    assert "3 new comments · 1 edited · 1 removed" in part_of(visit(client, "/"), "watch-list")[1]
    counts = Script(owner).get(f"/watches/{watch.pk}")["unseen"]
    assert counts == {"new": 3, "edited": 1, "removed": 1}


@pytest.mark.parametrize("case", ["private", "closed", "refused"])
def test_one_that_keeps_failing_is_mailed_once_until_it_has_worked_again(
    api,
    smtp,
    subscribe,
    owner,
    case,
):
    links, befall, _, reason, _ = CASES[case]
    subscribe(owner)
    videos, watch = add_channel(api, 1, threads=2), watching(owner, links[0])
    for _ in range(2):
        befall(api, videos)
        counts = []
        for _ in range(4):
            checked(watch)
            mails = [each for each in delivered(smtp) if "keeps failing" in each["Subject"]]
            assert all(str(Reason(reason).label) in each.get_content() for each in mails)
            counts.append(len(mails))
        assert counts == [0, 1, 0, 0]
        api.clear_faults(), api.add(videos[0])
        checked(watch)


def test_a_digest_says_what_was_not_checked(api, smtp, subscribe, owner):
    subscribe(owner)
    videos, watch = add_channel(api, 2, threads=2), watching(owner)
    api.add(replace(videos[0], private=True)), videos[1].post()
    checked(watch)
    [mail] = delivered(smtp)
    assert re.search("New comments: 1.*videos are missing", mail.get_content(), re.DOTALL)


@pytest.mark.parametrize("has_count", [True, False])
def test_comments_that_are_turned_on_again_are_found_at_the_next_check(api, owner, has_count):
    [video] = add_channel(api, 1, threads=2)
    api.add(replace(video, count_absent=not has_count))
    api.inject(Fault.COMMENTS_DISABLED, "commentThreads", times=None)
    watch = checked(watching(owner, CHANNEL if has_count else ONE_VIDEO))
    api.clear_faults()
    assert unseen(checked(watch)) == (video.comment_count, 0, 0)
    with spending(api) as spent:
        assert checked(watch).task.reason == ""
    assert spent.units == (3 if has_count else 1)


def test_comments_that_were_off_for_a_while_bring_only_what_is_new(api, owner):
    [video] = add_channel(api, 1, threads=2)
    watch = watching(owner)
    api.add(replace(video, comments_off=True))
    checked(watch), checked(watch)
    api.add(video), video.post()
    assert (unseen(checked(watch)), checked(watch).task.reason) == ((1, 0, 0), "")


@pytest.mark.parametrize(("private", "outcome"), [(True, "partial"), (False, "ok")])
def test_a_video_that_leaves_its_list_is_missing_if_it_is_no_longer_public(
    api, owner, private, outcome
):
    videos = add_channel(api, threads=2)
    watch = watching(owner)
    api.add(replace(gone := videos.pop(), private=private))
    for _ in range(2):
        with spending(api) as spent:
            assert checked(watch).outcome == outcome
        assert spent.units == 3
    videos.append(gone), api.add(gone)
    assert (checked(watch).outcome, unseen(watch)) == ("ok", (0, 0, 0))


def test_a_private_video_that_left_its_list_goes_with_its_copy(api, owner, travel):
    videos = add_channel(api, 2, threads=2)
    watch = watching(owner)
    api.add(replace(videos.pop(), private=True))
    for _ in range(2):
        travel(days=16), checked(watch)
    assert (checked(watch).outcome, watch.videos.count()) == ("ok", 1)


def test_what_a_partial_check_did_not_find_is_unknown(api, smtp, subscribe, owner):
    client, videos = subscribe(owner), add_channel(api, 2, threads=2)
    watch = watching(owner)
    videos[0].post(), videos[1].remove(thread_id(videos[1], 0))
    first = asks_for(videoId=videos[0].id)
    api.inject(Fault.UNKNOWN_REASON, "commentThreads", times=None, when=first)
    assert "new unknown, edited unknown, " in run("watch", "check").said
    assert "New comments: unknown" in delivered(smtp)[0].get_content()
    assert part_of(visit(client, watch), "only-new")[1] == "New unknown"
