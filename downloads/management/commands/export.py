import sys
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from downloads.conditions import Conditions
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Batch, Status, Work
from downloads.queue import actions, line
from downloads.queue.batches import submit_links, submit_stored_work
from downloads.queue.holds import Cause, Hold
from downloads.queue.lock import peek
from downloads.queue.submit import Refused
from downloads.reasons import explain
from downloads.terminal import BAD_INPUT, FAILED, PARTIAL, bad_input, output, rejoining, request
from downloads.terminal.bar import progress_bar
from downloads.terminal.waiting import require_running, work_on
from downloads.youtube.links import Found
from project import first_run, shutdown

QUOTA_HOLDS = (Cause.QUOTA, Cause.RESERVE)


class Command(BaseCommand):
    help = (
        "Export the comments of videos, playlists or channels. Exits with 0 (complete), "
        "1 (failed), 2 (bad input or settings) or 3 (a partial file was written)."
    )
    # The checks load every view and admin page, which costs more than a small export does.
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        request.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        self.options = options
        found = request.links(options)
        first_run.require_api_key()
        if not options["no_wait"]:
            output.require_writable(options["output"])
        first_run.prepare_database()
        user = request.owner(options["user"])
        conditions = request.conditions(options, user)
        for refusal in found.refused:
            self.say(f"Left out {refusal.text}: {refusal.message}")
        try:
            if options["no_wait"]:
                self.report_place(self.submit(user, found, conditions))
            else:
                self.export(user, found, conditions)
        except Refused as refusal:
            raise bad_input(refusal) from refusal
        except OperationalError as error:
            raise CommandError(f"The database is unusable: {error}", returncode=FAILED) from error

    def submit(self, user: User, found: Found, conditions: Conditions) -> Work:
        choices = {name: self.options[name] for name in ("newest_videos", "fresh")}
        return submit_links(user, found.links, conditions, left_out=found.refused, **choices)

    def report_place(self, work: Work) -> None:
        ahead = line.ahead_of(work, peek()) if work.status == Status.WAITING else 0
        self.stdout.write(f"Queued {work}, with {ahead} ahead of it.")

    def export(self, user: User, found: Found, conditions: Conditions) -> None:
        shutdown.request_on_signals()
        if not peek().control.poller_is_alive:
            expire_tasks()  # Without a worker, nothing else would keep to the 30 days.
        earlier = rejoining.uncollected(
            user, found.links, conditions, self.options["newest_videos"]
        )
        work = earlier if earlier and not self.options["fresh"] else None
        if work and rejoining.deserves_another_try(work):
            with suppress(Refused):
                actions.retry(work)
        is_rerun, work = bool(work), work or self.submit(user, found, conditions)
        rejoining.set_awaited(work, True)
        with _api(), progress_bar(work):
            hold = self.finish(work)
            result = work
            if hold or (work.has_file and work.valid_conditions != conditions):
                result = submit_stored_work(user, work, conditions)
                self.finish(result)
        path = self.save(result)
        if not hold:
            rejoining.set_awaited(work, not is_rerun and rejoining.deserves_another_try(work))
        self.report(result, path, hold)

    def finish(self, work: Work) -> Hold | None:
        """Return once it has finished, or with the lack of quota that stopped it."""
        announced = None
        while hold := work_on(work):
            if hold.cause not in QUOTA_HOLDS:
                words = [hold.message, hold.error and f"({hold.error})", hold.fix]
                message = " ".join(filter(None, [*words, "The task stays queued."]))
                raise CommandError(
                    message, returncode=BAD_INPUT if hold.cause == Cause.KEY else FAILED
                )
            if not self.options["wait_for_quota"]:
                return hold
            if hold != announced:
                self.say(f"{hold.message} Waiting.")
                announced = hold
            time.sleep(1)
            require_running()
        return None

    def save(self, work: Work) -> Path:
        if work.status != Status.SUCCESS:
            self.report_videos(work)
            detail = f" ({work.last_error})" if work.last_error else ""
            cause = work.explanation or f"The task was {work.get_status_display().lower()}."
            raise CommandError(cause + detail, returncode=FAILED)
        return output.save(work, self.options["output"])

    def report(self, work: Work, path: Path, hold: Hold | None) -> None:
        kind = "made-up comments" if settings.DEMO else "comments"
        self.stdout.write(f"Wrote {work.row_count:,} {kind} to {path}")
        self.report_videos(work)
        if hold and work.is_partial:
            self.say(f"The file is partial. {hold.message} Run the same command then to continue.")
        elif work.is_partial:
            self.say(f"The file is partial. {work.explanation}")
        if work.is_partial:
            sys.exit(PARTIAL)

    def report_videos(self, work: Work) -> None:
        if isinstance(work, Batch):
            for address, reason in work.unread_lists:
                self.say(f"{address}: {explain(reason)}")
            for task in work.tasks_in_order().exclude(reason=""):
                self.say(f"{task.video.youtube_id}: {task.explanation}")

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


def _api() -> AbstractContextManager[object]:
    if not settings.DEMO:
        return nullcontext()
    from downloads import demo

    return demo.stand_in()
