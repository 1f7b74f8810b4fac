"""Reads the message that a pasted compiler's line or stack trace gives for each place in it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fff_tui.text import Span, visible

MAX_MESSAGE_CHARACTERS = 300
CONTEXT_CHARACTERS = 1000  # that are read on each side of a place

_QUALIFIER = r"(?:[\w$<>]++\.)"
_EXCEPTION = rf"{_QUALIFIER}*+[\w$]*(?:Error|Exception|Throwable|Failure|Interrupt|Exit)"
_ANY_CLASS = rf"(?:{_QUALIFIER}++\w++|[A-Z]\w*+)"
_SEVERITY = r"(?i:(?:fatal )?error|warning|note|help)\b"
_PYTHON_CHAIN = r"During handling of the above|The above exception was"

# Some terminals paste a line break as a space. These are the spaces that probably were one.
_LOST_BREAK = r"""(?x)
    (?<=[^\s:])\ (?=\s) | (?<=:)\ (?=\t|\s\s)                               # before an indent or a blank line
  | (?<!-->)(?<!\sat)(?<!\sin)(?<!from)(?<!\s[ew]:)(?<!\]\ )\ (?=
        [^\s:(]{1,255}+(?::\d++(?::\d++)?+(?::|\ -\ )|\([\d,]+\):|:\ In\ |:\ line\ \d+:)  # the next place
      | (?:FAILED|ERROR)\ \S+\.py | \[(?:ERROR|WARNING|INFO)\] | [ew]:\ file: | [=_-]{3,}\ | FAIL\s
      | make(?:\[\d+\])?: | compilation\ terminated | In\ file\ included
      | Found\ \d+\ error | \d+\ (?:errors?|warnings?)(?:$|\ generated)
      | note:\ run\ with | stack\ backtrace: | \[signal\ | goroutine\ \d+\ \[ | Traceback\ \(most
    )
"""


class _TraceFormat(NamedTuple):
    start: str  # of the part of the text that is about one exception
    frame: str
    messages: tuple[str, ...]  # the surest first; each has one group
    is_innermost_last: bool = False
    is_message_last: bool = False


_TRACE_FORMATS = (
    _TraceFormat(  # Python
        r"\A|Traceback \(most recent call last\)",
        r'File "[^"\n]++", line \d+',
        (rf"^({_ANY_CLASS}(?:: .*|$))", rf"\s({_EXCEPTION}: \S.*)", rf"\s({_ANY_CLASS}: \S.*)", rf"\s({_EXCEPTION})$"),
        is_innermost_last=True,
        is_message_last=True,
    ),
    _TraceFormat(  # pytest
        rf"\A|(?<!\S)_{{3,}}+\s|{_PYTHON_CHAIN}",
        r"\.py:\d+:(?: in \S+| [A-Z]\w*+$| ?$|\s+_ _)",
        (r"(?<!\S)E\s{3,}+(.+)",),
        is_innermost_last=True,
    ),
    _TraceFormat(  # Rust
        r"panicked at ",
        r"\.rs:\d+:\d+(?:$|:(?=\s)| )",
        (r"panicked at '(.*?)', \S+:\d", r"panicked at .*?:\d+:\d+:\s++(.+)"),
    ),
    _TraceFormat(r"(?<!\S)(?:panic|fatal error): ", r"\.go:\d+(?!\S)", (r"(.+)",)),  # Go
    _TraceFormat(r":\d+:in [`'][^'\n]{0,200}+': ", r":\d+:in [`']", (r"': (.+)",)),  # Ruby
    _TraceFormat(r"js:\d+\s", r"js:\d+\s", (r"\^\s+(SyntaxError: .*)",)),  # Node, whose frames are then all its own
    _TraceFormat(  # Node, the JVM and .NET
        rf"(?<![\w$.<>]){_EXCEPTION}(?: \[\w+\])?(?:: .*|$)"
        rf"""|(?:(?<=Caused by: )|(?<=Suppressed: )|(?<=" )|^){_QUALIFIER}++[A-Z][\w$]*+(?:: .*|$)""",
        r"(?:^ ?|\s\s|\t)(?:at|❯) .*",
        (r"(.+)",),
    ),
)

_PLAIN_MESSAGE = r""": ([\w'"`‘\[].*)"""  # go, flake8, shells; or ripgrep on a line that starts with one space
_RIPGREP_ROW = r"(?m)^[^\s:]++:\d++:(?:\d++:)?+(?!in [`']| ?$| \S| +required )"
_ESLINT_ROW = r" +(error|warning) +(.+?)(?: {2,}([@a-z][\w@/-]*)(?!\S)|(?=\s\s|\n|\Z))"


def messages_at(text: str, markers: Sequence[Span]) -> dict[Span, str]:
    """Gives each place its message, which may be empty.

    `markers` says where the text has the line numbers of this repository's places, in order.
    """
    text = text.replace("\r\n", " \n").replace("\r", "\n")  # nothing here may move a marker
    lines = text if "\n" in text.strip() else re.sub(_LOST_BREAK, "\n", text)
    lines = re.sub(r"(?<! ) ++\n", lambda spaces: "\n" * len(spaces[0]), lines)
    messages: dict[Span, str] = {}
    for frames, message in _traces(lines, markers):
        for depth, marker in enumerate(frames):
            messages[marker] = messages.get(marker) or ("" if depth else message)
    is_search = bool(re.search(_RIPGREP_ROW, lines))
    for marker in markers:
        if marker not in messages:
            messages[marker] = _eslint_message(text, marker) or _own_message(lines, marker, is_search)
    return {marker: _one_line(message) for marker, message in messages.items()}


def _traces(text: str, markers: Sequence[Span]) -> Iterator[tuple[list[Span], str]]:
    """Yields for each exception its frames in this repository, innermost first, and its message."""
    ends = [end for _, end in markers]
    for form in _TRACE_FORMATS:
        frame = re.compile(form.frame, re.MULTILINE)
        if not frame.search(text):
            continue
        starts = [found.start() for found in re.finditer(form.start, text, re.MULTILINE)]
        for start, end in pairwise([*starts, len(text)]):
            frames = [found.span() for found in frame.finditer(text, start, end)]
            own = [each for a, b in frames for each in markers[bisect_left(ends, a + 1) : bisect_left(ends, b + 1)]]
            if own:
                rest = text[frames[-1][1] if form.is_message_last else start : end]
                found = (re.search(pattern, rest, re.MULTILINE) for pattern in form.messages)
                yield own[::-1] if form.is_innermost_last else own, next((each[1] for each in found if each), "")


def _eslint_message(text: str, marker: Span) -> str:
    start, end = marker
    if text[start].isdigit() and (row := re.compile(_ESLINT_ROW).match(text, end, end + CONTEXT_CHARACTERS)):
        return f"{row[1]}: {row[2].strip()}" + (f" ({row[3]})" if row[3] else "")
    return ""


def _own_message(text: str, marker: Span, is_search: bool) -> str:
    """Reads the message of a compiler's or a linter's line."""
    start, end = marker
    above, _, before = text[max(0, start - CONTEXT_CHARACTERS) : start].rpartition("\n")
    after = text[end : end + CONTEXT_CHARACTERS].partition("\n")[0]
    if before.lstrip().startswith("--> "):  # rustc, Ruff
        line = above.rstrip().rpartition("\n")[2]
        found = re.search(rf"\b({_SEVERITY}(?:\[[\w:-]+\])?: .*|[A-Z]+\d+ .*|invalid-syntax: .*)", line)
    elif text.startswith("::", start):  # pytest's summary
        found = re.match(r"(?:\[.*?\])? - (.+)", after)
    elif text.startswith(" on line", start):  # PHP
        found = re.search(r"\b((?:\w+ error|Warning|Notice|Deprecated): .*) in ", before)
    elif text.startswith(":[", start) or re.match(r"\s*[ew]: ", before):  # Maven, Kotlin
        found = re.match(r":? (\S.*)", after)
    else:
        found = re.match(rf"(?: ?:| -) ({_SEVERITY}[: \[].*)", after)  # gcc, javac, tsc, mypy
        if not (found or is_search or re.search(r"(?<!\S)from \S+$", before)):
            found = re.match(_PLAIN_MESSAGE, after)
    return found[1] if found else ""


def _one_line(message: str) -> str:
    message = visible(" ".join(message.split()))
    return message if len(message) <= MAX_MESSAGE_CHARACTERS else message[: MAX_MESSAGE_CHARACTERS - 1] + "…"
