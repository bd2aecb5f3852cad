from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("project", "0008_address_check"),
    ]

    operations = [
        migrations.CreateModel(
            name="DerivedData",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_allowed", models.BooleanField()),
            ],
            options={
                "verbose_name": "derived data",
                "verbose_name_plural": "derived data",
                "default_permissions": (),
            },
        ),
    ]
