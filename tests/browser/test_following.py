"""Refreshing, watching and choosing mails, as people do it."""

import re

from playwright.sync_api import expect

from downloads.demo.standin import ChangingVideo
from downloads.models import DownloadTask, Subscription, Watch
from downloads.notices.sending import send_notices
from tests.browser.hands import click_twice, with_and_without_javascript
from tests.browser.test_every_page import faults_on
from tests.downloads.queue.batches import submit_batch
from tests.downloads.refreshing.steps import CHANNEL, add_channel, checked, thread_id, watching
from tests.helpers import exported, work_off
from tests.mail_server import give_confirmed_address


def comments_on(page):
    return page.locator("#comment-list [data-comment]")


@with_and_without_javascript
def test_a_double_click_refreshes_once_and_the_changes_can_be_searched(api, enter, owner, options):
    api.add(video := ChangingVideo("testVideo01", 150))
    first = exported(owner, video)
    video.post("a zebra"), video.post("a horse"), video.remove(thread_id(video, 0))
    page = enter(owner, **options)
    page.goto(first.get_absolute_url())
    page.locator("#refresh summary").click()
    expect(page.locator("#refresh-cost")).to_contain_text("7")
    expect(page.locator("label:has(#quick)")).to_contain_text("3")
    page.check("#quick")
    click_twice(page, "#refresh-now")
    page.go_back()
    page.locator("#refresh").evaluate("menu => menu.open = true")
    page.check("#quick")
    page.locator("#refresh-now").click()
    expect(page.locator("#cancel")).to_be_visible()
    assert [each.quick for each in DownloadTask.objects.order_by("pk")] == [False, True]

    work_off()
    page.reload()
    page.locator("#what-changed").click()
    expect(comments_on(page)).to_have_count(2)
    expect(page.locator("#removed")).to_contain_text(thread_id(video, 0))
    page.locator("#filter_q").fill("zebra")
    page.keyboard.press("Enter")
    expect(comments_on(page)).to_have_count(1)
    page.locator("#clear-filters").click()
    expect(comments_on(page)).to_have_count(2)


@with_and_without_javascript
def test_a_watch_is_started_read_in_two_tabs_paused_and_removed(api, enter, owner, travel, options):
    videos = add_channel(api)
    batch = submit_batch(owner, [CHANNEL])
    work_off()
    page = enter(owner, **options)
    page.goto(batch.get_absolute_url())
    page.locator("#add-watch summary").click()
    click_twice(page, "#start-watching")
    expect(page.locator("[data-watch=checking]")).to_be_visible()
    work_off()
    videos[1].post("a zebra")
    checked(Watch.objects.get())

    page.goto("/")
    page.locator(".unseen-count").click()
    expect(comments_on(page)).to_have_count(1)
    other = page.context.new_page()
    other.goto(page.url)
    expect(comments_on(other)).to_have_count(1)
    page.go_back()
    expect(page.locator(".unseen-count")).to_have_count(0)

    travel(hours=2)  # Lunch.
    page.go_forward()
    expect(page.locator("#all-comments")).to_have_attribute("aria-current", "true")
    other.locator("#only-new").click()
    expect(comments_on(other)).to_have_count(1)

    page.locator("#pause-watch").click()
    other.locator("#check").click()
    expect(other.locator(".notice.warning")).to_be_visible()
    page.locator("#delete").click()
    page.locator("#confirm-delete").click()
    expect(page).to_have_url(re.compile("/watches/$"))
    assert not Watch.objects.exists()


def test_a_check_shows_its_end_by_itself_and_how_far_it_read(api, enter, owner):
    videos = add_channel(api, threads=120)
    page = enter(owner)
    page.goto(watching(owner).get_absolute_url())
    videos[0].post()
    page.locator("#check").click()
    expect(page.locator("[data-watch=checking]")).to_be_visible()
    work_off()
    expect(page.locator("[data-watch=idle]")).to_be_visible()
    expect(page.locator("#what-changed .badge")).to_have_text("1")
    expect(page.locator("#provenance")).to_contain_text("A check looks for new comments")
    page.locator("#videos summary").click()
    told = ["The newest 100 threads", re.compile(r"^In full: \d"), "In full", "In full"]
    expect(page.locator("#videos td.read p")).to_have_text(told)
    assert faults_on(page, "watch-videos") == []


def test_mails_are_chosen_and_turned_off_from_a_mail(api, smtp, enter, owner):
    videos = add_channel(api)
    give_confirmed_address(owner)
    watch, page = watching(owner), enter(owner, locale="zh-CN")
    page.goto(watch.get_absolute_url())
    page.locator("#watch-settings summary").click()
    faults = faults_on(page, "watch-settings")
    page.locator("#watch-settings a").click()
    page.locator("#id_digests").check()
    faults += faults_on(page, "mails")
    click_twice(page, "#save-mails")
    videos[0].post()
    checked(watch)
    send_notices()
    [mail] = smtp.mails
    assert "新增评论：1" in mail.get_content()

    stranger = enter()
    stranger.goto(mail.get_content().split()[-1])
    faults += faults_on(stranger, "mails-off")
    stranger.locator("#turn-off").click()
    expect(stranger.locator("#mails-are-off")).to_be_visible()
    assert (Subscription.objects.get().digests, faults) == (False, [])
