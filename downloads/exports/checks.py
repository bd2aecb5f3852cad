from typing import Any

from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import storages
from django.utils.module_loading import import_string


@checks.register("extensions")
def storage_loads(**kwargs: Any) -> list[checks.Error]:
    try:
        storages["default"]
    except (ImproperlyConfigured, TypeError):
        hint = "Install its package, and check the names in STORAGE_OPTIONS."
        return [checks.Error("STORAGE_BACKEND does not load.", hint=hint, id="downloads.E002")]
    return []


@checks.register("extensions")
def added_formats_load(**kwargs: Any) -> list[checks.Error]:
    """The built-in ones are left alone: loading openpyxl would slow every command's start."""
    added = {
        name: path
        for name, path in settings.EXPORT_FORMATS.items()
        if not path.startswith("downloads.formats.")
    }
    hint = "Write it as ending=package.module.function, and install that package."
    return [
        checks.Error(f"EXPORT_FORMATS cannot use {name}={path}.", hint=hint, id="downloads.E001")
        for name, path in added.items()
        if not (name.isalnum() and _loads(path))
    ]


def _loads(path: str) -> bool:
    try:
        return callable(import_string(path))
    except ImportError:
        return False
