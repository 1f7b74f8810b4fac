"""Says in a few cells how long ago a commit was written."""

from typing import NamedTuple

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
MONTH = 30 * DAY
YEAR = 365 * DAY
UNITS = ((YEAR, "y"), (MONTH, "mo"), (WEEK, "w"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"))
CLASSES = ((3 * YEAR, "age-years"), (YEAR, "age-year"), (MONTH, "age-months"), (WEEK, "age-weeks"))


class Age(NamedTuple):
    text: str
    class_name: str


def age_of(seconds: float) -> Age:
    text = next((f"{int(seconds // length)}{unit}" for length, unit in UNITS if seconds >= length), "now")
    return Age(text, next((class_name for least, class_name in CLASSES if seconds >= least), "age-days"))
