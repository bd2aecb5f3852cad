import pytest

from downloads import limits
from downloads.models import DownloadTask, Mute
from social import services
from tests.downloads.comments.pages import (
    all_shown,
    comment,
    export_these,
    links,
    press_export,
    shown,
    stored_task,
    visit,
)
from tests.helpers import about_of, content_of, ids_of, sheets_of, work_off

from .steps import PASTED, element, key_of, lines_of, matches_at, open_tab, press, text_of


def reply(id, parent, *text, **fields):
    return comment(id, *text, **fields)._replace(parent_id=parent)


@pytest.fixture
def task(owner):
    return stored_task(
        owner,
        [comment("loud", "first words", author="@loud"), reply("answer", "loud", "fair point")],
        [comment("calm", "calm words"), reply("shout", "calm", PASTED, author="@loud")],
        comment("copy", f"{PASTED}!!", author="@bo"),
    )


def mute(client, task, id, kind="author"):
    return press(client, visit(client, task), **{kind: key_of(task, id)})


def test_an_author_is_hidden_and_the_threads_stay_threads(client, task):
    page = mute(client, task, "loud")
    assert shown(page) == ["copy", "calm", "answer"]
    assert "first words" not in page
    assert text_of(page, "tally") == "2 threads · 1 reply"
    assert text_of(page, "muted").startswith("2 muted comments")
    assert "first words" not in visit(client, task, q="fair")
    assert element(visit(client, task, q="fair"), "muted") is None


def test_a_text_is_hidden_in_every_download_and_only_for_who_muted_it(
    client, owner, friend, signed_in, task
):
    mute(client, task, "copy", "text")
    other = stored_task(
        owner, comment("again", PASTED.upper()), comment("new"), video_id="otherVideo1"
    )
    assert shown(visit(client, other)) == ["new"]
    services.share(other, "EVERYONE")
    assert shown(visit(signed_in(friend), other)) == ["new", "again"]


def test_it_can_be_switched_off_looked_through_and_taken_back(client, task):
    page = mute(client, task, "loud")
    everything = visit(client, links(page, 'id="show-muted"')[0])
    assert (len(shown(everything)), everything.count(">Muted<")) == (5, 2)
    assert "5 comments" in visit(client, links(everything, 'id="to-overview"')[0])
    only = visit(client, links(page, 'id="only-muted"')[0])
    assert sorted(shown(only)) == ["loud", "shout"]
    press(client, only, unmute=key_of(task, "shout"))
    assert len(all_shown(client, task)) == 5
    press(client, mute(client, task, "copy", "text"), unmute_all="")
    assert not Mute.objects.exists()


def test_the_overview_leaves_them_out_and_is_where_one_comes_back_to(client, task):
    page = open_tab(client, task)
    assert lines_of(page, "words")["prize"][0] == 2
    page = press(client, page, text=element(page, "repeats").xpath(".//button/@value")[0])
    assert (text_of(page, "tally"), text_of(page, "muted")[:7]) == ("3 comments", "2 muted")
    assert "prize" not in lines_of(page, "words")


def test_a_file_has_them_unless_it_is_asked_and_then_says_so(
    client, owner, friend, signed_in, task, script
):
    page = mute(client, task, "loud")
    assert len(ids_of(export_these(client, page))) == 5
    form = element(press_export(client, page), "export-form")
    assert "Leave out the 2" in form.text_content()
    client.post(form.get("action"), {"format": "xlsx", "layout": "data", "muted": "hide"})
    work_off()
    made = DownloadTask.objects.latest("pk")
    assert [row[0] for row in sheets_of(content_of(made))["Comments"][1:]] == [
        "copy",
        "calm",
        "answer",
    ]
    assert about_of(made)["Conditions"] == "without muted comments"
    assert script.get(f"/downloads/task-{made.pk}")["options"]["filters"] == [{"muted": "hide"}]

    Mute.objects.all().delete()
    services.share(made, "EVERYONE")
    for params in ({}, {"show_muted": "1"}, {"muted": "hide"}):
        assert sorted(shown(visit(signed_in(friend), made, **params))) == ["answer", "calm", "copy"]


def test_the_api_leaves_them_out_only_when_asked(client, task, script):
    mute(client, task, "loud")
    address = f"/downloads/task-{task.pk}/comments"
    asked = [{}, {"muted": "hide"}, {"muted": "only"}]
    assert [script.get(address, **each)["count"] for each in asked] == [5, 3, 2]


def test_only_a_comment_that_one_can_see_is_muted_and_only_so_many(
    client, friend, task, monkeypatch
):
    monkeypatch.setattr(limits, "MUTES_PER_PERSON", 1)
    private, page = stored_task(friend, comment("theirs"), video_id="other"), visit(client, task)
    for value in (key_of(private, "theirs"), "x", "9" * 30):
        assert "no longer in this copy" in press(client, page, author=value)
    mute(client, task, "loud")
    assert "Muted, for you" in mute(client, task, "loud")
    assert "You can mute 1" in mute(client, task, "copy")
    assert Mute.objects.count() == 1


def test_a_wave_of_muted_replies_leaves_room_for_the_others(client, owner):
    wave = [reply(f"w{n}", "first", PASTED, author=f"@w{n}") for n in range(30)]
    real = [reply(f"r{n}", "first", at="2024-03-10") for n in range(5)]
    task = stored_task(owner, [comment("first"), *wave, *real])
    page = mute(client, task, "w0", "text")
    assert "A muted comment" not in page
    assert all_shown(client, task) == ["first", *(each.id for each in real)]
    assert shown(page)[:2] == ["first", "r0"]


def test_a_files_lines_keep_to_its_mutes_and_later_ones_hide_more(client, task):
    mute(client, task, "loud")
    made = export_these(client, visit(client, task, muted="hide"))
    mute(client, task, "copy")
    page = open_tab(client, made)
    assert list(lines_of(page, "authors")) == ["@ann"]
    Mute.objects.all().delete()
    count, address = lines_of(open_tab(client, made), "words")["words"]
    assert count == matches_at(client, address) == 1
