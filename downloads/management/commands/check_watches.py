from downloads.queue import check_watches
from project.management.base import HousekeepingCommand


class Command(HousekeepingCommand):
    help = "Queue the watches that are due. To check all of them and wait, use `watch check`."
    function = check_watches
    verb = "queued"
