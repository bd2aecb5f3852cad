import logging
from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from downloads.models import QueueControl

logger = logging.getLogger(__name__)

CHECKS: dict[str, Callable[[], bool]] = {
    "database": lambda: QueueControl.current() is not None,
    "cache": lambda: cache.get_or_set("healthz", "ok", timeout=60) == "ok",
    "poller": lambda: QueueControl.current().poller_is_alive,
}


@login_not_required
@never_cache
def report(request: HttpRequest) -> JsonResponse:
    results = {name: "ok" if _passes(name) else "down" for name in CHECKS}
    return JsonResponse(results, status=503 if "down" in results.values() else 200)


def _passes(name: str) -> bool:
    try:
        return CHECKS[name]()
    except Exception as error:
        logger.warning("The %s failed its health check: %s", name, error)
        return False
