"""From words in the link box to the chosen videos' comments."""

import re
from html import unescape

import pytest

from downloads import queue
from downloads.demo.standin import FakePlaylist
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import DownloadTask, Purpose
from tests.downloads.comments.pages import live_in
from tests.downloads.files.steps import made_by
from tests.downloads.finding.steps import MARCH, QUERY, add_topic, ids, listed, on_topic, videos_of
from tests.downloads.queue.batches import PLAYLIST
from tests.helpers import reloaded, work_off


@pytest.fixture
def browser(api, owner, signed_in):
    return signed_in(owner)


@pytest.fixture
def videos(api):
    """Of two channels, with 0, 60, 120 and 180 comments."""
    channels = [{"channel_id": f"UC{name:x<22}", "channel_title": name} for name in ("Ann", "Bob")]
    videos = [on_topic(n, MARCH, 60 * n, relevance=n + 1, **channels[n % 2]) for n in range(4)]
    api.add(*videos)
    return videos


@pytest.fixture
def url(owner, videos):
    return listed(owner).get_absolute_url()


def shown(page):
    return re.findall(r'<tr id="video-([\w-]+)"', page.text)


def ticked(page):
    return re.findall(r'id="tick-([\w-]+)" role="checkbox" aria-checked="true"', page.text)


def press_fetch(browser, url, page=None, **options):
    digest = re.search(r'name="digest" value="(\w+)"', (page or browser.get(url)).text)[1]
    return browser.post(f"{url}fetch/", {"digest": digest, **options})


@pytest.mark.parametrize("address", ["/", "/copy-choice/"])
@pytest.mark.parametrize("words", ["heat pump", "热泵", "electricity", "AC/DC", "<b>&amp; x"])
def test_words_in_the_box_offer_a_search_and_make_none(api, browser, address, words):
    page = browser.post(address, {"links": words, "published_after": "2025-03-01"})
    form = browser.get(unescape(re.search(r'id="search-for-words" href="(.*?)"', page.text)[1]))
    assert form.context["form"]["find"].value() == words
    assert ('value="2025-03-01"' in form.text, "<b>" in page.text + form.text) == (True, False)
    assert (DownloadTask.objects.count(), api.count()) == (0, 0)


@pytest.mark.parametrize(
    "typed",
    [
        "youtube.com/watch?v=short",
        "htps:/youtube,com/watch",
        "youtub.be/kJ7x_Qp2LmA",
        "a.org/b",
        "",
    ],
)
def test_a_mistyped_link_is_no_search(browser, typed):
    page = browser.post("/", {"links": typed})
    assert (page.status_code, "search-for-words" in page.text) == (200, False)
    assert not DownloadTask.objects.exists()


def test_a_search_address_is_listed_and_not_fetched(api, browser, videos):
    listing = made_by(browser.post("/", {"links": "youtube.com/results?search_query=heat+pump"}))
    assert (videos_of(listing), api.count("commentThreads")) == (ids(videos), 0)


def test_a_playlist_is_listed_first_on_request(api, browser, videos):
    api.add(FakePlaylist(PLAYLIST.value, [*videos, on_topic(7, MARCH, private=True)], "Pumps"))
    listing = made_by(browser.post("/", {"links": PLAYLIST.url, "choose": "on"}))
    page = browser.get(listing.get_absolute_url())
    assert (len(shown(page)), "Rank" in page.text, "private" in page.text) == (5, False, True)
    batch = made_by(press_fetch(browser, listing.get_absolute_url()))
    assert (batch.name, batch.row_count, batch.is_partial) == ("Pumps", 360, False)


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"find": " "}, "find"),
        ({"find": "x" * 201}, "find"),
        ({"published_after": "2025-06-01", "published_before": "2025-05-31"}, "published_before"),
        ({"published_after": "2999-01-01"}, "published_after"),
        ({"region": "XX"}, "region"),
        ({"search_language": "klingon"}, "search_language"),
        ({"most_videos": 5001}, "most_videos"),
    ],
)
def test_bad_input_is_refused_before_anything_is_queued(browser, typed, field):
    page = browser.post("/find/", {"find": QUERY} | typed)
    assert (list(page.context["form"].errors), DownloadTask.objects.count()) == ([field], 0)


def test_the_days_are_the_persons_own_and_come_back_to_the_form(api, browser, owner):
    live_in(owner, "Asia/Shanghai")
    typed = {"published_after": "2025-03-01", "published_before": "2025-03-01", "region": "tw"}
    listing = made_by(browser.post("/find/", {"find": QUERY, **typed}))
    sent = api.requests[0].params
    assert [sent[f"published{end}"] for end in ("After", "Before")] == [
        "2025-02-28T16:00:00Z",
        "2025-03-01T16:00:00Z",
    ]
    page = browser.get(listing.get_absolute_url())
    form = browser.get(page.context["search_again"]).text
    assert (form.count('value="2025-03-01"'), 'value="TW" selected' in form) == (2, True)
    assert "No video was found" in page.text


def test_the_same_search_again_is_the_same_list_with_its_ticks(api, browser, videos):
    url = made_by(browser.post("/find/", {"find": QUERY})).get_absolute_url()
    browser.post(f"{url}tick/", {"off": videos[0].id})
    assert (browser.post("/find/", {"find": QUERY}).url, api.count("search")) == (url, 1)


def test_each_video_is_shown_with_its_facts(browser, url):
    row = browser.get(url).text.partition('id="video-topic000002"')[2].partition("</tr>")[0]
    words = re.sub(r"<[^>]*>", " ", f"<{row}").split()
    assert words == ["3", "Heat", "pump", "2", "Ann", "2025-03-01", "9:30", "37,200", "120"]


@pytest.mark.parametrize(
    ("query", "places"),
    [
        ("video_sort=-comments", [3, 2, 1, 0]),
        ("video_sort=channel", [0, 2, 1, 3]),
        ("video_q=bob", [1, 3]),
        ("video_q=pump+-ann&video_sort=-rank", [3, 1]),
        ("least_comments=120", [2, 3]),
        (f"channel=UC{'Ann':x<22}", [0, 2]),
        ("least_comments=many", []),
    ],
)
def test_sorting_and_filtering(browser, url, videos, query, places):
    assert shown(browser.get(f"{url}?{query}")) == [videos[each].id for each in places]


def test_the_cost_is_that_of_the_ticked_ones(api, browser, url, videos, settings):
    settings.DAILY_QUOTA = 4
    assert re.search(r"about 8 units\..*That is 2\.00 days", browser.get(url).text, re.S)
    page = browser.post(f"{url}tick/?video_q=ann", {"off": videos[3].id}, follow=True)
    assert re.search(r"3 of 4.*about 5 units\..*That is 1\.25 days", page.text, re.S)
    assert "1 ticked video that the filter hides" in page.text
    settings.DAILY_QUOTA = 10_000
    assert made_by(press_fetch(browser, url)).units == 5


@pytest.mark.parametrize(("button", "places"), [("only", [2, 3]), ("off", [0]), ("on", [0, 2, 3])])
def test_all_that_match_are_ticked_at_once(browser, url, videos, button, places):
    browser.post(f"{url}tick/", {"off": [videos[1].id, videos[2].id]})
    browser.post(f"{url}tick/?least_comments=100", {"shown": button})
    assert ticked(browser.get(url)) == [videos[each].id for each in places]


def test_the_buttons_reach_past_the_page(api, browser, owner):
    add_topic(api, 60)
    url = listed(owner).get_absolute_url()
    browser.post(f"{url}tick/", {"shown": "off"})
    page = browser.get(f"{url}?page=2")
    assert (len(shown(page)), ticked(page)) == (10, [])
    assert "at least one" in browser.get(press_fetch(browser, url).url).text


def test_one_button_fetches_the_ticked_once_and_the_list_stays(browser, url, videos):
    browser.post(f"{url}tick/", {"off": videos[2].id})
    batch = made_by(press_fetch(browser, url, format="zip"))
    assert videos_of(batch) == ids([*videos[:2], videos[3]])
    assert (batch.conditions.format, batch.reason, batch.row_count) == ("zip", "", 240)
    assert made_by(press_fetch(browser, url, format="zip")) == batch
    assert f'id="source" href="{url}"' in browser.get(batch.get_absolute_url()).text
    browser.post(f"{url}tick/", {"on": videos[2].id})
    assert made_by(press_fetch(browser, url, format="zip")).row_count == 360
    assert browser.get("/tasks/").text.count('<li id="row-') == 1


def test_an_old_tab_fetches_nothing_that_it_did_not_price(browser, url, videos):
    browser.post(f"{url}tick/", {"off": videos[3].id})
    old_tab = browser.get(url)
    browser.post(f"{url}tick/", {"on": videos[3].id})
    assert "choice has changed" in browser.get(press_fetch(browser, url, old_tab).url).text
    assert not DownloadTask.objects.filter(purpose=Purpose.FETCH).exists()


def test_only_its_owner_ticks_or_fetches(url, videos, outsider, staff, signed_in):
    assert signed_in(outsider).get(url).status_code == 404
    assert 'id="fetch"' not in signed_in(staff).get(url).text
    for user, action in [
        (outsider, "tick"),
        (outsider, "fetch"),
        (staff, "tick"),
        (staff, "fetch"),
    ]:
        assert signed_in(user).post(f"{url}{action}/", {"off": videos[0].id}).status_code == 404


@pytest.mark.parametrize("action", ["refresh", "watch", "export"])
def test_a_list_is_not_fetched_by_another_button(api, browser, url, action):
    assert browser.post(f"{url}{action}/", {"every": "day"}).url == url
    work_off()
    assert (DownloadTask.objects.count(), api.count("commentThreads")) == (1, 0)


def test_a_list_expires_with_all_that_youtube_said_and_can_be_made_again(
    browser, owner, url, videos, travel
):
    listing = DownloadTask.objects.get()
    travel(days=30)
    expire_tasks()
    assert (reloaded(listing).ranks, videos_of(listing)) == ({}, [])
    assert "expired" in browser.post(f"{url}fetch/", follow=True).text
    queue.retry(listing)
    work_off()
    assert videos_of(listing) == ids(videos)
