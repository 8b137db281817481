"""Date arithmetic, which models get wrong. Load it with `--tools-dir tools`."""

from datetime import date, timedelta

# These change nothing, so they may run side by side. The default is "act"; "send" asks before each call.
EFFECTS = {"days_between": "read", "add_days": "read"}


def days_between(start: date, end: date) -> int:
    """The number of days (日数) from start to end, each as YYYY-MM-DD."""
    return (end - start).days


def add_days(start: date, days: int) -> str:
    """The date and weekday (曜日) that is `days` after start (YYYY-MM-DD). 0 gives start's own weekday."""
    day = start + timedelta(days)
    return f"{day} ({'月火水木金土日'[day.weekday()]}曜日, {day:%A})"
