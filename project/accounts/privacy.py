from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from downloads.housekeeping.cleanup import QUOTA_RECORD_AGE


@login_not_required
def page(request: HttpRequest) -> HttpResponse:
    """Its periods come from the values that enforce them."""
    context = {
        "retention_days": settings.RETENTION_DAYS,
        "reuse_minutes": settings.REUSE_MINUTES,
        "quota_days": QUOTA_RECORD_AGE.days,
        "lockout_minutes": settings.AXES_COOLOFF_TIME // timedelta(minutes=1),
    }
    return render(request, "accounts/privacy.html", context)
