"""Stamps as people read and type them."""

import math
import re
import time
from datetime import datetime

from gwr_ros.errors import InputError

CALENDAR = 1e9
"""Stamps above this are dates; smaller ones count from the start of a file or a simulation."""
_LAST_DATE = 3e10
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def parse_time(text: str | None) -> float | None:
    """Seconds, a local ISO date and time, or a time before now such as "10m ago"."""
    if text is None:
        return None
    text = text.strip()
    if ago := re.fullmatch(r"(\d+(?:\.\d+)?) *([smhd]) +ago", text.lower()):
        return time.time() - float(ago[1]) * _UNITS[ago[2]]
    try:
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
        if math.isfinite(seconds := float(text)):
            return seconds
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{text!r} is not a time; write seconds (12.5), a date (2026-05-01 14:30) or an age (10m ago)")


def format_time(stamp: float, date: bool = True) -> str:
    if not CALENDAR < stamp < _LAST_DATE:
        return f"{stamp:.1f} s"
    return datetime.fromtimestamp(stamp).strftime("%Y-%m-%d %H:%M:%S" if date else "%H:%M:%S")


def format_span(start: float, end: float) -> str:
    first, last = format_time(start), format_time(end)
    same_day = first[:10] == last[:10]
    return f"{first.removesuffix(' s')} to {format_time(end, date=not same_day)}"
