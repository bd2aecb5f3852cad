import pytest

from downloads import actions, queue
from downloads.models import Watch
from downloads.models.conditions import Conditions
from social import services
from social.models import Share
from tests.downloads.api.conftest import Script
from tests.downloads.comments.pages import export_these, links, shown, visit
from tests.downloads.refreshing.steps import add_channel, checked, unseen, watching
from tests.helpers import reloaded, rows_of, work_off
from tests.social.pages.steps import befriend

pytestmark = pytest.mark.slow

PAGES = ("", "status/", "comments/", "summary/", "compare/", "report/", "export/")


@pytest.fixture
def videos(api, morning):
    return add_channel(api, count=2, threads=3)


@pytest.fixture
def watch(owner, friend, videos):
    watch = watching(owner)
    services.share(watch.task, "CHOSEN", [friend])
    return watch


def access(client, watch):
    """Whether each place shows the watch. They must all agree."""
    address = watch.get_absolute_url()
    lists = ["/library/", "/library/shared/", f"/people/{watch.task.user_id}/"]
    return {
        *(links(visit(client, path), 'class="name"') == [address] for path in lists),
        *(client.get(address + page).status_code == 200 for page in PAGES),
    }


@pytest.mark.parametrize("audience", ["CHOSEN", "FRIENDS", "EVERYONE"])
def test_a_watch_reaches_its_audience_until_it_is_taken_back(
    owner, friend, outsider, videos, signed_in, audience
):
    watch = watching(owner)
    befriend(owner, friend)
    services.follow(outsider, owner)
    address, client = f"{watch.get_absolute_url()}share/", signed_in(owner)
    assert f'action="{address}"' in visit(client, watch)

    page = client.post(address, {"audience": audience, "people": "friend"}, follow=True)
    assert "can open this watch now" in page.text
    assert access(signed_in(friend), watch) == {True}
    assert access(signed_in(outsider), watch) == {audience == "EVERYONE"}

    client.post(address, {"audience": "PRIVATE"})
    assert access(signed_in(friend), watch) == {False}


def test_the_share_lasts_until_the_watch_is_removed(watch, owner, friend, signed_in):
    client, address = signed_in(friend), watch.get_absolute_url()
    steps = [queue.check_now, lambda each: actions.pause_watch(owner, each)]
    steps += [lambda each: queue.expire(each.task), lambda each: actions.resume_watch(owner, each)]
    for step in [*steps, lambda each: work_off()]:
        step(reloaded(watch))
        assert "shared this" in visit(client, watch)
        assert address in visit(client, "/library/shared/")
    assert shown(visit(client, watch))

    assert "Its share ends too." in visit(signed_in(owner), f"{address}delete/")
    actions.remove_watch(owner, reloaded(watch))
    assert (client.get(address).status_code, Share.objects.count()) == (404, 0)


def test_a_reader_controls_nothing_and_sees_no_settings(watch, owner, friend, signed_in, smtp):
    Watch.objects.update(mail_query="lawsuit")
    client, script, address = signed_in(friend), Script(friend), watch.get_absolute_url()
    private = ["lawsuit", "Watched daily", "next check is due", "Units of quota", "/share/"]
    private += ["/check/", "/pause/", "/rename/", f"{address}delete/", 'id="task-']
    own_page, page = visit(signed_in(owner), watch), visit(client, watch, mail_query="x")
    assert [each for each in private if each in own_page] == private
    assert [each for each in private if each in page] == []

    buttons = ["check", "pause", "resume", "change", "delete", "rename", "share", "cancel"]
    buttons += ["retry", "refresh", "watch"]
    assert {client.post(f"{address}{each}/").status_code for each in buttons} == {404}
    requests = [(method, f"/watches/{watch.pk}") for method in ("get", "delete")]
    requests += [("post", f"/watches/{watch.pk}/pause"), ("delete", f"/downloads/watch-{watch.pk}")]
    assert {script.refusal(*each) for each in requests} == {(404, "not_found")}
    assert script.items("/watches") == []
    assert client.get(watch.videos.first().task.get_absolute_url()).status_code == 404


def test_a_reader_gets_the_last_checks_news_and_leaves_the_owners_alone(
    watch, owner, friend, videos, signed_in
):
    earlier = videos[0].post().id
    checked(watch)
    latest = videos[1].post().id
    checked(watch)
    client = signed_in(friend)

    page = visit(client, watch)
    assert {earlier, latest} < set(shown(page))
    assert "New since the last check began" in page
    assert "I last looked" not in page
    assert shown(visit(client, links(page, 'id="what-changed"')[0])) == [latest]

    assert (unseen(watch), reloaded(watch).looked_at) == ((2, 0, 0), None)
    assert set(shown(visit(signed_in(owner), watch))) == {earlier, latest}


def test_a_reader_searches_and_exports_on_the_site_and_by_script(watch, friend, videos, signed_in):
    zebra = videos[0].post("a zebra").id
    checked(watch)
    client, script = signed_in(friend), Script(friend)
    file = export_these(client, visit(client, watch, q="zebra"))
    assert (file.user, [row["comment_id"] for row in rows_of(file)]) == (friend, [zebra])

    address = f"/downloads/watch-{watch.pk}"
    found = script.items(script.get(address)["comments_url"].partition("/v1")[2], q="zebra")
    assert [row["comment_id"] for row in found] == [zebra]
    assert script.get(f"{address}/summaries/authors")["items"]
    made = script.expect(202, "post", f"{address}/export", {"format": "csv"})
    work_off()
    services.unshare(watch.task)
    assert script.refusal("get", f"{address}/comments") == (404, "not_found")
    assert script.get(made["url"])["row_count"] > 1


def test_pseudonyms_stay_in_force(owner, friend, videos, signed_in):
    watch = watching(owner, like=Conditions(pseudonyms_of=owner.pk))
    services.share(watch.task, "EVERYONE")
    name = videos[0].thread(0).comment.author
    client, script, address = signed_in(friend), Script(friend), f"/downloads/watch-{watch.pk}"

    page = visit(client, watch)
    rows = rows_of(export_these(client, page))
    made = script.expect(202, "post", f"{address}/export", {"pseudonyms": False})
    assert made["options"]["pseudonyms"]
    assert {row["author"] for row in rows} == {
        row["author"] for row in Script(owner).items(f"{address}/comments")
    }
    overview = visit(client, f"{watch.get_absolute_url()}summary/")
    for text in (page, overview, str(rows), str(script.items(f"{address}/comments"))):
        assert name not in text


def test_a_deactivated_owners_watch_is_closed(watch, owner, friend, signed_in):
    owner.is_active = False
    owner.save()
    assert signed_in(friend).get(watch.get_absolute_url()).status_code == 404
