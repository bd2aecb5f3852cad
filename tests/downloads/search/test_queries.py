"""What a query finds and highlights, in a block and in one text alike."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from downloads.search import blocks, masks
from downloads.search.highlighting import pieces
from downloads.search.query import BadQuery, Query


def found(query, texts):
    fields = {"parent_id": "", "author": "", "author_channel_id": "", "by_uploader": False}
    fields |= {"likes": 0, "reply_count": 0, "published_at": datetime(2024, 1, 1, tzinfo=UTC)}
    rows = [SimpleNamespace(comment_id=str(n), text=t, **fields) for n, t in enumerate(texts)]
    [block] = blocks.pack(enumerate(rows), int)
    mask = query.passing(blocks.unpack(block).texts.holding) & masks.first(len(texts))
    in_block = [texts[place] for place in masks.pick(range(len(texts)), mask)]
    assert in_block == list(filter(query.matches, texts))
    return in_block


# A query, what it finds, and what it does not.
CASES = [
    ("屏幕发热", ["屏幕發熱", "屏幕发熱"], ["屏幕發光"]),
    ("回覆", ["回复", "回復", "回覆"], []),
    ("看着", ["看著"], []),
    ("這裡", ["这里", "這裏"], []),
    ("为", ["為", "爲"], []),
    ("象 OR 坐 OR 链", ["大象", "請坐", "項鍊"], ["好像", "座位", "锻炼"]),
    ("كيف", ["کیف", "كَيْفَ"], ["كنف"]),
    ("أحمد", ["احمد", "إحمد"], []),
    ("مدرسه ۱۲", ["مدرسة ١٢"], []),
    ("שלום", ["שָׁלוֹם"], ["שלוש"]),
    ("שָׁלוֹם", ["שלום"], []),
    ('"של"', ["שֶׁל", "של־מי"], ["שָׁלוֹם", "בְּשֶׁל"]),
    ('צה"ל', ['צה"ל', "צה״ל"], ["צה ל"]),
    ('"דובר צה"ל"', ['דובר צה"ל'], ['צה"ל דובר']),
    ("ג׳ון", ["ג'ון"], []),
    ("ℹ️ OR ™️ OR Ⓜ️ OR ‼️ OR ㊗️", ["ℹ", "a™", "Ⓜ️", "‼", "㊗"], ["i tm m !! 祝"]),
    ("i OR tm OR 祝", [], ["ℹ️ ™️ ㊗️"]),
    ("mom", ["ⓂⓄⓂ"], []),
    ("🇩🇪", ["🇩🇪", "🇫🇷🇩🇪🇫🇷", "🇩🇪🇦"], ["🇮🇩🇪🇸", "🇫🇷🇮🇩🇪🇸"]),
    ("🇫🇷🇩🇪", ["🇫🇷🇩🇪"], ["🇩🇪🇫🇷"]),
    (
        '"cat"',
        ["a cat.", "CAT's", "catty cat", "买cat了", "cat는", "ℹ️cat"],
        ["cats", "cat5", "scat"],
    ),
    ('"кот"', ["кот!"], ["который", "скот"]),
    ('"राम"', ["जय राम"], ["रामायण", "आराम"]),
    ('"사과"', ["빨간 사과", "사과ㅋㅋ"], ["사과나무"]),
    ('"แมว" OR 「电池」', ["รักแมวมาก", "換電池了"], []),
    ('"c++"', ["c++11"], ["abc++"]),
    ('"red car"', ["a red\ncar"], ["red cars", "bored car"]),
    ("cat*", ["cats", "cat"], ["scat"]),
    ("*cat", ["scat"], ["cats"]),
    ('"*d car*"', ["bored cars"], []),
    (
        '"scam* alert"',
        ["scammer alert", "scam alert"],
        ["scam bot alert", "scam.com alert", "scam alerts"],
    ),
    ("电池*", ["换電池了"], []),
    ("f*ck OR f*** OR 5\\*", ["f*ck", "f***", "5*"], ["fuck", "f", "50"]),
    ("*", ["a*"], ["a"]),
    ('"say \\"hi\\""', ["say “hi”"], ["say hi"]),
    ("red AND car", ["car red"], ["red", "red and"]),
    ("red and car", ["red and car"], ["red car"]),
    ("NOT red", ["car"], ["red"]),
    ("car AND NOT red", ["car"], ["red car"]),
    ("(red car) OR bus", ["car red", "bus"], ["car", "red"]),
    ("car -(red OR blue)", ["car"], ["red car", "blue car"]),
    ('NOT ("red" (car OR bus))', ["red", "bored car"], ["red bus"]),
    ("(red) ( car )", ["red car"], ["red"]),
    ("手机（电池 OR 散热）差", ["手機散熱差"], ["手机差"]),
    ("电池，散热、屏幕", ["屏幕散热电池"], ["电池散热"]),
    ("red, car", ["car red"], ["red"]),
    ("1,000", ["1,000"], ["1 000"]),
    (":( OR :-)", [":(", ":-)"], [":)"]),
    ("(sad OR :))", ["sad", ":)"], [":"]),
    ("f(x) (a b)", ["f(x) b a"], ["f x b a"]),
    ("电池OR散热", ["电池", "散热"], ["or"]),
    ("电池ＡＮＤ散热NOT贵", ["散热电池"], ["电池", "电池散热贵"]),
    ('"red car"OR"bus"', ["red car", "bus"], ["buses"]),
    ("(a)OR(b) NOT(c)", ["a", "b"], ["a c"]),
    ("AND/OR WORLD", ["world and/or"], ["world"]),
    ("「他说『你好』」", ["他说『你好』"], ["他说你好"]),
    ('"他说「你好」"', ["他说「你好」"], []),
    ("🤦‍♂️", ["🤦🏽‍♂️", "🤦‍♂️"], ["🤦🏽‍♀️"]),
    ("👍🏽", ["👍🏽"], ["👍", "👍🏻"]),
    ("*️⃣", ["*️⃣"], ["1️⃣"]),
    ("الحمد", ["ٱلۡحَمۡدُ"], []),
    ("1) (a", ["1) (a"], ["1 a"]),
]


@pytest.mark.parametrize(("query", "finds", "leaves"), CASES, ids=range(len(CASES)))
def test_a_query_finds_what_was_meant(query, finds, leaves):
    assert found(Query.typed(query), [*leaves, *finds, *leaves]) == finds


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("电池", "ﬁ 電池和电池", ["電池", "电池"]),
        ('"eth"', "something ETH", ["ETH"]),
        ("שלום", "הַשָּׁלוֹם טוב", ["שָּׁלוֹם"]),
        ("🇪🇸", "🇩🇪🇸🇪🇪🇸!", ["🇪🇸"]),
        ("x", "🇩🇪🇸🇪 Ⓜ️ ™ x", ["x"]),
        ("a -(b -c)", "a b c", ["a", "c"]),
    ],
)
def test_highlights_fall_on_what_was_found(query, text, marked):
    wanted = Query.typed(query).wanted
    assert [piece for piece, is_match in pieces(text, wanted) if is_match] == marked


PARTS = [*'ab电電ש"*\\()-:, ', "\u05b8", " OR ", " AND ", "NOT "]
typed = st.lists(st.sampled_from(PARTS), max_size=8).map("".join)


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(typed, st.lists(typed, min_size=1, max_size=4))
def test_any_query_gets_a_hint_or_one_answer(query, texts):
    try:
        parsed = Query.typed(query)
    except BadQuery:
        return
    found(parsed, [*texts, query])
