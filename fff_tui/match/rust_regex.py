"""Rust's `regex` crate, the engine inside ripgrep, reached through pydantic-core's pattern check.

It runs in linear time and reads exactly ripgrep's syntax, but says only whether a text matches.
"""

from collections.abc import Callable

from fff_tui.query.options import QueryError


def compile_test(pattern: str) -> Callable[[str], bool]:
    from pydantic_core import SchemaError, SchemaValidator, core_schema  # most file queries never need it

    try:
        schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
        return SchemaValidator(schema, {"cache_strings": False}).isinstance_python
    except SchemaError as error:
        cause = str(error).splitlines()[-1].strip().removeprefix("error: ").removeprefix("SchemaError: ")
        raise QueryError(f"Invalid regex: {cause}") from error


def escape(text: str) -> str:
    """Spells text in a way that Rust, Python and the engine's query parser all leave alone."""
    return "".join(map(_escape_character, text))


def _escape_character(character: str) -> str:
    if not character.isascii():
        return rf"\U{ord(character):08x}"
    return character if character.isalnum() or character == "_" else rf"\x{ord(character):02x}"
