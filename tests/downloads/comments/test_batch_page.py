"""A batch's page: its comments as one body, and its list of videos."""

import re
from dataclasses import replace

import lxml.html
import pytest

from downloads import queue
from downloads.demo.standin import FakeVideo
from downloads.links import Kind, Link
from downloads.video_tables import table
from tests.downloads.queue.batches import PLAYLIST, all_ids, links_to, make_videos, submit_batch
from tests.helpers import all_batches, ids_of, reloaded, run_one_slice, true_ids, work_off

from .pages import (
    all_shown,
    charted,
    export_from,
    export_these,
    links,
    press_export,
    shown,
    visit,
    walk,
)

VIDEOS = [
    replace(video, threads=threads, texts=[f"about {topic}", "how?", "nice"])
    for video, threads, topic in zip(
        make_videos(3), (6, 9, 3), ("cats", "dogs", "cats"), strict=True
    )
]
CLOSED = FakeVideo("closedVideo", 0, title="Über <b>", comments_off=True)


@pytest.fixture
def batch(api, owner):
    batch = submit_batch(owner, links_to(api, [*VIDEOS, CLOSED]))
    work_off()
    return reloaded(batch)


def threads_of(videos):
    return [thread.comment for video in videos for thread in video.truth()]


def listed(page):
    return re.findall(r'<tr id="video-([^"]+)"', page)


@pytest.mark.parametrize("sort", ["time", "oldest", "likes"])
def test_it_pages_through_all_videos_in_one_order(client, batch, short_pages, sort):
    threads = sorted(
        threads_of(VIDEOS), key=lambda c: (sort == "likes" and c.likes, c.published_at)
    )
    found = all_shown(client, batch, sort=sort)
    assert sorted(found) == sorted(all_ids(VIDEOS))
    assert [id for id in found if "." not in id] == [c.id for c in threads][
        :: 1 if sort == "oldest" else -1
    ]


def test_a_search_its_chart_and_its_file_agree(client, batch):
    page = visit(client, batch, q="cats")
    cats = [each.id for each in threads_of(VIDEOS) if "cats" in each.text]
    assert shown(page) == ids_of(export_these(client, page)) == cats
    assert charted(client, page) == len(cats) == 3


def test_each_comment_names_its_video_and_links_to_it(client, batch):
    page = lxml.html.fromstring(visit(client, batch, q="how"))
    for video in VIDEOS:
        [comment] = page.xpath("//*[@data-comment=$id]", id=threads_of([video])[1].id)
        assert comment.find_class("from")[0].text_content() == video.title
        assert f"v={video.id}&lc=" in comment.find_class("original")[0].get("href")


def test_one_comment_an_author_goes_across_videos_in_the_file_too(client, batch):
    page = visit(client, batch, one_per_author="on", top_level_only="on")
    authors = {each.author for each in threads_of(VIDEOS)}
    assert len(shown(page)) == len(authors) < len(threads_of(VIDEOS))
    assert sorted(ids_of(export_these(client, page))) == sorted(shown(page))


def test_a_video_narrows_the_page_and_its_file_and_keeps_the_search(client, batch):
    [address] = links(visit(client, batch, q="how"), f'id="only-{VIDEOS[1].id}"')
    page = visit(client, address)
    questions = [each.id for each in threads_of(VIDEOS[1:2]) if each.text == "how?"]
    file = export_these(client, page)
    assert shown(page) == ids_of(file) == questions
    assert (file.name, file.is_partial) == (VIDEOS[1].title, False)
    assert listed(visit(client, file)) == [VIDEOS[1].id]
    assert len(shown(visit(client, links(page, 'id="all-videos"')[0]))) == 6
    cleared = visit(client, links(page, 'id="clear-filters"')[0])
    assert set(shown(cleared)) <= set(true_ids(VIDEOS[1]))


def test_a_video_that_it_lacks_gives_nothing_and_no_file(client, batch):
    assert "no such video" in visit(client, batch, video="\0other")
    client.post(f"{batch.get_absolute_url()}export/", {"video": "other", "format": "csv"})
    assert all_batches().count() == 1


def test_a_thread_opens_only_from_the_batch_that_holds_it(api, client, owner, batch):
    other = submit_batch(owner, links_to(api, [FakeVideo(f"otherVideo{n}") for n in (1, 2)]))
    work_off()
    thread = batch.tasks_in_order()[0].snapshot.comments.filter(parent_id="").first()
    statuses = [client.get(f"{b.get_absolute_url()}threads/{thread.pk}/") for b in (batch, other)]
    assert [each.status_code for each in statuses] == [200, 404]


@pytest.mark.usefixtures("one_video_a_slice")
def test_comments_show_as_they_arrive_and_a_file_holds_what_the_page_did(api, client, owner):
    batch = submit_batch(owner, links_to(api, VIDEOS))
    assert "They will appear here" in visit(client, batch)
    run_one_slice(), run_one_slice()
    page, refresh = visit(client, batch), f"{batch.get_absolute_url()}comments/"
    seen = {"seen": VIDEOS[0].comment_count}
    assert ("More are on their way" in page, client.get(refresh, seen).status_code) == (True, 204)
    offer = press_export(client, page)
    run_one_slice()
    assert threads_of(VIDEOS[1:])[0].id in shown(visit(client, refresh, **seen))
    file = export_from(client, offer)
    assert (ids_of(file), file.is_partial) == (true_ids(VIDEOS[0]), True)


@pytest.mark.parametrize(
    "lacking", [PLAYLIST, Link(Kind.VIDEO, "privateVid1")], ids=["list", "video"]
)
def test_a_channels_file_is_partial_if_what_is_lacking_may_be_its_own(api, client, owner, lacking):
    batch = submit_batch(owner, [*links_to(api, VIDEOS[:1]), lacking])
    work_off()
    of_channel = export_these(client, visit(client, batch, channel=VIDEOS[0].channel_id))
    of_video = export_these(client, visit(client, batch, video=VIDEOS[0].id))
    assert (of_channel.is_partial, of_video.is_partial) == (True, False)
    assert (of_channel.name, ids_of(of_channel)) == (VIDEOS[0].channel_title, ids_of(of_video))


def test_the_list_has_each_videos_own_figures(client, batch):
    page = lxml.html.fromstring(visit(client, batch))

    def cells(video):
        row = page.get_element_by_id(f"video-{video.id}")
        return [" ".join(cell.text_content().split()) for cell in row]

    video = VIDEOS[1]
    date, count = f"{video.published_at:%Y-%m-%d}", str(video.comment_count)
    assert cells(video) == [video.title, date, "2,790", count, "Success"]
    assert cells(CLOSED)[::4] == ["Über <b>", "Failed Comments are turned off for this video."]


def test_the_list_is_sorted_searched_and_paged(client, batch, monkeypatch):
    first, second, third, closed = (each.id for each in (*VIDEOS, CLOSED))
    orders = {
        "": [first, second, third, closed],
        "nonsense": [first, second, third, closed],
        "-views": [second, first, third, closed],
        "date": [third, second, first, closed],
        "title": [closed, first, second, third],
        "outcome": [closed, first, second, third],
    }
    assert {sort: listed(visit(client, batch, video_sort=sort)) for sort in orders} == orders
    assert listed(visit(client, batch, video_sort="comments"))[-1] == closed, "it has no count"
    assert listed(visit(client, batch, video_q="uber OR 000001")) == [second, closed]
    assert "quotation mark is not closed" in visit(client, batch, video_q='"')

    monkeypatch.setattr(table, "VIDEOS_PER_PAGE", 2)
    page = visit(client, batch, video_sort="-views", video_q="video -uber", q="absent")
    assert [listed(each) for each in walk(client, page)] == [[second, first], [third]]


def test_more_videos_cost_no_more_queries(api, client, owner, django_assert_max_num_queries):
    batch = submit_batch(owner, links_to(api, make_videos(45, threads=3)))
    work_off()
    visit(client, batch)  # The first visit makes the person's codebook.
    for work in (batch, queue.submit_file(owner, batch, batch.conditions)):
        with django_assert_max_num_queries(36):
            assert len(listed(visit(client, work))) == 45
