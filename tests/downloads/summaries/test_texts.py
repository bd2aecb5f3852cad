"""What each summary and filter finds in a text."""

import random

import pytest

from downloads import limits
from downloads.models import Video
from downloads.search import contacts, lookalikes, moments
from downloads.search.counting import Counting
from downloads.search.folding import fold
from downloads.search.query import Query
from downloads.summaries import vocabulary
from tests.downloads.comments.pages import UPLOADER, comment, stored_task, visit

from .steps import PASTED, counts, open_tab, passing, rows, with_texts


@pytest.mark.parametrize(
    "copy",
    [
        "MESSAGE me, to claim your prize!!! 🎁🎁",
        "𝐌𝐞𝐬𝐬𝐚𝐠𝐞 mé to\nclaim y\u200bour p r i z e",
        "@someone.else-x3k Message me to claim your prize",
        "\u200b@@小明 Message me to claim your prize ℹ️",
    ],
)
def test_a_copy_is_the_same_text(owner, copy):
    task = with_texts(owner, PASTED, copy, f"{PASTED} now")
    assert counts(task, "repeats") == {PASTED: 2}
    assert (passing(task, repeats="only"), passing(task, repeats="hide")) == (["c0", "c1"], ["c2"])


@pytest.mark.parametrize(("name", "reply"), [("Ann Lee", "@Ann Lee "), ("@小明", "@小明")])
def test_the_threads_names_tell_where_a_mention_ends(owner, name, reply):
    thread = [comment("a", author=name), comment("b", reply + PASTED)._replace(parent_id="a")]
    assert list(counts(stored_task(owner, thread, comment("c", PASTED)), "repeats").values()) == [2]


def test_commonplaces_are_no_repeats(owner):
    short = ["Thanks!", "Thank you very much", "谢谢分享", "ありがとうございます", "😂😂", ""]
    task = with_texts(owner, *short * 5, *["加我微信领取资料"] * 2)
    assert counts(task, "repeats") == {"加我微信领取资料": 2}
    assert len(passing(task, repeats="hide")) == 30


def test_a_text_is_repeated_whatever_the_other_filters_pass(owner):
    task = stored_task(owner, comment("a", PASTED, likes=5), comment("b", PASTED))
    assert passing(task, repeats="only", least_likes=1) == ["a"]


def test_a_long_table_says_that_it_is_cut(client, owner, monkeypatch):
    monkeypatch.setattr(limits, "LINES_PER_SUMMARY", 2)
    task = with_texts(owner, "a.com b.com c.com", "c.com")
    assert counts(task, "links") == {"c.com": 2, "a.com": 1}
    assert "only the first 2 lines" in open_tab(client, task, "summary/links/")


@pytest.mark.parametrize(
    ("text", "sites"),
    [
        ("see https://WWW.Example.de/a?b=c.org.", {"example.de"}),
        ("t.me/prizes or bit.ly/x, and example.com!", {"t.me", "bit.ly", "example.com"}),
        ("官网www.example.中国不行，看ｅｘａｍｐｌｅ．ｃｎ吧", {"example.cn"}),
        ("wow...example.com", {"example.com"}),
        ("It was good.it is e.g. node.js and/or 3.5/5.complete", set()),
        (
            "http://192.0.2.1/a,https://пример.рф/a node.js/react video.and/or",
            {"192.0.2.1", "пример.рф"},
        ),
        ("write to ann@mail.example.com", set()),
    ],
)
def test_the_sites_of_links(text, sites):
    assert contacts.sites(fold(text)) == sites


CONTACTS = [
    "+1 202 555 0147 +1 202 555 0148",
    *("ann@example.de", "example.com", "+1 (202) 555-0147", "加微信13800138000", "+85261234567"),
    *("①②⓪②⑤⑤⑤⓪①④⑦", "❶❷⓿❷❺❺❺⓿❶❹❼", "𝟏𝟐𝟎𝟐𝟓𝟓𝟓𝟎𝟏𝟒𝟕", "٢٠٢٥٥٥٠١٤٧"),
    "".join(f"{digit}\ufe0f\u20e3" for digit in "2025550147"),
]
NO_CONTACTS = [
    *("233333333333", "6666666666", "10 9 8 7 6 5 4 3 2 1", "1.234.567.890"),
    *("1,000,000,000 views", "1.000.000.000", "8000000000 people", "2024-03-09 16:30", "@ann.lee"),
    *("2019 2020 2021", "1:23 4:56 7:08 9:10", "3.14159265358", "1234567", "1234567890" * 3),
]


def test_links_addresses_and_phone_numbers_are_found_in_texts_and_names(owner):
    in_texts = [comment(text, text) for text in CONTACTS + NO_CONTACTS]
    task = stored_task(owner, *in_texts, comment("name", author="WhatsApp ＋①②⓪②⑤⑤⑤⓪①④⑦"))
    assert passing(task, with_link=True) == [*CONTACTS, "name"]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("1:23, 01:02:03 and (75:00)", [83, 3723, 4500]),
        ("在3：20的时候 0:00-0:05", [200, 0, 5]),
        ("1:23s, 1:24min and １：２５", [83, 84, 85]),
        ("2:15 am I the only one?", [135]),
        ("at 3:30pm, 3:30 PM or 9:00 a.m.", []),
        ("1:5, 16:9, 1:60, 1:234, 1:02:03:04, v1:23, 10.0.0.1:80", []),
        ("1:40:00 is the end, and 1:40:01 is past it", [6000]),
    ],
)
def test_the_moments_of_a_text(text, seconds):
    assert [each.second for each in moments.find(text, length=6000)] == seconds


def test_a_moment_links_to_its_second_unless_it_is_past_the_end(client, owner):
    task = with_texts(owner, "<b> 1:23 and 1:23, not 9:59", "1:23")
    Video.objects.update(length_seconds=300)
    assert counts(task, "moments") == {83: 2}
    page = visit(client, task, q=":2")
    link = '<a class="moment" href="https://www.youtube.com/watch?v=testVideo01&amp;t=83s">'
    assert f"&lt;b&gt; {link}1<mark>:2</mark>3</a> and" in page
    assert "t=599s" not in page


def test_the_chart_of_moments_has_the_most_liked_comment_at_each_peak(owner):
    texts = {"0:41 0:42": 1, "0:43": 7, "0:46": 9, "4:00": 0}
    task = stored_task(owner, *(comment(text, text, likes=n) for text, n in texts.items()))
    Video.objects.update(length_seconds=290)
    bars = rows(task, "timeline")
    assert [each["value"] for each in bars] == list(range(0, 291, 5))
    assert [(e["time"], e["comments"], e.get("most_liked")) for e in bars if e["comments"]] == [
        ("0:40", 2, "0:43"),
        ("0:45", 1, None),
        ("4:00", 1, "4:00"),
    ]


@pytest.mark.parametrize(
    ("original", "alike", "unlike"),
    [
        (
            "Maple Kitchen",
            [
                "@maple_kitchen-x3k",
                "Мaрlе Кitсhеn ✔",
                "ᴍᴀᴘʟᴇ ᴋɪᴛᴄʜᴇɴ",
                "🅼🅰🅿🅻🅴 🅺🅸🆃🅲🅷🅴🅽",
                "Text MapIe K1tchen",
            ],
            ["@maple", "Apple Kitchen", ""],
        ),
        ("Anna", ["@аnna", "Anna ✓", "@anna-9zq", "@anna22"], ["@joanna", "@annabel"]),
        ("阳台能源", ["@阳台能源助理", "陽台·能源"], ["@阳台"]),
        ("Zorbl", ["@Telegram_ZORBL", "@zorbl.official"], ["@zorblat"]),
        ("★", [], ["★", "", "@ann"]),
    ],
)
def test_names_like_another(original, alike, unlike):
    is_alike = lookalikes.test_for([fold(original)])
    assert [each for each in alike + unlike if is_alike(fold(each))] == alike


def test_a_lookalike_is_another_channel_with_the_uploaders_title_or_handle(owner):
    names = {"own": ("@mk-official", UPLOADER), "handle": ("@mk_0fficial", "UC1")}
    names |= {"title": ("Maple Kitchen", "UC2"), "other": ("@ann", "UC3")}
    task = stored_task(owner, *(comment(id, author=a, channel=c) for id, (a, c) in names.items()))
    Video.objects.update(channel_title="Maple Kitchen")
    assert passing(task, lookalikes=True) == ["handle", "title"]


def test_words_are_counted_by_comment_without_stop_words_links_or_names(owner):
    task = with_texts(
        owner,
        "The battery life, the BATTERY! #tech 👍🏽",
        "@annalee I don't like the battery life problem https://shop.example/war 👍 🇺🇸",
        "batteries die in a war #tech #techno",
    )
    words = counts(task, "words")
    assert list(words.items())[:3] == [("battery", 2), ("battery life", 2), ("life", 2)]
    assert {"problem", "die", "war"} <= words.keys()
    assert not {"the", "don", "annalee", "https", "shop", "tech", "👍"} & words.keys()
    assert counts(task, "emoji") == {"👍": 2, "🇺🇸": 1}
    assert counts(task, "hashtags") == {"#tech": 2, "#techno": 1}


@pytest.mark.parametrize(
    ("texts", "found", "left_out"),
    [
        (
            ["这个电池续航很好", "這個電池不行", "我们的电池"],
            {"电池": 3},
            {"这个", "這個", "電池", "我们"},
        ),
        (["この動画は最高です", "動画をありがとう"], {"動画": 2}, {"です", "この"}),
        (["อาหารอร่อยมาก", "อร่อยและดี"], {"อร่อย": 2}, {"และ"}),
        (
            ["El precio de la batería es muy alto para una tienda", "la batería"],
            {"bateria": 2},
            {"la"},
        ),
    ],
    ids=["zh", "ja", "th", "es"],
)
def test_other_languages_have_words_and_stop_words(owner, texts, found, left_out):
    words = counts(with_texts(owner, *texts), "words")
    assert found.items() <= words.items()
    assert not left_out & words.keys()


def test_a_sample_finds_the_words_and_all_comments_are_counted(owner, monkeypatch):
    monkeypatch.setattr(vocabulary, "SAMPLE", 20)
    task = with_texts(owner, *["battery", "screen", "price", "heat", "camera"] * 40)
    assert list(counts(task, "words").values()) == [40] * 5


def test_counting_many_terms_at_once_agrees_with_searching_for_each():
    dice = random.Random(3)
    terms = [
        "ab",
        "ab cd",
        "cd",
        "电池",
        "電池发",
        "髮型",
        "#ab",
        "#电池",
        "한국",
        "한국 ab",
        "كتاب",
        "שלום",
        "नमस्ते",
    ]
    pieces = [*terms, "发型", "發型", "電池髮", "کتاب", "שָׁלוֹם", *" _'’.,😂1é어", "  ", "\n"]
    texts = [fold("".join(dice.choices(pieces, k=dice.randrange(6)))) for _ in range(4000)]
    counting = Counting(terms)
    counting.add(texts)
    for term in terms:
        query = Query.parse(f'"{term}"')
        assert counting[term] == sum(map(query.matches, texts)) > 0, term
