"""What people do with a mouse and a keyboard, at their own pace."""

import time

import pytest

with_and_without_javascript = pytest.mark.parametrize(
    "options",
    [{"locale": "en"}, {"locale": "zh-CN", "java_script_enabled": False}],
    ids=["javascript-en", "plain-zh"],
)


def sign_in(page, user):
    page.locator("#id_username").fill(user.username)
    page.locator("#id_password").fill("a password")
    with page.expect_navigation():
        page.keyboard.press("Enter")


def point_at(page, selector):
    """Once it can be pressed. What follows goes to that spot, whatever is there by then."""
    page.locator(selector).first.hover()


def click_twice(page, selector, milliseconds=250):
    point_at(page, selector)
    began = time.monotonic()
    _click(page)
    # The first click's own time counts, or a busy machine would make two single clicks of them.
    page.wait_for_timeout(max(0, milliseconds - 1000 * (time.monotonic() - began)))
    _click(page)
    page.wait_for_timeout(900)


def _click(page):
    page.mouse.down()
    page.mouse.up()


def posts_of(page):
    """A list that fills with the addresses that the page posts to."""
    addresses = []
    page.on("request", lambda sent: sent.method == "POST" and addresses.append(sent.url))
    return addresses


def after_a_refresh(page, path):
    with page.expect_response(f"**{path}*"):
        pass
    page.wait_for_timeout(100)
