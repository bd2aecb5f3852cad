"""Gives the real site its key and its first account. The demo runs it in a fresh process."""

from dataclasses import dataclass, field

from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import ValidationError
from django.utils import timezone, translation

from downloads import queue
from project.accounts import names
from project.accounts.joining import REPEAT_WINDOW
from project.accounts.views import PASSWORD_BACKEND
from project.api_key import Credentials
from project.models import Preferences
from project.server import first_run


@dataclass(frozen=True)
class Order:
    credentials: Credentials  # Empty if the site has its key already.
    units: int
    name: str
    password: str = field(repr=False)
    language: str


@dataclass(frozen=True)
class Outcome:
    """If both fields are empty, the site already had staff, and nothing was changed."""

    session_key: str = ""
    name_refusal: str = ""


def prepare() -> None:
    first_run.prepare(needs_key=False)


def install(order: Order) -> Outcome:
    prepare()
    user = User(username=order.name, is_staff=True, is_superuser=True, last_login=timezone.now())
    user.set_password(order.password)  # Hashing is slow, so it holds no lock.
    with translation.override(order.language), queue.locked():
        if not first_run.standing().has_staff:
            try:
                names.require_free(order.name)
            except ValidationError as error:
                return Outcome(name_refusal=" ".join(error.messages))
            user.save()
            Preferences.objects.create(user=user, language=order.language)
            if order.credentials.key:
                queue.replace_key(order.credentials, order.units)
    made = user if user.pk else _made_by_first_click(order)
    return Outcome(session_key=_sign_in(made) if made else "")


def _made_by_first_click(order: Order) -> User | None:
    new = User.objects.filter(username=order.name, date_joined__gt=timezone.now() - REPEAT_WINDOW)
    return next((user for user in new if user.check_password(order.password)), None)


def _sign_in(user: User) -> str:
    """Store what `auth.login` would. That needs the request, which is in another process."""
    session = SessionStore()
    session[auth.SESSION_KEY] = str(user.pk)
    session[auth.BACKEND_SESSION_KEY] = PASSWORD_BACKEND
    session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
    session.create()
    return str(session.session_key)
