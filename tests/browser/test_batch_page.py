"""A channel as one body, from the link to its deletion."""

import json
import re

from playwright.sync_api import expect

from downloads.demo import samples
from tests.browser.hands import after_a_refresh, click_twice, with_and_without_javascript
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.helpers import all_batches, run_one_slice, work_off


def test_a_creator_lists_the_channels_unanswered_questions(enter_demo):
    page = enter_demo()
    page.get_by_role("button", name="A whole channel").click()
    expect(page.locator("#download")).to_be_visible(timeout=120_000)
    expect(page.get_by_role("heading", level=1)).to_have_text(samples.CHANNEL_TITLE)
    page.get_by_text("More filters").click()
    page.get_by_label("Questions only").check()
    page.get_by_label("Not answered by the uploader").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#tally")).to_contain_text("comments match")
    count = int(re.search(r"\d+", page.locator("#tally").inner_text())[0])

    page.get_by_role("button", name="Export").click()
    expect(page.locator("#contents")).to_contain_text(f"will hold {count} comments")
    page.get_by_label("Format").select_option("jsonl")
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#count")).to_have_text(f"{count} comments")
    with page.expect_download() as started:
        page.locator("#download").click()
    rows = [json.loads(line) for line in started.value.path().read_text().splitlines()]
    assert (len(rows), len({row["video_id"] for row in rows})) == (count, 5)
    assert not any(row["parent_id"] or row["by_uploader"] for row in rows)


def test_comments_and_videos_arrive_while_a_name_is_typed(enter, api, owner, one_video_a_slice):
    batch, page = submit_batch(owner, links_to(api, make_videos(3))), enter(owner)
    page.goto(f"{batch.get_absolute_url()}?video_sort=-title")
    page.locator("#rename summary").click()
    page.locator("#id_name").fill("half a na")
    run_one_slice(), run_one_slice()
    expect(page.locator("#comment-list .from").first).to_have_text("Video 0")
    after_a_refresh(page, "/status/")
    expect(page.locator("#videos tbody th")).to_have_text(["Video 2", "Video 1", "Video 0"])
    work_off()
    expect(page.locator("#tally")).to_contain_text("6 threads")
    expect(page.locator("#download")).to_be_visible()
    expect(page.locator("#id_name")).to_be_focused()
    page.keyboard.type("me\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("half a name")


@with_and_without_javascript
def test_narrowing_going_back_and_deleting_with_a_double_click(enter, api, owner, options):
    batch = submit_batch(owner, links_to(api, make_videos(3, threads=20)))
    work_off()
    page = enter(owner, **options)
    page.goto(batch.get_absolute_url())
    page.locator("#filter_q").fill("THE")
    page.locator("#apply-filters").click()
    expect(page.locator("mark").first).to_have_text(re.compile("the", re.IGNORECASE))
    page.locator("#videos summary").click()
    page.locator("#only-video000002").click()
    expect(page.locator("#part")).to_contain_text("Video 2")
    assert set(page.locator(".from").all_inner_texts()) == {"Video 2"}
    expect(page.locator("#filter_q")).to_have_value("THE")
    page.go_back()
    expect(page.locator("#part")).to_have_count(0)

    page.locator("#delete").click()
    click_twice(page, "#confirm-delete")
    expect(page).to_have_url(re.compile("/tasks/$"))
    assert not all_batches().exists()
