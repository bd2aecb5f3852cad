"""A task's and a batch's page, while the fetch moves on under the reader's hands."""

import re

import pytest
from playwright.sync_api import expect

from downloads import queue
from downloads.models import Status
from tests.browser.hands import after_a_refresh, point_at, with_and_without_javascript
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.helpers import add_video, exported, reloaded, rows_of, run_one_slice, submit, work_off

LINK = "youtu.be/testVideo01"


@pytest.fixture
def begun(api, owner, settings):
    """A task with 100 of its 300 comments."""
    settings.QUEUE_SLICE_SECONDS = 0
    task = submit(owner, add_video(api, 300, replies=lambda _: 0))
    run_one_slice()
    return task


@pytest.mark.parametrize("locale", ["en", "zh-CN"])
@pytest.mark.parametrize(("width", "height", "scroll"), [(1280, 720, 0), (360, 740, 250)])
def test_the_first_comments_are_in_sight(api, enter, owner, locale, width, height, scroll):
    task = exported(owner, add_video(api, replies=lambda _: 0, title="A longer title, " * 3))
    page = enter(owner, locale=locale, viewport={"width": width, "height": height})
    page.goto(task.get_absolute_url())
    for part in ("#status [data-status]", "#count", "#download"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.mouse.wheel(0, scroll)
    expect(page.locator("[data-comment]").first).to_be_in_viewport(ratio=1)


def test_a_menu_opens_and_closes_by_keyboard(api, enter, owner):
    page = enter(owner)
    page.goto(exported(owner, add_video(api)).get_absolute_url())
    page.locator("#share summary").press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("radio", name="Only me")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#share summary")).to_be_focused()
    expect(page.get_by_role("radio")).to_have_count(0)


@pytest.mark.parametrize("kind", ["task", "batch"])
def test_a_refresh_keeps_the_focus_and_a_click_that_has_begun(api, enter, owner, settings, kind):
    settings.QUEUE_SLICE_SECONDS = 0
    videos = make_videos(2, threads=500)
    links = links_to(api, videos)
    work = submit(owner, videos[0]) if kind == "task" else submit_batch(owner, links)
    path = work.get_absolute_url() + "status/"
    page = enter(owner)
    page.goto(work.get_absolute_url())
    page.locator("#cancel").focus()
    point_at(page, "#cancel")
    page.mouse.down()
    run_one_slice(), run_one_slice()
    expect(page).to_have_title(re.compile(r"^\d+% · "))
    after_a_refresh(page, path)
    expect(page.locator("#cancel")).to_be_focused()
    with page.expect_navigation():
        page.mouse.up()
    assert reloaded(work).status == Status.CANCEL


def test_the_chart_and_the_title_follow_the_fetch_to_its_end(enter, owner, begun):
    def charted():
        return sum(map(int, overview.locator("#time .chart-table td").all_text_contents()))

    page = enter(owner)
    page.goto(begun.get_absolute_url())
    page.locator("#next-page").click()
    expect(page).to_have_title("33% · A made-up video · Threadsheet")
    overview = page.context.new_page()
    overview.goto(page.locator("#to-overview").get_attribute("href"))
    overview.locator("#time").get_by_text("The chart as a table").click()
    assert charted() == 100
    run_one_slice()
    expect(overview.locator("#tally")).to_have_text("200 comments")
    assert charted() == 200
    work_off()
    expect(page.locator("#tally")).to_have_text("300 threads")
    expect(overview.locator("#tally")).to_have_text("300 comments")
    assert charted() == 300
    expect(overview.locator("#time .chart-table")).to_be_visible()
    expect(overview.locator("[hx-trigger*=every]")).to_have_count(0)
    expect(page).to_have_title("A made-up video · Threadsheet")
    expect(page.locator("[hx-trigger*=every]")).to_have_count(0)


@pytest.mark.parametrize("path", ["/", "task"])
def test_the_notice_of_a_pause_comes_and_goes(enter, owner, begun, path):
    page = enter(owner)
    page.goto(begun.get_absolute_url() if path == "task" else path)
    notice = page.get_by_text("Staff have paused the queue")
    queue.pause()
    expect(notice).to_be_visible()
    queue.resume()
    expect(notice).to_have_count(0)


@with_and_without_javascript
def test_export_takes_what_is_typed_in_the_pages_zone(api, enter, owner, options):
    video = add_video(api, 40, texts=["yes", "no"], replies=lambda _: 0)
    page = enter(owner, **options)
    page.goto(exported(owner, video).get_absolute_url())
    other_tab = page.context.new_page()
    other_tab.goto("/time-zone/")
    other_tab.locator("#id_time_zone").select_option("Asia/Shanghai")
    other_tab.locator("main button.primary").click()

    start = video.thread(20).comment.published_at.replace(second=0)
    page.locator("#filter_q").fill("yes")
    page.locator("#more-filters summary").click()
    page.locator("#filter_start").fill(f"{start:%Y-%m-%dT%H:%M}")
    page.locator("#export").click()
    with page.expect_navigation():
        page.locator("#confirm-export").click()
    made = run_one_slice()
    assert made.conditions.filters.start == start
    assert [row["text"] for row in rows_of(made)] == ["yes"] * 11


def test_apply_puts_no_token_in_the_address(api, enter, owner):
    page = enter(owner)
    page.goto(exported(owner, add_video(api)).get_absolute_url())
    with page.expect_navigation():
        page.locator("#filter_q").press("Enter")
    assert ("q=" in page.url, "csrf" in page.url, "up_to" in page.url) == (True, False, False)


def test_the_offer_of_a_copy_is_only_for_the_form_as_it_is(api, enter, owner):
    exported(owner, add_video(api), newest=5)
    page = enter(owner)
    links, newest, offer = (
        page.locator(each) for each in ("#id_links", "#id_newest", "#copy-offer")
    )
    page.locator("#submit summary").click()

    def bring_the_offer():
        links.fill(LINK)
        newest.fill("5")
        expect(offer).to_be_visible()

    upload = {"name": "list.txt", "mimeType": "text/plain", "buffer": b"youtu.be/otherVideo1"}
    bring_the_offer()
    page.context.set_offline(True)
    links.fill("youtu.be/otherVideo1")
    assert offer.is_hidden()
    page.context.set_offline(False)
    for change in [
        lambda: newest.fill(""),
        lambda: page.locator("#id_file").set_input_files(upload),
    ]:
        bring_the_offer()
        change()
        expect(offer).to_have_count(0)


def test_back_to_the_form_offers_the_copy_that_it_made(api, enter, owner):
    add_video(api)
    page = enter(owner)
    page.locator("#id_links").fill(LINK)
    page.get_by_role("button", name="Get comments").click()
    expect(page.locator("#status")).to_be_visible()
    work_off()
    page.go_back()
    expect(page.locator("#id_links")).to_have_value(LINK)
    expect(page.locator("#copy-offer")).to_be_visible()
