"""From a pasted wave to a report, as people click."""

import re

from playwright.sync_api import expect

from downloads.demo import samples
from downloads.models import Mute, SavedSearch
from downloads.summaries import keeping
from tests.browser.hands import click_twice, with_and_without_javascript
from tests.helpers import exported


def number(locator):
    return int(re.search(r"\d[\d,]*", locator.inner_text())[0].replace(",", ""))


def review_of(api, owner):
    api.add(samples.REVIEW)
    return exported(owner, samples.REVIEW).get_absolute_url()


@with_and_without_javascript
def test_a_wave_is_found_looked_at_and_muted(enter, api, owner, options):
    page = enter(owner, **options)
    page.goto(address := review_of(api, owner))
    other_tab = page.context.new_page()
    other_tab.goto(f"{address}summary/")
    page.locator("#to-overview").click()
    everything, wave = number(page.locator("#tally")), page.locator("#repeats li").first
    copies = number(wave.locator(".count"))
    wave.locator("a").click()
    expect(page.locator("#comment-list .text")).to_have_count(copies)
    page.go_back()

    click_twice(page, "#repeats li button")
    assert Mute.objects.count() == 1
    assert [number(page.locator(each)) for each in ("#muted", "#tally")] == [
        copies,
        everything - copies,
    ]
    expect(page.locator("#lookalikes")).to_have_count(0)
    other_tab.locator("#repeats li button").first.click()
    assert (number(other_tab.locator("#muted")), Mute.objects.count()) == (copies, 1)

    page.locator("#only-muted").click()
    page.locator(".mute summary").first.click()
    page.locator(".mute[open] button").click()
    page.locator("#hide-muted").click()
    expect(page.locator("#muted")).to_have_count(0)


@with_and_without_javascript
def test_searches_are_compared_and_saved_as_a_sheet(enter, api, owner, options):
    page = enter(owner, **options)
    page.goto(review_of(api, owner))
    page.locator("#to-compare").click()
    for name, query in [("Battery", "battery OR 电池"), ("Heat", "heat")]:
        page.locator("#id_name").fill(name)
        page.locator("#id_query").fill(query)
        click_twice(page, "#save-search")
    assert list(SavedSearch.of(owner.pk)) == ["Battery", "Heat"]
    with page.expect_download() as started:
        page.locator("#save-sheet").click()
    assert started.value.suggested_filename.endswith(" months.xlsx")
    cell = page.locator("#comparison td a[href]").last
    count = number(cell)
    cell.click()
    assert number(page.locator("#tally")) == count


def test_the_report_prints_on_one_page_and_opens_without_the_site(enter, api, owner, tmp_path):
    page = enter(owner)
    page.goto(f"{review_of(api, owner)}report/")
    page.locator("[name=start]").fill("2025-06-01T00:00")
    page.locator("#apply-filters").click()
    expect(page.locator("#rising")).to_contain_text("giveaway")
    assert "Mrs Example" not in page.locator("#questions").inner_text()
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 1
    with page.expect_download() as started:
        page.locator("#save-report").click()
    started.value.save_as(path := tmp_path / "report.html")

    shown, asked_for = page.locator("#periods").inner_text(), []
    page.on("request", lambda request: asked_for.append(request.url))
    page.goto(path.as_uri())
    assert (page.locator("#periods").inner_text(), asked_for) == (shown, [path.as_uri()])
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 1


def test_a_slow_overview_arrives_by_itself_and_typing_outlasts_it(enter, api, owner, monkeypatch):
    monkeypatch.setattr(keeping, "ROWS_TO_KEEP", 1)
    monkeypatch.setattr(keeping, "ROWS_FOR_A_WORKER", 1)
    page = enter(owner)
    page.goto(f"{review_of(api, owner)}summary/")
    expect(page.locator("#waiting progress")).to_be_visible()
    page.locator("#filter_q").fill("half a wo")
    keeping.count_tallies()
    expect(page.locator("#words")).to_contain_text("battery")
    expect(page.locator("#filter_q")).to_have_value("half a wo")
    expect(page.locator("[hx-trigger*=every]")).to_have_count(0)
    page.locator("#repeats li button").first.click()
    expect(page.locator("#muted")).to_be_visible()
