"""Lists in the shapes that real programs save them in."""

import json
import random
import zipfile
from io import BytesIO
from urllib.parse import quote

import pytest

from downloads.links import Found, Kind, Link, LinkError, find_links
from tests.downloads.links.test_lists import BOTH, URL_A, URL_B, A, B, read, saved, workbook

OTHER = "https://youtu.be/pR3v_Yk6TdE"
LIKE_AN_ID = "2Up2Down1Go"
ANN, BOB = "UC" + "n4K" * 7 + "Q", "UC" + "b7T" * 7 + "g"
CHANNELS = Found([Link(Kind.CHANNEL, ANN), Link(Kind.CHANNEL, BOB)], [])
PLAYLIST = "PL" + "q8Wm" * 8


def url(channel):
    return f"https://www.youtube.com/channel/{channel}"


@pytest.mark.parametrize(
    "header",
    [
        "Channel Id,Channel Url,Channel Title",
        "Kanal-ID,Kanal-URL,Kanaltitel",
        "ID de la chaîne,URL de la chaîne,Titre de la chaîne",
        "ID del canal,URL del canal,Título del canal",
        "频道 ID,频道网址,频道标题",
        "チャンネル ID,チャンネルの URL,チャンネルのタイトル",
        "Идентификатор канала,URL канала,Название канала",
        "Kanavan tunnus,Kanavan osoite,Kanavan nimi",
        "",
    ],
)
def test_subscriptions_give_their_channels_whatever_their_titles(header):
    assert read(f"{header}\n{ANN},{url(ANN)},{LIKE_AN_ID}\n{BOB},{url(BOB)},Soup\n\n") == CHANNELS


@pytest.mark.parametrize(
    "heading",
    ["videoId", "Video URL", "ID de la vidéo", "影片 ID", "id", "Link", "Video", "Tunnus"],
)
def test_links_in_descriptions_are_not_read(heading):
    rows = f"n,{heading},channelId,about\n1,{A},{ANN},See {OTHER}\n2,{B},{BOB},Thanks"
    is_known = heading != "Tunnus"
    assert read(rows if is_known else rows.replace("channelId", "Kanava")) == BOTH


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"channel_id,playlist_id,video_id\n{ANN},{PLAYLIST},{A}\n{BOB},{PLAYLIST},{B}", BOTH),
        (f"Channel ID,url\n{ANN},{URL_A}\n{BOB},{URL_B}", BOTH),
        (f"url,video_id\n{OTHER},{A}\n{OTHER},{B}", BOTH),
        (f"id,url\nxK9_zT4qq7w,{URL_A}\nxK9_zT4qq8w,{URL_B}", BOTH),
        (f"Video,Link\n{LIKE_AN_ID},{URL_A}\nSoup,{URL_B}", BOTH),
        (f"Video,Channel ID\n{LIKE_AN_ID},{ANN}\nSoup,{BOB}", CHANNELS),
        (f"Channel ID,Trailer\n{ANN},{URL_A}\n{BOB},{URL_B}", CHANNELS),
        (f"Channel ID,Playlist ID\n{ANN},{PLAYLIST}", Found([Link(Kind.PLAYLIST, PLAYLIST)], [])),
        (f"Playlist Id,Channel Id\n{PLAYLIST},{ANN}\n\nVideo Id,Added\n{A} ,1\n{B},2", BOTH),
        (f"From {OTHER}\n\ntitle,link\nSoup,{URL_A}\nStew,{URL_B}", BOTH),
        (f"video id,title\n{A},Soup\ntitle,video id\nStew,{B}", BOTH),
        (f"type,address\nvideo,{URL_A}\nvideo,{URL_B}", BOTH),
    ],
)
def test_one_heading_decides(text, found):
    assert read(text) == found


@pytest.mark.parametrize(
    "text",
    [
        f"{URL_A},{URL_B}",
        f"@ann,Look at {URL_A}\n@cyd,And at {URL_B}",
        f"{A},{ANN},{OTHER}\n{B},{BOB},\n{B},{BOB},",
    ],
)
def test_without_a_heading_whole_columns_are_guessed(text):
    assert read(text) == BOTH


def test_a_single_column_may_hold_several_lists():
    found = read(f"Video links\n{URL_A}\n{URL_B}\nChannel links\n{ANN}\n{BOB}")
    assert found.links == BOTH.links + CHANNELS.links


@pytest.mark.parametrize("row", [f"{URL_B},", f"Hot, thick stew,{URL_B}"])
def test_a_row_with_its_link_in_another_column_is_reported(row):
    links, [refusal] = read(f"title,link\nSoup,{URL_A}\nSoup,{URL_A}\n{row}")
    assert (links, refusal.code) == (BOTH.links[:1], "row_without_video")


def test_so_is_one_above_the_guessed_column():
    links, [refusal] = read(f"Soup,{URL_A}\nHot, thick stew,{URL_B}")
    assert (links, refusal.text) == (BOTH.links[1:], BOTH.links[0].url)


def test_damaged_ids_are_not_replaced_by_their_channels():
    with pytest.raises(LinkError, match="for a formula"):
        read(f"video_id,channel_id\n#NAME?,{ANN}")


@pytest.mark.parametrize("heading", ["video id", "id"])
def test_a_sheet_without_a_heading_is_only_reported_beside_one_with(heading):
    book = workbook([heading], [A])
    book.create_sheet().append(["Source", OTHER])
    third = book.create_sheet()
    third.append(["Link"])
    third.append([URL_B])
    links, [refusal] = read(saved(book), "list.xlsx")
    assert (links, refusal.text[-11:]) == (BOTH.links, OTHER[-11:])


@pytest.mark.parametrize("header", ["Video URL,Video URL", "Link,Link", "Link 1,Link 2"])
def test_columns_that_are_headed_alike_are_all_read(header):
    assert read(f"{header},Notes\n{URL_A},{URL_B},{OTHER}") == BOTH


@pytest.mark.parametrize(
    "heading", ["contentDetails.videoId", "Link to the video", "vid", "display_id", "Watch URL"]
)
def test_the_channels_beside_another_name_for_videos_are_not_read(heading):
    assert read(f"{heading},channel_id\n{A},{ANN}\n{B},{BOB}") == BOTH


@pytest.mark.parametrize("title", ["Video links", "YouTube video IDs"])
@pytest.mark.parametrize("header", ["", "Title,Where", "Name,Link"])
def test_a_title_that_reads_like_a_heading_heads_no_column(title, header):
    assert read(f"{title},\n\n{header}\nDescription,{URL_A}\nStew,{URL_B}") == BOTH


@pytest.mark.parametrize(
    "rows",
    [
        f"Soup,{URL_A} (first part),See {OTHER}\nStew,{URL_B} (second part),",
        f'Soup,"{URL_A}\n{URL_B}",See {OTHER}',
        f"Soup,{URL_A},See {OTHER}\nStew,{URL_B},\n" + "Pie,none yet,\n" * 3,
        f"Pie,,video\nSoup,{URL_A},{OTHER}\nStew,{URL_B},{OTHER}",
    ],
    ids=["remarks", "two", "sparse", "value"],
)
@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
def test_an_untidy_column_of_links_still_decides(rows, name):
    assert read(f"Name,Link,Notes\n{rows}", name) == BOTH


def test_titles_may_carry_the_links_but_are_never_ids():
    book = workbook(["Title", "Channel"], ["Soup", "Ann"], ["Stew", "Bob"])
    for cell, target in {"A2": URL_A, "A3": URL_B, "B2": url(ANN), "B3": url(BOB)}.items():
        book.active[cell].hyperlink = target
    assert read(saved(book), "list.xlsx") == BOTH
    assert read(f"Where,Title\n{ANN},{LIKE_AN_ID}\n{BOB},{LIKE_AN_ID}") == CHANNELS


@pytest.mark.parametrize("second", ["3Blue1Brown", "Numberphile", "Mathematics"])
def test_without_a_header_titles_do_not_outweigh_their_channels(second):
    assert read(f"{ANN},{LIKE_AN_ID}\n{BOB},{second}") == CHANNELS


def test_an_address_typed_over_a_hyperlink_counts():
    book = workbook([URL_A], [URL_B])
    book.active["A2"].hyperlink = URL_A
    assert read(saved(book), "list.xlsx") == BOTH


@pytest.mark.parametrize(
    "text",
    [
        f"Week 1:\t{URL_A}\nAlso see {URL_B}",
        f"Soups\n•\t{URL_A}\n{URL_B}",
        f"\x1b[0;32m[youtube]\x1b[0m {URL_A}\n\x1b[0;32m[youtube]\x1b[0m {URL_B}",
        f"| Title | Video link |\n|---|---|\n| Soup | {URL_A} |\n| Stew | {URL_B} |",
    ],
    ids=["tab", "bullet", "colours", "Markdown"],
)
def test_notes_and_logs_give_all_their_links(text):
    assert read(text, "notes.txt") == BOTH


@pytest.mark.parametrize("name", ["videos.tab", "videos.dat", "videos.xls", "videos"])
@pytest.mark.parametrize("separator", "\t,;")
def test_a_table_is_read_whatever_its_ending(name, separator):
    rows = [["videoId", "about"], [A, OTHER], [B, "Stew"]]
    assert read("\n".join(map(separator.join, rows)), name) == BOTH


def test_so_is_a_workbook():
    assert read(saved(workbook([URL_A], [URL_B])), "list.csv") == BOTH


def test_a_quote_between_tabs_swallows_no_row():
    assert read(f'videoId\ttitle\n{A}\t"Soup\n{B}\tThe "best" stew', "a.tab") == BOTH


def test_a_quoted_cell_between_tabs_may_still_have_lines():
    assert read(f'videoId\tabout\n{A}\t"See\n{OTHER}"\n{B}\tStew', "a.txt") == BOTH


@pytest.mark.parametrize(
    ("encoding", "header", "title"),
    [
        ("gbk", "视频编号,标题", "周末炖一锅汤"),
        ("big5", "影片編號,標題", "週末燉一鍋湯"),
        ("cp932", "動画 ID,タイトル", "週末のスープ"),
        ("cp949", "동영상 ID,제목", "주말 수프"),
        ("cp1251", "Идентификатор видео,Название", "Борщ"),
        ("cp1252", "ID de la vidéo,Titre", "Crème brûlée"),
        *(
            (each, "视频 ID,标题", "汤")
            for each in ("utf-16", "utf-16-le", "utf-16-be", "utf-8-sig")
        ),
    ],
)
def test_reads_the_encodings_of_excel_and_powershell(encoding, header, title):
    assert read(f"{header}\r\n{A},{title} {OTHER}\r\n{B},{title}\r\n".encode(encoding)) == BOTH


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_handle_keeps_its_script(encoding):
    text = "名称,链接\n深夜厨房的做菜频道,https://www.youtube.com/@深夜厨房\n"
    assert read(text.encode(encoding)).links == [Link(Kind.HANDLE, "深夜厨房")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf_8_is_not_mistaken_however_short_or_odd(encoding):
    assert read(f"\u200b{A}\u200b\n\u200e{B}\n".encode(encoding)) == BOTH
    assert read("@例子".encode(encoding)).links == [Link(Kind.HANDLE, "例子")]


def test_a_nul_in_a_comment_leaves_a_table_text():
    assert read(f"video id,text\n{A},so\0up\n{B},stew") == BOTH


def archive():
    with zipfile.ZipFile(file := BytesIO(), "w") as made:
        made.writestr("list.txt", URL_A)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40), "unknown_file_type"),
        (random.Random(1).randbytes(5_000), "unknown_file_type"),
        (archive(), "archive"),
        (f'[{{"url": "{URL_A}"}}, {{"url', "damaged_json"),
        ('{"a":' * 5_000, "damaged_json"),
    ],
    ids=["image", "noise", "zip", "cut", "deep"],
)
def test_what_is_no_list_is_refused(content, code):
    with pytest.raises(LinkError) as caught:
        read(content, "list.txt")
    assert caught.value.code == code


def details(video):
    """As yt-dlp describes a video."""
    return {
        "id": video,
        "thumbnails": [{"id": "0", "url": f"https://i.ytimg.com/vi/{video}/0.jpg"}],
        "description": f"See {OTHER}",
        "channel_id": ANN,
        "playlist_id": PLAYLIST,
        "webpage_url": f"https://www.youtube.com/watch?v={video}",
    }


def each_line(records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    "text",
    [
        f"youtube {A}\nvimeo 123456\nyoutube {B}\n",
        each_line(map(details, [A, B])),
        json.dumps({"id": PLAYLIST, "channel_id": ANN, "entries": [details(A), details(B)]}),
        json.dumps({"id": ANN, "entries": [{"id": ANN, "entries": [details(v)]} for v in (A, B)]}),
        json.dumps([{"titleUrl": v, "subtitles": [{"url": url(ANN)}]} for v in (URL_A, URL_B)]),
        each_line([{"videos": [{"videoId": v, "authorId": ANN} for v in (A, B)]}]),
        json.dumps([A, B], indent=2),
        json.dumps({"soups": [URL_A], "stews": [URL_B]}),
        json.dumps({"Soup": URL_A, "Stew": URL_B}),
        json.dumps({v: details(v) for v in (A, B)}),
        json.dumps({"video_id": {"0": A, "1": B}, "description": {"0": OTHER, "1": ""}}),
        f'<!DOCTYPE x>\n<DL>\n\t<DT><A HREF="{URL_A}">Soup</A>\t<DT><A HREF="{URL_B}">Stew</A>',
        f"https://www.youtube.com/watch_videos?video_ids={A},{B}&title=Soups",
        f"See youtube.com/watch_videos?video_ids={A}%2C{B}, please",
    ],
    ids=range(14),
)
def test_reads_the_videos_that_other_programs_save(text):
    assert read(text, "saved.any") == BOTH


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"subscriptions": [{"url": url(c), "name": LIKE_AN_ID} for c in (ANN, BOB)]}),
        each_line(
            [{"_id": "all", "subscriptions": [{"id": c, "name": "Soup"} for c in (ANN, BOB)]}]
        ),
        json.dumps(
            [
                {"snippet": {"channelId": "UC" + "x" * 22, "resourceId": {"channelId": c}}}
                for c in (ANN, BOB)
            ]
        ),
        "".join(
            f'<outline xmlUrl="https://www.youtube.com/feeds/videos.xml?channel_id={c}"/>'
            for c in (ANN, BOB)
        ),
    ],
    ids=["NewPipe", "FreeTube", "the API", "OPML"],
)
def test_reads_the_channels_that_other_programs_save(text):
    assert read(text, "saved.any") == CHANNELS


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ("youtube.com/@stew.club./videos", Link(Kind.HANDLE, "stew.club.")),
        ("youtube.com/@stew/Streams?view=2", Link(Kind.HANDLE, "stew/streams")),
        ("See youtube.com/user/stew/shorts.", Link(Kind.USERNAME, "stew/shorts")),
        ("@stew/shorts", Link(Kind.HANDLE, "stew/shorts")),
        (f"youtube.com/feeds/videos.xml?playlist_id={PLAYLIST}", Link(Kind.PLAYLIST, PLAYLIST)),
    ],
)
def test_an_address_gives_what_it_names_and_reads_back(address, link):
    assert find_links(address) == Found([link], [])
    assert find_links(link.url) == Found([link], [])


WATCH = f"https://www.youtube.com/watch?list={PLAYLIST}&v={A}"
SIGN_IN = f"https://www.youtube.com/signin?action_handle_signin=true&next={quote(WATCH, safe='')}"


@pytest.mark.parametrize(
    "address",
    [
        f"https://accounts.google.com/ServiceLogin?continue={quote(SIGN_IN, safe='')}",
        f"https://accounts.google.com/v3/signin/identifier?continue={quote(WATCH, safe='')}&hl=en",
        f"https://accounts.google.com/ServiceLogin?continue=https://www.youtube.com/watch?v={A}&list={PLAYLIST}",
        f"https://accounts.youtube.com/accounts/SetSID?ssdc=1&continue={quote(WATCH, safe='')}",
        f"https://consent.google.co.uk/ml?continue={quote(WATCH, safe='')}",
        f"https://www.google.com/accounts/ServiceLogin?continue={quote(WATCH, safe='')}",
        f"https://www.google.com/sorry/index?continue={quote(WATCH, safe='')}&q=EgQ",
        f"https://www.youtube.com/verify_age?next_url=%2Fwatch%3Fv%3D{A}",
        f"https://consent.youtube.com/m?continue={WATCH}&gl=DE",
        f"https://accounts.google.com/ServiceLogin?continue={quote(WATCH)}",
    ],
)
def test_a_sign_in_address_gives_its_video(address):
    assert find_links(address) == Found(BOTH.links[:1], [])
