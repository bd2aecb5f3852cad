"""Pseudonyms replace a commenter's name wherever in the download a text has it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from downloads.comments import scanning
from downloads.comments.mentions import Names
from downloads.comments.pseudonyms import Pseudonyms, outside_pseudonyms
from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions
from downloads.search import masks
from downloads.search.blocks import Texts
from downloads.search.folding import fold
from downloads.search.query import Query
from social import services
from social.models import Audience
from tests.downloads.comments.pages import all_shown, arrive, comment, stored_task, visit
from tests.downloads.files.steps import made_by
from tests.downloads.formats.samples import seeded, texts
from tests.helpers import reloaded, rows_of, submit_links, work_off

COMMENTERS = [
    *("Maria Gonzalez", "@tom王小明", "@maria.gonzalez", "@1234", "@name", "@mariagonzalez77"),
    *("@annalindqvist", "@王小明", "@иван_петров", "@ben-x3k", "@kim.lee", "@kim"),
    *("@love", "@the", "@100", "@10", "@mp3", "@beautiful", "@谢谢", "@哈哈哈", "Good Morning"),
]
NAMED = [
    ("@Maria Gonzalez is right", "@{maria gonzalez} is right"),
    ("ok\n\n＠MARÍA  González, yes", "ok\n\n＠{maria gonzalez}, yes"),
    ("\u200b@tom王小明说得对", "\u200b@{tom王小明}说得对"),
    ("@tom王小明ok", "@{tom王小明ok}"),
    ("hey@maria.gonzalez hi", "hey@{maria.gonzalez} hi"),
    ("@1234 hi, @1234.", "@{1234} hi, @{1234}."),
    ("youtube.com/%40name/videos", "youtube.com/%40{name}/videos"),
    ("?q=youtube.com%2F%2540name&a", "?q=youtube.com%2F%2540{name}&a"),
    ("youtube.com/%40tom%E7%8E%8B%E5%B0%8F%E6%98%8E", "youtube.com/%40{tom王小明}"),
    ("youtube.com%2Fc%2Fname a%2Fben-x3k", "youtube.com%2Fc%2F{name} a%2F{ben-x3k}"),
    ("@Maria Gonzalez...yes @Maria Gonzalez-no", "@{maria gonzalez}...yes @{maria gonzalez}-no"),
    ("\uffbc\uffc2 @Maria Gonzalez", "\uffbc\uffc2 @{maria gonzalez}"),
    ("@Kim Lee thanks", "@{kim.lee} thanks"),
    ("ask MariaGonzalez77's dog", "ask {mariagonzalez77}'s dog"),
    ("_mariagonzalez77_ -ben-x3k-", "_{mariagonzalez77}_ -{ben-x3k}-"),
    ("thanks.maria.gonzalez.Bye", "thanks.{maria.gonzalez}.Bye"),
    ("maria.gonzalez@example.org", "{maria.gonzalez}@example.org"),
    ("ﬁne, ａnnalindqvist 👍🏽 Иван_Петров", "ﬁne, {annalindqvist} 👍🏽 {иван_петров}"),
    ("我同意王小明和tom王小明的话", "我同意{王小明}和{tom王小明}的话"),
]
ORDINARY = [
    "I love the name, it is beautiful. Good morning!",
    "+100 for 1234 mp3 files @10:30",
    "谢谢你 哈哈哈",
    "xmariagonzalez77 mariagonzalez778 bob@example.org",
]


def with_pseudonyms(text, user):
    return re.sub("{(.*?)}", lambda found: Pseudonyms(user.pk).name(found[1])[1:], text)


@pytest.fixture
def download_of(owner):
    """Each commenter has a thread of their own, far from the text."""

    def make(*written):
        others = [comment(f"by{n}", "hi", author=name) for n, name in enumerate(COMMENTERS)]
        own = [comment(f"text{n}", text, "2025-01-01T12:00:00") for n, text in enumerate(written)]
        return stored_task(owner, *others, *own, format="jsonl", pseudonyms_of=owner.pk)

    return make


@pytest.mark.parametrize(("text", "expected"), NAMED + [(each, each) for each in ORDINARY])
def test_names_go_from_other_threads_and_ordinary_words_stay(download_of, owner, text, expected):
    assert rows_of(download_of(text))[0]["text"] == with_pseudonyms(expected, owner)


def test_a_page_and_a_search_have_what_the_file_has(download_of, owner, signed_in):
    task, client = download_of(*(text for text, _ in NAMED), *ORDINARY), signed_in(owner)
    rows = rows_of(task)
    assert "onzalez" not in visit(client, task, q="-xmaria")
    assert with_pseudonyms("@{maria gonzalez} is right", owner) in visit(client, task, q="-hi")
    pseudonyms = (with_pseudonyms(f"{{{name}}}", owner) for name in ("1234", "王小明"))
    for word in ("gonzalez", "小明", "1234", "name", "love", "anon-", *pseudonyms):
        holding = {row["comment_id"] for row in rows if word in fold(row["text"])}
        assert set(all_shown(client, task, q=word)) == holding, word


@seeded
@given(st.lists(texts | st.sampled_from([text for text, _ in NAMED]), max_size=4))
def test_a_search_reads_what_a_page_shows(pieces):
    key, names, text = Pseudonyms(1), Names(COMMENTERS), " ".join(pieces)
    assert fold(key.text(text, names)) == key.folded_text(fold(text), names)


def test_a_search_skips_no_text_that_has_its_word_only_with_pseudonyms():
    folded = fold("so@王小明ok 王小明bye王小明 x@1234 a?lc=Ugx1 b/channel/UC1")
    shown = Pseudonyms(1).folded_text(folded, Names(COMMENTERS))
    words = {shown[start:end] for end in range(len(shown) + 1) for start in range(end)}
    assert [each for each in words if outside_pseudonyms(each) not in folded] == []
    assert outside_pseudonyms("weekend") == "weekend"


SIGNS = ["@", " @", " ", " ", " ", "+", "%40", "youtube.com/c/", "?lc=", "/channel/", ".", "_"]
WORDS = ["maria", "gonzalez", "kim", "lee", "the", "great", "annalindqvist", "王小明", "bad", "ok"]
written_texts = st.lists(st.sampled_from([*SIGNS, *(f"{each} " for each in WORDS), *WORDS]))


def assert_the_search_reads_the_replaced_texts(typed, written, commenters):
    """Each text comes many times, since a word that is common in a block is judged in bulk."""
    key, names, query = Pseudonyms(1), Names(commenters), Query.parse(typed)
    stored = [fold(each) for each in written] * scanning.MANY_TEXTS
    found = scanning.matching(query, Texts.of(stored), key, names) & masks.first(len(stored))
    assert found == masks.of(query.matches(key.folded_text(each, names)) for each in stored)


@pytest.mark.parametrize("commenters", [["@kim.lee", "@annalindqvist"], ["Kim Lee the Great"]])
@pytest.mark.parametrize("sign", ["", "@", "a @", "@a@", "@a @", "+", "%40", "youtube.com/c/"])
def test_a_common_word_is_not_found_in_a_name(commenters, sign):
    written = [f"{sign}kim lee the great annalindqvist ok", "ok great the lee kim annalindqvist"]
    for word in written[1].split():
        assert_the_search_reads_the_replaced_texts(word, written, commenters)


@seeded
@given(
    st.lists(written_texts.map("".join), min_size=1, max_size=4),
    st.lists(st.sampled_from([*WORDS, "-kim", '"lee"', "mar*", "anon-"]), min_size=1, max_size=2),
    st.sampled_from([" ", " OR "]),
)
def test_a_search_finds_what_it_would_with_every_name_replaced(written, words, joint):
    assert_the_search_reads_the_replaced_texts(joint.join(words), written, COMMENTERS)


def test_a_commenter_who_arrives_later_is_hidden_from_then_on(download_of, owner, signed_in):
    task, client = download_of("ask latecomer99"), signed_in(owner)
    assert "latecomer99" in visit(client, task)
    arrive(task, comment("late", author="@latecomer99"))
    assert "latecomer99" not in visit(client, task)


def test_names_go_from_other_videos_also_in_a_file_of_one_video(api, owner, outsider, signed_in):
    crowded = FakeVideo("firstVideo1", 5)
    handle = max((each.comment.author[1:] for each in crowded.truth()), key=len)
    naming = FakeVideo("secondVideo", 1, texts=[f"ask {handle}"], replies=lambda index: 0)
    api.add(FakePlaylist("PLtwoVideos1", [crowded, naming]))
    conditions = Conditions(format="jsonl", pseudonyms_of=owner.pk)
    batch = submit_links(owner, [Link(Kind.PLAYLIST, "PLtwoVideos1")], conditions)
    work_off()
    services.share(batch := reloaded(batch), Audience.EVERYONE)
    client, expected = signed_in(outsider), with_pseudonyms(f"ask {{{handle}}}", owner)
    fields = {"format": "jsonl", "video": naming.id}
    part = made_by(client.post(f"{batch.get_absolute_url()}export/", fields))
    assert [rows_of(batch)[-1]["text"]] == [row["text"] for row in rows_of(part)] == [expected]
    assert expected in visit(client, batch, video=naming.id)
    assert expected in visit(client, part)


def test_a_batchs_video_hides_the_names_of_its_other_videos(api, owner, signed_in):
    crowded = FakeVideo("firstVideo1", 5)
    handle = max((each.comment.author[1:] for each in crowded.truth()), key=len)
    naming = FakeVideo("secondVideo", texts=[f"ask {handle}"], replies=lambda index: 0)
    api.add(FakePlaylist("PLtwoVideos1", [crowded, naming]))
    conditions = Conditions(format="jsonl", pseudonyms_of=owner.pk)
    batch = submit_links(owner, [Link(Kind.PLAYLIST, "PLtwoVideos1")], conditions)
    work_off()
    task = batch.tasks_in_order().last()
    [row] = rows_of(task)
    assert row["text"] == with_pseudonyms(f"ask {{{handle}}}", owner)
    assert f"ask {handle}" not in visit(signed_in(owner), task)
