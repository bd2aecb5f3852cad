"""Reads what the operator set, in the environment or in `.env`."""

import os
import secrets
import sys
from collections.abc import Sequence
from configparser import ConfigParser
from contextlib import suppress
from email.utils import parseaddr
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from dotenv import load_dotenv

from project.files import locked, make_private

DEMO_VARIABLE = "THREADSHEET_DEMO"
SECRET_KEY_FILE = "secret_key"
# By scheme. django-environ takes smtps for STARTTLS, and so it has that port.
MAIL_PORTS = {"smtp": 25, "smtps": 587, "smtp+tls": 587, "smtp+ssl": 465}
FILES_FOLDER = "files"
SOURCE_DIR = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (SOURCE_DIR / "manage.py").exists()
ENV_FILE = Path(os.environ.get("ENV_FILE") or (SOURCE_DIR if IN_CHECKOUT else Path.cwd()) / ".env")


def load() -> None:
    """Read the settings file. A variable that is already in the environment wins."""
    if text("ENV_FILE") and (ENV_FILE.is_dir() or not ENV_FILE.exists()):
        raise ImproperlyConfigured(f"ENV_FILE names {ENV_FILE}, but there is no such file.")
    try:
        load_dotenv(ENV_FILE, encoding="utf-8-sig", interpolate=False)
    except (OSError, UnicodeDecodeError):
        raise ImproperlyConfigured(f"{ENV_FILE} must be a readable UTF-8 file.") from None


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str) -> bool:
    raw = text(name, "false")
    try:
        return ConfigParser.BOOLEAN_STATES[raw.lower()]
    except KeyError:
        raise ImproperlyConfigured(f"{name} must be true or false, not {raw!r}.") from None


def pairs(name: str) -> dict[str, str]:
    """Read a setting of the form `a=1,b=2`."""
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


def url(name: str, schemes: Sequence[str] = ("http", "https"), default: str = "") -> str:
    """The message never repeats the value, which may hold a password."""
    address = text(name, default).rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(address)
        is_file = parts.scheme in ("sqlite", "unix")
        has_place = is_file or (parts.netloc and (parts.port or 0) >= 0 and "@" not in parts.path)
        if not address or (parts.scheme in schemes and has_place and not parts.fragment):
            return address
    raise ImproperlyConfigured(
        f"{name} must be an address that starts with {schemes[0]}://, "
        "with any punctuation in a password percent-encoded."
    )


def origin(name: str) -> str:
    """Return a site's address as browsers send it."""
    parts = urlsplit(url(name).lower())
    if parts.path:
        raise ImproperlyConfigured(f"{name} cannot have a path: give the site a host of its own.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return parts.scheme and f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


def peer(name: str, default: str) -> str:
    address = text(name, default)
    try:
        return address if address in ("", "*") else str(ip_address(address))
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be one IP address, or * for any.") from None


def api_key() -> str:
    key = text("YOUTUBE_API_KEY")
    if not (key.isascii() and key.isprintable()):
        raise ImproperlyConfigured("YOUTUBE_API_KEY holds a stray character. Copy it again.")
    return key


def data_dir(*, demo: bool) -> Path:
    """Return the folder for the database and the files, created if need be, and private."""
    default = SOURCE_DIR / "data" if IN_CHECKOUT else _user_data() / "threadsheet"
    real = Path(text("DATA_DIR", str(default))).expanduser().resolve()
    folder = real / "demo" if demo else real
    try:
        for each in (real, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"DATA_DIR {folder} is unusable: {error.strerror}.") from error
    # The files are closed by themselves too, for a mounted folder whose mode we cannot change.
    for each in (real, folder, folder / FILES_FOLDER):
        make_private(each)
    return folder


def _user_data() -> Path:
    if sys.platform == "win32":
        return Path(text("LOCALAPPDATA", "~/AppData/Local"))
    # Also on a Mac, where released versions have put people's data there.
    return Path(text("XDG_DATA_HOME", "~/.local/share"))


def stored_secret_key(folder: Path) -> str:
    path = folder / SECRET_KEY_FILE
    try:
        if not path.exists():
            _create_once(path, secrets.token_urlsafe(50))
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"{path} is unusable: {error.strerror}.") from error


def _create_once(path: Path, content: str) -> None:
    """Processes that start together agree on one whole file."""
    with locked(path.with_suffix(".lock")):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(content)
            draft.replace(path)


def database(address: str) -> dict[str, Any]:
    if address.startswith("mysql") and not find_spec("MySQLdb"):
        raise ImproperlyConfigured("MySQL needs its driver: pip install mysqlclient")
    # Hosting services write ssl-mode, as MySQL's own client does.
    return dict(environ.Env.db_url_config(address.replace("ssl-mode=", "ssl_mode=")))


def mail_server(address: str) -> dict[str, Any]:
    """Return Django's mail settings. Those that the address leaves out keep their defaults."""
    given = {name: value for name, value in environ.Env.email_url_config(address).items() if value}
    return {"EMAIL_PORT": MAIL_PORTS[urlsplit(address).scheme]} | given


def sender(name: str, account: str | None, site: str | None) -> str:
    """Most mail servers send only under the address of the account that signed in."""
    usual = account if account and "@" in account else f"threadsheet@{site or 'localhost'}"
    address = text(name, f"Threadsheet <{usual}>")
    if "@" not in parseaddr(address)[1] or not address.isprintable():
        raise ImproperlyConfigured(f"{name} must be a mail address, not {address!r}.")
    return address
