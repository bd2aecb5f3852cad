from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("social", "0004_share_of_a_task"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            "share",
            "people",
            models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", editable=False),
        ),
        migrations.AlterField(
            "share",
            "audience",
            models.CharField(
                "audience",
                max_length=8,
                choices=[
                    ("CHOSEN", "Chosen people"),
                    ("FRIENDS", "Friends"),
                    ("EVERYONE", "Everyone signed in"),
                ],
            ),
        ),
    ]
