from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import BigIntegerField
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.urls import path

from downloads.models import DownloadTask


def batches(request: Any) -> HttpResponse:
    """The same list, narrowed to batches. A script that posts here names them by their numbers."""
    downloads: Any = admin.site.get_model_admin(DownloadTask)
    request.GET, request.POST = request.GET.copy(), request.POST.copy()
    request.GET.setdefault("kind", "batch")
    numbers = downloads.keys_in(request.POST.getlist(ACTION_CHECKBOX_NAME))
    number = Coalesce("former_number", "pk", output_field=BigIntegerField())
    named = DownloadTask.objects.alias(number=number).filter(video=None, number__in=numbers)
    # Django drops the empty key, and without any would not run an action on "all".
    keys = ["", *map(str, named.values_list("pk", flat=True))]
    request.POST.setlist(ACTION_CHECKBOX_NAME, keys)
    response: HttpResponse = downloads.changelist_view(request)
    return response


urlpatterns = [path("", admin.site.admin_view(batches))]
