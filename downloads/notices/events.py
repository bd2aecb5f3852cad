"""What is worth a mail. A notice commits, or rolls back, with its cause."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.conf import settings
from django.db.models.signals import post_save
from django.dispatch import receiver

from downloads.comments.changes import Counts
from downloads.comments.selection import Selection
from downloads.models import DownloadTask, Mute, Notice, Status, Subscription, Watch
from downloads.models.conditions import ANY_CHANGE, Filters
from downloads.models.notice import Topic
from downloads.models.watch import Every
from project import jobs
from project.accounts.preferences import PAGE_ZONE

# Whoever has waited for less has probably seen it end.
LONG_DOWNLOAD = timedelta(minutes=2)
FAILED_CHECKS_TO_TELL = 2  # One may be a passing fault.


class Digest(NamedTuple):
    counts: Counts
    until: datetime
    muted: int = 0


@receiver(post_save, sender=DownloadTask)
def _post_ending(instance: DownloadTask, update_fields: Any, **signal: Any) -> None:
    download, has_moved = instance, "status" in (update_fields or ())
    has_ended = has_moved and download.status in (Status.SUCCESS, Status.FAILED)
    if not has_ended or download.batch_id:  # A batch speaks for its tasks.
        return
    is_long = download.finished_at and download.finished_at - download.queued_at >= LONG_DOWNLOAD
    if download.is_for_watch:
        _count_failed_checks(download)
    elif is_long and (subscription := _subscription(download.user_id)):
        outcome = {"reason": download.reason, "row_count": download.row_count}
        outcome |= {"is_list": True} if download.lists_only else {}
        failed = {"failed": download.status == Status.FAILED}
        _post(subscription, Topic.DOWNLOADS, _naming(download) | outcome | failed)


def _count_failed_checks(check: DownloadTask) -> None:
    watch = Watch.objects.get(task=check)
    watch.task = check
    watch.failed_checks = watch.failed_checks + 1 if watch.is_failing else 0
    watch.save(update_fields=["failed_checks"])
    if watch.failed_checks == FAILED_CHECKS_TO_TELL and (subscription := watch.subscription()):
        _post(
            subscription, Topic.DIGESTS, _naming(check) | {"failed": True, "reason": watch.reason}
        )


def digest_of(watch: Watch, selection: Selection) -> Digest:
    """Count the changes since the watch's last digest. With a query, that takes a scan."""
    until = max(watch.digested_until, selection.provenance.latest or watch.digested_until)
    if not watch.subscription():
        return Digest(Counts(), until)
    searched = selection.conditions.with_typed_filters(Filters(query=watch.mail_query))
    changed = replace(selection, conditions=searched).changed_after(watch.digested_until)
    mutes = Mute.keys_of(watch.task.user_id, searched)
    muted = len(changed.matches.muted(mutes)) if mutes else 0
    return Digest(changed.hiding(mutes if muted else ()).count_kinds(), until, muted)


def post_digest(watch: Watch, digest: Digest, reason: str) -> None:
    Watch.objects.filter(pk=watch.pk).update(digested_until=digest.until)
    if digest.counts.total and (subscription := watch.subscription()):
        counts = digest.counts.of_a_part() if reason else digest.counts
        facts = _naming(watch.task) | counts._asdict()
        facts |= {"query": watch.mail_query, "reason": reason, "muted": digest.muted}
        facts["report"] = _report_path(watch) if watch.every == Every.WEEK else ""
        shown = {"changes": ANY_CHANGE, "changed_after": watch.digested_until.isoformat()}
        facts["path"] += "?" + urlencode(
            shown | ({"q": watch.mail_query} if watch.mail_query else {})
        )
        _post(subscription, Topic.DIGESTS, facts)


def _report_path(watch: Watch) -> str:
    """The report is on the seven whole days before the check."""
    checked = watch.checked_locally
    start, until = (checked.date() - timedelta(days=days) for days in (7, 1))
    week = {"start": f"{start}T00:00", "until": f"{until}T23:59", PAGE_ZONE: checked.tzinfo}
    return f"{watch.get_absolute_url()}report/?{urlencode(week)}"


def _subscription(user_id: int) -> Subscription | None:
    if not settings.EMAIL_URL:
        return None
    return Subscription.objects.filter(user=user_id, downloads=True).first()


def _naming(download: DownloadTask) -> dict[str, Any]:
    """A mail names no title, since it is kept for longer than API data may be."""
    first, *others = download.sources
    links = first.url.removeprefix("https://www.") + (f" +{len(others)}" if others else "")
    return {"name": download.label or links, "path": download.get_absolute_url()}


def _post(subscription: Subscription, topic: Topic, facts: dict[str, Any]) -> None:
    Notice.objects.create(subscription=subscription, topic=topic, facts=facts)
    jobs.enqueue("downloads.notices.sending.send_notices", priority=jobs.Priority.LOW, timeout=600)
