"""Who is asking, and whether they have asked too often."""

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.errors import Throttled
from ninja.security import HttpBearer

from downloads import clock
from project.accounts import preferences, tokens


class TokenAuth(HttpBearer):
    def __call__(self, request: HttpRequest) -> User | None:
        """With DEBUG, ninja's own would log a token that was sent without the word Bearer."""
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return self.authenticate(request, token) if scheme.lower() == "bearer" else None

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        """The token decides whose request this is, whatever cookies it has."""
        if not (found := tokens.find(token.strip())):
            return None
        request.user, now = found.user, clock.now()
        preferences.activate(found.user_id)
        if tokens.count_use(found, now) > settings.API_REQUESTS_PER_MINUTE:
            raise Throttled(wait=60 - now.second)
        return found.user
