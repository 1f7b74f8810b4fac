"""Reads the dates of `since:` and `until:`. Git's own reader takes any nonsense for the present moment."""

import calendar
import re
from datetime import datetime, timedelta

from fff_tui.query.options import QueryError
from fff_tui.query.parsing import Term

AGE = re.compile(r"(\d{1,6})[. ]?([a-z]+?)s?(?:[. ]ago)?")
CALENDAR_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
MOMENT = re.compile(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d.*")
DAY = timedelta(days=1)
LENGTHS = {
    "min": timedelta(minutes=1), "minute": timedelta(minutes=1), "h": timedelta(hours=1), "hour": timedelta(hours=1),
    "d": DAY, "day": DAY, "w": 7 * DAY, "week": 7 * DAY,
}  # fmt: skip
MONTHS = {"mo": 1, "month": 1, "y": 12, "year": 12}
DAYS_AGO = {"today": 0, "yesterday": 1}


def bound_of(term: Term, now: float) -> int:
    """Returns the first second that `since:` lets through, or the last that `until:` does."""
    try:
        first, last = _period(term.value.lower(), datetime.fromtimestamp(int(now)))
        return int((first if term.name == "since" else last).timestamp())
    except (ValueError, OverflowError, OSError) as error:
        if count := re.fullmatch(r"(\d+)m", term.value):
            raise QueryError(f"{term} is ambiguous. Write {count[1]}mo for months, or {count[1]}min.") from error
        examples = "2025-06-01, 2025-06, yesterday, or an age such as 12h, 3d, 2w, 6mo or 1y"
        raise QueryError(f"{term} is not a date. Write {examples}.") from error


def _period(text: str, now: datetime) -> tuple[datetime, datetime]:
    """Returns the first and the last second of what the text names, in local time unless it gives a zone."""
    if date := CALENDAR_DATE.fullmatch(text):
        year, month, day = date.groups()
        first = datetime(int(year), int(month or 1), int(day or 1))
        after = first + DAY if day else _add_months(first, 1 if month else 12)
        return first, after - timedelta(seconds=1)
    if text in DAYS_AGO:
        return _period((now - DAYS_AGO[text] * DAY).date().isoformat(), now)
    if MOMENT.fullmatch(text):
        moment = datetime.fromisoformat(text.upper())
    elif (age := AGE.fullmatch(text)) and age[2] in LENGTHS:
        moment = now.astimezone() - int(age[1]) * LENGTHS[age[2]]
    elif age and age[2] in MONTHS:
        moment = _add_months(now, -int(age[1]) * MONTHS[age[2]])
    else:
        raise ValueError(text)
    return moment, moment


def _add_months(moment: datetime, count: int) -> datetime:
    year, month = divmod(moment.year * 12 + moment.month - 1 + count, 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))
