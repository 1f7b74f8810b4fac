"""Regular expressions, read and matched as ripgrep does.

This module runs a regex with Rust's `regex` crate, the engine inside ripgrep, through pydantic-core's pattern check.
That takes linear time, but says only whether a text matches. `pattern.py` holds the syntax tree of a query.
The other modules serve `match/lines.py` alone, and are not imported here because a file search does not need them.
"""

import sys
import threading
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import cast

from fff_tui.query.options import QueryError

RegexTest = Callable[[str | bytes], bool]
COMPILED_PART = "pydantic_core._pydantic_core"

_importing = threading.Lock()


class RegexTooLarge(QueryError):
    """The pattern is valid, but compiles to more than the crate's default of 10 MiB. ripgrep allows ten times that."""


def compile_test(pattern: str) -> RegexTest:
    """Compiles a test of whether a text holds a match. It reads bytes in place, and fails if they are not UTF-8."""
    core, schema = _pydantic_core(), {"type": "str", "pattern": pattern, "regex_engine": "rust-regex"}
    try:
        return cast(RegexTest, core.SchemaValidator(schema, {"cache_strings": False}).isinstance_python)
    except core.SchemaError as error:
        cause = str(error).splitlines()[-1].strip().removeprefix("error: ").removeprefix("SchemaError: ")
        kind = RegexTooLarge if "exceeds size limit" in cause else QueryError
        raise kind(f"Invalid regex: {cause}") from error


def _pydantic_core() -> ModuleType:
    """Imports the compiled part alone. The package would first define its type hints, which takes 15 ms."""
    with _importing:
        if COMPILED_PART not in sys.modules:
            package = find_spec("pydantic_core")
            spec = package and PathFinder.find_spec(COMPILED_PART, package.submodule_search_locations)
            assert spec
            assert spec.loader
            spec.loader.exec_module(module := module_from_spec(spec))
            sys.modules[COMPILED_PART] = module
    return import_module(COMPILED_PART)  # which waits, if another thread is importing the package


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
