from django.contrib.auth.management.commands import createsuperuser

from project.management.database import NeedsDatabase


class Command(NeedsDatabase, createsuperuser.Command):
    pass
