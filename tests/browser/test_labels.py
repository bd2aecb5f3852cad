"""The guide's two walks, each with two people, and the habits of people who label."""

import csv
import json
from io import TextIOWrapper
from zipfile import ZipFile

from playwright.sync_api import expect

from downloads.labels import codebooks
from downloads.models import Mark
from tests.browser.hands import with_and_without_javascript
from tests.browser.test_every_page import faults_on
from tests.downloads.comments.pages import comment, stored_task
from tests.downloads.finding.steps import QUERY, add_topic
from tests.downloads.refreshing.steps import add_channel, checked, watching
from tests.helpers import work_off

PHONE = {"viewport": {"width": 360, "height": 800}}


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).last.click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.click()


def chip(within, name):
    return within.locator("button.chip", has_text=name).first


def open_codebooks(page):
    page.locator(".menu.account summary").click()
    follow(page, "Codebooks")


def add_member(page, name):
    page.get_by_label("A colleague's name").fill(name)
    press(page, "Add the member")


def share_with(page, name):
    page.locator("#share summary").click()
    page.get_by_role("radio", name="Chosen people").check()
    page.get_by_label("Their names").fill(name)
    with page.expect_navigation():
        page.click("#save-share")


def code_with(page, keys):
    for key in keys:
        with page.expect_navigation():
            page.keyboard.press(key)


def test_a_monday_on_a_channel(api, enter, owner, friend, morning, travel):
    first, second = add_channel(api, count=2, threads=0)
    for number in range(5):
        first.post(f"Which glue is number {number}?")
    watch = watching(owner)
    host, helper = enter(owner), enter(friend)
    open_codebooks(host)
    follow(host, "Inbox")
    host.locator("#settings").get_by_label("Name").fill("Channel")
    press(host, "Save")
    add_member(host, "friend")
    host.goto(watch.get_absolute_url())
    share_with(host, "friend")

    host.locator("#more-filters summary").click()
    host.get_by_label("Questions only").check()
    host.get_by_label("Not answered by the uploader").check()
    host.get_by_label("Without the label").select_option("Channel: Handled")
    press(host, "Apply")
    expect(host.locator("#tally")).to_contain_text("5 comments match")
    for key in "j1j12":
        host.keyboard.press(key)
    expect(host.locator('[aria-pressed="true"]')).to_have_count(3)
    third = host.locator(".comment").nth(2)
    third.get_by_text("Note", exact=True).click()
    third.get_by_role("textbox").fill("Can you take this one? 1, 2, j, k")
    third.get_by_role("button", name="Add to Channel").click()
    expect(third.locator(".said")).to_be_visible()

    helper.goto(host.url)
    expect(helper.locator("#tally")).to_contain_text("3 comments match")
    expect(helper.locator(".comment").first).to_contain_text("Can you take this one? 1, 2, j, k")
    helper.locator("#label-menu summary").click()
    assert faults_on(helper, "label-menu") == []
    with helper.expect_navigation():
        chip(helper.locator("#label-all"), "Handled").click()
    expect(helper.get_by_text("No comment matches")).to_be_visible()
    press(helper, "Undo")
    expect(helper.locator("#tally")).to_contain_text("3 comments match")
    for number in range(3):
        chip(helper.locator(".comment").nth(number), "Handled").click()
    expect(helper.locator('[aria-pressed="true"]')).to_have_count(3)

    second.post("And next week?")
    travel(days=7)
    checked(watch)
    host.reload()
    expect(host.locator(".comment .text")).to_have_text(["And next week?"])


def test_a_study_from_topic_to_coded_package(api, enter, owner, friend):
    add_topic(api, 4, threads=3)
    lead, coder = enter(owner), enter(friend, **PHONE)
    open_codebooks(lead)
    lead.get_by_label("Name", exact=True).fill("Stance")
    lead.get_by_label("A comment takes only one label").check()
    lead.get_by_label("Blind").check()
    press(lead, "Make it")
    for name in ("For", "Against"):
        lead.locator("#new_name").fill(name)
        lead.locator("#new_definition").fill(f"{name} panels.")
        press(lead, "Add the label")
    add_member(lead, "friend")
    codebook, faults = lead.url, faults_on(lead, "codebook")

    lead.goto(f"/find/?find={QUERY}")
    press(lead, "Find videos")
    work_off()
    lead.reload()
    press(lead, "Get their comments")
    work_off()
    lead.reload()
    share_with(lead, "friend")
    lead.locator("#more-filters summary").click()
    lead.get_by_label("A sample of … comments").fill("4")
    lead.get_by_label("Seed").fill("2026")
    press(lead, "Apply")
    follow(lead, "Save it for coding")
    follow(lead, "Stance")
    press(lead, "Save in Stance")
    sample = lead.url

    coder.goto(sample)
    for page, keys in ((lead, "1122"), (coder, "1121")):
        follow(page, "Code one by one")
        expect(page.locator("#coded")).to_contain_text("0 of 4")
        expect(page.locator("#current .given")).to_have_count(0)
        faults += faults_on(page, f"code-{keys}")
        code_with(page, keys)
        expect(page.locator("#coded")).to_contain_text("4 of 4")
    expect(lead.locator("#agreement")).to_contain_text("is blind")

    lead.goto(codebook)
    lead.get_by_label("Blind").uncheck()
    press(lead, "Save")
    coder.reload()
    expect(coder.locator("#overall td")).to_have_text(["75.0%", "0.533"])
    faults += faults_on(coder, "agreement")
    follow(coder, "Settle one by one")
    expect(coder.locator("#current button.chip")).to_have_text(["Forfriend", "Againstowner"])
    faults += faults_on(coder, "settling")
    code_with(coder, "2")

    lead.goto(sample)
    follow(lead, "Comments")
    press(lead, "Export")
    lead.get_by_label("Format").select_option("zip")
    lead.get_by_label("Stance").check()
    lead.get_by_label("One row for each comment and coder").check()
    press(lead, "Export")
    work_off()
    with lead.expect_download() as started:
        lead.locator("#download").click()
    with ZipFile(started.value.path()) as package:
        rows = list(csv.DictReader(TextIOWrapper(package.open("comments.csv"), "utf-8")))
        [drawn] = json.loads(package.read("datapackage.json"))["threadsheet"]["samples"]
        assert "Against panels." in package.read("labels.csv").decode()
    given = {
        name: [e["labels: Stance"] for e in rows if e["coder"] == name]
        for name in ("owner", "friend", "(settled)")
    }
    assert {name: (e.count("For"), e.count("Against")) for name, e in given.items()} == {
        "owner": (2, 2),
        "friend": (3, 1),
        "(settled)": (0, 1),
    }
    assert (drawn["seed"], drawn["drawn"], faults) == ("2026", 4, [])


@with_and_without_javascript
def test_a_double_click_back_and_a_second_tab_lose_no_label(enter, owner, options):
    task = stored_task(owner, comment("c1"), comment("c2"))
    page = enter(owner, **options)
    other_tab = page.context.new_page()
    for each in (other_tab, page):
        each.goto(task.get_absolute_url())
    page.locator('[data-comment="c1"] button.chip').first.dblclick()
    expect(page.locator('[aria-pressed="true"]')).to_have_count(1)
    for number in (0, 1):
        other_tab.locator(
            '[data-comment="c1"] button.chip:not([aria-pressed="true"])'
        ).first.click()
        expect(other_tab.locator('[aria-pressed="true"]')).to_have_count(number + 1)
    page.goto("/")
    page.go_back()
    expect(page.locator('[aria-pressed="true"]')).to_have_count(2)


def test_coding_stays_at_a_comment_whose_label_was_not_saved(enter, owner):
    task = stored_task(owner, comment("c1"), comment("c2"))
    study = codebooks.create_with(
        owner, [{"name": "A"}, {"name": "B"}], [], name="S", takes_one=True
    )
    page = enter(owner)
    page.goto(f"{task.get_absolute_url()}code/?codebook=S")
    first = page.url
    page.route("**/annotate/", lambda route: route.abort())
    page.keyboard.press("1")
    expect(page.locator("#trouble")).to_be_visible()
    page.unroute("**/annotate/")
    codebooks.delete_label(owner, study.choices[1])
    page.keyboard.press("2")
    expect(page.get_by_role("alert").filter(has_text="deleted")).to_be_visible()
    assert (page.url, Mark.objects.count()) == (first, 0)

    code_with(page, "1")
    page.go_back()
    expect(page.locator('[aria-pressed="true"]')).to_have_text("A")
    assert page.url == first


def test_an_upload_is_shown_first_and_fits_a_phone(enter, owner, tmp_path):
    task, file = stored_task(owner, comment("c1"), comment("c2")), tmp_path / "a.csv"
    file.write_text("comment_id;labels: Inbox\nc1;starred\nUgx0123456789abcdefghijkl;Starred\n")
    page = enter(owner, **PHONE)
    page.goto(f"{task.get_absolute_url()}labels/")
    page.get_by_label("Labels made elsewhere").set_input_files(file)
    press(page, "Show what would change")
    expect(page.locator("#unused")).to_contain_text("No comment of this download has that id.")
    assert (faults_on(page, "upload"), Mark.objects.count()) == ([], 0)
    page.locator("#confirm-upload").dblclick()
    expect(page.locator("#counts")).to_contain_text("Starred1")
