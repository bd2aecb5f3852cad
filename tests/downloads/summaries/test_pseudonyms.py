"""With pseudonyms, no summary shows or confirms a name."""

import pytest

from downloads import summaries
from downloads.models import SavedSearch, Video
from social import services
from tests.downloads.comments.pages import comment, shown, stored_task, visit

from .steps import PASTED, key_of, lines_of, matches_at, open_tab, press, rows, text_of

NAME = "annalindqvist"
TEXT = f"{PASTED}, {NAME}! Is @{NAME} at 0:05? #{NAME} {NAME}.com 王小明"


def named(user, **conditions):
    comments = [
        *(comment(f"c{n}", TEXT, author=f"@{NAME}", likes=1) for n in range(3)),
        comment("zh", author="@王小明"),
        comment("phone", author="@call2025550147"),
    ]
    task = stored_task(user, *comments, **conditions)
    Video.objects.update(channel_title="Anna Lindqvist")
    return task


@pytest.fixture
def hidden(owner):
    task = named(owner, pseudonyms_of=owner.pk)
    services.share(task, "EVERYONE")
    return task


def test_no_table_or_page_has_a_name(client, owner, hidden):
    period = {"start": comment("").published_at, "until": comment("").published_at}
    for kind in summaries.ALL.keys() - {"lookalikes"}:
        table = str(rows(hidden, kind, **period))
        assert not any(each in table for each in (NAME, "小明", "UC@")), kind
    assert NAME in str(rows(named(owner), "words")) + str(rows(named(owner), "links"))
    for tab in ("summary/", "summary/authors/", "report/", "report/?save"):
        content = client.get(hidden.get_absolute_url() + tab).getvalue().decode()
        assert (NAME in content, "anon-" in content) == (False, True)


def test_its_lines_still_lead_to_their_comments(client, hidden):
    page = open_tab(client, hidden)
    for card in ("repeats", "words", "links", "authors", "moments"):
        for count, address in lines_of(page, card).values():
            assert matches_at(client, address) == count


def test_no_guess_at_a_name_is_confirmed(friend, signed_in, hidden):
    client, own = signed_in(friend), named(friend)
    _, address = next(iter(lines_of(open_tab(client, own), "repeats").values()))
    assert (
        matches_at(client, address.replace(own.get_absolute_url(), hidden.get_absolute_url())) == 0
    )
    for line in (f"search:{NAME}", f"site:{NAME}.com"):
        assert (
            len(shown(visit(client, own, line=line))),
            shown(visit(client, hidden, line=line)),
        ) == (3, [])
    assert len(shown(visit(client, own, with_link="on"))) == 4
    assert len(shown(visit(client, hidden, with_link="on"))) == 3
    assert "cannot be compared" in visit(client, hidden, lookalikes="on")
    assert "cannot be compared" in open_tab(client, hidden, "summary/lookalikes/")
    SavedSearch.objects.create(user=friend, name="Guess", query=NAME)
    assert text_of(open_tab(client, hidden, "compare/"), "comparison").endswith("5 0 0.0%")


def test_a_mute_does_not_cross_between_names_and_anothers_pseudonyms(friend, signed_in, hidden):
    client, own = signed_in(friend), named(friend)
    assert len(shown(press(client, visit(client, own), author=key_of(own, "c0")))) == 2
    assert len(shown(visit(client, hidden))) == 5
    assert len(shown(press(client, visit(client, hidden), author=key_of(hidden, "zh")))) == 4
    assert "zh" in shown(visit(client, own))


def test_an_emoji_in_a_name_is_not_counted(owner):
    comments = comment("a", author="Rosa 🌸 Lee"), comment("b", "@Rosa 🌸 Lee yes 🎁")
    task = stored_task(owner, *comments, pseudonyms_of=owner.pk)
    assert [each["value"] for each in rows(task, "emoji")] == ["🎁"]
