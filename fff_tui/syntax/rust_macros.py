"""Finds the items in a Rust macro's body, which the grammar leaves as bare tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from fff_tui.syntax.outline import SymbolKind

KINDS = {
    b"fn": SymbolKind.FUNCTION,
    b"struct": SymbolKind.STRUCT,
    b"union": SymbolKind.UNION,
    b"enum": SymbolKind.ENUM,
    b"trait": SymbolKind.TRAIT,
    b"type": SymbolKind.TYPE,
    b"const": SymbolKind.CONSTANT,
    b"static": SymbolKind.VARIABLE,
    b"mod": SymbolKind.MODULE,
    b"macro_rules": SymbolKind.MACRO,
    b"impl": SymbolKind.EXTENSION,
    b"use": None,
}
KEYWORD = re.compile(rb"\b(?:%b)\b" % b"|".join(KINDS))
GROUPS = frozenset({"token_tree", "token_repetition"})
BEFORE_TYPE = frozenset({b"*", b"'", b"&", b"<", b":", b"->", b".", b"="})  # as in `*const u8` and `&'static str`
BEFORE_NAME = frozenset({b"mut", b"ref", b"!"})
AFTER_NAME = frozenset({b"{", b"(", b"<", b";", b":", b"=", b"where"})
ONLY_AT_START = frozenset({b"fn", b"struct", b"enum", b"trait", b"mod"})
AFTER_CONST = frozenset({b"fn", b"unsafe", b"async", b"extern"})


class Item(NamedTuple):
    """The tokens of one item. `kind` and `name` serve where they cannot be parsed, as in `struct Flags: u32 { }`."""

    first: Node
    last: Node  # its `;` or its block
    kind: SymbolKind | None
    name: Node | None


def items_in(body: Node, source: bytes) -> Iterator[Item]:
    """Yields the outermost items, however deep in brackets they stand, as in `if #[cfg(unix)] { fn open() {} }`."""
    groups = [body]
    while groups:
        group = groups.pop()
        if not KEYWORD.search(source, *group.byte_range):
            continue
        tokens = [token for token in group.children[1:-1] if not token.is_extra]
        words = [
            source[token.start_byte : token.start_byte + 1 if token.type in GROUPS else token.end_byte]
            for token in tokens
        ]
        index = 0
        while index < len(tokens):
            if _starts_item(words, index) and _is_whole(words, index, last := _end_of_item(words, index)):
                at = _name_of_item(words, index, last)
                name = tokens[at] if at and tokens[at].type == "identifier" else None
                yield Item(tokens[index], tokens[last], KINDS[words[index]], name)
                index = last
            elif tokens[index].type in GROUPS:
                groups.append(tokens[index])
            index += 1


def _starts_item(words: list[bytes], index: int) -> bool:
    if words[index] not in KINDS or index + 1 == len(words) or (index and words[index - 1] in BEFORE_TYPE):
        return False
    following = words[index + 1]
    if words[index] == b"const" and following in AFTER_CONST:
        return False
    return following[:1].isalpha() or following[:1] in b"_$<!" or not following.isascii()


def _is_whole(words: list[bytes], first: int, last: int) -> bool:
    """Tells an item from mere words, as in `forward! { map struct enum }` or `assert_impl!(impl Send for Foo)`."""
    if words[first] in (b"impl", b"use") or words[first + 1].startswith(b"$"):
        return words[last] in (b";", b"{")
    name = _name_of_item(words, first, last)
    return name is not None and name < last and words[name + 1] in AFTER_NAME


def _name_of_item(words: list[bytes], first: int, last: int) -> int | None:
    if words[first] == b"impl" and words[first + 2 : first + 3] != [b":"]:  # its first word may be a trait
        return None
    return next((at for at in range(first + 1, last + 1) if words[at] not in BEFORE_NAME), None)


def _end_of_item(words: list[bytes], first: int) -> int:
    ends = (b";",) if words[first] in (b"const", b"static", b"type", b"use") else (b";", b"{")
    for at in range(first + 1, len(words)):
        if words[at] in ends:
            return at
        if words[at] == b"pub" or (words[at] in ONLY_AT_START and _starts_item(words, at)):  # a `;` is missing
            return at - 1
    return len(words) - 1
