"""Parses a file's content and runs its language's query. Only the worker process imports this.

A query file uses these captures:

    @name with @function, @class or another `SymbolKind`    a definition; of two patterns for one name, the first wins
    @container                                        beside those: a container that is written with the name
    @declarator                                       in place of @name: a C declarator that holds the name
    @owner with @name                                 the body of a C struct, and the typedef's name for it
    @tokens                                           the body of a Rust macro, which may hold items
    @local                                            a body whose variables are not listed
    @import, with @imported and @alias                a module, a name taken from it, and what the file calls it
    @text                                             a comment or string

and these settings, given by `(#set! ...)`: `declaration`, `assignment` and `on_self` set those flags of
`RawDefinition`; `after` leaves that prefix out of the name, and `until` ends it at that text; `unquoted` leaves out its
quotes; `level` makes a heading last until the next one of that level.
"""

import importlib
import re
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor, Range

from fff_tui.syntax import c_family, makefiles, repairs, rust_macros, scripts, stylesheets
from fff_tui.syntax.languages import CPP, CSS, MAKE, SCSS, Language
from fff_tui.syntax.nesting import RawDefinition, Region, decoded, nest
from fff_tui.syntax.outline import Definition, Import, Outline, SymbolKind, refuse_too_many
from fff_tui.syntax.recovery import Recovery

QUERIES = Path(__file__).with_name("queries")
KINDS = {kind.value: kind for kind in SymbolKind}
SPAN_CAPTURE = re.compile(rb"@text\b")
TYPE_ARGUMENTS = re.compile(r"[<\[].*", re.DOTALL)
CONTAINER_PART = re.compile(r"[\w$]+")
IN_QUOTES = re.compile(rb"\"[^\"]*\"|'[^']*'|`[^`]*`")
READERS = {CSS: stylesheets.read, SCSS: stylesheets.read, MAKE: makefiles.read}
# They stand between a container and its members in JavaScript, or for the container in Ruby.
NOT_CONTAINERS = frozenset({"prototype", "self", "this", "module", "exports"})

Captures = dict[str, list[Node]]
QuerySettings = dict[str, str | None]


class QueryMatch(NamedTuple):
    settings: QuerySettings
    captures: Captures
    limit: int = sys.maxsize  # what it captured ends here at the latest


class Grammar:
    def __init__(self, language: Language) -> None:
        module, _, function = language.grammar.partition(":")
        grammar = tree_sitter.Language(getattr(importlib.import_module(module), function)())
        source = b"".join((QUERIES / f"{name}.scm").read_bytes() for name in language.queries.split())
        self._parser = Parser(grammar)
        self._language = language
        self._definitions = Query(grammar, source.decode())
        self._spans = self._definitions.copy()
        self._settings = [self._spans.pattern_settings(index) for index in range(self._spans.pattern_count)]
        for index in range(self._spans.pattern_count):
            pattern = source[self._spans.start_byte_for_pattern(index) : self._spans.end_byte_for_pattern(index)]
            (self._definitions if SPAN_CAPTURE.search(pattern) else self._spans).disable_pattern(index)

    def definition_matches(self, source: bytes, content: bytes) -> list[QueryMatch]:
        """Runs the query on `source`, the repaired copy of `content`. The most trusted matches come first."""
        root = self._parse(source)
        matches = self._matches(root)
        if self._language.has_keys:  # each match is one
            refuse_too_many(len(matches))
        if root.has_error:
            texts = QueryCursor(self._spans).captures(root).get("text", [])
            recovery = Recovery(self._language, self._parser, root, texts, source, content)
            recovered = [match for piece in recovery.pieces() for match in self._matches(*piece)]
            matches = recovered + [match for match in matches if _still_holds(match.captures, recovery)]
        return matches + self._macro_matches(matches, source) if self._language.has_items_in_macros else matches

    def _parse(self, source: bytes) -> Node:
        if self._language.is_slow_on_comment_runs:
            source = repairs.with_comments_joined(source)
        return self._parser.parse(source).root_node

    def _matches(self, root: Node, limit: int = sys.maxsize) -> list[QueryMatch]:
        matches = sorted(QueryCursor(self._definitions).matches(root), key=lambda match: match[0])
        return [QueryMatch(self._settings[index], captures, limit) for index, captures in matches]

    def _macro_matches(self, outer: list[QueryMatch], source: bytes) -> list[QueryMatch]:
        """Runs the query on the bodies of the macros among these matches, at any depth."""
        matches: list[QueryMatch] = []
        bodies, seen = _macro_bodies(outer), set()
        while bodies:
            if (body := bodies.pop()).start_byte in seen:
                continue
            seen.add(body.start_byte)
            for item in rust_macros.items_in(body, source):
                parsed = self._item_matches(item, source)
                matches += parsed
                bodies += _macro_bodies(parsed)
        return matches

    def _item_matches(self, item: rust_macros.Item, source: bytes) -> list[QueryMatch]:
        piece = Range((0, 0), (1, 0), item.first.start_byte, item.last.end_byte)  # only its bytes count
        root = Parser(self._parser.language, included_ranges=[piece]).parse(source).root_node
        matches = self._matches(root)
        if root.has_error and item.kind and item.name:
            # The macro has a syntax of its own, so the grammar is believed only about what the item's block holds.
            settings: QuerySettings = {"declaration": None} if item.kind is SymbolKind.EXTENSION else {}
            inside = [match for match in matches if _start(match.captures) >= item.last.start_byte]
            matches = [QueryMatch(settings, {item.kind: [item.last], "name": [item.name]}), *inside]
        if root.has_error and item.last.type == "token_tree":
            matches.append(QueryMatch({}, {"tokens": [item.last]}))
        return matches


def _start(captures: Captures) -> int:
    return min(nodes[0].start_byte for nodes in captures.values())


def _macro_bodies(matches: list[QueryMatch]) -> list[Node]:
    return [match.captures["tokens"][0] for match in matches if "tokens" in match.captures]


def _still_holds(captures: Captures, recovery: Recovery) -> bool:
    """Whether to keep a match of a faulty tree. What was misread would swallow the definitions after it."""
    if "local" in captures:
        return not recovery.covers(captures["local"][0].start_byte)
    return not any(nodes[0].has_error for nodes in captures.values())


grammar_of = cache(Grammar)


def outline_of(content: bytes, language: Language) -> Outline:
    """Lists a file's definitions and imports. During a merge conflict, it lists those of both sides."""
    outlines = [_outline_of_one_side(side, language) for side in repairs.conflict_sides(content)]
    if len(outlines) == 1:
        return outlines[0]
    ours, theirs = outlines
    longest: dict[tuple[int, int], Definition] = {}
    for definition in sorted(ours.definitions + theirs.definitions, key=lambda each: each.last_line):
        longest[definition.line, definition.start] = definition
    imports = dict.fromkeys(ours.imports + theirs.imports)
    return Outline(tuple(longest[place] for place in sorted(longest)), tuple(imports))


def _outline_of_one_side(content: bytes, language: Language) -> Outline:
    if read := READERS.get(language):
        return Outline(tuple(nest(read(content), content)))
    source = repairs.with_blanks(content, language)
    blocks: list[RawDefinition] = []
    named: dict[int, RawDefinition] = {}
    imports: dict[tuple[int, str], Import] = {}
    headings: list[tuple[RawDefinition, int]] = []
    if language.is_markup:
        source, language = scripts.without_markup(content, language)
    if language.has_preprocessor:
        skeleton = c_family.Skeleton(content, is_cpp=language is CPP)
        source, language = skeleton.source, CPP if skeleton.is_cpp else language
        named = {found.start: found for found in skeleton.found}
        imports = {(position, ""): Import(path) for position, path in skeleton.includes}

    def text(captures: Captures, name: str) -> str:
        return decoded(content[captures[name][0].start_byte : captures[name][0].end_byte]) if name in captures else ""

    for settings, captures, limit in grammar_of(language).definition_matches(source, content):
        if "local" in captures:
            body = captures["local"][0]
            blocks.append(RawDefinition(Region.LOCAL, body.start_byte, body.start_byte, min(body.end_byte, limit)))
        elif "import" in captures:
            entry = Import(text(captures, "import").strip("\"'`"), text(captures, "imported"), text(captures, "alias"))
            imports.setdefault((captures["import"][0].start_byte, entry.name or entry.alias), entry)
        elif "owner" in captures:
            body = captures["owner"][0]
            blocks.append(
                RawDefinition(Region.OWNER, body.start_byte, body.start_byte, body.end_byte, text(captures, "name"))
            )
        elif "tokens" in captures:
            continue
        elif found := _raw_definition(settings, captures, _container(text(captures, "container")), content):
            found.end = min(found.end, limit)
            if named.setdefault(found.start, found) is found and (level := settings.get("level")):
                headings.append((found, int(level)))
    _extend_headings(headings, content)
    distinct_imports = dict.fromkeys(imports[key] for key in sorted(imports))
    return Outline(tuple(nest([*blocks, *named.values()], content)), tuple(distinct_imports))


def _raw_definition(
    settings: QuerySettings, captures: Captures, qualifier: str, content: bytes
) -> RawDefinition | None:
    label = next(label for label in captures if label in KINDS)
    kind, whole = KINDS[label], captures[label][0]
    is_declaration = "declaration" in settings
    if "declarator" in captures:
        return c_family.read_declarator(captures["declarator"][0], whole, kind, content, is_declaration=is_declaration)
    name = captures["name"][0]
    prefix = (settings.get("after") or "").encode()
    start = name.start_byte + len(prefix) if content.startswith(prefix, name.start_byte) else name.start_byte
    end = content.index(until.encode(), start) if (until := settings.get("until")) else name.end_byte
    if "unquoted" in settings and IN_QUOTES.fullmatch(content, start, end):
        start, end = start + 1, end - 1
    if name.type == "metavariable":  # `$name` in a Rust macro
        return None
    # The assignments of `a = b = 1` lie within each other, and end together.
    statement = -whole.end_byte if "assignment" in whole.type else whole.id
    found = RawDefinition(kind, start, end, whole.end_byte, qualifier, statement, is_declaration)
    found.is_assignment, found.is_on_self = "assignment" in settings, "on_self" in settings
    return found


def _container(written: str) -> str:
    parts = CONTAINER_PART.findall(TYPE_ARGUMENTS.sub("", written)) if written else []
    return ".".join(part for part in parts if part not in NOT_CONTAINERS)


def _extend_headings(headings: list[tuple[RawDefinition, int]], content: bytes) -> None:
    unfinished: list[tuple[RawDefinition, int]] = []
    for heading, level in sorted(headings, key=lambda pair: pair[0].start):
        while unfinished and unfinished[-1][1] >= level:
            unfinished.pop()[0].end = content.rfind(b"\n", 0, heading.start) + 1
        heading.end = len(content)
        unfinished.append((heading, level))
