from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("project", "0006_key_and_invitations"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="invitation",
            options={"default_permissions": ("add",), "verbose_name": "invitation"},
        ),
    ]
