from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0013_claim_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="video",
            name="youtube_likes",
            field=models.PositiveBigIntegerField(
                blank=True, null=True, verbose_name="likes on YouTube"
            ),
        ),
    ]
