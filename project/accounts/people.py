from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest


def person(request: HttpRequest) -> User:
    """Return the signed-in user. The middleware has turned everyone else away."""
    return cast(User, request.user)


def is_deleting_a_person(request: HttpRequest) -> bool:
    """Tell whether the admin asks about a row only because its owner is being deleted."""
    view = request.resolver_match.url_name if request.resolver_match else None
    return (view or "").startswith("auth_user_")
