from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("downloads", "0008_pack_comments")]

    operations = [
        migrations.RemoveField(model_name="comment", name="folded_author"),
        migrations.RemoveField(model_name="comment", name="folded_text"),
    ]
