"""A real `serve --demo` process, and Chromium."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import database
from tests.browser.hands import sign_in

MANAGE = Path(__file__).parents[2] / "manage.py"
# The first has no windows to draw, so a new page costs it less than half as much.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def demo_url(tmp_path_factory):
    if os.environ.get("TEST_DATABASE_URL"):
        pytest.skip("The demo always runs on SQLite, so the first half has covered this.")
    folder = tmp_path_factory.mktemp("demo")
    database.copy_migrated(folder / "demo")
    own = {"DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "project.settings"}
    env = os.environ | own | {"YOUTUBE_API_KEY": ""}  # As a newcomer's, it has no key.
    command = [sys.executable, MANAGE, "serve", "--demo", "--port", "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.split()[1] for line in server.stdout if "Address:" in line)
        finally:
            server.terminate()


# Playwright runs an event loop, inside which Django refuses queries. So it ends with each module.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def enter_demo(demo_url, browser):
    """Opens a signed-in page. Options such as `viewport` go to Playwright's context."""
    contexts = []

    def enter(**options):
        contexts.append(browser.new_context(base_url=demo_url, **options))
        page = contexts[-1].new_page()
        page.goto("/")
        page.locator('form[action$="/demo/"] button').click()
        page.wait_for_url(demo_url)
        return page

    yield enter
    for context in contexts:
        context.close()


@pytest.fixture(scope="module")
def queries_beside_the_browser():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield


@pytest.fixture
def enter(queries_beside_the_browser, api, live_server, browser):
    """Like `enter_demo`, for one of the cast, on either database. The test runs the slices."""
    contexts = []

    def enter(user=None, **options):
        contexts.append(browser.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.goto("/")
        if user:
            sign_in(page, user)
        return page

    yield enter
    for context in contexts:
        context.close()
