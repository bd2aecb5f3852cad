from django.conf import settings
from django.http import HttpRequest

from project.web import browsers


def site(request: HttpRequest) -> dict[str, object]:
    return {
        "demo": settings.DEMO,
        "offers_setup": bool(settings.SETUP_CODE),
        "sends_mail": bool(settings.EMAIL_URL),
        "follows_post": browsers.follows_post(request),
        "is_for_fragment": browsers.is_for_fragment(request),
    }
