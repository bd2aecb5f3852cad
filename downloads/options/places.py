"""The regions and languages that a search can name, by their codes and in the reader's language."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.translation import get_language

if TYPE_CHECKING:
    from babel import Locale

SCRIPTS_OF_CHINESE = ("zh_Hans", "zh_Hant")  # YouTube takes these in place of zh.
UNKNOWN_REGION = "ZZ"


def regions() -> dict[str, str]:
    """Unlike unions and private codes, every inhabited region has a time zone."""
    from babel.core import get_global

    names, codes = _locale().territories, get_global("territory_zones").keys() - {UNKNOWN_REGION}
    return _in_order({code: names[code] for code in codes if code.isalpha()})


def languages() -> dict[str, str]:
    names: dict[str, str] = {str(code): name for code, name in _locale().languages.items()}
    codes = [*(code for code in names if len(code) == 2 and code != "zh"), *SCRIPTS_OF_CHINESE]
    return _in_order({code.replace("_", "-"): names[code] for code in codes})


def _locale() -> "Locale":
    from babel import Locale  # Few commands need it, and all of them load this module.

    return Locale.parse(get_language() or settings.LANGUAGE_CODE, sep="-")


def _in_order(names: dict[str, str]) -> dict[str, str]:
    """Sort by name where the names are in Latin letters, and otherwise by code."""
    codes = sorted(names, key=lambda code: names[code] if names[code][-1].isascii() else code)
    return {code: f"{names[code]} ({code})" for code in codes}
