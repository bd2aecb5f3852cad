"""The forms that make and steer downloads. Each field is posted, and must have its effect."""

import re
from io import BytesIO

import pytest

from downloads.models import DownloadTask
from tests.helpers import all_batches, ids_in, video_tasks, work_off
from tests.releases.names.member import CHANNEL, LINK, OTHER_LINK, VIDEO

THREADS = list(VIDEO.truth())
COMMENTS = [each for thread in THREADS for each in (thread.comment, *thread.replies)]
AUTHOR = THREADS[0].comment.author_channel_id
MINUTE = THREADS[5].comment.published_at.replace(second=0)
MINUTE_TEXT = f"{MINUTE:%Y-%m-%dT%H:%M}"
EARLIEST_BY_AUTHOR = {
    each.author_channel_id: each
    for each in sorted(COMMENTS, key=lambda each: each.published_at, reverse=True)
}

# Each field, a value, and the comments that it keeps.
FILTERS = {
    "q": ("TWO", lambda each: "two" in each.text.lower()),
    "author": (AUTHOR, lambda each: each.author_channel_id == AUTHOR),
    "least_likes": (1, lambda each: each.likes >= 1),
    "start": (MINUTE_TEXT, lambda each: each.published_at >= MINUTE),
    "until": (MINUTE_TEXT, lambda each: each.published_at.replace(second=0) <= MINUTE),
    "top_level_only": ("on", lambda each: not each.parent_id),
    "one_per_author": ("on", lambda each: each in EARLIEST_BY_AUTHOR.values()),
    "without_uploader": ("on", lambda each: each.author_channel_id != VIDEO.channel_id),
}
# The two kinds of download, by the word in their addresses.
KINDS = {"tasks": (video_tasks, OTHER_LINK), "batches": (all_batches, CHANNEL)}
ADMIN_PAGES = {"tasks": "downloadtask", "batches": "batch"}


def test_the_link_box_takes_its_options(member):
    def ids(**fields):
        return member.ids(member.finish("/", links=LINK, format="jsonl", **fields))

    assert ids(order="time") == ids_in(THREADS)
    assert ids(order="oldest") == ids_in(THREADS[::-1])
    assert ids(order="relevance") == ids_in(THREADS[place] for place in VIDEO.most_relevant)
    assert ids(order="likes") == ids_in(sorted(THREADS, key=lambda each: -each.comment.likes))
    assert ids(newest=2) == ids_in(THREADS[:2])
    assert ids(no_replies="on") == [thread.comment.id for thread in THREADS]
    assert ids(since="2025-06-01") == ids_in(THREADS[:2])


def test_the_link_box_takes_a_file_and_newest_videos(member):
    file = BytesIO(CHANNEL.encode())
    file.name = "links.txt"
    page = member.finish("/", file=file, newest_videos=1, format="jsonl")
    assert member.ids(page) == ids_in(THREADS)


def test_a_recent_copy_is_offered_and_fresh_declines_it(member, api):
    def offer(link):
        return member.browser.post("/copy-choice/", {"links": link}).text

    assert ("<time" in offer(LINK), "<time" in offer(OTHER_LINK)) == (True, False)
    member.finish("/", links=LINK, format="csv")
    assert api.count("commentThreads") == 1
    member.finish("/", links=LINK, format="csv", fresh="on")
    assert api.count("commentThreads") == 2


def test_each_filter_narrows_the_page_and_its_export(member):
    for name, (value, keeps) in FILTERS.items():
        kept = [each.id for each in COMMENTS if keeps(each)]
        assert 0 < len(kept) < len(COMMENTS), name
        page = member.finish(f"{member.page}export/", format="jsonl", **{name: value})
        assert member.ids(page) == kept, name
        text = member.text(member.page, **{name: value})
        assert re.search(rf"\b{len(kept)} comments? match", text), name


def test_sort_orders_the_page_and_its_export(member):
    text = member.text(member.page, sort="oldest")
    assert text.index(THREADS[-1].comment.id) < text.index(THREADS[0].comment.id)
    page = member.finish(f"{member.page}export/", format="jsonl", sort="oldest")
    assert member.ids(page) == ids_in(THREADS[::-1])


@pytest.mark.parametrize("kind", KINDS)
def test_its_owner_cancels_and_retries(member, kind):
    rows, link = KINDS[kind]
    page = member.post("/", links=link)
    for action, status in [("cancel", "CANCEL"), ("retry", "WAITING")]:
        member.post(f"{page}{action}/")
        assert rows().latest("pk").status == status


@pytest.mark.parametrize("kind", KINDS)
def test_the_admin_cancels_retries_and_expires(member, staff, signed_in, kind):
    rows, link = KINDS[kind]
    member.post("/", links=link)
    work, admin = rows().latest("pk"), signed_in(staff)
    for action, status in [("cancel", "CANCEL"), ("retry", "WAITING"), ("expire", "EXPIRED")]:
        fields = {"action": action, "_selected_action": work.pk}
        admin.post(f"/admin/downloads/{ADMIN_PAGES[kind]}/", fields)
        assert rows().get(pk=work.pk).status == status


def test_the_admin_pauses_and_resumes(member, staff, signed_in):
    admin = signed_in(staff)
    admin.post("/admin/downloads/downloadtask/pause/")
    member.finish("/", links=OTHER_LINK)
    assert DownloadTask.objects.latest("pk").status == "WAITING"
    admin.post("/admin/downloads/downloadtask/resume/")
    work_off()
    assert DownloadTask.objects.latest("pk").status == "SUCCESS"
