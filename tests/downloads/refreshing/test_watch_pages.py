import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse

from downloads.links import Kind, Link
from downloads.models import Watch
from tests.downloads.comments.pages import export_these, links, shown, visit
from tests.downloads.queue.batches import submit_batch
from tests.downloads.refreshing.steps import CHANNEL, add_channel, changes_in, checked, watching
from tests.helpers import about_of, all_batches, exported, reloaded, work_off


@pytest.fixture
def videos(api):
    return add_channel(api)


@pytest.fixture
def watch(owner, videos):
    return watching(owner)


@pytest.mark.parametrize("as_batch", [False, True])
def test_a_download_is_watched_from_its_page_once(owner, videos, signed_in, as_batch):
    work = submit_batch(owner, [CHANNEL]) if as_batch else exported(owner, videos[0])
    work_off()
    client = signed_in(owner)
    for _ in range(2):
        response = client.post(f"{work.get_absolute_url()}watch/", {"every": "week"})
    watch = Watch.objects.get()
    assert (response.url, watch.every) == (watch.get_absolute_url(), "week")
    assert links(visit(client, work), 'id="its-watch"') == [response.url]
    work_off()
    assert links(visit(client, "/tasks/"), 'class="name"') == [work.get_absolute_url()]
    assert links(visit(client, "/watches/"), 'class="name"') == [response.url]


def test_what_is_new_comes_first_until_the_next_visit(owner, watch, videos, signed_in, travel):
    client = signed_in(owner)
    assert len(shown(visit(client, watch))) > 20, "with nothing new, all comments"
    new = {videos[0].post().id, videos[2].post().id}
    checked(watch)
    assert "2 new comments" in visit(client, "/")

    page = visit(client, watch)
    assert set(shown(page)) == new
    assert "Last read" in page
    assert "Nothing new" in visit(client, "/")
    assert set(shown(visit(client, watch))) == new, "a reload"
    assert len(shown(visit(client, links(page, 'id="all-comments"')[0]))) > 20

    travel(hours=1)
    assert len(shown(visit(client, watch))) > 20
    assert changes_in(export_these(client, page)) == dict.fromkeys(new, "new"), "a tab left open"


def test_a_later_check_shows_only_its_own_news(owner, watch, videos, signed_in):
    client = signed_in(owner)
    for _ in range(2):
        new = videos[0].post()
        checked(watch)
        assert shown(visit(client, watch)) == [new.id]


def test_staff_can_look_without_using_up_the_news(owner, staff, watch, videos, signed_in):
    videos[0].post()
    checked(watch)
    assert 'id="pause-watch"' not in visit(signed_in(staff), watch)
    assert "1 new comment" in visit(signed_in(owner), "/")


def test_its_owner_alone_pauses_changes_and_removes_it(owner, friend, watch, signed_in):
    client, other = signed_in(owner), signed_in(friend)
    assert other.get(watch.get_absolute_url()).status_code == 404
    for action, paused_by in [
        ("pause", "owner"),
        ("check", "owner"),
        ("resume", ""),
        ("change", ""),
    ]:
        address = reverse(f"watch-{action}", args=[watch.pk])
        assert other.post(address).status_code == 404
        assert client.post(address, {"every": "week"}, follow=True).status_code == 200
        assert reloaded(watch).paused_by == paused_by
    assert reloaded(watch).every == "week"
    assert "Nothing was changed" in client.post(address, {"every": "hour"}, follow=True).text
    assert client.post(f"{watch.get_absolute_url()}delete/").url == "/watches/"
    assert not Watch.objects.exists()


def test_staff_see_its_cost_and_pause_it(api, staff, watch, signed_in):
    client, address = signed_in(staff), reverse("admin:downloads_watch_changelist")
    assert f'<td class="field-units">{api.count()}</td>' in visit(client, address, q="owner")
    visit(client, f"{address}{watch.pk}/change/")
    for action, paused_by in [("pause", "staff"), ("resume", "")]:
        client.post(address, {"action": action, "_selected_action": watch.pk})
        assert reloaded(watch).paused_by == paused_by
    assert sorted(LogEntry.objects.values_list("change_message", flat=True)) == [
        "Paused",
        "Resumed",
    ]


def test_more_videos_cost_its_page_no_more_queries(
    api, owner, watch, signed_in, django_assert_max_num_queries
):
    client, counts = signed_in(owner), []
    visit(client, watch)  # The first visit makes the person's codebook.
    for count in (3, 30):
        for video in add_channel(api, count):
            video.post()
        checked(watch)
        with django_assert_max_num_queries(100) as queries:
            visit(client, "/"), visit(client, watch)
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("params", [{"q": "zebra", "changes": "any"}, {"video": "video000000"}])
def test_looking_at_a_part_leaves_the_news_unseen(owner, watch, videos, signed_in, params):
    videos[0].post("a zebra"), videos[1].post()
    checked(watch)
    visit(client := signed_in(owner), watch, **params)
    assert "2 new comments" in visit(client, "/")
    visit(client, watch, changes="any")
    assert "Nothing new" in visit(client, "/")


def test_a_file_of_it_tells_what_was_not_read_and_of_no_single_comparison(owner, video, signed_in):
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    video.post()
    address = signed_in(owner).post(f"{checked(watch).get_absolute_url()}export/").url
    work_off()
    page, about = visit(signed_in(owner), address), about_of(all_batches().latest("pk"))
    assert ("read only the newest threads" in page, "Refreshed from" in page) == (True, False)
    # The first page had 99 of the threads, and ten of those have three replies more than came.
    assert (about["Threads carried over"], about["Replies carried over"]) == (151, 15 * 10 + 30)
    assert "Compared with the copy from" not in about
