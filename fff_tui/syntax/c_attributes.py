"""Tells the attribute macros in a C or C++ declaration from its type and its name.

In `static __always_inline __alloc_size(1) void *kmalloc(size_t size)`, a grammar expects one word for the type and one
for the name. Which macros are attributes is not in the file, so this goes by how the words look.
"""

import re
from typing import NamedTuple

from fff_tui.text import Span

MACRO_LIKE = re.compile(rb"\b(?:__\w+|_?[A-Z][A-Z0-9_]{2,}|asmlinkage|noinline\w*|notrace|noinstr|randomized_\w+)\b")
ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
TYPE_ARGUMENTS = rb"<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>"
NAME_PART = rb"(?:operator\b\s*(?:\(\)|[^(]*)|~?\w+(?:\s*%b)?)" % TYPE_ARGUMENTS
POINTER_TO_FUNCTION = rb"\([\w\s]*[*&^][\w\s*]*(?:\[\w*\])?\)(?=\s*[(\[])"
WORD = re.compile(
    rb"[\s*&]*+(?P<name>(?:::)?%b(?:::\s*%b)*|%b)(?:\s*(?!%b)(?P<arguments>%b))?"
    % (NAME_PART, NAME_PART, POINTER_TO_FUNCTION, POINTER_TO_FUNCTION, ARGUMENTS)
)
AFTER_BRACKETS = re.compile(rb"\s*(?:\[[^\]]*\]\s*)+((?:\w+\s*(?:%b\s*)?)+)" % ARGUMENTS)
CALLING_CONVENTION = re.compile(rb"\(\s*(\w+)\s*\*\s*\w+\)\s*\(")  # as in `(WINAPI *name)(void)`
LABEL = re.compile(rb'(?:[^:]*\b(?:public|private|protected|signals)(?:\s+\w+)?\s*:(?!:)|\s*extern\s*"")*')
PARAMETERS = re.compile(rb"\(\s*(?:void\s*)?\)|\([^(]*?[A-Za-z_>][\s*&]+[A-Za-z_),]")

TAGS = frozenset({b"struct", b"union", b"enum"})
CPP_TAGS = frozenset({b"class", b"namespace"})  # which C is free to use as names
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
    """What to blank in a statement, which ends with its `;` or a brace."""
    label = LABEL.match(statement)
    position = label.end() if label else 0
    words = []
    while match := WORD.match(statement, position):
        name, position = match["name"], match.end()
        span = match.start("name"), position
        words.append(Word(name, match["arguments"] or b"", span, bool(MACRO_LIKE.fullmatch(name))))
    following = statement[position:].lstrip()[:1]
    candidates = [word for word in words if word.name.partition(b"<")[0].strip() not in QUALIFIERS]
    if statement.endswith(b"}"):  # the end of an enum, or macros that need no semicolon
        return [word.span for word in words if word.arguments]
    ends_type = follows_block and following == b";" and b"\n" not in statement
    if ends_type and all(map(_is_attribute, candidates[1:])):  # as in `} name __packed;`
        return [word.span for word in candidates if _is_attribute(word)]

    kept = _type_and_name(candidates, opens_block=statement.endswith(b"{") and following in b"{:")
    if len(kept) == 2 and kept[0].is_macro_like and kept[1].arguments and following == b":":
        kept = kept[1:]  # a constructor has no type
    spans = [word.span for word in candidates if word not in kept]
    inner = (AFTER_BRACKETS.match(statement, position), CALLING_CONVENTION.search(statement))
    spans += [found.span(1) for found in inner if found]
    if len(kept) == 2 and kept[0].is_macro_like and kept[0].arguments:
        spans.append((kept[0].span[1] - len(kept[0].arguments), kept[0].span[1]))
    if kept and (name := kept[-1]).arguments:
        if len(kept) == 1 and name.is_macro_like and following == b";":  # as in `EXPORT_SYMBOL(name);`
            return [(words[0].span[0], len(statement))]
        if kept[0] is not name or name.is_macro_like:  # parameters have attributes too
            spans.append((name.span[1] - len(name.arguments) + 1, name.span[1] - 1))
    return spans


def _is_attribute(word: Word) -> bool:
    """Whether it cannot well be a name."""
    is_reserved = word.name.startswith(b"__") and word.name.islower() and not word.name.endswith(b"_t")
    return word.is_macro_like and (bool(word.arguments) or is_reserved)


def _type_and_name(words: list[Word], *, opens_block: bool) -> list[Word]:
    for index, word in enumerate(words):
        if word.name in TAGS or (word.name in CPP_TAGS and (opens_block or index == 0)):
            is_scoped_enum = word.name == b"enum" and any(other.name in (b"class", b"struct") for other in words)
            end = index + 2 if is_scoped_enum else index + 1
            return words[index:end] + _after_tag(words[end:], opens_block=opens_block)
    if primitives := [word for word in words if word.name in PRIMITIVES]:
        return primitives + _name(words[words.index(primitives[-1]) + 1 :])

    is_constructor = bool(words) and bool(words[0].arguments) and not words[0].is_macro_like
    name = words[:1] if is_constructor and all(word.is_macro_like for word in words[1:]) else _name(words[1:])
    if not name:
        return words
    before = words[: words.index(name[0])]
    bare = [word for word in before if not word.arguments]
    plain = [word for word in before if not word.is_macro_like]
    is_variable = not name[0].arguments  # whose type can be a macro's call, as in `STACK_OF(X509) *certificates`
    return (plain or bare or (before if is_variable else []))[-1:] + name


def _after_tag(words: list[Word], *, opens_block: bool) -> list[Word]:
    """Of the words after `struct` or the like: the tag, and the name if something of that type is declared."""
    bare = [word for word in words if not word.arguments]
    if not bare:
        return []
    after_tag = words[words.index(bare[0]) + 1 :]
    if not opens_block or any(word.arguments for word in after_tag):
        return [bare[0], *_name(after_tag)]
    plain = [word for word in bare if not word.is_macro_like]
    return (plain or [word for word in bare if not _is_attribute(word)] or bare)[-1:]


def _name(words: list[Word]) -> list[Word]:
    """The likeliest of the words that follow a type, if there are any."""
    plain = [word for word in words if not word.is_macro_like]
    plain_calls = [word for word in plain if word.arguments]
    macro_like_calls = [word for word in words if PARAMETERS.match(word.arguments)]
    bare = [word for word in words if not word.arguments]
    return plain_calls[-1:] or macro_like_calls[:1] or plain[-1:] or bare[:1] or words[:1]
