"""From the account page to the manual's examples, against a real `serve --demo`."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from downloads.demo import samples
from tests.helpers import program, sheets_of

MANUAL = (Path(__file__).parents[2] / "docs/reference/api.md").read_text("utf-8")


def example(language):
    [code] = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)
    return code


def make_token(page, label):
    page.goto("/accounts/")
    page.locator("#id_label").fill(label)
    page.locator("#make-token").dblclick()
    return page.locator("#new-token").input_value()


@pytest.fixture
def environment(enter_demo, demo_url, monkeypatch, request):
    monkeypatch.setenv("TOKEN", make_token(enter_demo(), request.node.name[-60:]))
    monkeypatch.setenv("SITE", demo_url.rstrip("/"))


@pytest.mark.usefixtures("environment")
def test_the_curl_example(tmp_path):
    program("curl"), program("jq")
    subprocess.run(["bash", "-c", example("bash")], cwd=tmp_path, check=True, timeout=120)
    header, *rows = sheets_of((tmp_path / "comments.xlsx").read_bytes())["Comments"]
    assert (header[0], len(rows)) == ("Comment", samples.SMALL.comment_count)


@pytest.mark.usefixtures("environment")
@pytest.mark.parametrize(
    ("video", "code"), [("demoNoSuch1", "not_in_demo"), ("demoClosed1", "comments_disabled")]
)
def test_the_curl_example_stops_and_says_why(tmp_path, video, code):
    command = ["bash", "-c", example("bash").replace(samples.SMALL.id, video)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert code in result.stderr


@pytest.mark.usefixtures("environment")
def test_the_python_example():
    exec(example("python"), names := {})
    threads = samples.SMALL.truth()
    texts = [each.text for thread in threads for each in (thread.comment, *thread.replies)]
    assert sorted(names["comments"]["text"]) == sorted(each for each in texts if "?" in each) != []


def test_the_docs_page_works_with_this_sites_files_alone(enter_demo, demo_url):
    page, addresses = enter_demo(), []
    token = make_token(page, "docs page")
    page.on("request", lambda request: addresses.append(request.url))
    page.get_by_role("link", name="The API's documentation").click()
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    page.get_by_text("List Watches").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("next_check_at")
    assert [each for each in addresses if not each.startswith((demo_url, "data:"))] == []


def test_a_token_is_shown_once_and_revoked_in_two_tabs(enter_demo):
    page = enter_demo()
    token = make_token(page, "two tabs")
    page.reload()
    expect(page.locator("#tokens")).to_contain_text("two tabs")
    assert token not in page.content()
    other = page.context.new_page()
    other.goto("/accounts/")
    for tab in (page, other):
        tab.locator("#tokens li", has_text="two tabs").get_by_role("button").click()
        expect(tab.get_by_text("The token is revoked.")).to_be_visible()
    answer = page.request.get("/api/v1/watches", headers={"Authorization": f"Bearer {token}"})
    assert answer.status == 401
