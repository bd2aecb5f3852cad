"""A watch's pages while checks change them, or fail."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from downloads import limits, queue
from downloads.comments import listing
from downloads.demo.standin import ChangingVideo
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Watch
from downloads.models.conditions import Conditions
from tests.browser.hands import click_twice
from tests.browser.test_every_page import faults_on
from tests.downloads.refreshing.steps import CHANNEL, add_channel, checked, thread_id, watching
from tests.downloads.refreshing.test_notices import delivered, paths_in
from tests.helpers import work_off
from tests.mail_server import give_confirmed_address

in_both_languages = pytest.mark.parametrize("locale", ["en", "zh-CN"])


@in_both_languages
def test_a_tab_that_a_check_has_overtaken_goes_on_working(api, smtp, enter, owner, locale):
    api.add(video := ChangingVideo("testVideo01", 30, replies=lambda index: 6 * (index < 2)))
    watch, page = watching(owner, Link(Kind.VIDEO, video.id)), enter(owner, locale=locale)
    page.goto(watch.get_absolute_url())
    other = page.context.new_page()
    other.goto(page.url)
    offer = page.context.new_page()
    offer.goto(f"{watch.get_absolute_url()}export/")
    video.post("a zebra"), video.remove(thread_id(video, 1))
    other.locator("#check").click()
    expect(other.locator("[data-watch=checking]")).to_be_visible()
    work_off(), expire_tasks()

    page.locator("li.more a").last.click()
    expect(page.locator(".replies [role=status]")).to_be_visible()
    page.locator("li.more a").click()
    expect(page.locator(".threads > li").first.locator("[data-comment]")).to_have_count(7)
    faults = faults_on(page, f"overtaken-{locale}")
    page = offer
    click_twice(page, "#confirm-export")
    expect(page.locator(".notice.error")).to_have_count(1)
    faults += faults_on(page, f"export-refused-{locale}")
    page.locator("#export").click()
    page.locator("#confirm-export").click()
    expect(page.locator("#cancel")).to_be_visible()
    page.go_back(), page.go_back()

    page.locator("#watch-settings summary").click()
    page.select_option("#id_every", "week")
    page.fill("#id_mail_query", "cat OR")
    click_twice(page, "#save-watch")
    expect(page.locator("#watch-settings .errorlist")).to_be_visible()
    faults += faults_on(page, f"query-refused-{locale}")
    page.goto("/"), page.go_back()
    expect(page.locator("#id_every")).to_have_value("week")
    expect(page.locator("#id_mail_query")).to_have_value("cat OR")
    page.fill("#id_mail_query", "cat OR dog")
    page.locator("#save-watch").click()
    expect(page.locator(".notice.success")).to_be_visible()
    assert faults == []


@in_both_languages
def test_outcomes_show_in_the_list_and_arrive_on_an_open_page(api, enter, owner, locale):
    videos = add_channel(api, 2)
    single = watching(owner, Link(Kind.VIDEO, videos[0].id))
    quiet = watching(owner, Link(Kind.VIDEO, videos[1].id))
    mistyped = queue.add_watch(owner, [CHANNEL, Link(Kind.HANDLE, "wacthed")]).watch
    videos[1].remove(thread_id(videos[1], 2))
    checked(quiet)
    api.add(replace(videos[0], private=True))
    page = enter(owner, locale=locale)
    page.goto(single.get_absolute_url())
    page.locator("#check").click()
    expect(page.locator("[data-watch=checking]")).to_be_visible()
    work_off()
    expect(page.locator("[data-watch=failing]")).to_be_visible()
    faults = faults_on(page, f"failing-{locale}")

    page.goto("/watches/")
    expect(page.locator(f"#watch-{single.pk} [data-watch=failing]")).to_be_visible()
    expect(page.locator(f"#watch-{quiet.pk} .unseen-count")).to_contain_text("1")
    faults += faults_on(page, f"outcomes-{locale}")
    page.locator(f"#watch-{mistyped.pk} .name").click()
    expect(page.locator("[data-watch=partial]")).to_be_visible()
    expect(page.locator("#news")).to_contain_text("wacthed")
    faults += faults_on(page, f"mistyped-{locale}")
    page.go_back()
    page.locator(f"#watch-{quiet.pk} .unseen-count").click()
    expect(page.locator("[data-removed]")).to_have_count(1)
    page.go_back()
    expect(page.locator(".unseen-count")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 800})
    assert faults + faults_on(page, f"outcomes-phone-{locale}") == []


@pytest.mark.parametrize(("locale", "pseudonyms"), [("en", False), ("zh-CN", True)])
def test_a_digests_link_and_its_pages_outlast_a_check(
    api, smtp, enter, signed_in, owner, monkeypatch, locale, pseudonyms
):
    give_confirmed_address(owner)
    signed_in(owner).post("/accounts/mails/", {"digests": "on"})
    monkeypatch.setattr(limits, "VIDEOS_PER_BATCH", 2)
    monkeypatch.setattr(listing, "PER_PAGE", 3)
    video, *_ = add_channel(api, 3, threads=4)
    gone = video.post("a zebra that goes")
    watch = watching(owner, like=Conditions(pseudonyms_of=owner.pk if pseudonyms else None))
    Watch.objects.update(mail_query="zebra")
    video.remove(gone.id)
    for number in range(5):
        video.reply(thread_id(video, 0), f"zebra {number}")
    checked(watch), expire_tasks()

    page = enter(owner, locale=locale)
    page.goto(paths_in(delivered(smtp)[0])[0])
    expect(page.locator("#only-new strong")).to_have_text("5")
    expect(page.locator("#state")).to_contain_text("5,000")
    faults = faults_on(page, f"digest-{locale}")
    other = page.context.new_page()
    other.goto(page.url)
    video.post("a horse"), checked(watch), expire_tasks()

    page.locator("a[rel=next]").click()
    expect(page.locator("[id^=thread-of-]")).to_have_count(2)
    faults += faults_on(page, f"digest-next-{locale}")
    page.go_back()
    page.locator("#all-removals").click()
    expect(page.locator("[data-removed]")).to_have_count(1)
    faults += faults_on(page, f"digest-removed-{locale}")
    other.locator("[id^=thread-of-]").first.click()
    expect(other.locator("main")).to_contain_text("zebra 4")
    faults += faults_on(other, f"digest-thread-{locale}")
    other.go_back()
    expect(other.locator("#only-new strong")).to_have_text("5")
    assert faults == []
