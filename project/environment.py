"""Reads what the operator set, in the environment or in `.env`."""

import os
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

SOURCE_DIR = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (SOURCE_DIR / "manage.py").exists()
ENV_FILE = Path(os.environ.get("ENV_FILE") or (SOURCE_DIR if IN_CHECKOUT else Path.cwd()) / ".env")

environ.Env.read_env(ENV_FILE, encoding="utf-8-sig", parse_comments=True)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str) -> bool:
    return bool(environ.Env.parse_value(text(name), bool))


def pairs(name: str) -> dict[str, str]:
    """A setting of the form `a=1,b=2`."""
    parts = [part.partition("=") for part in text(name).split(",") if part]
    if not all(equals for _, equals, _ in parts):
        raise ImproperlyConfigured(f"{name} must look like name=value,name=value.")
    return {key.strip(): value.strip() for key, _, value in parts}


def number(name: str, default: int, *, least: int = 1, most: int | None = None) -> int:
    raw = text(name, str(default))
    if raw.isdecimal() and int(raw) >= least and (most is None or int(raw) <= most):
        return int(raw)
    bounds = f"from {least} to {most}" if most else f"of {least} or more"
    raise ImproperlyConfigured(f"{name} must be a whole number {bounds}, not {raw!r}.")


def web_address(name: str, default: str = "") -> str:
    address = text(name, default).rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(address)
        if not address or (parts.scheme in ("http", "https") and parts.hostname):
            return address
    raise ImproperlyConfigured(f"{name} must be an address that starts with http:// or https://.")


def api_key() -> str:
    key = text("YOUTUBE_API_KEY")
    if not (key.isascii() and key.isprintable()):
        raise ImproperlyConfigured("YOUTUBE_API_KEY holds a stray character. Copy it again.")
    return key


def data_dir(*, demo: bool) -> Path:
    """The folder for the database and the files, made if it is missing."""
    user_data = Path(text("XDG_DATA_HOME", "~/.local/share")) / "threadsheet"
    default = SOURCE_DIR / "data" if IN_CHECKOUT else user_data
    folder = Path(text("DATA_DIR", str(default))).expanduser().resolve() / ("demo" if demo else "")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"DATA_DIR {folder} is unusable: {error.strerror}.") from error
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    try:
        if not path.exists():
            _create_once(path, secrets.token_urlsafe(50))
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"{path} is unusable: {error.strerror}.") from error


def _create_once(path: Path, content: str) -> None:
    # A link never overwrites, so processes that start together agree on one whole file.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(content)
        draft.flush()
        path.hardlink_to(draft.name)


def database(url: str) -> dict[str, Any]:
    if urlsplit(url).scheme not in ("mysql", "sqlite"):
        raise ImproperlyConfigured("DATABASE_URL must start with mysql:// (also for MariaDB).")
    if url.startswith("mysql") and not find_spec("MySQLdb"):
        raise ImproperlyConfigured("MySQL needs its driver: pip install mysqlclient")
    return dict(environ.Env.db_url_config(url))
