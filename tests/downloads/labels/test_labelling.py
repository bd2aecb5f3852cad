"""Labels and notes on a page, as filters, and over time."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from django.utils import timezone

from downloads import actions, limits
from downloads.demo.standin import ChangingVideo
from downloads.housekeeping.expiry import expire_tasks
from downloads.labels import marking
from downloads.models import Codebook, Comment, Mark, Memberships, Note
from downloads.models.mark import Subject
from downloads.models.mark import _keyed as label_keyed
from tests.downloads.comments.pages import arrive, comment, shown, stored_task, visit
from tests.downloads.refreshing.steps import add_channel, checked, refreshed, thread_id, watching
from tests.downloads.summaries.steps import lines_of, matches_at, open_tab, text_of
from tests.helpers import exported

from .steps import chips, give, note, passing, press, send, strip_of

FRAGMENT = {"headers": {"HX-Request": "true"}}


def test_the_first_label_needs_no_set_up_and_records_who_and_when(client, task, owner):
    before = timezone.now()
    answer = press(client, visit(client, task), "c1", "Handled", follow=True)
    assert chips(answer.text, "c1") == ["Handled"]
    [mark] = Mark.objects.all()
    assert mark.coder.user == owner
    assert before <= mark.created_at <= timezone.now()
    assert (
        f"Inbox: Handled · owner · {mark.created_at:%Y-%m-%d}"
        in strip_of(answer.text, "c1").text_content()
    )


def test_a_first_codebook_is_in_the_persons_language(client, task):
    assert "已处理" in client.get(task.get_absolute_url(), headers={"Accept-Language": "zh"}).text


def test_a_press_from_an_outdated_tab_undoes_nothing(client, task):
    old = visit(client, task)
    for _ in range(2):
        assert 'aria-pressed="true"' in press(client, old, "c1", "Handled", **FRAGMENT).text
    press(client, old, "c1", "Starred")
    page = visit(client, task)
    assert chips(page, "c1") == ["Handled", "Starred"]
    press(client, page, "c1", "Handled")
    assert chips(visit(client, task), "c1") == ["Starred"]


def test_one_label_replaces_ones_own_and_not_a_colleagues(client, task, study, friend):
    give(friend, "Pro", task, "c1")
    for label in ("Pro", "Con"):
        press(client, visit(client, task, codebook="Study"), "c1", label)
    assert chips(visit(client, task), "c1") == ["Pro friend", "Con"]


def test_another_persons_page_labels_nothing(client, task, signed_in, friend, study):
    page = visit(client, task, codebook="Study")
    assert "no longer in this copy" in press(signed_in(friend), page, "c1", "Pro", **FRAGMENT).text
    assert not Mark.objects.exists()


def test_people_and_tabs_at_once_lose_nothing(task, study, owner, friend):
    comments = [Subject(n, 0, 0) for n in range(15)]

    def tab(user, name):
        label = Memberships(user.pk).label(name)
        for each in comments:
            marking.give(user.pk, label, [each])
        connections.close_all()

    work = [(owner, "Pro"), (owner, "Con"), (friend, "Pro"), (owner, "Handled"), (owner, "Starred")]
    with ThreadPoolExecutor(len(work)) as pool:
        list(pool.map(tab, *zip(*work, strict=True)))
    in_study = Mark.objects.filter(label__codebook=study).values_list("coder__user", "comment")
    assert sorted(in_study) == [(user.pk, n) for user in (owner, friend) for n in range(15)]
    assert Mark.objects.exclude(label__codebook=study).count() == 30
    assert Codebook.objects.count() == 3


def test_notes_stay_text_and_two_tabs_each_keep_theirs(client, task, study, signed_in, friend):
    form = strip_of(visit(client, task, codebook="Study"), "c1").find("details/form")
    for text in ("<script>one</script>", "two", "two", "Two"):
        client.post(form.get("action"), dict(form.form_values()) | {"text": text})
    page = visit(signed_in(friend), task)
    said = [each.text for each in strip_of(page, "c1").find_class("said")]
    assert said == ["<script>one</script>", "two", "Two"]
    assert not marking.delete_note(friend.pk, Note.objects.first().pk)
    too_long = dict(form.form_values()) | {"text": "x" * (limits.NOTE_CHARACTERS + 1)}
    assert "at most 2,000" in client.post(form.get("action"), too_long, **FRAGMENT).text
    fits = dict(form.form_values()) | {"text": "x\r\n" * 999, "next": "nowhere"}
    assert client.post(form.get("action"), fits).url == "/"
    own = strip_of(visit(client, task), "c1").find_class("note")[0]
    client.post(own.get("action"), dict(own.form_values()))
    assert Note.objects.count() == 3


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"label": "handled"}, "c0 c1"),
        ({"label": "Study: Pro"}, "c1 c2"),
        ({"label": "ｓｔｕｄｙ：ｐｒｏ"}, "c1 c2"),
        ({"label": "Study"}, "c1 c2 r0"),
        ({"without_label": "Study"}, "c0 c3 c4 c5"),
        ({"label": "Pro", "without_label": "Handled"}, "c2"),
        ({"labelled_by": "Friend"}, "c2 r0"),
        ({"label": "Pro", "labelled_by": "owner"}, "c1"),
        (
            {"without_label": "Study", "labelled_by": "friend", "top_level_only": "on"},
            "c0 c1 c3 c4 c5",
        ),
    ],
)
def test_labels_are_filters(client, task, study, owner, friend, filters, expected):
    give(owner, "Handled", task, "c0", "c1")
    give(owner, "Pro", task, "c1")
    give(friend, "Pro", task, "c2")
    give(friend, "Con", task, "r0")
    give(friend, "Handled", task, "c5")  # It is in their own codebook.
    assert passing(client, task, **filters) == expected.split()


@pytest.mark.parametrize("name", ["label", "without_label", "labelled_by", "disputed"])
def test_an_unknown_name_is_an_error_and_shows_no_comments(client, task, name):
    page = visit(client, task, **{name: "nonsense"})
    assert "named “nonsense”" in page
    assert shown(page) == []


def test_all_that_match_are_labelled_and_undo_puts_everything_back(
    client, task, study, owner, monkeypatch
):
    monkeypatch.setattr(marking, "MARKS_PER_STEP", 2)
    give(owner, "Con", task, "c1")
    give(owner, "Pro", task, "c2")
    before = set(Mark.objects.all())
    page = visit(client, task, q="text", codebook="Study")
    arrive(task, comment("late", "text"))
    done = send(client, page, "label-all", give=study.choices[0].pk).text
    assert "4 comments were labelled" in done
    assert passing(client, task, label="Pro") == ["c0", "c2", "c3", "c4", "c5"]
    [bulk] = marking.bulks(Memberships(owner.pk), study)
    assert all(f'value="{bulk.code}"' in each for each in (done, visit(client, study)))
    assert (
        "4 labels were taken off"
        in client.post("/codebooks/undo/", {"undo": bulk.code}, follow=True).text
    )
    assert set(Mark.objects.all()) == before


def test_labelling_all_takes_no_comments_that_the_page_did_not_count(client, task, study, owner):
    give(owner, "Starred", task, "c1")
    starred = visit(client, task, label="Starred", codebook="Study")
    drawn = visit(client, task, without_label="Study", sample=2)
    give(owner, "Starred", task, "c2")
    pro = study.choices[0]
    assert "have changed since" in send(client, starred, "label-all", give=pro.pk).text
    assert "2 comments were labelled" in send(client, drawn, "label-all", give=pro.pk).text
    assert "have changed since" in send(client, drawn, "label-all", give=pro.pk).text
    assert pro.marks.count() == 2


def test_too_many_are_refused_at_once(client, task, study, monkeypatch):
    monkeypatch.setattr(limits, "LABELLED_AT_ONCE", 6)
    answer = send(client, visit(client, task), "label-all", give=study.choices[0].pk)
    assert "At most 6 comments" in answer.text
    assert not Mark.objects.exists()


def test_the_overview_and_compare_count_labels_and_lead_to_them(client, task, study, owner, script):
    give(owner, "Pro", task, "c1", "c2", "r0")
    give(owner, "Handled", task, "c1")
    found = lines_of(open_tab(client, task, top_level_only="on"), "labels")
    assert {k: (n, matches_at(client, link)) for k, (n, link) in found.items()} == {
        "Study: Pro": (2, 2),
        "Inbox: Handled": (1, 1),
    }
    script.expect(200, "post", "/searches", {"name": "Re", "query": "reply"})
    assert "Study: Pro 3 1 33.3%" in text_of(
        open_tab(client, task, "compare/", by="labels"), "comparison"
    )


def test_a_kept_count_is_counted_again_when_a_label_changes(client, task, owner, monkeypatch):
    monkeypatch.setattr("downloads.summaries.keeping.ROWS_TO_KEEP", 1)
    for left, comment_id in ((6, "c1"), (5, "c2")):
        give(owner, "Handled", task, comment_id)
        assert (
            text_of(open_tab(client, task, without_label="Handled"), "tally") == f"{left} comments"
        )


@pytest.fixture
def video(api, morning):
    api.add(made := ChangingVideo("testVideo01", 5, replies=lambda index: 0))
    return made


def test_labels_are_there_months_later_and_the_page_says_what_changed(client, owner, video, travel):
    kept, edited, removed = (thread_id(video, n) for n in range(3))
    first = exported(owner, video)
    give(owner, "Starred", first, kept, edited, removed)
    note(owner, "Inbox", first, kept, "mine")
    assert "labels-gone" not in visit(client, first)
    actions.expire(owner, first)
    travel(days=90)
    expire_tasks()
    assert not Comment.objects.exists()
    video.edit(edited, "other words")
    video.remove(removed)

    page = visit(client, exported(owner, video))
    assert (chips(page, kept), chips(page, edited)) == (["Starred"], ["Starred edited since"])
    assert "mine" in strip_of(page, kept).text_content()
    assert text_of(page, "labels-gone") == "YouTube no longer gives 1 labelled comment."


def test_a_copy_that_did_not_look_calls_nothing_gone(client, owner, video, travel):
    first = exported(owner, video)
    give(owner, "Starred", first, thread_id(video, 4))
    travel(days=1)
    assert "labels-gone" not in visit(client, exported(owner, video, newest=1))
    posted = video.post("later")
    give(owner, "Starred", refreshed(owner, video), posted.id)
    assert "labels-gone" not in visit(client, first)


def test_no_id_or_text_of_a_comment_is_kept(owner, video):
    task = exported(owner, video)
    [stored] = task.snapshot.comments.all()[:1]
    give(owner, "Starred", task, stored.comment_id)
    note(owner, "Inbox", task, stored.comment_id, "mine")
    kept = str([list(model.objects.values()) for model in (Mark, Note)])
    assert "mine" in kept
    assert not any(each in kept for each in (stored.comment_id, stored.text, video.id))


def test_labels_outlast_another_secret_key(client, task, owner, settings, signed_in):
    give(owner, "Starred", task, "c1")
    settings.SECRET_KEY = "another"
    label_keyed.cache_clear()
    again = stored_task(owner, comment("c1", "text 1"))
    assert chips(visit(signed_in(owner), again), "c1") == ["Starred"]


def test_an_open_page_of_a_watch_can_label_after_a_check(client, api, owner, morning, travel):
    first, _second = add_channel(api, count=2, threads=2)
    watch = watching(owner)
    page, comment_id = visit(client, watch), thread_id(first, 0)
    first.post("news")
    travel(days=1)
    checked(watch)
    press(client, page, comment_id, "Handled")
    assert passing(client, watch, label="Handled") == [comment_id]


def test_a_page_with_pseudonyms_has_the_same_labels(client, owner, task):
    hidden = stored_task(owner, comment("c1", "text 1"), pseudonyms_of=owner.pk)
    page = visit(client, hidden)
    [pseudonym] = shown(page)
    assert pseudonym.startswith("comment-")
    press(client, page, pseudonym, "Starred")
    assert (
        chips(visit(client, task), "c1") == chips(visit(client, hidden), pseudonym) == ["Starred"]
    )
