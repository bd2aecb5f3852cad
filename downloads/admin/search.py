"""What a number or a pasted link finds."""

import json
import re

from django.db.models import Q

from downloads.links import Kind, Link, find_links
from downloads.models import Batch, BatchEntry, Video


def tasks_named(term: str) -> Q | None:
    """A video's link finds its tasks, and a list's link the tasks of the batches that read it."""
    return _by_number(term, "tasks") or _any_of(list(map(_tasks_of, find_links(term).links)))


def batches_named(term: str) -> Q | None:
    return _by_number(term, "batches") or _any_of(list(map(_batches_of, find_links(term).links)))


def _by_number(term: str, folder: str) -> Q | None:
    """By itself, or in the address of the row's page on the site."""
    match = re.fullmatch(rf"(?:#|\S*/{folder}/)?([0-9]{{1,18}})(?:/\S*)?", term.strip())
    return Q(pk=int(match[1])) if match else None


def _any_of(conditions: list[Q]) -> Q | None:
    return Q(*conditions, _connector=Q.OR) if conditions else None


def _tasks_of(link: Link) -> Q:
    if link.kind == Kind.VIDEO:
        return Q(video__in=Video.objects.filter(youtube_id=link.value))
    entries = BatchEntry.objects.filter(batch__in=Batch.objects.filter(_submitted(link)))
    in_batches = Q(pk__in=entries.values("task"))
    if link.kind == Kind.CHANNEL:
        return in_batches | Q(video__in=Video.objects.filter(channel_id=link.value))
    return in_batches


def _batches_of(link: Link) -> Q:
    if link.kind != Kind.VIDEO:
        return _submitted(link)
    entries = BatchEntry.objects.filter(task__video__youtube_id=link.value)
    return _submitted(link) | Q(pk__in=entries.values("batch"))


def _submitted(link: Link) -> Q:
    """SQLite cannot look inside JSON, so this reads its text. Only MySQL stores that unescaped."""
    escaped, plain = (json.dumps(link.value, ensure_ascii=each) for each in (True, False))
    return Q(links__icontains=escaped) | Q(links__icontains=plain)
