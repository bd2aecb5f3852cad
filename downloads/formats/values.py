"""Conversions that several formats share. The values that a removed comment lacks become ""."""

from datetime import datetime
from zoneinfo import ZoneInfo


def well_formed(text: str | None) -> str:
    """Replace each lone surrogate, which UTF-8 cannot carry, with U+FFFD."""
    if text is None or text.isascii():
        return text or ""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def iso_time(moment: datetime | None, zone: ZoneInfo) -> str:
    if moment is None:
        return ""
    local = moment.astimezone(zone)
    text = local.isoformat()
    return text.replace("+00:00", "Z") if local.tzname() == "UTC" else text
