import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from downloads.demo import samples


def switch_queue(console, button):
    console.goto("/admin/downloads/downloadtask/")
    console.get_by_role("button", name=button).click()


def open_fetched(page):
    page.get_by_role("button", name="Multilingual").click()
    for _ in range(600):
        if page.locator("#download").count():
            return
        page.wait_for_timeout(200)
        page.reload()
    raise AssertionError("the download never finished")


def total(texts):
    return sum(map(int, re.findall(r"\d+", " ".join(texts).replace(",", ""))))


def test_comments_arrive_without_disturbing_the_reader(enter_demo):
    page, console = enter_demo(), enter_demo()
    switch_queue(console, "Pause the queue")
    page.get_by_role("button", name="Large").click()
    expect(page.get_by_text("They will appear here")).to_be_visible()
    switch_queue(console, "Resume the queue")

    more = page.get_by_role("link", name="More replies").first
    more.click()
    opened = page.locator("[data-comment]:focus")
    expect(opened).to_be_visible()
    reply = page.locator(f'#comment-list [data-comment="{opened.get_attribute("data-comment")}"]')
    search = page.get_by_label("Search the comments")
    search.fill("half a wo")

    tally = page.locator("#tally")
    expect(tally).to_contain_text(f"{samples.LARGE.threads:,} threads", timeout=180_000)
    expect(page.locator("#comments-watcher")).to_have_count(0)
    expect(search).to_be_focused()
    expect(search).to_have_value("half a wo")
    expect(reply).to_be_visible()
    listed = total([tally.inner_text()])
    page.locator("#to-overview").click()
    expect(tally).to_have_text(f"{listed:,} comments")
    assert total(page.locator("#time .chart-table td").all_text_contents()) == listed


def test_searching_in_either_script_and_for_whole_words(enter_demo):
    page = enter_demo()
    open_fetched(page)

    def marked(query):
        page.get_by_label("Search the comments").fill(query)
        with page.expect_navigation():
            page.get_by_role("button", name="Apply").click()
        return set(page.locator("#comment-list mark").all_text_contents())

    assert marked("谢谢，(分享 OR 支持)") == {"謝謝分享", "谢谢支持"}
    assert marked('"subtitle"') == set()
    assert marked('"subtitle*" NOT noodles') == {"subtitle"}
    page.go_back()
    expect(page.get_by_text("No comment matches")).to_be_visible()

    bookmark = page.context.new_page()
    bookmark.goto(page.url.replace("q=", "search="))
    expect(bookmark.get_by_text("“search” no longer exists")).to_be_visible()
    expect(bookmark.locator("[data-comment]")).to_have_count(0)


def test_listing_a_giveaways_entrants(enter_demo):
    page = enter_demo()
    open_fetched(page)
    page.get_by_label("Search the comments").fill("抽奖")
    page.get_by_text("More filters").click()
    page.get_by_label("One comment an author").check()
    page.get_by_label("Until", exact=True).fill("2025-06-15T12:00")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#tally")).to_contain_text("comments match")
    matches = int(page.locator("#tally").inner_text().split()[0])

    page.get_by_role("button", name="Export").click()
    page.get_by_label("Format").select_option("jsonl")
    with page.expect_navigation():
        page.get_by_role("button", name="Export").click()
    with page.expect_download() as started:
        page.locator("#download").click()
    rows = [json.loads(line) for line in started.value.path().read_bytes().splitlines()]
    assert len({row["author_channel_id"] for row in rows}) == len(rows) == matches > 0
    assert all("抽奖" in row["text"] for row in rows)
    expect(page.get_by_label("Search the comments")).to_have_value("抽奖")


def test_replies_are_links_without_javascript(enter_demo):
    page = enter_demo(java_script_enabled=False)
    open_fetched(page)
    more = page.get_by_role("link", name="More replies")
    while not more.count():
        with page.expect_navigation():
            page.get_by_role("link", name="Next page").click()
    more.first.click()
    expect(page.get_by_role("heading", name="Replies")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_is_accessible(enter_demo, scheme):
    page = enter_demo(color_scheme=scheme, viewport={"width": 360, "height": 740})
    open_fetched(page)
    page.goto(f"{page.url}?least_likes=1&until=2999-01-01T00:00")
    page.locator(".mute summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    violations = Axe().run(page, context="#comments").response["violations"]
    assert [each["id"] for each in violations] == []
