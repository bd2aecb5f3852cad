"""The environment of the command: the caller's, less what belongs to another Django project."""

import os
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Another project may well have settings of these names.
COMMON_SETTINGS = {
    *("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "SITE_URL", "TRUSTED_PROXY", "ALLOW_SIGNUP"),
    *("EMAIL_URL", "EMAIL_FROM", "STORAGE_BACKEND", "EXPORT_FORMATS", "RETENTION_DAYS"),
}
# The first command leaves one of these in its data folder.
OUR_FILES = ("threadsheet.sqlite3", "demo/threadsheet.sqlite3", "migrate.lock")


def environment() -> dict[str, str]:
    paths = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
    variables = os.environ | {
        "DJANGO_SETTINGS_MODULE": "project.settings",
        "PYTHONIOENCODING": "utf-8",
        "PYTHONPATH": os.pathsep.join(paths),
    }
    if not _is_in_another_project():
        return variables
    # Its database must not get our tables, and its folder must not be closed to other accounts.
    theirs = COMMON_SETTINGS | (set() if _may_be_ours(variables.get("DATA_DIR")) else {"DATA_DIR"})
    if variables.get("ENV_FILE") or (ROOT / "manage.py").exists():
        return {name: value for name, value in variables.items() if name not in theirs}
    return variables | dict.fromkeys(theirs, "")  # That also hides them in the project's .env.


def _is_in_another_project() -> bool:
    """Its package may be named `project` too, so only the place tells."""
    package = os.environ.get("DJANGO_SETTINGS_MODULE", "").partition(".")[0]
    if package and (found := find_spec(package)):
        return not found.origin or Path(found.origin).resolve().parent != ROOT / "project"
    return Path("manage.py").exists() and Path.cwd().resolve() != ROOT


def _may_be_ours(data_dir: str | None) -> bool:
    if not data_dir:
        return False
    folder = Path(data_dir).expanduser()
    return not any(folder.glob("*")) or any((folder / name).exists() for name in OUR_FILES)
