"""Whichever pages are spoiled, a file is whole, is marked partial or counts what it lacks."""

import os
import random
from zlib import crc32

import pytest

from downloads.demo.standin import FakeChannel, FakeVideo
from downloads.demo.standin.messages import json_response
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions
from downloads.queue import submit_file
from downloads.slices import probing
from tests.helpers import reloaded, sheets_of, submit_links, true_ids, work_off
from tests.standin import Fault

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("TEST_SEEDS", 40)))
RESOURCES = {"commentThreads": 4, "comments": 4, "videos": 1, "playlistItems": 2, "channels": 1}
NO_ITEMS = json_response({"items": []})
EMPTYING = [Fault.EMPTY_LIST, Fault.LOST_PAGE, Fault.GAP_PAGE, NO_ITEMS]
# Nothing in such a page shows that it lacks something.
CUTTING = [Fault.THINNED_PAGE, Fault.CUT_PAGE]
REFUSING = [
    Fault.COMMENT_NOT_FOUND,
    Fault.VIDEO_NOT_FOUND,
    Fault.PLAYLIST_NOT_FOUND,
    Fault.MEMBERS_ONLY,
    Fault.INVALID_TOKEN,
    Fault.PROCESSING_FAILURE,
    Fault.SERVER_ERROR,
    Fault.UNKNOWN_REASON,
]
SAYING_IT_IS_GONE = [NO_ITEMS, Fault.COMMENT_NOT_FOUND]


def draw_video(dice, number, *, counted):
    threads = dice.choice([6, 100, 230])
    busy = {dice.randrange(threads): dice.choice([4, 18, 60, 230]) for _ in range(3)}
    return FakeVideo(
        f"video{number:06}",
        threads,
        replies=lambda index: busy.get(index, 0),
        count_absent=not counted and dice.random() < 0.3,
    )


def draw_faults(dice, resources):
    return [
        (dice.choice(dice.choice([EMPTYING, CUTTING, REFUSING])), resource)
        for resource in dice.choices(resources, map(RESOURCES.get, resources), k=dice.randint(1, 3))
    ]


def spoil(api, dice, fault, resource):
    """Either some pages for good, or a run of requests whatever they ask for."""
    if dice.random() < 0.5:
        salt = dice.random()
        api.inject(
            fault,
            resource,
            times=None,
            when=lambda request: crc32(f"{salt}{request.params}".encode()) % 2,
        )
    else:
        api.inject(fault, resource, after=dice.randrange(3), times=dice.choice([1, 3, 12, None]))


def file_of(work, api, travel):
    """An outage ends at last. Work that has failed gives what there is."""
    for attempt in range(60):
        work_off()
        if not reloaded(work).is_unfinished:
            break
        if attempt == 12:
            api.clear_faults()
        travel(minutes=20)
        probing.probe()
    work = reloaded(work)
    assert not work.is_unfinished
    if not work.has_file:
        work = submit_file(work.user, work, work.conditions)
        work_off()
    return reloaded(work)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_file_is_whole_or_says_what_it_lacks(api, owner, travel, settings, seed):
    dice = random.Random(seed)
    as_channel = seed % 2
    faults = draw_faults(dice, list(RESOURCES)[: None if as_channel else 3])
    on_threads = [fault for fault, resource in faults if resource == "commentThreads"]
    # Without a count, nothing at all would show such a cut.
    cuts_threads = any(fault in CUTTING for fault in on_threads)
    videos = [draw_video(dice, each, counted=cuts_threads) for each in range(1 + 2 * as_channel)]
    api.add(channel := FakeChannel(videos=videos))
    for fault, resource in faults:
        spoil(api, dice, fault, resource)
    settings.QUEUE_SLICE_SECONDS = dice.choice([0, 60])

    link = Link(Kind.CHANNEL, channel.id) if as_channel else Link(Kind.VIDEO, videos[0].id)
    work = file_of(submit_links(owner, [link], Conditions(format="xlsx")), api, travel)
    found, about = read(work)

    assert found <= {each for video in videos for each in true_ids(video)}
    assert about.get("Replies counted but not given", [0])[0] == lacking_replies(videos, found)
    complete = [video for video in videos if claims(about, video)[0] == "complete"]
    [not_listed] = about.get("Videos counted but not listed", [0])[:1]
    assert about["Status"][0] == ("partial" if work.is_partial else "complete")
    assert work.is_partial == (len(complete) + not_listed < len(videos))
    assert not not_listed or any((fault, "playlistItems") in faults for fault in CUTTING)
    for video in complete:
        if any(thread.comment.id not in found for thread in video.truth()):
            assert cuts_threads
            given = len(found.intersection(true_ids(video)))
            assert claims(about, video)[1:] == [given, video.comment_count]
        if any(is_far_short(thread, found) for thread in video.truth()):
            assert any(fault in SAYING_IT_IS_GONE for fault in on_threads)


def read(work):
    sheets = sheets_of(work.file.read())
    ids = [row[0] for row in sheets["Comments"][1:]]
    assert len(ids) == len(set(ids))
    return set(ids), {row[0]: row[1:] for row in sheets["About"]}


def claims(about, video):
    """The video's status, its rows and YouTube's count, as the About sheet gives them."""
    if "Videos" not in about:
        return [about[label][0] for label in ("Status", "Rows here", "YouTube's own count")]
    row = about.get(video.id, [None] * 3)
    return [row[2], *row[-2:]]


def lacking_replies(videos, found):
    threads = (each for video in videos for each in video.truth() if each.comment.id in found)
    return sum(reply.id not in found for thread in threads for reply in thread.replies)


def is_far_short(thread, found):
    replies = sum(reply.id in found for reply in thread.replies)
    return thread.comment.id in found and thread.reply_count > max(20, 2 * replies)
