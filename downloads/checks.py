from typing import Any

from django.conf import settings
from django.core import checks
from django.utils.module_loading import import_string


@checks.register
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
