"""Nothing that is folded away changes what a button does."""

from playwright.sync_api import expect

from tests.browser.hands import with_and_without_javascript
from tests.helpers import add_video, exported


def submit_and_come_back(page, links):
    page.locator("#id_links").fill(links)
    page.locator("#submit .send button").click()
    expect(page.locator("#state")).to_be_visible()
    page.go_back()


@with_and_without_javascript
def test_back_shows_the_options_that_it_brings_back(enter, owner, options):
    page = enter(owner, **options)
    page.locator("#submit summary").click()
    page.locator("#id_newest").fill("5")
    submit_and_come_back(page, "testVideo01")
    expect(page.locator("#id_newest")).to_have_value("5")
    expect(page.locator("#id_newest")).to_be_visible(timeout=5000)


def test_each_kind_of_field_opens_its_fold_and_an_untouched_fold_stays_shut(enter, owner, tmp_path):
    (listed := tmp_path / "list.txt").write_text("https://youtu.be/testVideo02")
    page = enter(owner)
    submit_and_come_back(page, "testVideo01")
    page.wait_for_timeout(300)
    expect(page.locator("details[open]")).to_have_count(0)
    for fill in (
        lambda: page.locator("#id_file").set_input_files(listed),
        lambda: page.locator("#id_format").select_option("csv"),
        lambda: page.locator("#id_no_replies").check(),
    ):
        page.goto("/tasks/"), page.goto("/")
        page.locator("#submit summary").click()
        fill()
        submit_and_come_back(page, "testVideo01")
        expect(page.locator("#id_file")).to_be_visible(timeout=5000)


def test_a_half_typed_date_comes_into_view(enter, api, owner):
    task, page = exported(owner, add_video(api)), enter(owner)
    page.goto(task.get_absolute_url())
    page.locator("#more-filters summary").click()
    page.locator("#filter_start").press_sequentially("03")
    page.locator("#more-filters summary").click()
    page.locator("#apply-filters").click()
    expect(page.locator("#filter_start")).to_be_focused(timeout=5000)


def test_many_left_out_links_push_nothing_far_down_even_when_unfolded(enter, owner):
    page = enter(owner)
    links = ["testVideo01", *(f"https://youtu.be/short{number}" for number in range(80))]
    page.locator("#id_links").fill("\n".join(links))
    page.locator("#submit .send button").click()
    page.locator("#left-out summary").click()
    expect(page.locator("#left-out p").first).to_be_visible()
    assert page.locator("#header").bounding_box()["height"] < page.viewport_size["height"]
