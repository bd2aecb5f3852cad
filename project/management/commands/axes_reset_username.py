from axes.management.commands import axes_reset_username

from project.management.database import NeedsDatabase


class Command(NeedsDatabase, axes_reset_username.Command):
    pass
