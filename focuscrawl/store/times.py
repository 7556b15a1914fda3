"""Moments as people type them and as we write them."""

import re
import time
from datetime import UTC, datetime

_AGE = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([smhdwy])", re.IGNORECASE)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_YEAR_OR_MONTH = re.compile(r"[0-9]{4}(-[0-9]{2})?")
MOMENT_FORMS = "a date (2026-03-01), a time (2026-03-01T14:30, in UTC unless it has an offset) or an age (12h, 7d, 4w)"


def read_moment(text: str) -> float | None:
    """The Unix time of one of the `MOMENT_FORMS`; None if the text is none of them."""
    text = text.strip()
    if age := _AGE.fullmatch(text):
        return max(0.0, time.time() - float(age[1]) * _SECONDS[age[2].lower()])
    if _YEAR_OR_MONTH.fullmatch(text):
        text = f"{text}-01-01"[:10]
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        return None
    return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def iso_time(unix_time: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(unix_time))
