"""From stored comments to what labels know of them, and back."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from django.core import signing

from downloads.comments.pseudonyms import Pseudonyms
from downloads.comments.selection import Selection
from downloads.models import Comment, Memberships, Snapshot
from downloads.models.conditions import Conditions
from downloads.models.mark import Subject, label_key
from downloads.refusals import Refusal, Refused
from downloads.youtube.scope import Scope
from project.chunks import in_chunks
from project.database.index_hints import using_index


def stored(pks: Sequence[int]) -> Iterator[tuple[int, Subject]]:
    """Yield the comments with these keys, but not those that have been deleted meanwhile."""
    for some in in_chunks(pks):
        # With a join, MariaDB would read all of a video's comments for each chunk.
        rows = Comment.objects.filter(pk__in=some).values_list(
            "pk", "comment_id", "snapshot", "text"
        )
        snapshots = Snapshot.objects.filter(pk__in={each[2] for each in rows})
        videos = dict(snapshots.values_list("pk", "video__youtube_id"))
        for pk, comment_id, snapshot, text in rows:
            if snapshot in videos:
                yield pk, Subject.of(comment_id, videos[snapshot], text)


def with_ids(selection: Selection, ids: Collection[str]) -> dict[str, Subject]:
    """Find comments by their ids, or by the viewer's pseudonyms for them.

    Among someone else's pseudonyms only those count, or a real id would tell which it stands for.
    """
    viewer_id, conditions = selection.viewer_id, selection.conditions
    assert viewer_id
    key = Pseudonyms(conditions.pseudonyms_of or viewer_id)
    pseudonyms = {each for each in ids if each.startswith("comment-")}
    real = () if conditions.has_others_pseudonyms(viewer_id) else set(ids) - pseudonyms
    wanted = {label_key(each): each for each in real}
    some = selection.matches.labelled(wanted)
    found = {
        pk: wanted[e] for pk, e in zip(some.column("id"), some.column("label_key"), strict=True)
    }
    for hits in selection.matches.hits if pseudonyms else ():
        named = zip(hits.column("id"), map(key.comment, hits.comment_ids()), strict=True)
        found |= {pk: name for pk, name in named if name in pseudonyms}
    subjects = dict(stored(list(found)))
    return {name: subjects[pk] for pk, name in found.items() if pk in subjects}


def ticket(subject: Subject, user_id: int | None) -> str:
    """It proves that a page showed the comment to this person, so a label needs no scan.

    It also outlasts the copy, which a watch may replace while the page is open.
    """
    return _signer(user_id).sign_object(subject)


def from_ticket(text: str, user_id: int | None) -> Subject:
    with suppress(signing.BadSignature):
        return Subject(*_signer(user_id).unsign_object(text))
    raise Refused(Refusal.COMMENT_GONE)


def _signer(user_id: int | None) -> signing.Signer:
    return signing.Signer(salt=f"threadsheet.labels.{user_id}")


def count_gone(selection: Selection, memberships: Memberships) -> int:
    """Count the comments that had a label before a whole fetch of their video, which lacks them."""
    if not memberships.marks.exists():
        return 0
    whole = {
        label_key(each.video.youtube_id): each
        for each in selection.excerpts
        if each.snapshot and not each.shortfall and each.snapshot.scope.covers(Scope())
    }
    began = {video: each.snapshot.started_at for video, each in whole.items() if each.snapshot}
    labelled: dict[int, int] = {}
    for some in in_chunks(list(began)):
        earlier = memberships.marks.filter(
            label__in=memberships.choices,
            video__in=some,
            created_at__lt=max(map(began.__getitem__, some)),
        )
        with using_index(earlier.model, "mark_by_video"):
            rows = list(earlier.values_list("comment", "video", "created_at"))
        labelled |= {comment: video for comment, video, at in rows if at < began[video]}
    if not labelled:
        return 0
    for hits in Selection([whole[each] for each in set(labelled.values())], Conditions()).hits():
        for each in labelled.keys() & hits.column("label_key"):
            del labelled[each]
    return len(labelled)
