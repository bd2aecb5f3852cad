"""Walks the site. With SCREENSHOTS naming a folder, it tries every look and saves each page."""

import os
from itertools import product
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from downloads.demo import samples

SCREENSHOTS = os.environ.get("SCREENSHOTS")
WIDTHS = {"phone": 360, "desktop": 1200}
LOOKS = list(product(WIDTHS, ["light", "dark"], ["en", "zh-CN"]))
EACH_PAIR_ONCE = [LOOKS[index] for index in (0, 3, 5, 6)]

FIXED_PAGES = """
    / /find/ /tasks/ /watches/ /watches/1/ /admin/downloads/watch/
    /library/ /library/shared/ /library/most-liked/ /people/ /people/?q=nobody
    /people/1/ /people/1/likes/ /people/1/followers/ /people/1/following/ /people/1/friends/
    /accounts/ /accounts/password/ /accounts/delete/ /setup/
    /codebooks/ /codebooks/2/ /codebooks/2/delete/
    /time-zone/ /privacy/ /no-such-page/
""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def made_pages():
    return {}


def make_pages(page):
    def finished(link, sign):
        page.goto("/")
        page.locator("#id_links").fill(link)
        page.locator("#submit button.primary").click()
        expect(page.locator(sign)).to_be_visible(timeout=120_000)
        return page.url

    task = finished(samples.MULTILINGUAL.id, "#download")
    batch = finished(f"@{samples.SAMPLE_CHANNEL.handle}", "#download")
    review = finished(samples.REVIEW.id, "#download")
    page.locator(".strip button.chip").first.click()
    expect(page.locator('.chip[aria-pressed="true"]')).to_be_visible()
    page.locator(".mute summary").first.click()
    page.locator(".mute[open] [name=author]").click()
    expect(page.locator("#muted")).to_be_visible()
    page.goto(f"{batch}compare/?name=Price&query=cheaper")
    page.locator("#save-search").click()
    expect(page.locator(".saved")).to_be_visible()
    finished(next(iter(samples.DIARY_TITLES)), "#download")
    page.locator("#refresh summary").click()
    page.locator("#refresh-now").click()
    expect(page.locator("#provenance")).to_be_visible()
    expect(page.locator("#download")).to_be_visible()
    refreshed = page.url
    page.goto("/watches/1/")
    watch = page.url
    listed = finished("youtube.com/results?search_query=balcony+solar", "#fetch")
    expect(page.locator("#state .success")).to_be_visible()
    page.locator("button.tick").nth(1).click()
    expect(page.locator("#cost")).to_contain_text("199")
    return {
        "listed": listed,
        "listed-filtered": f"{listed}?video_q=阳台&least_comments=5&video_sort=-comments",
        "refreshed": refreshed,
        "watch-videos": f"{watch}?video_sort=-read&sort=time",
        "task": task,
        "filtered": f"{task}?q=抽奖&one_per_author=on&until=2999-01-01T00:00",
        "overview": f"{review}summary/?q=-battery",
        "labels": f"{review}labels/?sample=10",
        "code": f"{review}code/",
        "by-label": f"{review}compare/?by=labels",
        "repeats": f"{review}summary/repeats/",
        "compare": f"{batch}compare/?name=Price&query=cheaper",
        "report": f"{batch}report/",
        "failed": finished(samples.COMMENTS_OFF.id, "#state .failed"),
        "batch": batch,
        "batch-videos": f"{batch}?video_sort=-views&q=don't OR ❤️&video={samples.TOMATOES.id}",
        "batch-search": f"{batch}?q=weekend -rainy",
        "export": f"{batch}export/?q=weekend",
        "history": f"{refreshed}history/",
        "delete-one-of-several": f"{refreshed}delete/",
        "delete": f"{batch}delete/",
        "found": "/tasks/?q=made up",
        "video": f"/videos/{samples.MULTILINGUAL.id}/",
    }


def faults_on(page, name):
    if SCREENSHOTS:
        page.screenshot(path=Path(SCREENSHOTS) / f"{name}.png", full_page=True)
    violations = Axe().run(page).response["violations"]
    faults = [
        f"{name}: {each['id']} at {each['nodes'][0]['target']}"
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append(f"{name}: wider than the screen")
    return faults


@pytest.mark.parametrize("look", LOOKS if SCREENSHOTS else EACH_PAIR_ONCE, ids="-".join)
def test_every_page_fits_and_has_no_serious_violation(enter_demo, made_pages, look):
    device, scheme, locale = look
    page = enter_demo(
        viewport={"width": WIDTHS[device], "height": 800}, color_scheme=scheme, locale=locale
    )
    faults, prefix = [], "-".join(look)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "htmx:" in line.text and faults.append(line.text))
    if not made_pages:
        made_pages |= make_pages(page)
    fixed = {path.strip("/").replace("/", "-") or "home": path for path in FIXED_PAGES}
    for name, url in (fixed | made_pages).items():
        assert page.goto(url).status == (404 if name == "no-such-page" else 200), url
        faults += faults_on(page, f"{prefix}-{name}")

    page.goto(made_pages["refreshed"])
    for menu in ("refresh", "add-watch", "share", "rename", "history", "more-filters"):
        page.locator(f"#{menu} summary").press("Enter")
        faults += faults_on(page, f"{prefix}-{menu}")

    page.goto("/admin/downloads/downloadtask/")
    faults += faults_on(page, f"{prefix}-admin")
    page.context.clear_cookies()
    page.goto("/")
    faults += faults_on(page, f"{prefix}-sign-in")
    assert faults == []


def tab_to(page, selector):
    for _ in range(400):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return
    raise AssertionError(f"Tab never reaches {selector}")


def test_the_main_path_works_by_keyboard_alone(enter_demo):
    page = enter_demo()
    tab_to(page, "#id_links")
    page.keyboard.type(samples.SMALL.id)
    tab_to(page, "#submit button.primary")
    page.keyboard.press("Enter")
    expect(page.locator("#download")).to_be_visible()
    tab_to(page, "#download")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename.endswith(".xlsx")

    tab_to(page, "#filter_q")
    page.keyboard.type("the\n")
    expect(page.locator("#tally")).to_contain_text("match")
    tab_to(page, 'button[name="language"]')
    page.keyboard.press("Enter")
    expect(page.locator("#tally")).to_contain_text("符合条件")
