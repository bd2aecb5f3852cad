"""The file has exactly the rows that the page shows."""

import re
from datetime import timedelta

import lxml.html
import pytest
from django.urls import reverse

from downloads.exports import contents
from downloads.models import Comment, DownloadTask, QuotaUse
from tests.downloads.queue.batches import PLAYLIST, links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    exported,
    ids_of,
    reloaded,
    rows_of,
    run_one_slice,
    submit,
    true_ids,
    work_off,
)

from .pages import (
    all_shown,
    charted,
    comment,
    export_from,
    export_these,
    links,
    live_in,
    press_export,
    shown,
    stored_task,
    visit,
)

MINUTE = "%Y-%m-%dT%H:%M"


def export_with(client, task, **params):
    return export_these(client, visit(client, task, **params))


def filters_for(video):
    single = [
        {"q": "抽奖"},
        {"author": video.thread(2).comment.author},
        {"start": f"{video.thread(4).comment.published_at:{MINUTE}}"},
        {"until": f"{video.thread(3).comment.published_at:{MINUTE}}"},
        {"least_likes": 1, "sort": "likes"},
        {"top_level_only": "on"},
        {"one_per_author": "on", "sort": "oldest"},
        {"without_uploader": "on"},
    ]
    mixes = [(0, 3, 5, 6, 7), (0, 6), (2, 4, 7)]
    return single + [{k: v for i in mix for k, v in single[i].items()} for mix in mixes]


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["none", "newest", "since", "replies"])
def test_file_and_page_agree(api, client, owner, limit):
    texts = {"texts": ["参加抽奖", "hello"], "reply_texts": ["抽奖!", "thanks"]}
    video = add_video(api, 20, replies=lambda index: index % 6, pinned=True, **texts)
    whole = exported(owner, video)
    since = video.thread(11).comment.published_at
    limits = {"newest": {"newest": 12}, "since": {"since": since}, "replies": {"replies": False}}
    task = exported(owner, video, **limits.get(limit, {}))
    assert task.snapshot == whole.snapshot
    spent = list(QuotaUse.objects.values_list("units"))

    in_scope = ids_of(task)
    assert (in_scope == true_ids(video)) == (limit == "none")
    for params in [{}, *filters_for(video)]:
        on_page = all_shown(client, task, **params)
        assert on_page, params
        assert set(on_page) <= set(in_scope), params
        assert charted(client, visit(client, task, **params)) == len(on_page), params
        assert sorted(ids_of(export_with(client, task, **params))) == sorted(on_page), params
    assert list(QuotaUse.objects.values_list("units")) == spent


def test_a_filtered_list_by_likes_gives_a_file_in_its_order(api, client, owner, monkeypatch):
    monkeypatch.setattr(contents, "THREADS_PER_CHUNK", 2)
    task = stored_task(
        owner,
        [comment("a", likes=1), comment("a1", likes=9), comment("a2", "other", likes=8)],
        [comment("b", likes=5), comment("b1", likes=3), comment("b2")],
    )
    by_likes = {"q": "text", "sort": "likes"}
    on_page = all_shown(client, task, **by_likes)
    assert ids_of(export_with(client, task, **by_likes)) == on_page == ["a1", "b", "b1", "a", "b2"]
    assert ids_of(export_with(client, task, q="text")) == ["b", "b1", "b2", "a", "a1"]


@pytest.mark.parametrize("params", [{}, {"least_likes": 1}], ids=str)
def test_page_count_chart_and_file_agree_while_comments_arrive(
    api, client, owner, settings, params
):
    settings.QUEUE_SLICE_SECONDS = 0
    task = submit(owner, add_video(api, 250, replies=lambda _: 0))
    run_one_slice()
    page, on_page = visit(client, task, **params), all_shown(client, task, **params)
    offer, in_chart = press_export(client, page), charted(client, page)
    work_off()
    made = export_from(client, offer)
    assert f"will hold {len(on_page)} comments" in offer
    assert "marked partial, since more comments are on their way" in offer
    assert f"<strong>{len(on_page)} " in page
    assert in_chart == len(on_page) < len(all_shown(client, task, **params))
    assert (ids_of(made), made.reason) == (on_page, "unfinished")


def test_the_page_of_a_so_far_file_keeps_its_rows_and_links_to_the_task(
    api, client, owner, settings
):
    settings.QUEUE_SLICE_SECONDS = 0
    task = submit(owner, add_video(api, 350, replies=lambda index: index == 3))
    run_one_slice()
    address = client.post(reverse("download-export", args=[task.key])).url
    so_far = run_one_slice()
    run_one_slice()
    page = visit(client, address)
    assert all_shown(client, address) == ids_of(so_far) == ids_of(export_with(client, so_far))
    assert (charted(client, page), so_far.row_count) == (101, 101)
    assert re.search(r"100 threads</strong>[ \n]+· 1 reply", page)
    assert links(page, 'id="source"') == [task.get_absolute_url()]
    assert "Open the download that goes on" in page


def test_the_file_is_in_the_zone_and_order_of_the_page(api, client, owner):
    live_in(owner, "Asia/Shanghai")
    times = {"a": "16:29:59", "b": "16:30:00", "c": "16:30:59", "d": "16:31:00"}
    task = stored_task(owner, *(comment(id, at=f"2024-03-09T{at}") for id, at in times.items()))
    minute = "2024-03-10T00:30"
    made = export_with(client, task, start=minute, until=minute, sort="oldest")
    assert made.stored_only
    assert ids_of(made) == shown(visit(client, made)) == ["b", "c"]
    assert rows_of(made)[0]["published_at"] == "2024-03-10T00:30:00+08:00"
    assert ids_of(export_with(client, made)) == ["b", "c"]


@pytest.mark.parametrize(
    "fields", [{"order": "best"}, {"format": "exe"}, {"format": "csv", "until": "soon"}]
)
def test_bad_options_queue_nothing(client, owner, fields):
    task = stored_task(owner, comment("a"))
    response = client.post(reverse("download-export", args=[task.key]), fields, follow=True)
    assert "cannot be made with these options" in response.text
    assert DownloadTask.objects.count() == 1


def test_nothing_is_exported_past_the_expiry_date(client, owner):
    task = stored_task(owner, comment("a"))
    task.snapshot.started_at -= timedelta(days=30)
    task.snapshot.save()
    response = client.post(
        reverse("download-export", args=[task.key]), {"format": "csv"}, follow=True
    )
    assert "no stored comments" in response.text
    assert list(DownloadTask.objects.all()) == [reloaded(task)]


def test_the_period_is_the_pages_although_the_zone_has_changed_since(api, client, owner):
    task = stored_task(owner, comment("a", at="2024-03-09T04:00"), comment("b"))
    page = visit(client, task, start="2024-03-09T11:00")
    live_in(owner, "Asia/Shanghai")
    made = export_these(client, page)
    assert (shown(page), ids_of(made), charted(client, page)) == (["b"], ["b"], 1)
    assert made.conditions.time_zone == "UTC"


def test_the_released_fields_of_an_export_can_all_be_posted(api, client, owner):
    task = stored_task(owner, comment("a"), comment("b"), comment("c", "other"))
    fields = {"format": "jsonl", "q": "text", "up_to": Comment.objects.get(comment_id="a").pk}
    client.post(reverse("download-export", args=[task.key]), fields)
    assert ids_of(run_one_slice()) == ["a"]


def promised(page):
    return " ".join(lxml.html.fromstring(page).get_element_by_id("contents").text_content().split())


def test_export_says_how_many_comments_which_and_as_of_when(api, client, owner):
    task = stored_task(owner, [comment("a", "cats"), comment("a1")], comment("b", "cats"))
    began = f"Comments up to {task.snapshot.started_at:%Y-%m-%d %H:%M} It will be complete."
    whole, some = (press_export(client, visit(client, task, q=q)) for q in ("", "cats"))
    assert promised(whole) == f"The file will hold 3 comments. No filter leaves any out. {began}"
    assert promised(some) == (
        f"The file will hold 2 comments. Limited to: text matches cats {began}"
    )
    assert DownloadTask.objects.count() == 1


def test_export_is_partial_exactly_when_it_says_so(api, client, owner):
    videos = make_videos(2)
    batch = submit_batch(owner, [*links_to(api, videos), PLAYLIST])  # The list does not exist.
    work_off()
    for params, is_partial in [({}, True), ({"video": videos[0].id}, False)]:
        offer = press_export(client, visit(client, batch, **params))
        made = export_from(client, offer)
        assert ("marked partial" in offer, made.is_partial) == (is_partial, is_partial)
        assert f"will hold {made.row_count} comments" in offer


def test_a_download_without_comments_is_exported_too(api, client, owner):
    task = exported(owner, add_video(api, 0), format="csv")
    [address] = links(visit(client, task), 'id="export"')
    offer = visit(client, address)
    assert "will hold 0 comments" in offer
    made = export_from(client, offer)
    assert (made.conditions.format, made.has_file, made.row_count) == ("jsonl", True, 0)
