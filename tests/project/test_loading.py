"""The quick way from a row to an instance must give what Django's own gives."""

import pytest
from django.db.models import Model

from downloads.models import DownloadTask, Snapshot, Video
from tests.downloads.comments.pages import comment, stored_task


def attributes(instance):
    """Django makes the cache of related objects on first use."""
    return vars(instance) | {"_state": {"fields_cache": {}} | vars(instance._state)}


@pytest.mark.parametrize("model", [DownloadTask, Snapshot, Video])
@pytest.mark.parametrize("fields", [slice(None), slice(2)], ids=["whole", "deferred"])
def test_an_instance_is_the_one_that_django_would_make(admin_user, model, fields):
    stored_task(admin_user, comment("first"))
    names = [each.attname for each in model._meta.concrete_fields][fields]
    values = model.objects.values_list(*names).get()
    usual = Model.from_db.__func__(model, "default", names, values)
    assert attributes(model.from_db("default", names, values)) == attributes(usual)
