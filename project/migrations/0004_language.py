from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("project", "0003_erase_leftovers"),
    ]

    operations = [
        migrations.AddField(
            model_name="preferences",
            name="language",
            field=models.CharField(blank=True, max_length=16, verbose_name="language"),
        ),
        migrations.AlterField(
            model_name="preferences",
            name="time_zone",
            field=models.CharField(blank=True, max_length=64, verbose_name="time zone"),
        ),
    ]
