"""Choosing a layout and pseudonyms, and handing the result to someone else."""

from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from social import services
from social.models import Audience
from tests.helpers import add_video, exported, sheets_of, work_off


def first_author_in_the_file(page):
    expect(page.locator("#state")).to_be_visible()
    work_off()
    with page.expect_download() as started:
        page.locator("#download").click()
    header, first, *_ = sheets_of(Path(started.value.path()).read_bytes())["Comments"]
    return first[header.index("Author")]


def test_the_box_replaces_names_and_its_owner_can_untick_it(api, enter, owner):
    video, page = add_video(api), enter(owner)
    page.locator("#options summary").click()
    page.locator("#id_format").select_option("csv")
    expect(page.locator("#id_layout")).to_be_hidden()
    page.locator("#id_format").select_option("xlsx")
    page.locator("#id_links").fill(video.id)
    page.get_by_text("Replace names with pseudonyms").click()
    page.locator("#submit button.primary").dblclick()
    assert first_author_in_the_file(page).startswith("@anon-")

    expect(page.locator(".comment .author").first).to_contain_text("@anon-")
    page.locator("#export").click()
    page.locator("#id_pseudonyms").uncheck()
    with page.expect_navigation():
        page.locator("#confirm-export").click()
    assert first_author_in_the_file(page) == video.thread(0).comment.author


def test_whoever_opens_a_share_cannot_untick_it(api, enter, owner, outsider):
    task = exported(owner, add_video(api), pseudonyms_of=owner.pk)
    services.share(task, Audience.EVERYONE)
    page = enter(outsider)
    page.goto(task.get_absolute_url())
    name = page.locator(".comment .author").first.inner_text()
    page.locator(".comment .author").first.click()
    page.wait_for_url(lambda url: "author=" in url)
    page.locator("#export").click()
    expect(page.locator("#id_pseudonyms")).to_be_disabled()
    page.locator("#id_format").select_option("xlsx")
    with page.expect_navigation():
        page.locator("#confirm-export").click()
    assert first_author_in_the_file(page) == name
    assert name.startswith("@anon-")


def test_a_web_page_opens_offline_runs_nothing_and_prints(api, enter, owner, tmp_path):
    texts = ["<script>document.title='ran'</script>", "<img src=//127.0.0.1:9/a onerror=alert(1)>"]
    video, page = add_video(api, 200, texts=[*texts, "x" * 300]), enter(owner)
    page.goto(exported(owner, video).get_absolute_url())
    page.locator("#export").click()
    page.locator("#id_format").select_option("csv")
    expect(page.locator("#id_video_columns")).to_be_visible()
    page.locator("#id_format").select_option("html")
    expect(page.locator("#id_video_columns")).to_be_hidden()
    with page.expect_navigation():
        page.locator("#confirm-export").dblclick()
    work_off()
    with page.expect_download() as started:
        page.locator("#download").click()
    started.value.save_as(saved := tmp_path / started.value.suggested_filename)

    requests = []
    page.goto("about:blank")
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(saved.as_uri())
    assert (page.title(), len(requests)) == (video.title, 1)
    assert page.locator("article:not(.reply) p").all_text_contents()[:2] == texts
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not Axe().run(page).violations_count
    assert page.pdf().count(b"/Type /Page\n") > 10
