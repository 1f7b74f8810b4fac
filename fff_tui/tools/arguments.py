"""Checks the arguments of a call."""

from fff_tui.errors import UserError
from fff_tui.query.options import MAX_QUERY_CHARACTERS
from fff_tui.tools.schemas import Json


def string(arguments: Json, name: str, default: str | None = None) -> str:
    value = default if arguments.get(name) is None else arguments[name]
    if not isinstance(value, str):
        raise UserError(f"{name} must be a string.")
    _check_text(name, value)
    return value


def strings(arguments: Json, name: str) -> list[str]:
    values = arguments.get(name)
    if not (isinstance(values, list) and values and all(isinstance(value, str) and value for value in values)):
        raise UserError(f"{name} must be a list of one or more non-empty strings.")
    _check_text(name, " ".join(values))
    return values


def number(arguments: Json, name: str, most: int) -> int:
    value = arguments.get(name) or 0
    if not isinstance(value, int | float) or not 0 <= value <= most:
        raise UserError(f"{name} must be a number from 0 to {most:,}.")
    return round(value)


def _check_text(name: str, text: str) -> None:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UserError(f"{name} has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}.")
    if "\0" in text:
        raise UserError(f"{name} must hold no NUL. Files that do are binary, and are not searched.")
