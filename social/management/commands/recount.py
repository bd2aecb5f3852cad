from project.management.base import HousekeepingCommand
from social.recount import recount


class Command(HousekeepingCommand):
    help = "Count follows and likes again, and repair the stored counts that have drifted."
    function = recount
    verb = "repaired"
