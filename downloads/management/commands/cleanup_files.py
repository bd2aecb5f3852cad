from downloads.housekeeping.cleanup import cleanup_files
from project.management.base import HousekeepingCommand


class Command(HousekeepingCommand):
    help = "Remove orphaned and temporary files, and old job records."
    function = cleanup_files
    verb = "removed"
