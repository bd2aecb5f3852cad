"""Double clicks, Back, lapsed sign-ins, failed requests and second tabs, all over the site."""

import re
import time

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from downloads import queue
from downloads.models import DownloadTask, Status
from social import services
from social.models import Follow, Like
from tests.browser.hands import click_twice, posts_of, sign_in, with_and_without_javascript
from tests.helpers import add_video, exported, reloaded, submit

VIDEO = "/videos/testVideo01/"
TOGGLE = ".toggle button"
ON = re.compile(r"\bon\b")


@with_and_without_javascript
@pytest.mark.parametrize("milliseconds", [150, 300])
def test_a_double_click_likes_and_follows_once(enter, owner, friend, options, milliseconds):
    page = enter(owner, **options)
    for path, relation in [(VIDEO, Like), (f"/people/{friend.pk}/", Follow)]:
        page.goto(path)
        click_twice(page, TOGGLE, milliseconds)
        assert relation.objects.count() == 1
        expect(page.locator(TOGGLE)).to_have_class(ON)
        page.locator(TOGGLE).click()
        expect(page.locator(TOGGLE)).not_to_have_class(ON)


def test_enter_twice_likes_once_and_keeps_the_focus(enter, owner):
    page = enter(owner)
    page.goto(VIDEO)
    page.locator(TOGGLE).focus()
    for pause in (200, 700):
        page.keyboard.press("Enter")
        page.wait_for_timeout(pause)
    assert Like.objects.count() == 1
    expect(page.locator(TOGGLE)).to_be_focused()


@with_and_without_javascript
def test_a_tap_presses_a_button(enter, owner, options):
    page = enter(owner, has_touch=True, is_mobile=True, **options)
    page.goto(VIDEO)
    page.locator(TOGGLE).tap()
    expect(page.locator(TOGGLE)).to_have_class(ON)


@with_and_without_javascript
def test_a_double_click_on_cancel_does_not_retry(api, enter, owner, options):
    task = submit(owner, add_video(api))
    page = enter(owner, **options)
    page.goto(task.get_absolute_url())
    posts = posts_of(page)
    click_twice(page, "#cancel", 300)
    assert (len(posts), reloaded(task).status) == (1, Status.CANCEL)


@with_and_without_javascript
def test_a_double_click_sends_a_slow_sign_up_once(enter, settings, monkeypatch, options):
    settings.ALLOW_SIGNUP, save = True, User.set_password
    monkeypatch.setattr(User, "set_password", lambda *given: time.sleep(0.6) or save(*given))
    page = enter(**options)
    page.goto("/accounts/sign-up/")
    page.locator("#id_username").fill("ada")
    for field in page.locator("[type=password]").all():
        field.fill("a long password")
    posts = posts_of(page)
    click_twice(page, "main button.primary")
    expect(page.locator("#id_links")).to_be_visible()
    assert (sum("sign-up" in each for each in posts), User.objects.count()) == (1, 1)


@with_and_without_javascript
def test_back_shows_the_present_state(enter, owner, friend, options):
    page = enter(owner, **options)
    page.goto(VIDEO)
    page.locator(TOGGLE).click()
    expect(page.locator(TOGGLE)).to_have_class(ON)
    page.locator(".brand").click()
    services.like(friend, Like.objects.get().video)
    page.go_back()
    expect(page.locator(TOGGLE)).to_have_class(ON)
    expect(page.locator(".toggle")).to_contain_text("2")


@with_and_without_javascript
def test_a_like_changes_every_row_of_its_video(api, enter, owner, friend, outsider, options):
    video = submit(friend, add_video(api)).video
    for person in (friend, outsider):
        services.follow(owner, person)
        services.like(person, video)
    page = enter(owner, **options)
    page.goto("/library/")
    page.locator(TOGGLE).last.click()
    expect(page.locator(TOGGLE)).to_have_class([ON, ON])
    page.locator(TOGGLE).first.click()
    expect(page.locator(".toggle .hint")).to_contain_text(["2", "2"])


@with_and_without_javascript
def test_signing_in_again_leads_to_the_page_of_the_button(api, enter, owner, options):
    done = exported(owner, add_video(api)).get_absolute_url()
    queue.cancel(cancelled := submit(owner, add_video(api, id="otherVideo1")))
    page = enter(owner, **options)
    for path, presses in [
        (done, ["#share summary", "#share button"]),
        (done, ["#rename summary", "#rename button"]),
        (f"{done}export/?q=a", ["#confirm-export"]),
        (done, [TOGGLE]),
        (done, ["#download"]),
        (cancelled.get_absolute_url(), ["#retry"]),
    ]:
        address = page.goto(path).url
        Session.objects.all().delete()
        for selector in presses:
            page.locator(selector).click()
        expect(page.locator("#id_password")).to_be_visible()
        expect(page.locator(".notice.warning")).to_have_count(int(presses != ["#download"]))
        sign_in(page, owner)
        expect(page.locator("#status, #contents")).to_be_visible()
        assert page.url == address
    assert DownloadTask.objects.count() == 2


@with_and_without_javascript
def test_a_paste_outlasts_a_lapsed_sign_in(enter, owner, options):
    page, links = enter(owner, **options), "看 youtu.be/testVideo01\nyoutu.be/otherVideo1"
    Session.objects.all().delete()
    page.locator("#id_links").fill(links)
    page.wait_for_timeout(800)  # The page asks for a recent copy meanwhile.
    page.locator("#submit button.primary").click()
    sign_in(page, owner)
    expect(page.locator("#id_links")).to_have_value(links)


def test_a_double_click_opens_replies_and_nothing_under_them(api, enter, owner):
    page = enter(owner)
    task = exported(owner, add_video(api, 1, replies=lambda _: 200))
    address = page.goto(task.get_absolute_url()).url
    page.add_style_tag(
        content=".author { width: 100%; min-height: 4rem; } .more a { margin: 3rem }"
    )
    click_twice(page, ".more a")
    assert (page.url, page.locator("[data-comment]").count()) == (address, 54)


def test_a_running_tasks_page_comes_back_after_its_cookies_have_gone(api, enter, owner):
    page = enter(owner)
    address = page.goto(submit(owner, add_video(api)).get_absolute_url()).url
    page.context.clear_cookies()
    sign_in(page, owner)
    assert page.url == address


def test_an_older_tab_works_after_a_sign_in_in_another(enter, owner):
    older = enter(owner)
    older.goto(VIDEO)
    Session.objects.all().delete()
    newer = older.context.new_page()
    newer.goto("/")
    sign_in(newer, owner)
    older.locator(TOGGLE).click()
    expect(older.locator(TOGGLE)).to_have_class(ON)


@pytest.mark.parametrize(("locale", "words"), [("en", "cannot be reached"), ("zh-CN", "无法连接")])
def test_a_failed_request_is_told_until_it_works(api, enter, owner, locale, words):
    task = exported(owner, add_video(api, 1, replies=lambda _: 5))
    page = enter(owner, locale=locale)
    page.goto(task.get_absolute_url())
    for selector, result in [(TOGGLE, f"{TOGGLE}.on"), (".more a", "[data-comment]:focus")]:
        page.context.set_offline(True)
        page.locator(selector).click()
        expect(page.get_by_role("alert")).to_contain_text(words)
        page.context.set_offline(False)
        page.locator(selector).click()
        expect(page.locator(result)).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_failing_refresh_is_told_once_an_outage(api, enter, owner):
    page = enter(owner)
    submit(owner, add_video(api))
    page.goto("/tasks/")
    page.context.set_offline(True)
    page.get_by_role("button", name="Close").click()
    page.wait_for_event("requestfailed")
    page.context.set_offline(False)
    page.wait_for_event("requestfinished")
    assert page.get_by_role("alert").count() == 0
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_be_visible()


def test_a_refusal_is_told_and_can_be_dismissed(enter, owner, friend):
    page = enter(owner)
    page.goto(f"/people/{friend.pk}/")
    friend.delete()
    page.locator(TOGGLE).click()
    expect(page.get_by_role("alert")).to_contain_text("That did not work")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("javascript", [True, False])
def test_the_language_goes_with_the_person(enter, owner, javascript):
    page = enter(owner, java_script_enabled=javascript)
    click_twice(page, "[name=language]")
    for each in (page, enter(owner, locale="en")):
        expect(each.locator("html")).to_have_attribute("lang", "zh-hans")
