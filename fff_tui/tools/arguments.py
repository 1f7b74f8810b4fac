"""Checks the arguments of a call."""

from fff_tui.errors import UserError
from fff_tui.query.options import MAX_QUERY_CHARACTERS
from fff_tui.tools.schemas import TOOLS, Json


def given(tool: str, arguments: Json) -> Json:
    """The arguments that are not null. Raises `UserError` for one that the tool lacks, and says how to ask."""
    known = TOOLS[tool]["inputSchema"]["properties"]
    values = {name: value for name, value in arguments.items() if value is not None}
    if unknown := [name for name in values if name not in known]:
        raise UserError(
            f"{tool} has no argument {' or '.join(unknown)}. It takes {', '.join(known)}; "
            f"maxResults limits the results on a page.\n{TOOLS[tool]['description']}"
        )
    return values


def defaults(tool: str) -> Json:
    known = TOOLS[tool]["inputSchema"]["properties"]
    return {name: schema["default"] for name, schema in known.items() if "default" in schema}


def string(arguments: Json, name: str) -> str:
    value = arguments.get(name)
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
    value = arguments.get(name, 0)
    if type(value) not in (int, float) or not 0 <= value <= most or value % 1:
        raise UserError(f"{name} must be a number from 0 to {most:,}, with no fraction.")
    return int(value)


def _check_text(name: str, text: str) -> None:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UserError(f"{name} has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}.")
    if "\0" in text:
        raise UserError(f"{name} must hold no NUL. Files that do are binary, and are not searched.")
