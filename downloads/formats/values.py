"""Conversions that several formats share."""

from datetime import datetime
from zoneinfo import ZoneInfo


def well_formed(text: str) -> str:
    """Replace each lone surrogate, which UTF-8 cannot carry, with U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def iso_time(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    text = local.isoformat()
    return text.replace("+00:00", "Z") if local.tzname() == "UTC" else text
