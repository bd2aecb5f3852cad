import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from downloads.search.blocks import asks
from downloads.search.folding import fold
from downloads.search.highlighting import pieces
from downloads.search.terms import Term

seeded = settings(derandomize=True, max_examples=300, database=None, deadline=None)
TRICKY = "aeE 1\n\t\0ß’ﬁé\u0301İか\u3099ｶﾞㅋㅠ\u1100\u1161\u11a8❤\ufe0f\u200d\u200b👍🏽𝘄й<&🇺🇸ℹⓂ"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("it’s", "IT'S"),
        ("it´s", "itʼs"),
        ("“so”", '"so"'),
        ("well—no", "well-no"),
        ("✌️", "✌"),
        ("Ñandú", "nandu"),
        ("Đà Nẵng", "da nang"),
        ("İSTANBUL", "ıstanbul"),
        ("Łódź", "lodz"),
        ("Ωραίος", "ΩΡΑΙΟΣ"),
        ("всё", "ВСЕ"),
        ("شكرًا", "شكرا"),
        ("𝐁𝐨𝐥𝐝 ⓦⓞⓡⓓ", "bold word"),
        ("u̲n̲d̲e̲r̲", "under"),
        ("参\u200b加\u00ad", "参加"),
        ("two\r\n\u00a0 lines", "two lines"),
        ("ﾊﾟﾝ", "パン"),
        (unicodedata.normalize("NFD", "한글 ぱん"), "한글 ぱん"),
    ],
)
def test_spellings_that_mean_the_same_fold_alike(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(
    ("word", "text"),
    [("は", "ぱ"), ("и", "й"), ("하", "한"), ("क", "ख"), ("👍🏿", "👍🏻"), ("큐", "ㅋㅠ")],
)
def test_other_letters_stay_apart(word, text):
    assert fold(word) not in fold(text)


def test_korean_letters_are_not_joined():
    assert "ㅜㅜ" in fold("대박ㅎㅎㅜㅜ")


@seeded
@given(st.text(TRICKY) | st.text())
def test_folded_text_has_no_nul_and_its_pieces_lose_nothing(text):
    assert "\0" not in fold(text)
    assert "".join(piece for piece, _ in pieces(text, [*map(Term, "eか ")])) == text


@seeded
@given(st.text(TRICKY, min_size=1), st.integers(0, 5), st.integers(1, 3))
def test_whatever_a_search_finds_is_highlighted(text, start, length):
    if word := fold(text)[start : start + length]:
        assert any(
            word in fold(piece) for piece, is_match in pieces(text, [Term(word)]) if is_match
        )


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ("It’s the Straße", ["it's", "sse"], ["It’s", "ße"]),
        ("so 👍🏽 good", ["👍"], ["👍🏽"]),
        ("👩‍🍳 cooks", ["🍳"], ["👩‍🍳"]),
        ("one\n two", ["one two"], ["one\n two"]),
        ("参\u200b加 and 参加", ["参加"], ["参\u200b加", "参加"]),
        ("a.c abc", ["a.c"], ["a.c"]),
    ],
)
def test_a_highlight_covers_what_was_written_and_whole_signs(text, words, marked):
    assert [piece for piece, is_match in pieces(text, [*map(Term, words)]) if is_match] == marked


@pytest.mark.parametrize(
    ("text", "is_question"),
    [
        ("really ⁉️", True),
        ("Why? Anyway, thanks", True),
        ("这是哪里？", True),
        ("¿qué tal", True),
        ("لماذا؟", True),
        ("请问在哪里买", True),
        ("可以用黄油吗，家里没有油", True),
        ("どこで買えますか", True),
        ("is it example.org/a?b=1 or not?", True),
        ("have you seen example.org/page?", True),
        ("see https://youtu.be/abc?si=xyz&t=4", False),
        ("吗啡是药", False),
        ("What a video!", False),
    ],
)
def test_a_question_is_known_by_its_signs(text, is_question):
    assert asks(fold(text)) == is_question
