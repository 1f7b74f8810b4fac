"""Parses a file's content and runs its language's query. Only the worker process imports this.

A query file speaks through its captures:

    @name with @function, @class or another `Kind`    a definition; of two patterns for one name, the first wins
    @container                                        beside those: a container that is written with the name
    @declarator                                       in place of @name: a C declarator that holds the name
    @owner with @name                                 the body of a C struct, and the typedef's name for it
    @local                                            a body whose variables are not listed
    @import, with @imported and @alias                a module, a name taken from it, and what the file calls it
    @text, @code                                      a comment or string; code inside one

and through `(#set! ...)`: `declaration`, `assignment` and `on_self` set those flags of `Found`; `trim_start` and
`trim_end` leave that many bytes out of the name; `level` makes a heading last until the next one of that level.
"""

import importlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor, Range

from fff_tui.syntax import c_declarators
from fff_tui.syntax.c_skeleton import Skeleton
from fff_tui.syntax.languages import CPP, C, Language
from fff_tui.syntax.nesting import Block, Found, Places, decoded, nest
from fff_tui.syntax.outline import CALLABLES, TYPES, CodeSpans, Import, Kind, Outline

QUERIES = Path(__file__).with_name("queries")
KINDS = {kind.value: kind for kind in Kind}
SPAN_CAPTURE = re.compile(rb"@(?:text|code)\b")
TOP_LEVEL_START = re.compile(rb"\n\r?\n(?=[A-Za-z@/])")
MEMBER_START = re.compile(rb"\n\r?\n(?: {0,4}|\t)(?=[A-Za-z_@/#])")
NEVER_LOCAL = CALLABLES | TYPES
TYPE_ARGUMENTS = re.compile(r"[<\[].*", re.DOTALL)
CONTAINER_PART = re.compile(r"[\w$]+")
# They stand between a container and its members in JavaScript, or for the container in Ruby.
NOT_CONTAINERS = frozenset({"prototype", "self", "this", "module", "exports"})

Captures = dict[str, list[Node]]
Settings = dict[str, str | None]
Match = tuple[Settings, Captures]


class Grammar:
    def __init__(self, language: Language) -> None:
        module = importlib.import_module(f"tree_sitter_{language.grammar}")
        grammar = tree_sitter.Language(getattr(module, language.entry)())
        source = b"".join((QUERIES / f"{name}.scm").read_bytes() for name in language.queries.split())
        self._parser = Parser(grammar)
        self._members_stand_alone = language not in (C, CPP)  # in those, a class's first lines read as a function
        self._definitions = Query(grammar, source.decode())
        self._spans = self._definitions.copy()
        self._settings = [self._spans.pattern_settings(index) for index in range(self._spans.pattern_count)]
        for index in range(self._spans.pattern_count):
            pattern = source[self._spans.start_byte_for_pattern(index) : self._spans.end_byte_for_pattern(index)]
            (self._definitions if SPAN_CAPTURE.search(pattern) else self._spans).disable_pattern(index)

    def definition_matches(self, content: bytes) -> list[Match]:
        """The most trusted first.

        One construct that a grammar lacks can cost it the rest of a file, so what has errors is also parsed in pieces.
        """
        root = self._parser.parse(content).root_node
        if not root.has_error:
            return self._matches([root])
        faulty = [root] if root.is_error else [child for child in root.children if child.has_error]
        unparsed = [node.byte_range for node in faulty if node.is_error]
        matches = self._matches([*self._pieces(unparsed, TOP_LEVEL_START, content), root])
        suspect = (faulty[0].start_byte, faulty[-1].end_byte) if faulty else root.byte_range
        members = self._matches(self._pieces([suspect], MEMBER_START, content))
        if not self._members_stand_alone:
            return matches
        # Cut out of its block, a local variable would pass for a global one.
        return matches + [(settings, captures) for settings, captures in members if captures.keys() & NEVER_LOCAL]

    def _matches(self, roots: Iterable[Node]) -> list[Match]:
        matches = [match for root in roots for match in QueryCursor(self._definitions).matches(root)]
        return [(self._settings[index], captures) for index, captures in sorted(matches, key=lambda match: match[0])]

    def _pieces(self, ranges: list[tuple[int, int]], piece_start: re.Pattern[bytes], content: bytes) -> Iterator[Node]:
        for first, last in ranges:
            starts = [found.end() for found in piece_start.finditer(content, first, last)]
            for start, end in pairwise([*starts, last]):
                piece = Range((0, 0), (1, 0), start, end)  # only its bytes count
                yield Parser(self._parser.language, included_ranges=[piece]).parse(content).root_node

    def span_captures(self, content: bytes) -> Captures:
        return QueryCursor(self._spans).captures(self._parser.parse(content).root_node)


grammar_of = cache(Grammar)


def outline_of(content: bytes, language: Language) -> Outline:
    source = content
    blocks: list[Found] = []
    named: dict[int, Found] = {}
    imports: dict[tuple[int, str], Import] = {}
    headings: list[tuple[Found, int]] = []
    if language in (C, CPP):
        skeleton = Skeleton(content)
        source, language = skeleton.source, CPP if skeleton.is_cpp else language
        named = {found.start: found for found in skeleton.found}
        imports = {(position, ""): Import(path) for position, path in skeleton.includes}

    def text(captures: Captures, name: str) -> str:
        return decoded(content[captures[name][0].start_byte : captures[name][0].end_byte]) if name in captures else ""

    for settings, captures in grammar_of(language).definition_matches(source):
        if "local" in captures:
            body = captures["local"][0]
            blocks.append(Found(Block.LOCAL, body.start_byte, body.start_byte, body.end_byte))
        elif "import" in captures:
            entry = Import(text(captures, "import").strip("\"'`"), text(captures, "imported"), text(captures, "alias"))
            imports.setdefault((captures["import"][0].start_byte, entry.name or entry.alias), entry)
        elif "owner" in captures:
            body = captures["owner"][0]
            blocks.append(Found(Block.OWNER, body.start_byte, body.start_byte, body.end_byte, text(captures, "name")))
        elif found := _found(settings, captures, _container(text(captures, "container")), content):
            named.setdefault(found.start, found)
            if level := settings.get("level"):
                headings.append((found, int(level)))
    _extend_headings(headings, content)
    return Outline(
        tuple(nest([*blocks, *named.values()], content)), tuple(dict.fromkeys(imports[key] for key in sorted(imports)))
    )


def _found(settings: Settings, captures: Captures, qualifier: str, content: bytes) -> Found | None:
    label = next(label for label in captures if label in KINDS)
    kind, whole = KINDS[label], captures[label][0]
    is_declaration = "declaration" in settings
    if "declarator" in captures:
        return c_declarators.read(captures["declarator"][0], whole, kind, content, is_declaration=is_declaration)
    name = captures["name"][0]
    start = name.start_byte + int(settings.get("trim_start") or 0)
    end = name.end_byte - int(settings.get("trim_end") or 0)
    found = Found(kind, start, end, whole.end_byte, qualifier, whole.id, is_declaration)
    found.is_assignment, found.is_on_self = "assignment" in settings, "on_self" in settings
    return found


def _container(written: str) -> str:
    parts = CONTAINER_PART.findall(TYPE_ARGUMENTS.sub("", written)) if written else []
    return ".".join(part for part in parts if part not in NOT_CONTAINERS)


def _extend_headings(headings: list[tuple[Found, int]], content: bytes) -> None:
    unfinished: list[tuple[Found, int]] = []
    for heading, level in sorted(headings, key=lambda pair: pair[0].start):
        while unfinished and unfinished[-1][1] >= level:
            unfinished.pop()[0].end = content.rfind(b"\n", 0, heading.start) + 1
        heading.end = len(content)
        unfinished.append((heading, level))


def code_spans_of(content: bytes, language: Language) -> CodeSpans:
    captures = grammar_of(language).span_captures(content)
    stretches = sorted(
        (node.start_byte, -node.end_byte, label == "code") for label, nodes in captures.items() for node in nodes
    )
    edges: list[int] = []

    def turn(position: int, to_code: bool) -> None:
        if to_code != (len(edges) % 2 == 0):
            edges.append(position)

    beyond = len(content) + 1
    enclosing = [(beyond + 1, True)]
    for start, negated_end, is_code in [*stretches, (beyond, -beyond, True)]:
        while enclosing[-1][0] <= start:
            turn(enclosing.pop()[0], enclosing[-1][1])
        turn(start, is_code)
        enclosing.append((-negated_end, is_code))
    return CodeSpans(tuple(map(Places(content).place, edges)))
