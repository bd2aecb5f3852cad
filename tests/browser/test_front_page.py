"""The front page asks for links, and keeps the recent downloads up to date."""

from playwright.sync_api import expect

from tests.browser.hands import click_twice
from tests.helpers import add_video, exported, video_tasks, work_off


def test_it_asks_only_for_links_and_the_samples_are_in_view(enter_demo):
    page = enter_demo(viewport={"width": 1280, "height": 800})
    expect(page.locator("#submit :is(input, select, textarea):visible")).to_have_count(1)
    expect(page.locator(".samples")).to_be_in_viewport(ratio=1)


def test_an_export_from_another_tab_is_one_more_line_of_its_row(api, enter, owner):
    task, page = (
        exported(owner, add_video(api)),
        enter(owner, viewport={"width": 360, "height": 800}),
    )
    other = page.context.new_page()
    other.goto(task.get_absolute_url())
    click_twice(other, "#export")
    click_twice(other, "#confirm-export")
    expect(other.locator("#source")).to_be_visible()
    other.go_back()
    other.locator("#confirm-export").click()
    expect(other.locator("#source")).to_be_visible()
    assert video_tasks().count() == 2

    page.reload()
    expect(page.locator("#download-list > li")).to_have_count(1)
    expect(page.locator(".entries [data-status]")).to_have_text("Waiting")
    work_off()
    expect(page.locator(".entries").get_by_role("link", name="Download")).to_be_visible()
