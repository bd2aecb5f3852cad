"""An uploaded list, from the front page to its batch."""

from playwright.sync_api import expect

from tests.downloads.queue.batches import links_to, make_videos
from tests.helpers import work_off


def test_eighty_left_out_links_are_folded_away(enter, api, owner):
    addresses = [each.url for each in links_to(api, make_videos(2))]
    addresses += [f"youtube.com/c/Kitchen{n}" for n in range(80)]
    text = "标题\t链接\r\n" + "".join(f"炖汤\t{each}\r\n" for each in addresses)
    page = enter(owner)
    file = {"name": "春季.tab", "mimeType": "text/plain", "buffer": text.encode("utf-16")}
    page.locator("#id_file").set_input_files(file)
    page.locator("form:has(#id_file) button.primary").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("春季.tab")
    assert page.locator("#header").bounding_box()["height"] < 500

    page.get_by_text("80 links were left out.").click()
    work_off()
    expect(page.locator("#download")).to_be_visible()
    expect(page.locator("#left-out p").last).to_be_visible()
    expect(page.locator("#left-out p")).to_have_count(80)
