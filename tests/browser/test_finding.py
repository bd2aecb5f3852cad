"""From two words to a package, and the habits of people who choose videos."""

import csv
from io import TextIOWrapper
from zipfile import ZipFile

from playwright.sync_api import expect

from downloads.demo import topic
from downloads.models import DownloadTask, Purpose
from tests.browser.hands import click_twice, with_and_without_javascript
from tests.downloads.finding.steps import add_topic, listed, videos_of
from tests.helpers import reloaded


def untick(page, youtube_id):
    box = page.locator(f"#tick-{youtube_id}")
    box.click()
    expect(box).not_to_be_checked()


def test_a_newcomer_goes_from_two_words_and_a_period_to_a_package(enter_demo):
    page = enter_demo()
    page.locator("#id_links").fill(topic.QUERY)
    page.get_by_role("link", name=f"Find videos about “{topic.QUERY}”").click()
    page.get_by_label("Videos published from").fill("2026-03-01")
    page.get_by_label("Videos published until").fill("2026-03-31")
    page.get_by_role("button", name="Find videos").click()
    expect(page.locator("#cost")).to_contain_text("31 of 31")

    page.get_by_label("Filter by title or channel").fill("discount")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#all-videos")).to_be_visible()
    adverts = page.locator("#choice tbody tr").count()
    page.get_by_role("button", name="Untick these").click()
    expect(page.locator("#cost")).to_contain_text(f"{31 - adverts} of 31")
    page.locator("#file-options summary").click()
    page.get_by_label("Format").select_option("zip")
    page.get_by_role("button", name="Get their comments").click()

    with page.expect_download(timeout=120_000) as started:
        page.locator("#download").click(timeout=120_000)
    with ZipFile(started.value.path()) as package:
        rows = list(csv.DictReader(TextIOWrapper(package.open("videos.csv"), "utf-8")))
        assert f"left out {adverts} of" in package.read("README.md").decode()
    assert 0 < len(rows) == 31 - adverts < 31
    assert not any("DISCOUNT" in each["title"] for each in rows)


@with_and_without_javascript
def test_the_choice_survives_paging_back_a_reload_and_a_second_tab(api, owner, enter, options):
    add_topic(api, 120)
    listing = listed(owner)
    first, second, *_, last = videos_of(listing)
    page = enter(owner, **options)
    other_tab = page.context.new_page()
    for each in (other_tab, page):
        each.goto(listing.get_absolute_url())

    untick(page, first)
    page.locator("#next-page").click()
    page.wait_for_url("**page=2*")
    page.locator("#next-page").click()
    untick(page, last)
    page.reload()
    expect(page.locator(f"#tick-{last}")).not_to_be_checked()
    while "page=" in page.url:
        page.go_back()
    expect(page.locator(f"#tick-{first}")).not_to_be_checked()
    untick(other_tab, second)
    assert reloaded(listing).unticked == [first, second, last]

    click_twice(other_tab, "#fetch")
    expect(other_tab.locator("#source")).to_be_visible()
    batch = DownloadTask.objects.get(purpose=Purpose.FETCH)
    assert (batch.unticked, batch.status) == ([first, second, last], "WAITING")
    other_tab.go_back()
    expect(other_tab.locator("#cost")).to_contain_text("117")


def test_ticks_that_come_faster_than_their_answers_all_count(api, owner, enter):
    add_topic(api, 12)
    listing, page = listed(owner), enter(owner)
    page.goto(listing.get_absolute_url())
    page.evaluate("document.querySelectorAll('.tick').forEach((box, n) => n < 8 && box.click())")
    expect(page.locator("#cost")).to_contain_text("4 of 12")
    assert reloaded(listing).unticked == videos_of(listing)[:8]
    page.locator(".tick").first.press("Space")
    expect(page.locator(".tick").first).to_be_checked()
    expect(page.locator(".tick").first).to_be_focused()
