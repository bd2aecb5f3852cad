"""What a number or a pasted link finds."""

import json
import re

from django.db.models import Q

from downloads.keys import Key
from downloads.links import Kind, Link, find_links
from downloads.models import DownloadTask, Video

NUMBER = re.compile(r"(?:#|\S*/(tasks|batches)/)?([0-9]{1,18})(?:/\S*)?")


def tasks_named(term: str) -> Q | None:
    """A video's link finds its tasks, and a list's link the batches that read it."""
    if match := NUMBER.fullmatch(term.strip()):
        kinds = {"tasks": ["task"], "batches": ["batch"]}.get(match[1], ["task", "batch"])
        found = [Q(pk__in=DownloadTask.objects.with_key(Key(e, int(match[2])))) for e in kinds]
    else:
        found = list(map(_of_link, find_links(term).links))
    return Q(*found, _connector=Q.OR) if found else None


def _of_link(link: Link) -> Q:
    """SQLite cannot look inside JSON, so this reads its text. Only MySQL stores that unescaped."""
    if link.kind == Kind.VIDEO:
        return Q(video__in=Video.objects.filter(youtube_id=link.value))
    escaped, plain = (json.dumps(link.value, ensure_ascii=each) for each in (True, False))
    batches = DownloadTask.objects.filter(Q(links__icontains=escaped) | Q(links__icontains=plain))
    of_channel = Q(video__in=Video.objects.filter(channel_id=link.value))
    return Q(pk__in=batches) | Q(batch__in=batches) | of_channel
