import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from downloads import limits
from downloads.links import Found, Kind, Link, LinkError, find_links, require_links

ID = "kJ7x_Qp2LmA"
VIDEO = Link(Kind.VIDEO, ID)
OTHER = Link(Kind.VIDEO, "-t4RbN8vWzQ")
PLAYLIST = Link(Kind.PLAYLIST, "PLq8Wm3Zt5Rk7Yh2Nv9Xc4Bj6Df1Gs0Lp_")
CHANNEL = Link(Kind.CHANNEL, "UCq8Wm3Zt5Rk7Yh2Nv9Xc4Bg")
HANDLE = Link(Kind.HANDLE, "night.kitchen")
SHORT = f"https://youtu.be/{ID}"

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "text",
    [
        ID,
        f' "{ID}", ',
        f"HTTPS://WWW.YOUTUBE.COM/WATCH?v={ID}",
        f"m.youtube.com/watch?app=desktop&amp;v={ID}#t=5",
        f"youtube.com/watch?list={PLAYLIST.value}&v={ID}",
        f"youtube.com/watch?v={ID}?t=4",
        *(f"youtube.com/{page}/{ID}/" for page in ["shorts", "live", "embed", "v", "video"]),
        f'<iframe src="//www.youtube-nocookie.com/embed/{ID}?rel=0">',
        f"https://www.youtube.com/redirect?q=https%3A%2F%2Fyoutu.be%2F{ID}",
        f"https://www.youtube.com/attribution_link?a=1&u=%2Fwatch%3Fv%3D{ID}%26t%3D1",
        f"https://consent.youtube.com/m?gl=DE&continue=https%3A%2F%2Fyoutu.be%2F{ID}",
        f"https://www.google.com/url?q={SHORT}&sa=D",
        f"https://l.facebook.com/l.php?u=https%3A%2F%2Fyoutu.be%2F{ID}&h=AT0",
        f"https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fyoutu.be%2F{ID}&data=05",
        f"推荐{SHORT}很有意思。",
        f"链接：youtu.be/{ID}（必看）",
        f"[{SHORT}]({SHORT})",
        f"<{SHORT}>",
        f"Watch {SHORT}.",
        f"wait...youtu.be/{ID}",
        f"1.{SHORT}",
        f"see example.org.{SHORT}",
        SHORT.replace("_", r"\_"),
        SHORT.replace("/", r"\/"),
        rf"https://www.youtube.com/watch\?app\=desktop\&v\={ID}\#t\=5",
        f"youtube.com/watch#!v={ID}&feature=related",
        f"m.youtube.com/#/watch?v={ID}",
        f"youtube.com/OldName#p/u/3/{ID}",
        f"\ufeff\u202ahttps://youtu.be/{ID[:4]}\u200b{ID[4:]}\u202c",
        f"Thanks @someone, see {SHORT} and https://example.org/page",
    ],
)
def test_finds_the_video(text):
    assert find_links(text) == Found([VIDEO], [])


CHANNEL_PAGES = ["@night.kitchen", "@ABC厨房", "user/Old", "user/live", f"channel/{CHANNEL.value}"]


@pytest.mark.parametrize("page", [*CHANNEL_PAGES, "c/Kitchen"])
@pytest.mark.parametrize(
    "tail",
    [
        *["#p/u/12/{}", "#p/a/u/0/{}", "#p/c/0123456789012345/4/{}", "#play/uploads/2/{}"],
        *["?feature=x#p/f/1/{}", r"\#p/u/1/{}", "%23p/u/1/{}", "#!v={}", "&v={}"],
        *["/{}", "/videos/{}", "#p/u/{}"],
        *["/shorts/{}", "/live/{}?si=x", "?v={}", "?a=1&video_id={}", "?video={}"],
    ],
)
def test_a_channels_address_that_holds_a_video_id_is_that_video(page, tail):
    assert find_links(f"youtube.com/{page}{tail.format(ID)}") == Found([VIDEO], [])


def test_chinese_prose_does_not_cut_a_handle_from_its_video():
    assert find_links(f"请看youtube.com/@ABC厨房/shorts/{ID}很好") == Found([VIDEO], [])


@pytest.mark.parametrize("tail", ["#p/u/1/", "/shorts/", "?vi="])
def test_nor_is_it_a_channel_when_the_id_is_cut_short(tail):
    links, [refusal] = find_links(f"youtube.com/user/Old{tail}{ID[:-2]}")
    assert (links, "cut short" in refusal.message) == ([], True)


@pytest.mark.parametrize("page", [*CHANNEL_PAGES, f"@{ID}", f"user/{ID}"])
@pytest.mark.parametrize(
    "tail",
    [
        *["/live", "/videos/", "/memberships", "/Memberships"],
        *["/analytics/tab-content", "/analytics/tab-overview/period-2024", "#p/u/1", "#g/u"],
        *[f"?si={ID}", f"?si=a/{ID}", "?utm_source=blog.com/Programming", "#Minecraft24"],
        "?ref=https://a.com/video/review",
    ],
)
def test_a_channels_own_pages_are_the_channel(page, tail):
    [link] = find_links(f"youtube.com/{page}{tail}").links
    assert page.endswith(link.value)
    assert link.kind != Kind.VIDEO


@pytest.mark.parametrize(
    ("text", "link"),
    [
        (f"PL{ID}", Link(Kind.PLAYLIST, f"PL{ID}")),
        (PLAYLIST.value, PLAYLIST),
        (f"youtube.com/embed/videoseries?list={PLAYLIST.value}", PLAYLIST),
        (
            f"youtube.com/embed/videoseries?list={PLAYLIST.value}&origin=https://learn4teens.org",
            PLAYLIST,
        ),
        (f"studio.youtube.com/playlist/{PLAYLIST.value}/edit", PLAYLIST),
        (f"{PLAYLIST.url}#Programming", PLAYLIST),
        (CHANNEL.value, CHANNEL),
        (f"{CHANNEL.url}/videos", CHANNEL),
        ("@night.kitchen", HANDLE),
        ("Try youtube.com/@night.kitchen.", HANDLE),
        ("请看https://youtube.com/@night.kitchen的视频", HANDLE),
        ("youtube.com/@ABC厨房，谢谢", Link(Kind.HANDLE, "ABC厨房")),
        ("youtube.com/@रसोई/videos", Link(Kind.HANDLE, "रसोई")),
        ("youtube.com/user/OldName?x=1", Link(Kind.USERNAME, "OldName")),
    ],
)
def test_finds_lists_and_channels_and_reads_its_own_urls(text, link):
    assert find_links(text) == find_links(link.url) == Found([link], [])


@pytest.mark.parametrize("gap", ["\n", "\r", " ", ",", ";", "、", "|", ""])
def test_keeps_first_seen_order_and_counts_duplicates_once(gap):
    assert find_links(gap.join([OTHER.url, SHORT, OTHER.url])).links == [OTHER, VIDEO]


def test_only_names_ignore_case():
    found = find_links(f"@night.kitchen\n@Night.Kitchen\n{ID}, {ID.swapcase()}")
    assert found.links == [HANDLE, VIDEO, Link(Kind.VIDEO, ID.swapcase())]


@pytest.mark.parametrize(
    ("address", "code"),
    [
        ("youtube.com/c/Kitchen", "custom_url"),
        ("youtube.com/clip/Ugk123", "clip"),
        ("youtube.com/post/Ugk123", "community_post"),
        (f"{CHANNEL.url}/community?lb=Ugk123", "community_post"),
        ("youtube.com/results?search_query=", "search_page"),
        ("youtube.com/playlist?list=LL", "private_list"),
        (f"youtube.com/playlist?list=RD{ID}", "mix"),
        ("youtube.com/playlist?list=PLq8", "bad_playlist_id"),
        (SHORT[:-1], "short_video_id"),
        (SHORT + "x", "long_video_id"),
        (CHANNEL.url[:-1], "bad_channel_id"),
        ("youtube.com/user/", "bad_channel_name"),
        ("youtube.com/embed/live_stream", "short_video_id"),
        ("youtube.com/Kitchen", "other_page"),
        ("youtube.com/feed/history", "other_page"),
    ],
)
def test_refuses_an_unusable_address_even_in_prose(address, code):
    links, [refusal] = find_links(f"First {address} and then {OTHER.url}")
    assert (links, refusal.text, refusal.code) == ([OTHER], address, code)


@pytest.mark.parametrize(
    "host",
    [
        "notyoutube.com",
        "my-youtube.com",
        "youtube.com.example.org",
        "example.org/youtube.com",
    ],
)
def test_a_look_alike_is_refused_alone_and_in_prose(host):
    address = f"https://{host}/watch?v={ID}"
    with pytest.raises(LinkError, match="not a YouTube link"):
        require_links(address)
    links, [refusal] = find_links(f"see {address} too")
    assert (links, refusal.text) == ([], address)


@pytest.mark.parametrize("line", ["2. {}", "Soup ({}), or stew", "推荐{}，很好", "[Soup]({})"])
@pytest.mark.parametrize(
    "address",
    [
        f"https://www.youtub.com/watch?v={ID}",
        f"https://www.youtub.com/watch?v={ID[:5]}",
        f"www.youtube,com/watch?app=desktop&v={ID}",
        f"youtube/watch?v={ID}",
        f"youtube.co/shorts/{ID}",
        f"yotu.be/{ID}?t=1",
        f"youtu.b/{ID}",
        f"https://yuotu.be/{ID}",
        f"outu.be/{ID}",
        f"ｈｔｔｐｓ：／／ｙｏｕｔｕ．ｂｅ／{ID}",
        f"https://youtube/{ID}",
    ],
)
def test_a_mistyped_link_is_reported(line, address):
    links, [refusal] = find_links(f"1. {OTHER.url}\n{line.format(address)}")
    assert (links, refusal.text) == ([OTHER], address)
    assert refusal.code == "mistyped_host"


@pytest.mark.parametrize("line", ["{}", "Soup ({}), or stew"])
@pytest.mark.parametrize(
    "address",
    [
        f"/watch?v={ID}",
        f"https://mirror.example/embed/{ID}",
        f"https://example.org/out?to=https%3A%2F%2Fyoutu.be%2F{ID}",
    ],
)
def test_so_is_a_videos_id_in_another_sites_address(line, address):
    links, [refusal] = find_links(f"{OTHER.url}\n{line.format(address)}")
    assert (links, refusal.text, refusal.code) == ([OTHER], address, "not_youtube")


def test_a_numbered_code_among_ids_is_reported_if_it_could_be_one():
    links, [refusal] = find_links(f"1. {ID}\n2. q7x2m9k4z1w")
    assert (links, refusal.text) == ([VIDEO], "q7x2m9k4z1w")


def test_a_look_alike_is_reported_between_links_on_one_line():
    links, [refusal] = find_links(f"{SHORT},youtub.com/watch?v={ID},{OTHER.url}")
    assert (links, refusal.text) == ([VIDEO, OTHER], f"youtub.com/watch?v={ID}")


@pytest.mark.parametrize("mark", ["- ", "2. ", "12) ", "(3) ", "4、", "（5）"])
def test_a_numbered_list_reads_like_a_plain_one(mark):
    lines = [ID, "Description", "@night.kitchen", "https://example.org/1", OTHER.url]
    found = find_links("\n".join(mark + line for line in lines))
    assert found == find_links("\n".join(lines))
    assert (found.links, found.refused[0].text) == ([VIDEO, HANDLE, OTHER], lines[3])


@pytest.mark.parametrize(
    "text",
    [
        *["Description", "information", "COMMENTATOR", "video_title", "well-formed"],
        *["PublishedAt", "commentText", "YouTubeLink", "Channel_URL", "subscribers"],
        *["YT_Comments", "TV_Channels", "iPadReviews"],
        *["PLATFORM_NAME", "PL_report2024", "PLN-24-A-0012", "PLaylistTitle"],
        *["1. Episode_101", "2. Chapter_002"],
        *[f"by example.org/{ID}", f"with i.ytimg.com/vi/{ID}/0.jpg", "YouTube/Dailymotion"],
        *["at example.org/video/instruction", "in site.css?v=20240101123"],
        *["on facebook.com/watch/?v=123456789012345", "on https://www.vrt.be/nieuws-2024"],
        *["in logo.png?v=3f9a1c07b2e", "on rumble.com/embed/v4abc12-xyz"],
        *["13912345678", "555-123-456", "ann@youtube.com", "ann@mail.cn", "thanks @somebody"],
    ],
)
def test_ordinary_text_is_not_a_link(text):
    assert find_links(f"{text}\n{SHORT}") == Found([VIDEO], [])
    with pytest.raises(LinkError, match="No YouTube link"):
        require_links(text)


@pytest.mark.parametrize("token", ["xQwRtZpLkHg", "AbEdIgOkUpA", "q7x2m9k4z1w", "demoVideo01"])
def test_takes_ids_of_unusual_shape(token):
    assert find_links(token).links == [Link(Kind.VIDEO, token)]


@seeded
@given(st.binary(min_size=8, max_size=8))
def test_no_real_id_vanishes_from_a_list_of_ids(bits):
    token = base64.urlsafe_b64encode(bits).decode()[:11]
    links, refused = find_links(f"{ID}\n{token}")
    assert Link(Kind.VIDEO, token) in links or refused[0].text == token or token.isdigit()


@seeded
@given(st.text(), st.text())
def test_other_lines_never_hide_a_link(before, after):
    assert VIDEO in find_links(f"youtube.com/{before}\n{SHORT}\n{after}").links


def test_the_limit_counts_distinct_links():
    lines = [f"youtu.be/{number:011}" for number in range(limits.LINKS_PER_SUBMISSION)]
    assert len(require_links("\n".join(lines * 2)).links) == limits.LINKS_PER_SUBMISSION
    with pytest.raises(LinkError, match="more than 5,000"):
        require_links("\n".join([*lines, SHORT]))
