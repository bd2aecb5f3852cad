from downloads.notices.sending import send_notices
from project.management.base import HousekeepingCommand


class Command(HousekeepingCommand):
    help = "Send the mails that are due."
    function = send_notices
    verb = "sent"
