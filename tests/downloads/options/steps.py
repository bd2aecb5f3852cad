from io import StringIO

from django.core.management import call_command

from downloads.models import DownloadTask

VIDEO = "testVideo01"


def newest_task():
    return DownloadTask.objects.latest("pk")


def queued_by_command(*arguments):
    call_command("export", "--no-wait", "--user=owner", *arguments, stdout=StringIO())
    return newest_task()
