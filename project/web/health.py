from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db.models import F
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache

from downloads.models import QueueControl
from project.web.browsers import Handler
from project.web.probes import Probe, passing

KEY, KEY_SECONDS = "healthz", 24 * 3600


def _database_takes_writes() -> bool:
    """This update changes nothing, but needs the lock. A locked database may answer reads."""
    QueueControl.objects.filter(pk=1).update(last_tick=F("last_tick"))
    return True


def _cache_takes_writes() -> bool:
    return cache.get_or_set(KEY, "ok", KEY_SECONDS) == "ok" and cache.touch(KEY, KEY_SECONDS)


PROBES = [
    Probe("database", _database_takes_writes),
    Probe("cache", _cache_takes_writes),
    Probe("poller", lambda: QueueControl.current().poller_is_alive),
]


@login_not_required
@never_cache
def report(request: HttpRequest) -> JsonResponse:
    results = {name: "ok" if passed else "down" for name, passed in passing(PROBES).items()}
    return JsonResponse(results, status=503 if "down" in results.values() else 200)


def middleware(get_response: Handler) -> Handler:
    """Answer ahead of any middleware that would wait for the database to say who is asking."""

    def answer_first(request: HttpRequest) -> HttpResponse:
        is_check = request.method in ("GET", "HEAD") and request.path == reverse("healthz")
        return report(request) if is_check else get_response(request)

    return answer_first
