"""Following `next` to its end takes work in proportion to the download, and changes no answer."""

from collections import Counter
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.cache import cache
from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext

from downloads.comments import mentions
from downloads.demo.standin import ChangingVideo
from downloads.exports import walks
from downloads.labels import codebooks
from downloads.models import DownloadTask, Memberships, Snapshot, Status
from downloads.models.conditions import Conditions
from downloads.search import blocks
from social import services
from social.models import Audience
from tests.downloads.comments.pages import arrive, comment, stored_task
from tests.downloads.refreshing.steps import thread_id
from tests.helpers import work_off

from .conftest import Script


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(walks, "ENTRIES_PER_CHUNK", 7)
    monkeypatch.setattr(blocks, "ROWS_PER_BLOCK", 5)


def thread(video, n):
    text = f"{'cat' if n % 3 else 'dog'} for somebody{video}x{n + 1} and somebody0x0"
    at = f"2024-03-{1 + n * 7 % 28:02}T12:00:00"
    return comment(f"c{video}-{n}", text, at, f"@somebody{video}x{n}", likes=n % 4)


def stored(owner, videos=1, threads=24, **conditions):
    tasks = [
        stored_task(
            owner, *(thread(v, n) for n in range(threads)), video_id=f"video{v:06}", **conditions
        )
        for v in range(videos)
    ]
    if videos == 1:
        return tasks[0]
    batch = DownloadTask.objects.create(
        user=owner,
        status=Status.SUCCESS,
        expanded=True,
        task_conditions=Conditions(**conditions).to_json(),
    )
    DownloadTask.objects.exclude(pk=batch.pk).filter(pk__gte=tasks[0].pk).update(batch=batch)
    return batch


def address(download, what="comments"):
    return f"/downloads/{download.key}/{what}"


def third_page(script, url, **params):
    """Return the address of the first page that takes no scan."""
    return script.get(script.get(url, limit=2, **params)["next"])["next"]


def cursor_in(url):
    return parse_qs(urlsplit(url).query)["cursor"][0]


def counted(script, url):
    """Return a page, and how many blocks, queries and rows of each model it took."""
    work = Counter()

    def note(sender, **_):
        work[sender.__name__] += 1

    post_init.connect(note)
    mentions._read_commenters.cache_clear()
    with (
        patch.object(blocks, "unpack", wraps=blocks.unpack) as unpack,
        CaptureQueriesContext(connection) as queries,
    ):
        page = script.get(url)
    post_init.disconnect(note)
    return page, work + Counter(blocks=unpack.call_count, queries=len(queries))


def walked(script, url, **params):
    """Return the pages, and the work of each after the first."""
    pages, work = [script.get(url, **params)], []
    while pages[-1]["next"]:
        page, took = counted(script, pages[-1]["next"])
        pages, work = [*pages, page], [*work, took]
    return pages, work


def items_of(pages):
    return [each for page in pages for each in page["items"]]


@pytest.mark.parametrize("videos", [1, 3])
@pytest.mark.parametrize(
    "params",
    [{}, {"sort": "oldest", "q": "cat"}, {"sort": "likes"}, {"sort": "likes", "sample": 20}],
    ids=str,
)
def test_pages_after_the_second_read_no_block_and_hold_the_same(script, owner, videos, params):
    url = address(stored(owner, videos))
    whole = script.get(url, limit=1000, **params)
    pages, work = walked(script, url, limit=3, **params)
    assert items_of(pages) == whole["items"]
    assert {(each["count"], each["is_partial"]) for each in pages} == {(whole["count"], False)}
    assert {each["blocks"] for each in work[1:]} == {0}


def test_youtubes_ranking_is_kept_too(script, owner):
    url = address(stored(owner))
    Snapshot.objects.update(relevance=True)
    pages, work = walked(script, url, limit=5, sort="relevance")
    assert [each["comment_id"] for each in items_of(pages)] == [f"c0-{n}" for n in range(24)]
    assert {each["blocks"] for each in work[1:]} == {0}


def test_pseudonyms_hide_the_commenters_of_other_pages_and_read_them_once(script, owner):
    url = address(stored(owner, 3, threads=8, pseudonyms_of=owner.pk))
    pages, work = walked(script, url, limit=2)
    assert items_of(pages) == script.get(url, limit=1000)["items"]
    assert "somebody0x0" not in str(pages)
    assert {each["blocks"] for each in work[2:]} == {0}


def test_a_later_page_takes_the_same_work_however_many_videos_there_are(script, owner):
    def work_of_a_page(videos):
        url = third_page(script, address(stored(owner, videos, 2, pseudonyms_of=owner.pk)))
        return counted(script, script.get(url)["next"])[1]

    assert work_of_a_page(12) == work_of_a_page(40)


def test_a_first_page_keeps_nothing_and_a_last_one_leaves_nothing(script, owner):
    url = address(stored(owner))
    with patch.object(walks, "cache", wraps=cache) as watched:
        script.get(url, limit=2)
        assert not watched.method_calls
        script.items(url, limit=2)
    written = {call.args[0] for call in watched.set.call_args_list}
    assert (len(written), cache.get_many(written)) == (4, {})
    assert not any(word in str(watched.set.call_args_list) for word in ("c0-", "somebody"))


def test_an_accounts_walks_take_only_so_many_entries(script, owner, monkeypatch):
    monkeypatch.setattr(walks, "SLOTS", 1)
    url = address(stored(owner))
    with patch.object(walks, "cache", wraps=cache) as watched:
        overwritten, _other = (third_page(script, url, sort=each) for each in ("time", "likes"))
    assert len({call.args[0] for call in watched.set.call_args_list}) == 4
    assert script.get(overwritten)["items"] == script.get(url, limit=6)["items"][4:]


@pytest.mark.parametrize("part", ["head", 0])
def test_a_lost_entry_costs_one_more_scan(script, owner, part):
    url = address(stored(owner))
    later = script.get(third_page(script, url, sort="likes"))["next"]
    cache.delete_many([f"walk:{owner.pk}:{slot}:{part}" for slot in range(walks.SLOTS)])
    page, work = counted(script, later)
    rest, later_work = walked(script, page["next"])
    assert items_of([page, *rest]) == script.get(url, sort="likes")["items"][6:]
    assert (work["blocks"], {each["blocks"] for each in later_work}) == (5, {0})


def test_while_the_cache_is_down_a_page_asks_it_once_and_sorts_nothing(script, owner):
    url = address(stored(owner))
    later = third_page(script, url)
    with (
        patch.object(walks, "cache") as down,
        patch("downloads.comments.matches.MatchPager.all_after") as sort,
    ):
        down.set.side_effect = down.get_many.side_effect = TimeoutError
        pages = list(script.pages(later))
    assert items_of(pages) == script.get(url)["items"][4:]
    assert (len(down.method_calls), sort.call_count) == (len(pages), 0)


def test_comments_that_arrive_meanwhile_cost_no_scan(script, owner):
    task = stored(owner)
    DownloadTask.objects.update(status=Status.WAITING)
    Snapshot.objects.update(finished_at=None)
    later = third_page(script, address(task))
    arrive(task, comment("late", at="2020-01-01T00:00:00"))
    pages, work = walked(script, later)
    assert (len(items_of(pages)), pages[-1]["count"], pages[-1]["is_partial"]) == (20, 24, True)
    assert {each["blocks"] for each in work} == {0}


@pytest.mark.parametrize("pseudonyms", [False, True])
def test_changes_keep_their_kinds_and_the_removed_come_last(api, script, pseudonyms):
    api.add(video := ChangingVideo("testVideo01", 20, replies=lambda index: 0))
    url = script.submit(video.id, pseudonyms=pseudonyms)["url"]
    work_off()
    for index in range(7):
        video.post(), video.remove(thread_id(video, index))
    video.edit(thread_id(video, 10), "other words")
    url = script.expect(202, "post", f"{url}/refresh")["comments_url"]
    work_off()
    whole = script.get(url, changes="any")["items"]
    assert [each["change"] for each in whole] == ["new"] * 7 + ["edited"] + ["removed"] * 7
    pages, work = walked(script, url, changes="any", limit=3)
    assert items_of(pages) == whole
    assert {each["blocks"] for each in work[2:]} == {0}
    cache.clear()
    assert script.get(pages[-2]["next"])["items"] == whole[-3:]


def test_a_video_that_was_stored_again_makes_a_kept_walk_stale(script, owner):
    batch = stored(owner, 2, threads=6)
    later = third_page(script, address(batch))
    again = stored_task(owner, comment("again"), video_id="video000001")
    batch.tasks.filter(video=again.video).update(snapshot=again.snapshot)
    assert script.refusal("get", later) == (409, "stale_cursor")


def test_a_check_makes_a_kept_walk_stale_whichever_video_it_replaced(api, script):
    videos = [ChangingVideo(f"testVideo0{n}", 8, replies=lambda index: 0) for n in range(2)]
    for each in videos:
        api.add(each)
    watch = script.expect(201, "post", "/watches", {"links": [each.id for each in videos]})
    work_off()
    Snapshot.objects.update(relevance=True)  # This order keeps each video's comments together.
    later = third_page(script, watch["comments_url"], sort="relevance")
    page, work = counted(script, later)
    assert work["blocks"] == 0
    next(each for each in videos if each.id != page["items"][0]["video_id"]).post()
    script.expect(202, "post", f"{watch['url']}/check")
    work_off()
    Snapshot.objects.update(relevance=True)
    assert script.refusal("get", later) == (409, "stale_cursor")


def test_a_cursor_opens_nothing_by_itself(script, owner, outsider):
    task, other = stored(owner), stored_task(owner, comment("a"), video_id="otherVideo1")
    services.share(task, Audience.EVERYONE)
    reader = Script(outsider)
    later = third_page(reader, address(task))
    cursor = cursor_in(third_page(script, address(task)))
    assert script.refusal("get", address(task), cursor=cursor, q="dog") == (409, "stale_cursor")
    assert script.refusal("get", address(other), cursor=cursor) == (409, "stale_cursor")
    beyond = f"{cursor.rpartition('-')[0]}-{10**17}"
    assert len(script.get(address(task), cursor=beyond)["items"]) == 20
    services.unshare(task)
    assert reader.refusal("get", later) == (404, "not_found")


def test_labels_are_walked_in_the_same_way_less_those_taken_off(script, owner):
    url = address(stored(owner), "labels")
    script.expect(200, "post", url, {"label": "Starred"}, q="cat")
    whole = script.get(url)["items"]
    pages, work = walked(script, url, limit=3)
    assert (items_of(pages), len(whole)) == (whole, 16)
    assert {each["blocks"] for each in work[1:]} == {0}
    later = third_page(script, url)
    taken_off = {"label": "Starred", "comment_ids": [whole[4]["comment_id"]], "remove": True}
    script.expect(200, "post", url, taken_off)
    assert script.items(later) == whole[5:]


def test_a_codebook_that_turns_blind_hides_a_colleagues_labels_at_once(script, owner, friend):
    task = stored(owner)
    services.share(task, Audience.EVERYONE)
    study = {"name": "Study", "labels": [{"name": "Pro"}], "members": [friend.username]}
    script.expect(201, "post", "/codebooks", study)
    Script(friend).expect(200, "post", address(task, "labels"), {"label": "Pro"})
    later = third_page(script, address(task), label="Pro")
    codebooks.change(owner, Memberships(owner.pk).codebook("Study").pk, is_blind=True)
    assert script.get(later)["items"] == []
