"""Saving the searches that a person compares."""

from django.db import transaction

from downloads import limits
from downloads.models import SavedSearch, Watch
from downloads.refusals import Refusal, Refused


@transaction.atomic
def save(user_id: int, name: str, query: str) -> None:
    """A name that is taken gets the new query, and so do the digests that went by its old one."""
    saved = SavedSearch.of(user_id)
    if name not in saved and len(saved) >= limits.SAVED_SEARCHES:
        raise Refused(Refusal.TOO_MANY_SEARCHES, limit=limits.SAVED_SEARCHES)
    SavedSearch.objects.update_or_create(user_id=user_id, name=name, defaults={"query": query})
    # MySQL would compare the queries without regard to case, which tells OR from or.
    following = [
        each.pk for each in Watch.objects.of(user_id) if each.mail_query == saved.get(name)
    ]
    Watch.objects.filter(pk__in=following).update(mail_query=query)


def remove(user_id: int, name: str) -> bool:
    return bool(SavedSearch.objects.filter(user=user_id, name=name).delete()[0])
