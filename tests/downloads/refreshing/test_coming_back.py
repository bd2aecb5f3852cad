"""What someone finds who comes back to a watch, or to a mail about it."""

import lxml.html
import pytest

from downloads import queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Watch
from downloads.models.conditions import Conditions
from tests.downloads.comments.pages import links, shown, visit
from tests.downloads.refreshing.steps import add_channel, checked, thread_id, unseen, watching
from tests.downloads.refreshing.test_notices import delivered, paths_in
from tests.helpers import reloaded, run_one_slice


def kinds_on(page):
    return lxml.html.fromstring(page).xpath("//*[@id='kinds']//strong/text()")


def removed_on(page):
    return lxml.html.fromstring(page).xpath("//@data-removed")


@pytest.mark.parametrize("later_checks", [0, 1])
def test_a_comment_that_came_and_went_between_two_looks_is_no_change(
    api, owner, signed_in, later_checks
):
    [video], client = add_channel(api, 1), signed_in(owner)
    watch = watching(owner)
    seen = video.post()
    visit(client, checked(watch))
    passing = video.post()
    video.reply(passing.id)
    checked(watch)
    video.remove(passing.id), video.remove(seen.id)
    for _ in range(later_checks):
        checked(watch), video.post()
    assert unseen(checked(watch)) == (later_checks, 0, 1)
    assert removed_on(visit(client, watch)) == [seen.id]


def test_a_digest_tells_the_removal_of_what_the_last_one_told(api, smtp, subscribe, owner):
    client, [video] = subscribe(owner), add_channel(api, 1)
    watch = watching(owner)
    passing = video.post()
    checked(watch), video.remove(passing.id), checked(watch)
    _, second = delivered(smtp)
    assert unseen(watch) == (0, 0, 0)
    assert removed_on(visit(client, paths_in(second)[0])) == [passing.id]


def test_a_digests_link_shows_later_what_it_reported(api, smtp, subscribe, owner, travel):
    client, [video] = subscribe(owner), add_channel(api, 1)
    watch = watching(owner)
    edited, gone = thread_id(video, 3), thread_id(video, 2)
    video.edit(edited, "changed"), video.remove(gone)
    reported = {edited, video.post().id, video.post().id}
    checked(watch)
    link = paths_in(delivered(smtp)[0])[0]

    def after_three_visits(days):
        for _ in range(3):
            visit(client, watch), travel(days=days), video.post()
            checked(watch), expire_tasks()
        return visit(client, link)

    page = after_three_visits(days=1)
    assert (kinds_on(page), removed_on(page)) == (["5", "1", "1"], [gone])
    assert reported < set(shown(page))
    client = subscribe(owner)
    page = after_three_visits(days=3)
    assert kinds_on(page) == ["8", "1", "unknown"], "a removed comment's id is kept for less long"


@pytest.mark.parametrize("query", ['"not closed', "长" * 5000], ids=["malformed", "too long"])
def test_a_refused_query_stays_in_the_form(api, smtp, owner, signed_in, query):
    add_channel(api, 1, threads=2)
    watch, typed = watching(owner), {"every": "week", "mail_query": query}
    page = signed_in(owner).post(f"/watches/{watch.pk}/change/", typed, follow=True).text
    menu = lxml.html.fromstring(page).get_element_by_id("watch-settings")
    fields = menu.find("form").fields
    assert (fields["every"], fields["mails"], "open" in menu.attrib) == ("week", None, True)
    assert fields["mail_query"].startswith(query[:300])
    assert menu.find_class("errorlist")
    assert (reloaded(watch).every, reloaded(watch).mail_query) == ("day", "")


@pytest.mark.parametrize("pseudonyms", [False, True])
def test_a_digest_with_a_query_tells_of_removals_that_match(
    api, smtp, subscribe, owner, pseudonyms
):
    client, [video] = subscribe(owner), add_channel(api, 1, threads=2)
    zebra, horse, mule = video.post("a zebra"), video.post("a horse"), video.post("a mule")
    watch = watching(owner, like=Conditions(pseudonyms_of=owner.pk if pseudonyms else None))
    Watch.objects.update(mail_query="zebra")
    video.remove(mule.id), checked(watch)
    assert delivered(smtp) == []

    video.remove(zebra.id), video.remove(horse.id), queue.check_now(watch)
    while reloaded(watch).task.is_unfinished:
        run_one_slice(), expire_tasks()  # A long check outlasts several runs of housekeeping.
    [mail] = delivered(smtp)
    assert "Removed comments: 1" in mail.get_content()

    expire_tasks()
    assert watch.videos.get().earlier is None
    page = visit(client, paths_in(mail)[0])
    [to_all] = links(page, 'id="all-removals"')
    assert (kinds_on(page)[-1], len(removed_on(visit(client, to_all)))) == ("unknown", 2)
