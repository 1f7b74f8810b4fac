"""Other ways to read a query that found nothing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fff_tui.query.options import Mode, Request
from fff_tui.sources.search import Inquiry


class Reading(NamedTuple):
    label: str
    request: Request
    is_guess: bool = False  # it is tried only after a pause, since the user may be in the middle of a word


def other_readings(inquiry: Inquiry) -> Iterator[Reading]:
    request = inquiry.request
    if request.options.mode is Mode.TEXT and not request.narrow:
        options = replace(request.options, mode=Mode.FUZZY, context=0)
        yield Reading("no exact match", request._replace(options=options), is_guess=True)
