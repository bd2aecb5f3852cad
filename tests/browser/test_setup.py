"""From nothing to a real workbook, with one command and one pasted key."""

import re
import signal
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from downloads.demo.standin import FakeVideo
from tests import servers
from tests.browser.hands import click_twice, with_and_without_javascript
from tests.browser.test_every_page import faults_on
from tests.faults.processes import Processes
from tests.faults.test_supervisor import address_of
from tests.helpers import sheets_of, true_ids, wait_until
from tests.standin import Fault, StandIn

KEY, PASSWORD, VIDEO = "AIza-key_for-set-up", "a long password", FakeVideo("realVideo01", 30)
FAR_AWAY = {"X-Forwarded-For": "192.0.2.7"}
REAL_SITE = "footer p"  # Only there does it say that the comments come from YouTube.


@pytest.fixture
def youtube():
    with StandIn([VIDEO], key=KEY) as api:
        yield api


@pytest.fixture
def computer(tmp_path, youtube, settings):
    """In the suite's second half, its real site is on a database server."""
    with ExitStack() as stack:
        blank = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "SECRET_KEY", "YOUTUBE_API_KEY"], "")
        own = blank | {"DATA_DIR": tmp_path / "data", "YOUTUBE_API_URL": youtube.url}
        if settings.DATABASE_URL:
            own["DATABASE_URL"] = stack.enter_context(servers.MySQL()).url
        processes = stack.enter_context(Processes(tmp_path, **own))
        if settings.DATABASE_URL:
            assert processes.start("migrate").wait(120) == 0
        yield processes
        print(processes.logs())


def code_of(server):
    return re.search(r"give (\S+)", server.output)[1]


def open_link(page, server):
    page.goto(re.search(r"Open: +(\S+)", server.output)[1])


def enter_code(page, server):
    page.locator("#id_code").fill(code_of(server))
    click_twice(page, "#code button")


def enter_key(page, key):
    page.locator("#id_key").fill(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def choose_account(page, password=PASSWORD):
    page.locator("#id_username").fill("admin")  # The demo has one of that name too.
    page.locator("#id_password1").fill(password)
    page.locator("#id_password2").fill(password)
    click_twice(page, "#account button")


def ids_in_workbook(page):
    page.locator("#id_links").fill(f"https://youtu.be/{VIDEO.id}")
    page.locator("#submit button.primary").click()
    page.wait_for_url("**/tasks/*/")  # A reload fails while the form's answer is still loading.
    wait_until(lambda: page.reload() and page.locator("#download").count(), 90)
    with page.expect_download() as started:
        page.locator("#download").click()
    (headings, *rows), _about = sheets_of(started.value.path().read_bytes()).values()
    column = next(n for n, each in enumerate(headings) if each in ("Comment id", "评论 ID"))
    return [row[column] for row in rows]


def stop(server):
    server.press(signal.SIGINT)
    assert server.wait(30) == 0
    wait_until(lambda: not server.family(), 10)
    assert "Traceback" not in server.output


@with_and_without_javascript
def test_from_the_demo_to_a_real_workbook(computer, youtube, browser, options, tmp_path):
    server = computer.start("start", "--port", "0")
    context = browser.new_context(base_url=address_of(server), **options)
    page, demo_tab = context.new_page(), context.new_page()
    referrers = []
    context.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    open_link(demo_tab, server)
    demo_tab.reload()
    open_link(demo_tab, server)
    demo_tab.go_back()
    open_link(demo_tab, server)
    demo_tab.locator('form[action$="/demo/"] button').click()
    demo_session = next(each for each in context.cookies() if each["name"] == "demo_sessionid")
    page.goto("/")
    page.locator("#use-real-videos").click()
    expect(page.get_by_role("link", name="YouTube Data API v3")).to_be_visible()

    youtube.inject(Fault.SERVICE_DISABLED)
    enter_key(page, KEY)
    expect(page.locator("[role=alert]")).to_contain_text("YouTube Data API v3")
    assert KEY not in page.content()
    enter_key(page, f" {KEY} ")
    assert youtube.count() == 2
    page.go_back()
    page.go_forward()
    choose_account(page, "short")
    expect(page.locator(".errorlist")).to_be_visible()
    choose_account(page)

    expect(page.locator(REAL_SITE)).to_be_visible(timeout=90_000)
    assert ids_in_workbook(page) == true_ids(VIDEO)

    context.clear_cookies()
    context.add_cookies([demo_session, demo_session | {"name": "sessionid"}])
    demo_tab.reload()
    expect(demo_tab.locator("#id_password")).to_be_visible()
    expect(demo_tab.locator('form[action$="/demo/"]')).to_have_count(0)
    stop(server)
    assert [each for each in referrers if code_of(server) in each] == []
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []

    next_day = computer.start("start", "--port", "0")
    wait_until(lambda: re.search("API key: +works", next_day.output), 90)


def test_from_another_machine_and_once_more(computer, browser):
    server = computer.start("start", "--port", "0", "--no-worker")
    narrow = {"viewport": {"width": 360, "height": 800}}
    page = browser.new_page(base_url=address_of(server), extra_http_headers=FAR_AWAY, **narrow)
    page.goto("/setup/")
    faults = faults_on(page, "setup-code")
    enter_code(page, server)
    enter_key(page, "wrong")
    faults += faults_on(page, "setup-key")
    enter_key(page, KEY)
    faults += faults_on(page, "setup-account")
    choose_account(page)
    expect(page.locator("#id_links")).to_be_visible(timeout=90_000)
    for name in ("admin/project/storedkey", "accounts/invitations"):
        page.goto(f"/{name}/")
        faults += faults_on(page, name.replace("/", "-"))
    assert faults == []
    server.send(signal.SIGKILL)
    wait_until(lambda: not server.family(), 20)

    demo = computer.start("serve", "--demo", "--port", "0", "--no-worker")
    page = browser.new_page(base_url=address_of(demo))
    open_link(page, demo)
    page.locator('form[action$="/demo/"] button').click()
    page.locator("#use-real-videos").click()
    page.locator("#exists button").click()
    expect(page.locator(REAL_SITE)).to_be_visible(timeout=90_000)
    expect(page.locator("#id_password")).to_be_visible()
    stop(demo)


def test_with_a_key_in_the_settings_only_the_account_is_asked_for(computer, browser):
    server = computer.start("serve", "--demo", "--port", "0", "--no-worker", YOUTUBE_API_KEY=KEY)
    page = browser.new_page(base_url=address_of(server))
    open_link(page, server)
    page.goto("/setup/")
    expect(page.locator("body")).to_contain_text("that one is used")
    choose_account(page)
    expect(page.locator(REAL_SITE)).to_be_visible(timeout=90_000)
    expect(page.locator("#id_links")).to_be_visible()
    stop(server)


def test_a_real_site_that_cannot_start_leaves_the_demo_running(computer, browser, tmp_path):
    broken = {"YOUTUBE_API_KEY": KEY, "DATABASE_URL": f"sqlite:///{tmp_path}/no/such/place"}
    server = computer.start("serve", "--demo", "--port", "0", "--no-worker", **broken)
    page = browser.new_page(base_url=address_of(server))
    page.goto("/setup/")
    enter_code(page, server)
    expect(page.locator("h1")).to_have_text("The real site cannot start")
    stop(server)
