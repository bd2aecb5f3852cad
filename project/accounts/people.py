from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest


def person(request: HttpRequest) -> User:
    """Return the signed-in user. The middleware has turned everyone else away."""
    return cast(User, request.user)
