"""The file has exactly the rows that the page shows."""

from datetime import timedelta

import pytest
from django.urls import resolve, reverse

from downloads.models import DownloadTask, QuotaUse
from tests.helpers import add_video, exported, ids_of, reloaded, rows_of, true_ids, work_off

from .pages import all_shown, comment, export_fields, live_in, shown, stored_task, visit

MINUTE = "%Y-%m-%dT%H:%M"


def export_these(client, task, **params):
    fields = export_fields(visit(client, task, **params)) | {"format": "jsonl"}
    response = client.post(reverse("task-export", args=[task.pk]), fields)
    work_off()
    return DownloadTask.objects.get(pk=resolve(response.url).kwargs["pk"])


def filters_for(video):
    single = [
        {"search": "抽奖"},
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
        assert sorted(ids_of(export_these(client, task, **params))) == sorted(on_page), params
    assert list(QuotaUse.objects.values_list("units")) == spent


def test_the_file_is_in_the_zone_and_order_of_the_page(api, client, owner):
    live_in(owner, "Asia/Shanghai")
    times = {"a": "16:29:59", "b": "16:30:00", "c": "16:30:59", "d": "16:31:00"}
    task = stored_task(owner, *(comment(id, at=f"2024-03-09T{at}") for id, at in times.items()))
    minute = "2024-03-10T00:30"
    made = export_these(client, task, start=minute, until=minute, sort="oldest")
    assert made.stored_only
    assert ids_of(made) == shown(visit(client, made)) == ["b", "c"]
    assert rows_of(made)[0]["published_at"] == "2024-03-10T00:30:00+08:00"
    assert ids_of(export_these(client, made)) == ["b", "c"]


@pytest.mark.parametrize("fields", [{}, {"format": "exe"}, {"format": "csv", "until": "soon"}])
def test_bad_options_queue_nothing(client, owner, fields):
    task = stored_task(owner, comment("a"))
    response = client.post(reverse("task-export", args=[task.pk]), fields, follow=True)
    assert "cannot be made with these options" in response.text
    assert DownloadTask.objects.count() == 1


def test_nothing_is_exported_past_the_expiry_date(client, owner):
    task = stored_task(owner, comment("a"))
    task.snapshot.started_at -= timedelta(days=30)
    task.snapshot.save()
    response = client.post(reverse("task-export", args=[task.pk]), {"format": "csv"}, follow=True)
    assert "no stored comments" in response.text
    assert list(DownloadTask.objects.all()) == [reloaded(task)]
