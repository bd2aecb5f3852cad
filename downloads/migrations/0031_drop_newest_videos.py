from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("downloads", "0030_video_scope")]

    operations = [migrations.RemoveField(model_name="downloadtask", name="newest_videos")]
