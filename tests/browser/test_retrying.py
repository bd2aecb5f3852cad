"""A partial file, from its retry to the whole one."""

from playwright.sync_api import expect

from tests.browser.hands import click_twice
from tests.helpers import add_video, exported, work_off
from tests.standin import Fault


def test_a_partial_video_can_be_downloaded_while_it_is_retried(enter, api, owner):
    api.inject(Fault.EMPTY_LIST, "commentThreads", times=None, when=lambda request: request.token)
    task = exported(owner, video := add_video(api, 150, replies=lambda _: 0))
    api.clear_faults()
    page = enter(owner)
    page.goto(task.get_absolute_url())
    click_twice(page, "#retry")
    expect(page.locator("#earlier-file")).to_be_visible()
    with page.expect_download() as started:
        page.locator("#download").click()
    assert "partial" in started.value.suggested_filename
    assert len(started.value.path().read_bytes().splitlines()) == 100
    work_off()
    expect(page.locator("#count")).to_have_text(f"{video.comment_count} comments")
    expect(page.locator("#earlier-file, #retry")).to_have_count(0)
