"""Regular expressions, read and matched as ripgrep does.

This module runs a regex with Rust's `regex` crate, the engine inside ripgrep, through pydantic-core's pattern check.
That takes linear time, but says only whether a text matches. `pattern.py` holds the syntax tree of a query.
The other modules serve `match/lines.py` alone, and are not imported here because a file search does not need them.
"""

from collections.abc import Callable
from functools import lru_cache

from fff_tui.query.options import QueryError

RegexTest = Callable[[str | bytes], bool]


class RegexTooLarge(QueryError):
    """The pattern is valid, but compiles to more than the crate's default of 10 MiB. ripgrep allows ten times that."""


def compile_test(pattern: str) -> RegexTest:
    """Compiles a test of whether a text holds a match. It reads bytes in place, and fails if they are not UTF-8."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema  # most queries never need it

    try:
        schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
        return SchemaValidator(schema, {"cache_strings": False}).isinstance_python
    except SchemaError as error:
        cause = str(error).splitlines()[-1].strip().removeprefix("error: ").removeprefix("SchemaError: ")
        kind = RegexTooLarge if "exceeds size limit" in cause else QueryError
        raise kind(f"Invalid regex: {cause}") from error


@lru_cache(maxsize=2048)
def class_test(source: str) -> RegexTest:
    """Compiles a pattern of one character. These are small, and recur from one query to the next."""
    return compile_test(source)


def escape(text: str) -> str:
    """Spells text as a regex of letters, digits and numeric escapes, which Rust and Python read alike."""
    return "".join(map(_escape_character, text))


def _escape_character(character: str) -> str:
    if not character.isascii():
        return rf"\U{ord(character):08x}"
    return character if character.isalnum() or character == "_" else rf"\x{ord(character):02x}"
