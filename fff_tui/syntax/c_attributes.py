"""Tells the attribute macros in a C or C++ declaration from its type and its name.

In `static __always_inline __alloc_size(1) void *kmalloc(size_t size)`, a grammar expects one word for the type and one
for the name. Which macros are attributes is not in the file, so this goes by how the words look.
"""

import re
from typing import NamedTuple

from fff_tui.text import Span

MACRO_LIKE = re.compile(rb"\b(?:__\w+|_?[A-Z][A-Z0-9_]{2,}|asmlinkage|noinline\w*|notrace|noinstr)\b")
ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
TYPE_ARGUMENTS = rb"<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>"
NAME_PART = rb"(?:operator\b\s*(?:\(\)|[^(]*)|~?\w+(?:\s*%b)?)" % TYPE_ARGUMENTS
POINTER_TO_FUNCTION = rb"\([\w\s]*[*&^][\w\s*]*(?:\[\w*\])?\)(?=\s*[(\[])"
WORD = re.compile(
    rb"[\s*&]*+(?P<name>(?:::)?%b(?:::\s*%b)*|%b)(?:\s*(?!%b)(?P<arguments>%b))?"
    % (NAME_PART, NAME_PART, POINTER_TO_FUNCTION, POINTER_TO_FUNCTION, ARGUMENTS)
)
LABEL = re.compile(rb'(?:[^:]*\b(?:public|private|protected|signals)(?:\s+\w+)?\s*:(?!:)|\s*extern\s*"C")*')
PARAMETERS = re.compile(rb"\(\s*(?:void\s*)?\)|\([^(]*?[A-Za-z_>][\s*&]+[A-Za-z_),]")

TAGS = frozenset(b"struct union enum class namespace".split())
PRIMITIVES = frozenset(b"void char short int long float double signed unsigned bool auto".split())
QUALIFIERS = frozenset(
    b"static extern inline const volatile register typedef virtual explicit constexpr friend mutable using template "
    b"typename override final noexcept throw thread_local".split()
)


class Word(NamedTuple):
    name: bytes
    arguments: bytes
    span: Span
    is_macro_like: bool


def surplus(statement: bytes, *, follows_block: bool) -> list[Span]:
    """What to blank in a statement, which ends with its `;` or `{`."""
    label = LABEL.match(statement)
    position = label.end() if label else 0
    words = []
    while match := WORD.match(statement, position):
        name, position = match["name"], match.end()
        words.append(Word(name, match["arguments"] or b"", (match.start("name"), position), _is_macro_like(name)))
    following = statement[position:].lstrip()[:1]
    candidates = [word for word in words if word.name.partition(b"<")[0].strip() not in QUALIFIERS]
    if follows_block and all(map(_is_attribute, candidates)) and following == b";":  # as in `} __packed;`
        return [word.span for word in candidates]

    kept = _type_and_name(candidates, opens_block=statement.endswith(b"{") and following in b"{:")
    spans = [word.span for word in candidates if word not in kept]
    if kept and (name := kept[-1]).arguments:
        if len(kept) == 1 and name.is_macro_like and following == b";":  # as in `EXPORT_SYMBOL(name);`
            return [(words[0].span[0], position)]
        if kept[0] is not name or name.is_macro_like:  # parameters have attributes too
            spans.append((name.span[1] - len(name.arguments) + 1, name.span[1] - 1))
    return spans


def _is_macro_like(name: bytes) -> bool:
    return bool(MACRO_LIKE.fullmatch(name))


def _is_attribute(word: Word) -> bool:
    return word.is_macro_like and (
        bool(word.arguments) or (word.name.startswith(b"__") and word.name.islower() and not word.name.endswith(b"_t"))
    )


def _type_and_name(words: list[Word], *, opens_block: bool) -> list[Word]:
    tags = [word for word in words if word.name in TAGS]
    primitives = [word for word in words if word.name in PRIMITIVES]
    if tags:
        rest = words[words.index(tags[-1]) + 1 :]
        bare = [word for word in rest if not word.arguments]
        is_function = len(rest) > 1 and any(word.arguments for word in rest[1:]) and not rest[0].arguments
        if opens_block and not is_function:
            return (
                tags
                + (
                    [word for word in bare if not word.is_macro_like]
                    or [word for word in bare if not _is_attribute(word)]
                    or bare
                )[-1:]
            )
        if not bare:
            return words
        return [*tags, bare[0], *_name(rest[rest.index(bare[0]) + 1 :])]
    if primitives:
        return primitives + _name(words[words.index(primitives[-1]) + 1 :])

    is_constructor = bool(words) and bool(words[0].arguments) and not words[0].is_macro_like
    name = words[:1] if is_constructor and all(word.is_macro_like for word in words[1:]) else _name(words[1:])
    if not name:
        return words
    before = [word for word in words[: words.index(name[0])] if not word.arguments or word.name == b"decltype"]
    types = [word for word in before if not word.is_macro_like] or before
    return (types[-1:] + name) if types or opens_block or not name[0].is_macro_like else words[-1:]


def _name(words: list[Word]) -> list[Word]:
    """The likeliest of the words that follow a type, if there are any."""
    plain = [word for word in words if not word.is_macro_like]
    plain_calls = [word for word in plain if word.arguments]
    macro_like_calls = [word for word in words if PARAMETERS.match(word.arguments)]
    bare = [word for word in words if not word.arguments]
    return plain_calls[-1:] or macro_like_calls[:1] or plain[-1:] or bare[:1] or words[:1]
