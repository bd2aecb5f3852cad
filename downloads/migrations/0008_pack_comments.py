"""Does nothing: comments that lack blocks are packed by today's code, after the last migration."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("downloads", "0007_batches_as_one")]
