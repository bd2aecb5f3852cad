from django.contrib.auth.management.commands import changepassword

from project.management.database import NeedsDatabase


class Command(NeedsDatabase, changepassword.Command):
    pass
