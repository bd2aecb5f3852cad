"""The staff console in a browser. The queue is paused, so only the test changes its rows."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import MANAGE
from tests.browser.test_every_page import faults_on, tab_to

TASKS = "/admin/downloads/downloadtask/"
LAPTOP = {"width": 1280, "height": 720}

FILL = """
from downloads.models import DownloadTask
from downloads import queue
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions
from project.admin import log
queue.pause()
for name in ("ann", "bo", "cy"):  # With the next, they give the Waiting panel four entries.
    queue.submit(User.objects.create(username=name), [Link(Kind.HANDLE, name * 3)], Conditions())
person = User.objects.create(username="a_long_name_" * 12)
for number in range(60):
    task = queue.submit(person, [Link(Kind.VIDEO, f"video{number:06}")], Conditions()).download
queue.submit(person, [Link(Kind.HANDLE, "someone" * 4)], Conditions())
Video.objects.filter(youtube_id__startswith="video").update(title="W" * 50 + "长标题" * 16)
DownloadTask.objects.filter(pk=task.pk).update(
    status="SUCCESS", reason="replies_missing", row_count=12_345_678
)
log.record(person, [task], "Cancelled", owner=person)
"""


@pytest.fixture(scope="module", autouse=True)
def filled(demo_url, tmp_path_factory):
    folder = (tmp_path_factory.getbasetemp() / "democurrent").resolve()
    demo = {"DATA_DIR": str(folder), "THREADSHEET_DEMO": "1"}
    env = os.environ | demo | {"DJANGO_SETTINGS_MODULE": "project.settings"}
    subprocess.run([sys.executable, MANAGE, "shell", "-c", FILL], env=env, check=True)


@pytest.fixture
def page(enter_demo):
    page = enter_demo(viewport=LAPTOP)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert errors == []


def post(page, url, **fields):
    """What another member of staff does meanwhile."""
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    assert page.request.post(url, form=fields | {"csrfmiddlewaretoken": token}).ok


def cancel(page, pk):
    post(page, TASKS, action="cancel", _selected_action=pk)


def tick(page, place):
    box = page.locator(".action-select").nth(place)
    box.check()
    return box.input_value()


def test_a_refresh_keeps_the_selection_the_action_the_search_and_the_focus(page):
    page.goto(f"{TASKS}?status__exact=WAITING")
    pk = tick(page, 2)
    page.select_option("[name=action]", "retry")
    page.locator("#searchbar").press_sequentially("half")
    cancel(page, pk)
    expect(page.locator(f"#row-{pk} [data-status=CANCEL]")).to_be_visible()
    expect(page.locator("#counts [href$=CANCEL].tasks")).to_have_text("1 task")
    expect(page.locator("#ticked")).to_have_text("1 of 51 selected")
    expect(page.locator("#searchbar")).to_be_focused()
    expect(page.locator("#searchbar")).to_have_value("half")
    page.click("[name=index]")
    expect(page.locator(".messagelist")).to_contain_text("Retried: 1 row.")


def test_a_row_that_changes_its_place_keeps_its_tick_and_focus(page):
    page.goto(f"{TASKS}?o=4&person={'a_long_name_' * 12}")
    pk = tick(page, 9)
    cancel(page, pk)
    expect(page.locator(f"#row-{pk} [data-status=CANCEL]")).to_be_visible()
    expect(page.locator(f"#select-{pk}")).to_be_checked()
    expect(page.locator(f"#select-{pk}")).to_be_focused()
    post(page, TASKS, action="retry", _selected_action=pk)


def test_rows_that_arrive_can_be_selected(page):
    page.goto(TASKS)
    pks = [tick(page, place) for place in (4, 5)]
    page.goto(f"{TASKS}?status__exact=CANCEL")
    expect(page.locator("#results")).to_contain_text("Nothing matches")
    for count, pk in enumerate(pks, 1):
        cancel(page, pk)
        expect(page.locator("#ticked")).to_have_text(f"{count - 1} of {count} selected")
        page.check("#action-toggle")
        expect(page.locator("#ticked")).to_have_text(f"{count} of {count} selected")
    page.select_option("[name=action]", "retry")
    page.click("[name=index]")
    expect(page.locator(".messagelist")).to_contain_text("Retried: 2 rows.")


def test_all_of_a_search_stays_selected_and_is_asked_about_by_keyboard(page):
    page.goto(f"{TASKS}?q=a_long_name")
    page.select_option("[name=action]", "expire")
    tab_to(page, "#action-toggle")
    page.keyboard.press("Space")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".as-of")).not_to_have_text(page.locator(".as-of").inner_text())
    expect(page.get_by_text("All 61 selected")).to_be_visible()
    expect(page.locator(".paginator")).to_contain_text("61 downloads")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#expire [type=submit]")).to_have_value("Yes, expire 61")


def test_without_javascript_it_filters_refreshes_and_asks(enter_demo):
    page = enter_demo(viewport=LAPTOP, java_script_enabled=False)
    page.goto(f"{TASKS}?status__exact=WAITING")
    page.get_by_label("User name").fill("a_long_name_" * 12)
    page.keyboard.press("Enter")
    page.wait_for_url("**person=*")
    page.click("#refresh")
    page.select_option("[name=action]", "expire")
    page.get_by_label("Select all 60").check()
    page.click("[name=index]")
    expect(page.locator("#expire [type=submit]")).to_have_value("Yes, expire 60")
    page.get_by_text("No, go back").click()
    expect(page.locator(".paginator")).to_contain_text("60 downloads")


@pytest.mark.parametrize(("scheme", "locale"), [("light", "en"), ("dark", "zh-CN")])
def test_its_pages_fit_a_laptop_and_have_no_serious_violation(enter_demo, scheme, locale):
    page = enter_demo(viewport=LAPTOP, color_scheme=scheme, locale=locale)
    page.goto(TASKS)
    pk = tick(page, 0)
    post(page, f"{TASKS}pause/")
    page.select_option("[name=action]", "expire")
    page.click("[name=index]")
    page.wait_for_selector("#expire")
    faults = faults_on(page, f"{locale}-expire")
    for name, url in {
        "home": "/admin/",
        "tasks": TASKS,
        "watches": "/admin/downloads/watch/",
        "nothing": f"{TASKS}?q=nothing",
        "task": f"{TASKS}{pk}/change/",
        "batches": "/admin/downloads/batch/",
        "log": "/admin/admin/logentry/",
    }.items():
        page.goto(url)
        faults += faults_on(page, f"{locale}-console-{name}")
        spills = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).length"
        assert page.locator("#content-start, .results, .field-state").evaluate_all(spills) == 0, url
        cut_off = "all => all.filter(each => each.scrollHeight > each.clientHeight + 1).length"
        assert page.locator("#waiting").evaluate_all(cut_off) == 0, url
    assert faults == []


@pytest.mark.parametrize("gap", [150, 900])
def test_a_slow_double_click_on_pause_does_not_resume(page, gap):
    page.goto(TASKS)
    post(page, f"{TASKS}resume/")
    page.reload()
    box = page.locator("#pause").bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + 5, box["y"] + box["height"] - 2)
        page.wait_for_timeout(gap)
    expect(page.locator("#resume")).to_be_visible()
    assert page.locator("#resume").bounding_box()["x"] + box["width"] <= box["x"]
    assert "The queue is paused" in page.request.get(TASKS).text()
