from playwright.sync_api import expect

from tests.downloads.refreshing.steps import add_channel, watching
from tests.helpers import sheets_of

PHONE = {"width": 360, "height": 740}


def open_profile(page, name):
    page.goto("/people/")
    page.get_by_role("searchbox").fill(name)
    page.get_by_role("button", name="Search").click()
    page.wait_for_url("**/people/?q=*")
    page.get_by_role("link", name=name).click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_following_back_opens_a_friends_export_in_place(enter_demo):
    page = enter_demo()
    open_profile(page, "小雨")
    export = page.get_by_role("link", name="Fixing an old bicycle")
    expect(page.get_by_text("Follows you")).to_be_visible()
    expect(export).to_have_count(0)
    page.wait_for_load_state()
    page.evaluate("window.samePage = true")

    button(page, "Follow").click()
    expect(export).to_be_visible()
    expect(page.get_by_role("link", name="Followers 1")).to_be_visible()
    expect(button(page, "Unfollow")).to_be_focused()

    button(page, "Unfollow").click()
    expect(export).to_have_count(0)
    assert page.evaluate("window.samePage")


def test_a_like_updates_in_place(enter_demo):
    page = enter_demo()
    page.goto("/videos/demoGarden1/")
    page.evaluate("window.samePage = true")
    button(page, "Like").click()
    expect(page.get_by_text("4 likes here")).to_be_visible()
    button(page, "Unlike").click()
    expect(page.get_by_text("3 likes here")).to_be_visible()
    assert page.evaluate("window.samePage")


def test_the_library_works_without_javascript(enter_demo):
    page = enter_demo(java_script_enabled=False)
    page.goto("/library/shared/")
    page.get_by_role("link", name="Shelves from scrap wood").click()
    expect(page.get_by_text("ada.made-up shared this")).to_be_visible()
    address = page.url

    button(page, "Like").click()
    expect(page.get_by_text("2 likes here")).to_be_visible()
    assert page.url == address
    with page.expect_download() as started:
        page.locator("#download").click()
    assert ["Status", "complete"] in sheets_of(started.value.path().read_bytes())["About"]


def test_an_export_can_be_shared_as_soon_as_it_is_done(enter_demo):
    page = enter_demo()
    page.goto("/videos/demoSmall01/")
    button(page, "Export its comments").click()
    page.locator("#share summary").click()
    page.get_by_role("radio", name="Everyone signed in").check()
    button(page, "Save").click()
    expect(page.get_by_text("Everyone who is signed in can open this export now.")).to_be_visible()
    page.goto("/library/shared/")
    expect(page.get_by_role("link", name="Your first sourdough loaf")).to_be_visible()


def test_a_phone_needs_no_sideways_scrolling(enter_demo):
    page = enter_demo(viewport=PHONE)
    for path in [
        "/library/",
        "/people/",
        "/people/1/friends/",
        "/videos/demoGarden1/",
        "/privacy/",
    ]:
        assert page.goto(path).ok
        page.locator(".account summary").click()
        expect(button(page, "Sign out")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path


def test_a_watch_is_shared_with_a_chosen_person_and_taken_back(api, enter, owner, friend):
    add_channel(api, count=2, threads=3)
    watch = watching(owner)
    page, reader = enter(owner, java_script_enabled=False), enter(friend)
    page.goto(watch.get_absolute_url())
    page.locator("#share summary").click()
    names = page.get_by_label("Their names")
    expect(names).to_be_hidden()
    page.get_by_role("radio", name="Chosen people").check()
    names.fill("Friend, nobody")
    page.click("#save-share")
    expect(page.locator(".errorlist")).to_contain_text("nobody")
    expect(names).to_have_value("Friend, nobody")
    names.fill("Friend")
    page.click("#save-share")
    expect(page.locator("#share summary")).to_contain_text("Chosen people")

    reader.goto("/library/shared/")
    reader.get_by_role("link", name=watch.task.name).click()
    expect(reader.get_by_text("owner shared this")).to_be_visible()
    expect(reader.locator("#comment-list [data-comment]").first).to_be_visible()
    expect(reader.locator("#header form")).to_have_count(0)

    page.locator("#share summary").click()
    page.get_by_role("radio", name="Only me").check()
    page.click("#save-share")
    expect(page.get_by_text("This watch is private now.")).to_be_visible()
    assert reader.reload().status == 404
