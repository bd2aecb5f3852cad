"""Going from a list of comments to a thread, an author, the chart and another zone, and back."""

from playwright.sync_api import expect

from tests.browser.hands import with_and_without_javascript
from tests.helpers import add_video, exported


def shown(page):
    return [each.get_attribute("data-comment") for each in page.locator("[data-comment]").all()]


def go(page, link):
    with page.expect_navigation():
        link.click()


@with_and_without_javascript
def test_the_search_the_place_and_the_deadline_stay(api, enter, owner, options):
    video = add_video(api, 120, texts=["yes", "no"], replies=lambda _: 1, reply_texts=["thanks"])
    deadline = video.thread(20).comment.published_at
    page = enter(owner, **options)
    address = exported(owner, video).get_absolute_url()
    page.goto(f"{address}?q=yes&sort=likes&until={deadline:%Y-%m-%dT%H:%M}")
    go(page, page.locator("[rel=next]"))
    second, tally = shown(page), page.locator("#tally").inner_text()
    clicked = page.locator(f"[data-comment='{second[-3]}']")

    go(page, clicked.locator("a[href*='/threads/']"))
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    go(other_tab, other_tab.locator("main .hint a").first)
    assert shown(other_tab) == second
    expect(other_tab.locator(f"[data-comment='{second[-3]}']")).to_be_in_viewport()

    page.go_back()
    go(page, clicked.locator("a.author"))
    expect(clicked).to_be_in_viewport()
    expect(page.locator("#filter_q")).to_have_value("yes")
    expect(page.locator("#filter_sort")).to_have_value("likes")
    page.go_back()
    assert shown(page) == second

    go(other_tab, other_tab.locator("#more-filters a[href^='/time-zone/']"))
    other_tab.locator("#id_time_zone").select_option("Asia/Shanghai")
    go(other_tab, other_tab.locator("main button.primary"))
    page.reload()
    for each, zone in ((page, "UTC"), (other_tab, "Asia/Shanghai")):
        expect(each.locator("#more-filters")).to_contain_text(zone)
        assert (shown(each), each.locator("#tally").inner_text()) == (second, tally)
