import sys
from typing import Any

from django.core.management import CommandError, CommandParser

from downloads import clock, queue
from downloads.models import Watch
from downloads.models.conditions import OPTIONS, SCOPE_OPTIONS
from downloads.models.video_scope import VIDEO_OPTIONS
from downloads.models.watch import Every, Weekday
from downloads.notices.sending import send_notices
from downloads.refusals import Refused
from downloads.terminal import (
    FAILED,
    PARTIAL,
    QueueCommand,
    arguments,
    bad_input,
    reports,
    watching,
)
from downloads.terminal.without_server import clean_up_if_no_worker, demo_api, has_no_worker
from project.server import first_run, shutdown


class Command(QueueCommand):
    help = (
        "Keep videos, playlists, channels or searches current: add, list, remove or check watches."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="action", required=True)
        adding = verbs.add_parser("add", help="watch these links as one")
        add = adding.add_argument
        add("links", nargs="*", metavar="LINK", help="a video, playlist or channel")
        add("--user", metavar="NAME", help="the account that owns the watch")
        add("--every", type=str.lower, choices=Every.values, default=Every.DAY.value)
        add("--weekday", type=str.lower, choices=Weekday.values, help="if weekly. Default: today's")
        arguments.add_options(adding, "which videos", OPTIONS["find"], *VIDEO_OPTIONS)
        arguments.add_options(adding, "what is watched", *SCOPE_OPTIONS, OPTIONS["pseudonyms"])
        verbs.add_parser("list", help="show everyone's watches")
        remove = verbs.add_parser("remove", help="remove a watch")
        remove.add_argument("number", type=int, metavar="N", help="as `watch list` shows it")
        verbs.add_parser("check", help="check every watch now, and wait")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        getattr(self, f"_{action}")(options)

    def _add(self, options: dict[str, Any]) -> None:
        links = arguments.read_found(options).links
        first_run.prepare_database()
        owner = arguments.owner(options["user"])
        conditions, videos = arguments.read_options(options, owner)
        watch, is_new = queue.add_watch(
            owner,
            links,
            options["every"],
            weekday=options["weekday"] or "",
            like=conditions,
            video_scope=videos,
        )
        verb = "Added" if is_new else "This was already"
        self.stdout.write(f"{verb} watch {watch.pk}, checked every {watch.every}.")

    def _list(self, options: dict[str, Any]) -> None:
        first_run.prepare_database()
        watches = Watch.objects.select_related("task__user", "task__title").order_by("pk")
        for watch in watches:
            self.stdout.write(watching.line(watch))
        if not watches:
            self.say("There are no watches.")

    def _remove(self, options: dict[str, Any]) -> None:
        first_run.prepare_database()
        if not (watch := Watch.objects.filter(pk=options["number"]).first()):
            raise bad_input(f"There is no watch {options['number']}. See `watch list`.")
        queue.delete(watch.task)
        self.stdout.write(f"Removed watch {options['number']}.")

    def _check(self, options: dict[str, Any]) -> None:
        first_run.prepare()
        shutdown.request_on_signals()
        clean_up_if_no_worker()
        with demo_api():
            # The one that has waited longest goes first, in case the share does not reach all.
            statuses = {
                self._check_one(each) for each in queue.active_watches().order_by("checked_at")
            }
        if not statuses:
            self.say("There is no watch to check.")
        clean_up_if_no_worker()  # The copies that have just been replaced.
        if has_no_worker():
            send_notices()
        if status := min(statuses - {0}, default=0):
            sys.exit(status)

    def _check_one(self, watch: Watch) -> int:
        began, units = clock.now(), watch.units
        try:
            pause = watching.check_and_wait(watch)
        except (CommandError, Refused, Watch.DoesNotExist):
            if queue.active_watches().filter(pk=watch.pk).exists():
                raise
            return 0  # It was paused or removed meanwhile.
        if pause and not pause.is_for_quota:
            raise reports.stopped(pause)
        self.say(*reports.video_troubles(watch.task))
        self.stdout.write(watching.outcome(watch, began, units))
        if pause:
            self.say(f"Watch {watch.pk} has not finished. {pause.for_staff} [{pause.cause}]")
            return PARTIAL
        return FAILED if watching.has_failed(watch) else 0
