"""A file's syntax tree, whose nodes are read by the language's query only when they are visited.

Each pattern is matched at one node, and all that match there add to what is known of it. `queries/README.md` lists the
captures.
"""

import importlib
import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor, Range

from fff_tui.resolve.rules import CALLABLE_KINDS, DATA_KINDS, TYPE_KINDS, Rules, rules_of
from fff_tui.syntax import c_family, repairs, scripts
from fff_tui.syntax.languages import CPP, TSX, TYPESCRIPT, Language
from fff_tui.syntax.nesting import LineIndex, decoded

QUERIES = Path(__file__).with_name("queries")
KINDS = CALLABLE_KINDS | DATA_KINDS | TYPE_KINDS | {"enumerator", "macro", "module", "import", "export", "outer"}
LABELS = KINDS | {"extension", "tuple", "list", "self", "super", "text"}
TYPE_BODIES = (TYPE_KINDS - {"type", "type_parameter"}) | {"extension", "enumerator"}
GRAMMAR_FIELDS = frozenset({"parameters", "arguments", "type_parameters", "body"})  # these need no capture
WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


class Grammar:
    def __init__(self, grammar: str, queries: str) -> None:
        module, _, function = grammar.partition(":")
        self.language = tree_sitter.Language(getattr(importlib.import_module(module), function)())
        query = Query(self.language, "".join((QUERIES / f"{name}.scm").read_text("utf-8") for name in queries.split()))
        self.settings = [query.pattern_settings(index) for index in range(query.pattern_count)]
        self.cursor = QueryCursor(query)
        self.cursor.set_max_start_depth(0)


grammar_of = cache(Grammar)


class Syntax:
    """A node, with what the query says of it. There is one for each node, so identity is equality."""

    __slots__ = ("_captures", "_symbol", "file", "is_scope", "label", "node", "parent", "roles", "settings")

    def __init__(self, file: "SourceFile", node: Node, parent: "Syntax | None") -> None:
        self.file, self.node, self.parent = file, node, parent
        self.roles = file.roles.setdefault(node, {})  # for each capture that took this node, whose it was
        self.label = ""
        self.settings: dict[str, str | None] = {}
        self.is_scope = parent is None
        self._symbol: tuple[Symbol | None] | None = None
        self._captures: dict[str, dict[Node, None]] = {}
        for index, captures in sorted(file.grammar.cursor.matches(node), key=lambda match: match[0]):
            self.settings = file.grammar.settings[index] | self.settings
            for capture, nodes in captures.items():
                if nodes[0] == node and capture in LABELS:
                    self.label = self.label or capture
                elif capture == "scope":
                    self.is_scope = True
                else:
                    self._captures.setdefault(capture, {}).update(dict.fromkeys(nodes))
                    for each in nodes:
                        file.roles.setdefault(each, {}).setdefault(capture, self)
        self.is_scope |= self.label in TYPE_BODIES or self.label in CALLABLE_KINDS
        if "transparent" in self.roles or ("open" in self.settings and "scoped" not in self.settings):
            self.is_scope = False

    @property
    def symbol(self) -> "Symbol | None":
        """What this name defines, if anything."""
        self._symbol = self._symbol or (_symbol_named_by(self),)
        return self._symbol[0]

    @property
    def text(self) -> str:
        return decoded(self.file.content[self.node.start_byte : self.node.end_byte])

    @property
    def receiver(self) -> "Syntax | None":
        """What this name is written as a member of."""
        access = self.roles.get("property")
        return access.one("object") if access else None

    @property
    def start(self) -> int:
        return self.node.start_byte

    def all(self, capture: str) -> list["Syntax"]:
        return [self.file.syntax(node) for node in self._captures.get(capture, ())]

    def one(self, capture: str) -> "Syntax | None":
        node = next(iter(self._captures.get(capture, ())), None)
        if not node and capture in GRAMMAR_FIELDS:
            node = self.node.child_by_field_name(capture)
        return self.file.syntax(node) if node else None

    def has(self, capture: str) -> bool:
        return capture in self._captures

    def children(self) -> list["Syntax"]:
        return [self.file.syntax(node) for node in self.node.named_children if not node.is_extra]

    def holds(self, other: "Syntax") -> bool:
        return self.file is other.file and self.node.start_byte <= other.node.start_byte < self.node.end_byte

    def ancestors(self) -> Iterator["Syntax"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def scopes(self) -> Iterator["Syntax"]:
        return (each for each in self.ancestors() if each.is_scope)

    def beyond(self, role: str) -> set["Syntax"]:
        """Returns the ancestors of the nearest node around this one that has a role, and is not `@plain`."""
        walls = (each for each in (self, *self.ancestors()) if role in each.roles and "plain" not in each.roles)
        return set(wall.ancestors()) if (wall := next(walls, None)) else set()


class Symbol(NamedTuple):
    """A name that is defined."""

    name: Syntax
    kind: str
    binder: Syntax  # the declaration
    scope: Syntax  # in which it is visible, or of which it is a member
    patterns: tuple[Syntax, ...]  # from the name up to the binder, with both

    def part(self, capture: str) -> Syntax | None:
        """Returns the innermost such capture: one declaration can have a value for each name."""
        return next(iter(self.parts(capture)), None)

    def parts(self, capture: str) -> list[Syntax]:
        found = [part for each in self.patterns for part in each.all(capture)]
        if "chained" not in self.binder.settings:
            return found
        starts = (each.start for each in self.binder.all("name") if each.start > self.name.start)
        end = min(starts, default=self.binder.node.end_byte)
        return sorted((each for each in found if self.name.start < each.start < end), key=lambda each: each.start)[:1]


class SourceFile:
    def __init__(self, path: str, content: bytes, language: Language, *, is_library: bool = False) -> None:
        source = repairs.with_blanks(repairs.conflict_sides(content)[0], language)
        if language.is_markup:
            source, language = scripts.without_markup(source, language)
        if language.has_preprocessor:
            source, language = c_family.without_attributes(source), CPP if c_family.is_cpp(content) else language
        if language.grammar in (TYPESCRIPT.grammar, TSX.grammar):
            source = repairs.with_signatures_apart(source)
        if language.is_slow_on_comment_runs:
            source = repairs.with_comments_joined(source)
        rules = rules_of(language)
        assert rules
        self.path, self.content, self.language, self.is_library = path, content, language, is_library
        self.rules: Rules = rules
        self.grammar = grammar_of(language.grammar, rules.queries)
        self.roles: dict[Node, dict[str, Syntax]] = {}
        self._source = source
        self._nodes: dict[Node, Syntax] = {}
        self._embedded: dict[Node, Syntax] = {}
        self._symbols: dict[str, list[Symbol]] = {}
        self.root = self.syntax(Parser(self.grammar.language).parse(source).root_node)

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.content)

    def syntax(self, node: Node) -> Syntax:
        if node not in self._nodes:
            parent = node.parent
            self._nodes[node] = Syntax(self, node, self.syntax(parent) if parent else None)
        return self._nodes[node]

    def at(self, start: int, end: int) -> Syntax:
        """Returns the smallest node around these bytes, also in code that the grammar leaves unread."""
        tree = self.root
        while True:
            found = self.syntax(tree.node.descendant_for_byte_range(start, end) or tree.node)
            host = found
            while host.parent and host is not tree and "embedded" not in host.roles:
                host = host.parent
            if host is tree:
                return found
            tree = self.embedded_in(host)

    def embedded_in(self, host: Syntax) -> Syntax:
        """Parses a macro's body or a quoted annotation, and hangs it into the tree."""
        if host.node not in self._embedded:
            start, end = host.node.byte_range
            if "first_word" in host.roles:  # as after the `$` in a Kotlin string
                end = next((at for at in range(start, end) if self._source[at] not in WORD_BYTES), end)
            braces = int(self._source[start : start + 1] == b"{" and end - start > 2)
            piece = Range((0, 0), (1, 0), start + braces, end - braces)  # only its bytes count
            root = Parser(self.grammar.language, included_ranges=[piece]).parse(self._source).root_node
            self._nodes[root] = self._embedded[host.node] = Syntax(self, root, host)
        return self._embedded[host.node]

    def offsets(self, word: str, within: Syntax | None = None) -> Iterator[tuple[int, int]]:
        """Yields the byte ranges at which the text has this whole word."""
        text, content = word.encode(errors="surrogateescape"), self.content
        at, stop = within.node.byte_range if within else (0, len(content))
        while text and (at := content.find(text, at, stop)) >= 0:
            end = at + len(text)
            if not ((at and content[at - 1] in WORD_BYTES) or (end < len(content) and content[end] in WORD_BYTES)):
                yield at, end
            at = end

    def names(self, word: str, within: Syntax | None = None) -> Iterator[Syntax]:
        """Yields the tokens that are this word."""
        return (node for span in self.offsets(word, within) if (node := self.at(*span)).node.byte_range == span)

    def symbols(self, name: str) -> list[Symbol]:
        """Lists all that the file defines under a name, in any scope."""
        if name not in self._symbols:
            nodes = dict.fromkeys(self.at(*span) for span in self.offsets(name))
            self._symbols[name] = [node.symbol for node in nodes if node.symbol and _spells(node, name)]
        return self._symbols[name]

    @cached_property
    def wildcards(self) -> list[Syntax]:
        """The imports of all of a module's names."""
        signs = re.finditer(self.rules.wildcard, self.content) if self.rules.wildcard else ()
        paths = ((node, *node.ancestors()) for node in (self.at(sign.end() - 1, sign.end()) for sign in signs))
        return [found for path in paths if (found := next((each for each in path if each.has("wildcard")), None))]


def _symbol_named_by(name: Syntax) -> Symbol | None:
    """Climbs from a name, through any patterns, to the declaration that binds it."""
    if name.node.named_child_count and "name" not in name.roles:
        return None
    if binder := name.roles.get("name"):
        kind = binder.settings.get("named_as") or binder.label
        return Symbol(name, kind, binder, _scope_of(binder), (name, binder)) if kind in KINDS else None
    if not (name.node.type.endswith(("identifier", "identifier_pattern", "name")) or name.roles):
        return None
    if binder := name.roles.get("type_parameter"):
        return Symbol(name, "type_parameter", name, binder, (name,))
    if not name.file.rules.is_variable_name(name.text):
        return None
    node, patterns = name, [name]
    while True:
        if binder := node.roles.get("parameter"):  # one that has no node of its own
            scope = binder if binder.is_scope else _scope_of(binder)
            return Symbol(name, "parameter", node, scope, tuple(patterns))
        outer = node.roles.get("pattern") or (node.parent if node.parent and node.parent.label == "tuple" else None)
        if not outer:
            return None
        patterns.append(node := outer)
        if node.label in KINDS:
            declared = (each.settings.get("kind") for each in patterns[1:2] if node.label in DATA_KINDS)
            return Symbol(name, next(declared, None) or node.label, node, _scope_of(node), tuple(patterns))


def _scope_of(binder: Syntax) -> Syntax:
    if binder.is_scope and binder.label in DATA_KINDS:  # as a loop that declares its own variable
        return binder
    scopes = list(binder.scopes())
    if "on_self" in binder.settings:
        scopes = [each for each in scopes if each.label == "class" and "literal" not in each.settings] or [binder]
    elif "global" in binder.settings:
        return binder.file.root
    elif binder.label == "type_parameter" and binder.parent and binder.parent.parent:
        return binder.parent.parent.one("templated") or scopes[0]
    elif "hoisted" in binder.settings or "hoisted" in binder.roles:
        scopes = [each for each in scopes if each.label in CALLABLE_KINDS or not each.parent]
    elif (
        binder.label == "parameter"
        and "member" not in binder.roles
        and binder.parent
        and (not scopes[0].parent or scopes[0].label in TYPE_BODIES)
    ):
        return binder.parent  # of a prototype
    return scopes[0]


def _spells(node: Syntax, name: str) -> bool:
    """A Go package is known by the end of its path, less any version."""
    if "path" in node.roles:
        return bool(re.search(rf"(?:^|[/.-]){re.escape(name)}(?:[./]v\d+|[-.]go)?$", node.text))
    return node.text.removeprefix(":") == name  # as in Ruby's `attr_reader :name`
