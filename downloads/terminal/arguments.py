"""The arguments that `export` and `watch` share."""

from pathlib import Path
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from downloads import limits
from downloads.links import Found, LinkError, as_link, find_links, gather_links, require_links
from downloads.models.task import BUILT_IN_ACCOUNT
from downloads.terminal import bad_input


def read_links(typed: list[str], path: Path | None = None) -> Found:
    arguments = list(map(as_link, typed))
    text = "\n".join(arguments)
    try:
        for argument in arguments:
            _require_usable(argument)
        if not path:
            return gather_links(text)
        with path.open("rb") as file:
            return gather_links(text, file)
    except LinkError as error:
        raise bad_input(error, error.code) from error
    except OSError as error:
        raise bad_input(f"Cannot read {path}: {error.strerror}.") from error


def _require_usable(argument: str) -> None:
    for refusal in find_links(argument).refused:
        raise bad_input(f"{refusal.text}: {refusal.message}", refusal.code)
    try:
        require_links(argument)
    except LinkError as error:
        raise bad_input(f"{argument[:100]}: {error}", error.code) from error


def owner(name: str | None) -> User:
    if name in (None, BUILT_IN_ACCOUNT):
        locked_out = {"is_active": False, "password": make_password(None)}
        return User.objects.get_or_create(username=BUILT_IN_ACCOUNT, defaults=locked_out)[0]
    if not (user := User.objects.filter(username=User.normalize_username(name)).first()):
        raise bad_input(f"There is no account named {name!r}.")
    if not user.is_active:
        raise bad_input(f"The account {name!r} is deactivated, so it may spend no quota.")
    return user


def read_newest_videos(options: dict[str, Any]) -> int | None:
    videos: int | None = options["newest_videos"]
    if videos is not None and not 0 < videos <= limits.VIDEOS_PER_BATCH:
        raise bad_input(f"--newest-videos must be from 1 to {limits.VIDEOS_PER_BATCH:,}.")
    return videos
