"""Choosing a layout and pseudonyms, and handing the result to someone else."""

from pathlib import Path

from playwright.sync_api import expect

from social import services
from social.models import Audience
from tests.helpers import add_video, exported, sheets_of, work_off


def first_author_in_the_file(page):
    expect(page.locator("#state")).to_be_visible()
    work_off()
    with page.expect_download() as started:
        page.locator("#download").click()
    header, first, *_ = sheets_of(Path(started.value.path()).read_bytes())["Comments"]
    return first[header.index("Author")]


def test_the_box_replaces_names_and_its_owner_can_untick_it(api, enter, owner):
    video, page = add_video(api), enter(owner)
    page.locator("#options summary").click()
    page.locator("#id_format").select_option("csv")
    expect(page.locator("#id_layout")).to_be_hidden()
    page.locator("#id_format").select_option("xlsx")
    page.locator("#id_links").fill(video.id)
    page.get_by_text("Replace names with pseudonyms").click()
    page.locator("#submit button.primary").dblclick()
    assert first_author_in_the_file(page).startswith("@anon-")

    expect(page.locator(".comment .author").first).to_contain_text("@anon-")
    page.locator("#export").click()
    page.locator("#id_pseudonyms").uncheck()
    with page.expect_navigation():
        page.locator("#confirm-export").click()
    assert first_author_in_the_file(page) == video.thread(0).comment.author


def test_whoever_opens_a_share_cannot_untick_it(api, enter, owner, outsider):
    task = exported(owner, add_video(api), pseudonyms_of=owner.pk)
    services.share(task, Audience.EVERYONE)
    page = enter(outsider)
    page.goto(task.get_absolute_url())
    name = page.locator(".comment .author").first.inner_text()
    page.locator(".comment .author").first.click()
    page.wait_for_url(lambda url: "author=" in url)
    page.locator("#export").click()
    expect(page.locator("#id_pseudonyms")).to_be_disabled()
    page.locator("#id_format").select_option("xlsx")
    with page.expect_navigation():
        page.locator("#confirm-export").click()
    assert first_author_in_the_file(page) == name
    assert name.startswith("@anon-")
