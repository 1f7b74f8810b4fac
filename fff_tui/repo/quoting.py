"""Reads the C-style quotes that Git puts around unusual file names."""

import os
import re

QUOTED = re.compile(rb'"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*)"')


def unquoted(name: bytes) -> bytes:
    """A name that is not quoted stays as it is."""
    quoted = QUOTED.fullmatch(name)
    return quoted[1].decode("unicode_escape").encode("latin-1") if quoted else name


def unquoted_path(name: bytes) -> str:
    return os.fsdecode(unquoted(name))
