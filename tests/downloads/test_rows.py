"""My downloads has one row for the same links, with their refreshes and exports under it."""

import lxml.html
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads import queue
from downloads.models import DownloadTask
from downloads.models.excerpt import Part
from project import paging
from social import services
from social.models import Audience
from tests.downloads.comments.pages import links, visit, walk
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.helpers import add_video, exported, reloaded, work_off


@pytest.fixture
def client(owner, signed_in):
    return signed_in(owner)


@pytest.fixture(params=[1, 2], ids=["video", "batch"])
def first(request, api, owner):
    download = submit_batch(owner, links_to(api, make_videos(request.param)))
    work_off()
    return reloaded(download)


def refresh(download):
    new = queue.refresh(download).download
    work_off()
    return reloaded(new)


def export(download):
    file = queue.submit_file(download.user, download, download.conditions)
    work_off()
    return reloaded(file)


def listed(element):
    return element.xpath(".//a[starts-with(@id, 'open-')]/@href")


def rows(page):
    return [listed(row) for row in lxml.html.fromstring(page).xpath("//ul[@class='rows']/li")]


def history(page):
    return listed(lxml.html.fromstring(page).get_element_by_id("entries"))


def addresses(*downloads):
    return [each.get_absolute_url() for each in downloads]


def test_the_latest_fetch_leads_and_the_rest_are_under_it(api, client, owner, friend, first):
    other = exported(owner, add_video(api, id="otherVideo1"))
    submit_batch(friend, first.sources)
    again = refresh(first)
    file = export(first)
    for address in ("/", "/tasks/", "/batches/"):
        assert rows(visit(client, address)) == [addresses(again, file, first), addresses(other)]
    for download in (first, again, file):
        assert history(visit(client, download)) == addresses(file, again, first)
    assert 'id="history"' not in visit(client, other)


def test_going_back_and_pressing_export_again_gives_the_same_file(client, first, travel):
    def press(format):
        address = client.post(f"{first.get_absolute_url()}export/", {"format": format}).url
        work_off()
        return address

    file = press("csv")
    assert press("csv") == file != first.get_absolute_url()
    assert press("jsonl") != file
    travel(minutes=11)
    assert press("csv") != file


def test_an_export_of_one_of_a_batchs_videos_is_under_the_batch(api, client, owner):
    batch = submit_batch(owner, links_to(api, make_videos(2)))
    work_off()
    file = export(batch.tasks_in_order().last())
    page = visit(client, "/tasks/")
    assert (rows(page), "Export · <bdi>Video 1" in page) == ([addresses(batch, file)], True)


def test_a_row_is_led_by_what_can_still_be_downloaded(client, first):
    file = export(first)
    queue.cancel(cancelled := queue.refresh(first).download)
    assert rows(visit(client, "/tasks/")) == [addresses(first, cancelled, file)]
    queue.delete(cancelled), queue.expire(first)
    assert rows(visit(client, "/tasks/")) == [addresses(file, first)]
    queue.delete(first)
    assert rows(visit(client, "/tasks/")) == [addresses(file)]


def test_a_waiting_export_keeps_the_list_and_its_downloads_page_live(client, owner, first):
    queue.submit_file(owner, first, first.conditions)
    pages = ("/", "/tasks/", first, f"{first.get_absolute_url()}history/")
    assert all('hx-trigger="every' in visit(client, each) for each in pages)
    work_off()
    assert not any('hx-trigger="every' in visit(client, each) for each in pages)


def test_many_refreshes_cost_no_more_queries_and_all_can_be_reached(client, first, monkeypatch):
    def queries():
        with CaptureQueriesContext(connection) as made:
            visit(client, "/tasks/")
        return len(made)

    monkeypatch.setattr(paging, "PAGE_SIZE", 4)
    refreshes = [refresh(first) for _ in range(4)]
    with_few = queries()
    refreshes += [refresh(first) for _ in range(2)]
    newest_first = addresses(*refreshes[::-1], first)
    assert queries() == with_few
    page = visit(client, "/tasks/")
    assert (rows(page), "Show all 7" in page) == ([newest_first[:4]], True)
    [everything] = links(page, "/history/")
    assert [e for p in walk(client, visit(client, everything)) for e in history(p)] == newest_first


def test_a_row_is_on_one_page_only(api, client, owner, first, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 1)
    other = exported(owner, add_video(api, id="otherVideo1"))
    file = export(first)
    pages = walk(client, visit(client, "/tasks/"))
    assert list(map(rows, pages)) == [[addresses(first, file)], [addresses(other)]]


def test_a_name_is_the_rows_and_stays_but_an_export_can_have_its_own(client, owner, first):
    again, file = refresh(first), export(first)
    client.post(f"{file.get_absolute_url()}rename/", {"name": "Winners"})
    client.post(f"{first.get_absolute_url()}rename/", {"name": "Giveaway"})
    later = [refresh(again), submit_batch(owner, first.sources)]
    assert {reloaded(each).name for each in (first, again, *later)} == {"Giveaway"}
    assert reloaded(file).name == "Winners"
    assert "Giveaway" in client.get(f"{first.get_absolute_url()}file/")["Content-Disposition"]
    for words in ("giveaway", "winners"):
        assert len(rows(visit(client, "/tasks/", q=words))) == 1


def test_a_shared_download_is_renamed_only_by_itself(client, friend, signed_in, first):
    services.share(file := export(first), Audience.EVERYONE)
    client.post(f"{first.get_absolute_url()}rename/", {"name": "Rivals"})
    assert reloaded(first).name == "Rivals"
    assert "Rivals" not in visit(signed_in(friend), file)
    client.post(f"{file.get_absolute_url()}rename/", {"name": "For the team"})
    assert "For the team" in visit(signed_in(friend), file)


def test_a_copy_of_a_shared_part_tells_nothing_of_its_batch(api, owner, friend, signed_in):
    batch = submit_batch(owner, links_to(api, make_videos(2)))
    work_off()
    video = batch.tasks_in_order().last().video.youtube_id
    part = queue.submit_file(owner, batch, batch.conditions, Part(video=video))
    guess, alone = submit_batch(friend, batch.sources), submit_batch(friend, part.sources)
    work_off()
    copy = queue.submit_file(friend, part, part.conditions)
    assert rows(visit(signed_in(friend), "/tasks/")) == [addresses(alone, copy), addresses(guess)]


def test_export_promises_no_file_of_a_video_that_is_not_there(api, client, owner):
    batch = submit_batch(owner, links_to(api, make_videos(2)))
    work_off()
    page = client.get(f"{batch.get_absolute_url()}export/?video=otherVideo1", follow=True).text
    assert ("The file will hold" in page, "no such video" in page) == (False, True)


def test_delete_takes_one_or_all_that_its_page_counted(api, client, owner, friend, first):
    theirs = submit_batch(friend, first.sources)
    other = exported(owner, add_video(api, id="otherVideo1"))
    again, file = refresh(first), export(first)
    client.post(f"{file.get_absolute_url()}delete/")
    page = visit(client, address := f"{first.get_absolute_url()}delete/")
    assert ("Delete only this one" in page, "Delete all 2" in page) == (True, True)
    from_another_tab = export(again)
    button = lxml.html.fromstring(page).get_element_by_id("delete-all")
    client.post(address, {button.get("name"): button.get("value")})
    assert set(DownloadTask.objects.downloads()) == {theirs, other, from_another_tab}


def test_only_its_owner_sees_a_downloads_others(first, staff, signed_in):
    export(first)
    assert 'id="history"' not in visit(signed_in(staff), first)
    assert signed_in(staff).get(f"{first.get_absolute_url()}history/").status_code == 404
