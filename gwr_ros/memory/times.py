"""Times as people read and type them."""

import math
import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta

from gwr_ros.errors import InputError

CALENDAR = 1e9
"""Stamps above this are dates; smaller ones count from the start of a file, a simulation or a computer."""
DAY = 86400.0
_LAST_DATE = 3e10
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_AGE = re.compile(r"(\d+(?:\.\d+)?) *(s|m|h|d|w|(?:sec|second|min|minute|hour|day|week)s?) +ago")
_CLOCK = re.compile(r"(today|yesterday)? *(?:(\d\d?):(\d\d)(?::(\d\d))?)?")


def parse_time(text: str | None, day: date | None = None) -> float | None:
    """Seconds, a local date, an age such as "10m ago", or a time of day such as 10:00: on `day`, or else today."""
    if text is None:
        return None
    text = text.strip()
    if ago := _AGE.fullmatch(text.lower()):
        return time.time() - float(ago[1]) * _UNITS[ago[2][0]]
    with suppress(ValueError, OverflowError):
        if text and (clock := _CLOCK.fullmatch(text.lower())):
            if clock[1] or day is None:
                day = date.today() - timedelta(days=clock[1] == "yesterday")
            hour, minute, second = (int(part or 0) for part in clock.groups()[1:])
            return datetime(day.year, day.month, day.day, hour, minute, second).timestamp()
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
        if math.isfinite(seconds := float(text)):
            return seconds
    raise InputError(
        f"{text!r} is not a time; write seconds (12.5), a time of day (10:00, yesterday 22:30), "
        "a date (2026-05-01 14:30) or an age (10m ago)"
    )


def parse_range(since: str | None, until: str | None) -> tuple[float | None, float | None, bool]:
    """Both ends, and whether they go by this computer's clock rather than by a source's stamps."""
    first = parse_time(since)
    names_a_day = first is not None and CALENDAR < first < _LAST_DATE and not _AGE.fullmatch(str(since).strip().lower())
    last = parse_time(until, date.fromtimestamp(first) if first and names_a_day else None)
    texts = [text.strip().lower() for text in (since, until) if text is not None]
    return first, last, bool(texts) and all(_AGE.fullmatch(text) or _CLOCK.fullmatch(text) for text in texts)


def format_time(stamp: float, date: bool = True) -> str:
    if not CALENDAR < stamp < _LAST_DATE:
        return f"{stamp:.1f} s"
    return datetime.fromtimestamp(stamp).strftime("%Y-%m-%d %H:%M:%S" if date else "%H:%M:%S")


def format_span(start: float, end: float) -> str:
    first, last = format_time(start), format_time(end)
    same_day = first[:10] == last[:10]
    return f"{first.removesuffix(' s')} to {format_time(end, date=not same_day)}"


def format_clocks(start: float, end: float, time_of_day: float | None) -> str:
    """A span in its source's own time, with the time of day at which it began if that is another."""
    span = format_span(start, end)
    return span if time_of_day is None or abs(time_of_day - start) < 2 else f"{span} (seen {format_time(time_of_day)})"
