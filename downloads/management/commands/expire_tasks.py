from downloads.housekeeping.expiry import expire_tasks
from project.management.housekeeping import HousekeepingCommand


class Command(HousekeepingCommand):
    help = "Expire old tasks, and delete their files and the comments that nothing needs."
    function = expire_tasks
    verb = "expired"
