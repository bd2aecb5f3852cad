import io
import re
import zipfile
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from downloads import limits
from downloads.links import Found, Kind, Link, LinkError, gather_links
from downloads.links.lists import cells as cells_module

A, B = "kJ7x_Qp2LmA", "-t4RbN8vWzQ"
URL_A, URL_B = f"https://youtu.be/{A}", f"https://youtu.be/{B}"
BOTH = Found([Link(Kind.VIDEO, A), Link(Kind.VIDEO, B)], [])
TYPO = f"youtub.com/watch?v={B}"
CHANNEL = "UCq8Wm3Zt5Rk7Yh2Nv9Xc4Bg"
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def read(content, name="list.csv"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return gather_links("", file)


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_sheet_xml(xml, prolog=""):
    """A workbook with markup that Excel writes and openpyxl cannot."""
    file = io.BytesIO()
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'{prolog}<worksheet xmlns="{namespace}">{xml}</worksheet>'
    with (
        zipfile.ZipFile(io.BytesIO(saved(workbook()))) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            target.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))
    return file.getvalue()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", "])
def test_reads_any_separator_below_a_title(separator, newline):
    rows = [["\ufeffSoups, stews"], [], ["Description", "id"], ['"a, b;\nc"', A], [], ["d", B]]
    assert read(newline.join(map(separator.join, rows))) == BOTH


@pytest.mark.parametrize("row", ["Hot soup; cold stew,{}", "Hot soup, part one|{}"])
def test_punctuation_in_every_title_is_not_the_separator(row):
    assert read("\n".join(map(row.format, [A, B]))) == BOTH


@pytest.mark.parametrize("text", [f"Description\nsee {URL_A}.\n{B}", f"{A}\t@ann\n{B}\t@bo"])
def test_reads_a_text_file(text):
    assert read(text, "LIST.TXT") == BOTH


def test_columns_beside_a_video_only_describe_it():
    text = (
        "author,author_channel_id,video_id,url,site\n"
        f"@ann,{CHANNEL},{A},{URL_A},https://example.org/\n"
        f"xK9_zT4qq7w,youtube.com/@bo,'{B},{URL_B},\n"
    )
    assert read(text) == BOTH


@pytest.mark.parametrize(
    "cell", ["", "#NAME?", URL_B[:-1], "https://example.org/1", TYPO, "youtube.com/@cy/shorts/kJ7x"]
)
def test_a_row_that_lost_its_video_is_refused_and_queues_no_channel(cell):
    links, [refusal] = read(f"{URL_A},@ann\n{cell},@bob")
    assert links == [Link(Kind.VIDEO, A)]
    assert refusal.text == (cell or "https://www.youtube.com/@bob")


@pytest.mark.parametrize("name", ["list.csv", "list.txt", "list.xlsx"])
def test_a_mistyped_link_is_reported_from_the_column_of_links(name):
    rows = [[URL_A], [f"part two is at {TYPO}"]]
    text = "\n".join(cell for [cell] in rows)
    links, [refusal] = read(saved(workbook(*rows)) if "xlsx" in name else text, name)
    assert (links, refusal.text) == ([Link(Kind.VIDEO, A)], TYPO)


MIRROR = f"https://mirror.example/watch?v={A}"


@pytest.mark.parametrize(
    "other",
    [
        "https://www.facebook.com/watch/?v=123456789012345",
        "https://www.vrt.be/nieuws-2024",
        "https://cdn.example.com/logo.png?v=3f9a1c07b2e",
        "rumble.com/embed/v4abc12-xyz",
        "https://rutube.ru/video/v4abc12-xyz",
        MIRROR,
    ],
)
def test_another_sites_link_does_not_cost_a_table_its_channels(other):
    links, refused = read(
        f"name,channel,other\nA,youtube.com/@ann,{other}\n"
        "B,youtube.com/@bob,https://example.com\nC,youtube.com/@cyd,"
    )
    assert [link.value for link in links] == ["ann", "bob", "cyd"]
    assert not refused


def test_a_mistyped_video_is_not_replaced_by_its_channel():
    with pytest.raises(LinkError, match="Check its spelling"):
        read(f"{TYPO},@ann")


def test_a_column_may_mix_videos_and_channels():
    found = read(f"{URL_A},@ann\n{CHANNEL},@bob\n@cyd,")
    assert [link.value for link in found.links] == [A, CHANNEL, "cyd"]


@pytest.mark.parametrize("heading", ["video id", "Video_ID", "YouTube video ID", "视频ID"])
def test_a_heading_makes_ids_of_its_cells(heading):
    links, [refusal] = read(f"note,{heading}\ninformation,Description\n,12345678901\n,1.2E+10")
    assert [link.value for link in links] == ["Description", "12345678901"]
    assert refusal.text == "1.2E+10"


def test_an_address_makes_up_for_a_damaged_id_beside_it():
    assert read(f"video id,url\n{A},{URL_A}\n#NAME?,{URL_B}") == BOTH


def test_a_random_looking_author_does_not_make_a_column_of_videos():
    links, [refusal] = read(f"{URL_A},xK9_zT4qq7w\n,@bob")
    assert (links, refusal.code) == ([Link(Kind.VIDEO, A)], "row_without_video")


def test_the_only_column_needs_no_random_looking_id():
    assert read("demoVideo01").links == [Link(Kind.VIDEO, "demoVideo01")]


def test_a_word_in_a_column_of_ids_is_reported_if_it_could_be_one():
    links, [refusal] = read(f"soup,{A}\nstew,subscribers")
    assert (links, refusal.code) == ([Link(Kind.VIDEO, A)], "word_or_id")


def test_a_label_beside_its_value_is_no_heading():
    assert read(f"Video id,{A}\nDescription,soup\nVideo id,{B}") == BOTH


def test_words_codes_and_phone_numbers_are_not_ids():
    assert read(f"commentText,Episode_101,13912345678\n{URL_A}\n{URL_B}") == BOTH


def test_nor_are_numbered_titles_in_the_only_column():
    assert read(f"1. Episode_101\n{URL_A}\n2. Chapter_002\n3. {B}") == BOTH


def test_recovers_ids_that_excel_took_for_formulas():
    assert read(f'="{A}"\n={B}') == BOTH
    xml = (
        f'<sheetData><row><c t="str"><f>"https://youtu.be/"&amp;Z1</f><v>{URL_A}</v></c></row>'
        f'<row><c t="e"><f>{B}</f><v>#NAME?</v></c></row></sheetData>'
    )
    assert read(with_sheet_xml(xml), "list.xlsx") == BOTH


@pytest.mark.parametrize("cell", [f"={B.lower()}", "=-AB1-Cd3nPw", "#NAME?", URL_B[:-1]])
def test_a_damaged_id_is_not_guessed_at_or_replaced_by_its_channel(cell):
    with pytest.raises(LinkError, match=r"for a formula|cut short"):
        read(f"{cell},@ann")


def test_a_table_of_channels_is_read_past_an_unusable_address():
    links, [refusal] = read(f"youtube.com/c/Soup,{CHANNEL}")
    assert (links, refusal.text) == ([Link(Kind.CHANNEL, CHANNEL)], "youtube.com/c/Soup")


def test_reads_hyperlinks_and_formulas_on_every_sheet():
    book = workbook(["Soup", "@ann"])
    book.active["A1"].hyperlink = URL_A
    book.create_sheet()["C7"] = f'=HYPERLINK("{URL_B}","Stew")'
    assert read(saved(book), "list.xlsx") == BOTH


def test_a_handle_that_links_to_another_site_is_no_channel():
    book = workbook([URL_A], ["@ann"], [URL_B])
    book.active["A2"].hyperlink = "https://social.example/ann"
    assert read(saved(book), "list.xlsx") == BOTH


def test_finds_the_address_in_a_formula_that_it_cannot_work_out():
    book = workbook([URL_A], [f'=HYPERLINK(CONCATENATE("{URL_B}","?t=",C2),"Stew")'])
    assert read(saved(book), "list.xlsx") == BOTH


def test_follows_a_hyperlink_formula_that_was_filled_down():
    formula = 'HYPERLINK("https://youtu.be/"&amp;A1,"Open")'
    xml = (
        '<sheetData><row><c t="inlineStr"><is><t>Description</t></is></c>'
        f'<c><f t="shared" si="0" ref="B1:B3">{formula}</f></c></row>'
        '<row><c t="inlineStr"><is><r><t>inform</t></r><r><t>ation</t></r></is></c>'
        '<c><f t="shared" si="0"/></c></row>'
        '<row><c r="B3"><f t="shared" si="0"/></c></row></sheetData>'
    )
    links, refused = read(with_sheet_xml(xml), "list.xlsx")
    assert ([link.value for link in links], refused) == (["Description", "information"], [])


def test_a_shared_text_is_read_in_its_runs_and_without_its_pronunciation():
    file = io.BytesIO()
    runs = f"<r><t>{A[:4]}</t></r><r><rPr><b/></rPr><t>{A[4:]}</t></r><rPh><t>カナ</t></rPh>"
    with (
        zipfile.ZipFile(io.BytesIO(saved(workbook(["first"], [B])))) as source,
        zipfile.ZipFile(file, "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<t>first</t>", runs.encode()))
    assert read(file.getvalue(), "list.xlsx") == BOTH


@pytest.mark.parametrize("size", ["A1", "A1:XFD1048576"])
def test_ignores_the_size_a_sheet_claims(size):
    xml = (
        f'<dimension ref="{size}"/><sheetData><row><c t="str"><v>{URL_A}</v></c></row>'
        f'<row r="1048576"><c r="XFD1048576" t="str"><v>{URL_B}</v></c></row></sheetData>'
        '<mergeCells><mergeCell ref="A2:XFD1048575"/></mergeCells>'
    )
    assert read(with_sheet_xml(xml), "list.xlsx") == BOTH


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"title,Description", "No YouTube link"),
        ("a.csv", b"https://example.org/1", "not a YouTube link"),
        ("a.csv", f'{A},a\n{A},"b\n{B},c', "Row 2 has an unclosed quote"),
        ("a.xls", OLD_OFFICE, "old Office file"),
        ("a.xlsx", OLD_OFFICE, "old Office file"),
        ("a.xlsx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.xlsx", saved(workbook([URL_A]))[:900], "damaged"),
        ("a.xlsx", with_sheet_xml("<sheetData><row>"), "damaged"),
        ("a.xlsx", with_sheet_xml("&a;", '<!DOCTYPE worksheet [<!ENTITY a "b">]>'), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_names_why_a_file_cannot_be_read(name, content, cause):
    with pytest.raises(LinkError, match=cause):
        read(content, name)


def test_refuses_a_large_upload():
    with pytest.raises(LinkError, match="larger than 10 MB"):
        read(URL_A.ljust(limits.UPLOAD_BYTES + 1))


def test_refuses_a_workbook_that_unpacks_too_far():
    with pytest.raises(LinkError, match="unpacks to over 50 MB"):
        read(with_sheet_xml(" " * limits.UNPACKED_BYTES), "list.xlsx")


@pytest.mark.parametrize("pattern", ["youtu.be/{:011}", "@cook{}"])
def test_refuses_too_many_links(pattern):
    with pytest.raises(LinkError, match="more than 5,000"):
        read("\n".join(map(pattern.format, range(limits.LINKS_PER_SUBMISSION + 1))))


def test_authors_beside_a_video_do_not_count_towards_the_limit():
    rows = [f"@cook{number},{URL_A}" for number in range(limits.LINKS_PER_SUBMISSION + 1)]
    assert read("\n".join(rows)).links == [Link(Kind.VIDEO, A)]


def orders(count):
    return "".join(f"{n},1/2/2024,ann{n}@example.org,13912345678,late\n" for n in range(count))


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
@pytest.mark.parametrize(
    "last", [A, f"2. {B}", "＠ann", CHANNEL, f"PL{A}", f"YOU\u200bTU.BE/{A}", A.replace("_", "\\_")]
)
def test_the_only_link_is_found_at_the_end_of_a_long_file(last, name):
    assert read(orders(1_500) + last, name) == gather_links(last)


@pytest.mark.parametrize("heading", ["Video ID", "yt_id", "视频编号"])
def test_so_is_an_id_that_only_its_heading_declares(heading):
    found = read(f"{orders(1_500)}{heading}\nDescription")
    assert found.links == [Link(Kind.VIDEO, "Description")]


PIECES = [A, B, URL_A, TYPO, CHANNEL, "@ann", "Description", "Episode_101", "video id", "#NAME?"]
PIECES += ["example.org/1", "www.x", "1/2/2024", "2. ", "- ", "=", "'", "\u200b", "\\", " ", "看"]
PIECES += [MIRROR, f"google.com/url?q=youtube%2Ecom%2Fv%2F{A}", "youtube.com/@bo"]
PIECES += [
    f"ｙｏｕｔｕ．ｂｅ／{A}",
    f"yotu.be/{A[:5]}ｘ{A[6:]}",
    "视频编号",
    "http://x",
    "12345678901",
]
cells = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)


def outcome(text, name):
    try:
        return read(text, name)
    except LinkError as error:
        return str(error)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.lists(cells, max_size=3), max_size=4), st.sampled_from(["a.csv", "a.txt"]))
def test_the_shortcuts_never_change_what_is_found(rows, name):
    text = "\n".join(map(",".join, rows))
    with (
        patch.object(cells_module, "is_worth_reading", return_value=True),
        patch("downloads.links.text._MAY_MATTER", re.compile("")),
        patch("downloads.links.text._MAY_NAME_A_VIDEO", re.compile("")),
    ):
        in_full = outcome(text, name)
    assert outcome(text, name) == in_full
