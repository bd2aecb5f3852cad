"""Who is in a codebook, and what goes when someone or something does."""

import pytest

from downloads.housekeeping.accounts import delete_account
from downloads.housekeeping.cleanup import cleanup_files
from downloads.labels import codebooks
from downloads.models import Codebook, Label, Mark, Memberships, Note
from downloads.refusals import Refused
from social import services
from tests.downloads.comments.pages import visit
from tests.downloads.summaries.steps import open_tab, text_of

from .steps import chips, give, note, press, send


def test_a_codebook_is_made_and_filled_on_its_pages(client, friend):
    made = send(
        client, visit(client, "/codebooks/"), "new-codebook", "/codebooks/", name=" My  study "
    )
    address = made.request["PATH_INFO"]
    for name, said in [
        ("Pro", "Saved."),
        ("pro", "is taken"),
        ("a;b", "semicolon"),
        ("NA", "empty cell"),
    ]:
        assert said in send(client, made.text, "new-label", address, save="new", name=name).text
    for name, said in [("Friend", "Saved."), ("nobody", "nobody named")]:
        assert (
            said in send(client, made.text, "new-member", address, save="member", member=name).text
        )
    assert Memberships(friend.pk).label("My study: Pro").colour == "green"
    again = send(
        client, visit(client, "/codebooks/"), "new-codebook", "/codebooks/", name="my study"
    )
    assert "is taken" in again.text


def test_only_its_owner_changes_it_and_only_members_know_of_it(signed_in, study, friend, outsider):
    address = study.get_absolute_url()
    assert (
        "Only a codebook"
        in signed_in(friend).post(address, {"save": "new", "name": "X"}, follow=True).text
    )
    assert signed_in(friend).post(f"{address}delete/", {"said": 9}).status_code == 404
    assert signed_in(outsider).get(address).status_code == 404
    assert len(study.choices) == 3


def test_colleagues_codebooks_of_one_name_are_told_apart(owner, friend, study):
    codebooks.create_with(friend, [{"name": "Pro"}], ["owner"], name="Other")
    with pytest.raises(Refused, match="Study: Pro; Other: Pro"):
        Memberships(owner.pk).label("Pro")
    codebooks.create(owner, name="Third")
    codebooks.create_with(friend, [], ["owner"], name="third")
    assert [e.title for e in Memberships(owner.pk).codebooks] == [
        "Inbox",
        "Study",
        "Third",
        "Other",
        "third (2)",
    ]


def test_a_first_codebook_takes_members_once_it_has_a_name_of_its_own(owner, friend):
    [inbox] = Memberships(owner.pk).codebooks
    with pytest.raises(Refused, match="Rename it"):
        codebooks.add_member(owner, inbox.pk, "friend")
    codebooks.change(owner, inbox.pk, name="Team")
    codebooks.add_member(owner, inbox.pk, "friend")
    assert [each.title for each in Memberships(friend.pk).codebooks] == ["Inbox", "Team"]
    assert [each.title for each in Memberships(owner.pk).codebooks] == ["Team"]


def test_membership_opens_no_comments(task, study, owner, friend, signed_in):
    give(owner, "Pro", task, "c1")
    note(owner, "Study", task, "c1", "a quotation")
    services.unshare(task)
    member = signed_in(friend)
    for to in ("", "labels/", "code/"):
        assert member.get(task.get_absolute_url() + to).status_code == 404
    assert "a quotation" not in visit(member, study)


def test_whoever_leaves_loses_access_at_once_and_their_labels_stay(
    client, task, study, owner, friend, signed_in
):
    give(friend, "Pro", task, "c1")
    give(owner, "Con", task, "c2")
    member = signed_in(friend)
    open_page = visit(member, task, codebook="Study")
    member.post(f"{study.get_absolute_url()}remove/", {"coder": study.coders.get(user=friend).pk})
    assert "you have left" in press(member, open_page, "c3", "Pro", follow=True).text
    assert chips(visit(member, task), "c2") == []
    assert member.get(study.get_absolute_url()).status_code == 404
    assert chips(visit(client, task), "c1") == ["Pro friend"]
    codebooks.add_member(owner, study.pk, "friend")
    assert chips(visit(member, task, codebook="Study"), "c1") == ["Pro"]


def test_a_deleted_account_takes_its_notes_and_leaves_its_labels_without_a_name(
    client, task, study, owner, friend
):
    for user, label in ((owner, "Pro"), (friend, "Con"), (friend, "Handled")):
        give(user, label, task, "c1")
    note(friend, "Study", task, "c1", "theirs")
    coder = study.coders.get(user=friend)
    delete_account(friend)
    page = visit(client, task, codebook="Study")
    assert chips(page, "c1") == ["Pro", f"Con (former member {coder.pk})"]
    assert (Note.objects.count(), Mark.objects.count(), Codebook.objects.count()) == (0, 2, 2)
    assert "Disagreements: 1" in open_tab(client, task, "labels/", codebook="Study")


@pytest.mark.parametrize("how", ["leaves", "is deleted"])
def test_a_codebook_outlasts_its_owner(task, study, owner, friend, how):
    give(friend, "Pro", task, "c1")
    if how == "leaves":
        codebooks.remove_member(owner, study.pk, study.coders.get(user=owner).pk)
    else:
        delete_account(owner)
    assert Memberships(friend.pk).own[study.pk].is_owner
    assert Mark.objects.count() == 1
    with pytest.raises(Refused, match="only member"):
        codebooks.remove_member(friend, study.pk, study.coders.get(user=friend).pk)


def test_deleting_says_how_many_uses_go_and_asks_again_if_there_are_more(
    client, task, study, owner, friend
):
    give(friend, "Pro", task, "c1", "c2")
    give(owner, "Con", task, "c1")
    note(owner, "Study", task, "c1", "mine")
    whole = f"{study.get_absolute_url()}delete/"
    address = f"{whole}{study.choices[0].pk}/"
    assert text_of(visit(client, whole), "uses").startswith("3 uses go with it. So does 1 note.")
    assert text_of(visit(client, address), "uses").startswith("2 uses go with it.")
    give(owner, "Pro", task, "c3")
    assert text_of(client.post(address, {"said": 2}).text, "uses").startswith("3 uses")
    client.post(address, {"said": 3})
    assert [each.label.name for each in Mark.objects.all()] == ["Con"]
    client.post(whole, {"said": 2})
    assert (Mark.objects.count(), Note.objects.count()) == (0, 0)
    assert not Label.objects.filter(codebook=study).exists()


def test_clean_up_finishes_a_deletion_that_was_interrupted(task, study, owner):
    give(owner, "Pro", task, "c1")
    give(owner, "Handled", task, "c1")
    study.coders.update(role="former")
    cleanup_files()
    assert [each.label.name for each in Mark.objects.all()] == ["Handled"]
