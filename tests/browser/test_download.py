from playwright.sync_api import expect

from downloads.demo import samples
from tests.helpers import sheets_of, true_ids


def ids_in(sheets):
    """Of the reading layout, which the form offers first."""
    header, *rows = sheets["Comments"]
    return [row[header.index("Comment id")] for row in rows]


def paste(page, text):
    page.goto("/")
    page.get_by_label("YouTube links").fill(text)
    page.get_by_role("button", name="Get comments").click()


def switch_queue(page, button):
    page.goto("/admin/downloads/downloadtask/")
    page.get_by_role("button", name=button).click()


def download(page):
    with page.expect_download() as started:
        page.locator("#download").click()
    return started.value.suggested_filename, sheets_of(started.value.path().read_bytes())


def test_from_a_pasted_link_to_a_complete_workbook(enter_demo):
    page, console = enter_demo(), enter_demo()
    switch_queue(console, "Pause the queue")  # Or WAITING would be over before anyone saw it.

    paste(page, f"https://youtu.be/{samples.LARGE.id}?si=abc")
    status = page.locator("#status [data-status]").first
    expect(page.get_by_text("Next in line.")).to_be_visible()
    expect(status).to_have_attribute("data-status", "WAITING")

    switch_queue(console, "Resume the queue")
    expect(status).to_have_attribute("data-status", "DOING")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(status).to_have_attribute("data-status", "SUCCESS", timeout=180_000)

    name, sheets = download(page)
    assert "made-up demo" in name
    assert ids_in(sheets) == true_ids(samples.LARGE)
    assert ["Status", "complete"] in sheets["About"]


def test_it_works_without_javascript(enter_demo):
    page = enter_demo(java_script_enabled=False)
    page.get_by_role("button", name="Multilingual").click()
    for _ in range(200):
        if page.locator("#download").count():
            break
        page.wait_for_timeout(200)
        page.get_by_role("link", name="Reload").click()

    name, sheets = download(page)
    assert name.startswith("手工拉面教程")
    assert ids_in(sheets) == true_ids(samples.MULTILINGUAL)


def test_a_recent_copy_is_offered_while_typing(enter_demo):
    page = enter_demo()
    paste(page, samples.SMALL.id)
    expect(page.locator("#download")).to_be_visible()

    page.goto("/")
    page.get_by_label("YouTube links").fill(samples.SMALL.id)
    expect(page.get_by_role("radio", name="Use the copy from")).to_be_checked()
    expect(page.get_by_role("radio", name="Fetch now")).not_to_be_checked()


def test_a_real_link_leads_to_the_set_up(enter_demo):
    page = enter_demo()
    paste(page, "https://www.youtube.com/watch?v=Ab3_dE-f9Hk")
    expect(page.locator(".errorlist")).to_contain_text("Use real videos")
    expect(page.locator("#status")).to_have_count(0)
    page.locator("#use-real-videos").click()
    expect(page.get_by_label("Set-up code")).to_be_visible()
