"""Rewrites what a grammar would misread without any error, or read slowly. Every other byte stays where it was."""

import re

from fff_tui.syntax.c_attributes import ARGUMENTS
from fff_tui.syntax.languages import Language

COMMENT_RUN = re.compile(rb"(\n[ \t]*+)(#.*+(?:\n\s*+#.*+){20,}+)")
LINE_ENDS_AS_SPACES = bytes.maketrans(b"\r\n", b"  ")

# Of each, the group is blanked.
DIRECTIVE = re.compile(
    rb'\n[ \t]*+(#[ \t]*(?:if|elif|else|elseif|endif|region|endregion|pragma|nullable)\b(?!.*(?:\*/|";)).*)'
)
KOTLIN_SURPLUS = (
    # With an annotation, a declaration can read as an expression.
    re.compile(rb"\n[ \t]*+((?:@[\w.:]++(?:%b)?[ \t]*+)++)" % ARGUMENTS),
    # It does not know context parameters.
    re.compile(rb"\n[ \t]*+(context\([^()\n]*\))[ \t]++(?:[a-z]++ )*(?:fun|va[lr]|class) "),
    # A primary constructor must start on the line of its class's name.
    re.compile(rb"class \w++(?:<.*>)?((?:\s++|//.*+|/\*(?s:.*?)\*/)++)(?:[a-z]++ )*constructor\b"),
    # After `class A : B by b`, the body would read as a lambda.
    re.compile(
        rb"\n(?=.* by )(?:.*\b(?:class|object)\b.*|[ \t]*+(?:\) ?:.*|(?!.*\bva[lr] )[\w.<>, ]+))"
        rb"( by [\w.<>]++(?:\(.*\))?) \{"
    ),
)
# C#'s grammar drops an `#else` branch, and Swift's knows directives only between statements.
SURPLUS = {"Kotlin": KOTLIN_SURPLUS, "C#": (DIRECTIVE,), "Swift": (DIRECTIVE,)}


def with_comments_joined(python: bytes) -> bytes:
    """Makes one comment of a long run. From each comment, Python's grammar looks ahead to the end of the run."""
    return COMMENT_RUN.sub(lambda run: run[1] + run[2].translate(LINE_ENDS_AS_SPACES), python)


def without_surplus(content: bytes, language: Language) -> bytes:
    if language.name not in SURPLUS:
        return content
    source = bytearray(b"\n" + content)
    for pattern in SURPLUS[language.name]:
        for start, end in [match.span(1) for match in pattern.finditer(source)]:
            source[start:end] = b" " * (end - start)
    return bytes(source[1:])
