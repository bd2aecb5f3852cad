from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0021_pack_emoji"),
    ]

    operations = [
        migrations.AddField(
            model_name="changeset",
            name="new_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="watch",
            name="failed_checks",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="subscription",
            name="digests",
            field=models.BooleanField(
                default=False,
                verbose_name="When one of my watches finds something, or keeps failing",
            ),
        ),
    ]
