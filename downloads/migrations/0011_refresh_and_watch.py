import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0010_vacuum"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="for_watch",
            field=models.BooleanField(default=False, editable=False, verbose_name="for a watch"),
        ),
        migrations.AddField(
            model_name="batch",
            name="oldest_data_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="batch",
            name="refresh",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="batchentry",
            name="is_second_try",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="comment",
            name="inline_key",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="comment",
            name="read_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="downloadtask",
            name="for_watch",
            field=models.BooleanField(default=False, editable=False, verbose_name="for a watch"),
        ),
        migrations.AddField(
            model_name="downloadtask",
            name="refresh",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="quotause",
            name="watch_units",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="carried_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="carried_from",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="carries",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="compared_with",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="is_refresh",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="oldest_data_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="previous",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="downloads.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="tells_removals",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="units_saved",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="unseen_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.CreateModel(
            name="ChangeSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("new", "New"), ("edited", "Edited"), ("removed", "Removed")],
                        max_length=8,
                    ),
                ),
                ("noticed_at", models.DateTimeField(null=True)),
                ("count", models.PositiveIntegerField()),
                ("members", models.JSONField()),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="change_sets",
                        to="downloads.snapshot",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "address",
                    models.EmailField(blank=True, max_length=254, verbose_name="Mail address"),
                ),
                (
                    "downloads",
                    models.BooleanField(
                        default=False, verbose_name="When a long download ends or fails"
                    ),
                ),
                (
                    "digests",
                    models.BooleanField(
                        default=False, verbose_name="When one of my watches finds something"
                    ),
                ),
                ("origin", models.CharField(editable=False, max_length=255)),
                ("language", models.CharField(editable=False, max_length=16)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "topic",
                    models.CharField(
                        choices=[("downloads", "Downloads"), ("digests", "Digests")], max_length=16
                    ),
                ),
                ("facts", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("not_before", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "subscription",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="downloads.subscription",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "every",
                    models.CharField(
                        choices=[("day", "Daily"), ("week", "Weekly")],
                        default="day",
                        max_length=8,
                        verbose_name="how often",
                    ),
                ),
                (
                    "paused_by",
                    models.CharField(
                        blank=True,
                        choices=[("owner", "Paused"), ("staff", "Paused by staff")],
                        max_length=8,
                        verbose_name="paused",
                    ),
                ),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("checked_at", models.DateTimeField(verbose_name="last check")),
                ("renew_at", models.DateTimeField(null=True)),
                ("is_listed", models.BooleanField(default=False)),
                ("units", models.PositiveBigIntegerField(default=0, verbose_name="units in all")),
                ("last_units", models.PositiveIntegerField(default=0, verbose_name="latest units")),
                ("seen_until", models.DateTimeField()),
                ("shown_since", models.DateTimeField()),
                ("digested_until", models.DateTimeField()),
                ("looked_at", models.DateTimeField(null=True)),
                ("mails", models.BooleanField(default=True)),
                ("mail_query", models.TextField(blank=True)),
                (
                    "batch",
                    models.OneToOneField(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="watch",
                        to="downloads.batch",
                    ),
                ),
            ],
            options={
                "verbose_name": "watch",
                "verbose_name_plural": "watches",
            },
        ),
    ]
