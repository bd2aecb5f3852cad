"""Earlier versions counted the follows and likes of inactive people."""

from typing import Any

from django.core.cache import cache
from django.db import migrations, transaction
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce

# The table and column of a count, its relation, the end that owns it, and the person counted.
TALLIES = [
    ("PersonCounts", "following", "Follow", "follower", "target"),
    ("PersonCounts", "followers", "Follow", "target", "follower"),
    ("VideoCounts", "likes", "Like", "video", "user"),
]


def count_active_people(apps: Any, schema_editor: Any) -> None:
    changed = 0
    for table, column, relation, end, person in TALLIES:
        relations = apps.get_model("social", relation).objects
        owners = relations.filter(**{f"{person}__is_active": False}).values(end)
        counted = relations.filter(**{end: OuterRef("pk"), f"{person}__is_active": True})
        count = Subquery(counted.values(end).annotate(count=Count("pk")).values("count"))
        rows = apps.get_model("social", table).objects.filter(pk__in=owners)
        changed += rows.update(**{column: Coalesce(count, 0)})
    if changed:
        # If the cache is down, its values expire within five minutes.
        transaction.on_commit(lambda: cache.delete("social:everything"), robust=True)


class Migration(migrations.Migration):
    dependencies = [("social", "0001_initial")]

    operations = [migrations.RunPython(count_active_people, migrations.RunPython.noop)]
