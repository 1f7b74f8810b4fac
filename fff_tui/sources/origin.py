"""Where a name was followed from, and so which of its definitions is likely meant. It goes by names, not types."""

import asyncio
import posixpath
from contextlib import suppress
from pathlib import Path

from fff_tui.match import weights
from fff_tui.match.symbol_names import QUALIFIER_END, WITHOUT_SEPARATORS
from fff_tui.query.options import DefinitionOf
from fff_tui.repo import disk
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row, SymbolRow
from fff_tui.syntax.bindings import binding_of, is_plain_use, may_import, stands_alone
from fff_tui.syntax.languages import CPP, MAX_PARSED_BYTES, C, family_of, language_of
from fff_tui.syntax.outline import MEMBERS, CodeSpans, Definition, Import, Outline, Unparsed

OWN_OBJECT = frozenset({"self", "this", "cls", "Self", "static"})


class NameOrigin:
    """A name at its place of use. `name` is the last part of the text, or what that is an alias of."""

    def __init__(self, root: Path, path: str, line: int, text: str, outline: Outline, lines: list[str]) -> None:
        parts = [part for part in QUALIFIER_END.split(text) if part] or [text]
        self.path = path
        self._root = root
        self._language = language = language_of(root / path)
        self._qualifier = parts[-2].lstrip("$") if len(parts) > 1 else ""
        self._imports = outline.imports
        self._naming = [] if self._qualifier else outline.imports_of(parts[-1])
        self.name = next((entry.name for entry in self._naming if entry.name.isidentifier()), parts[-1])
        if self.name == "default":  # JavaScript's, which says nothing of the definition's name
            self.name = parts[-1]
        self._modules = outline.imports_of(self._qualifier) if self._qualifier else []
        scopes = outline.scopes_at(line)
        self._enclosing = {scope.container for scope in scopes} | {
            f"{scope.container}.{scope.name}".lstrip(".") for scope in scopes
        }
        self._enclosing.discard("")
        # The text of `make().save` has no qualifier either, so the line must be asked.
        is_bare = not self._qualifier and stands_alone(parts[-1], lines, line)
        is_defined_here = any(each.line == line and each.name == self.name for each in outline.definitions)
        self._may_be_local = is_bare and not is_defined_here
        has_implicit_this = not language or language.has_implicit_this or path.endswith(".h")
        self._may_be_member = has_implicit_this or not (self._may_be_local and is_plain_use(parts[-1], lines[line - 1]))
        self._written, self._line, self._outline, self._lines = parts[-1], line, outline, lines

    @classmethod
    async def of(cls, project: Project, question: DefinitionOf, text: str) -> "NameOrigin":
        outline = Outline()
        lines: list[str] = []
        with suppress(Unparsed, disk.NoText):
            outline = await project.parsers.outline(project.root.path / question.origin)
            lines = await asyncio.to_thread(_lines_of, project.root.path / question.origin)
        return cls(project.root.path, question.origin, question.line, text, outline, lines)

    async def local_binding(self, project: Project) -> Row | None:
        """Returns the place where an enclosing function binds the name, as a parameter or a variable."""

        def find(spans: CodeSpans) -> Definition | None:
            return binding_of(self._written, self._language, self._line, self._lines, self._outline, spans)

        # Telling code from comments takes another parse, which most names can do without.
        found = await asyncio.to_thread(find, CodeSpans()) if self._may_be_local else None
        if found:
            with suppress(Unparsed):
                spans = await project.parsers.code_spans(project.root.path / self.path)
                found = await asyncio.to_thread(find, spans)
        if not found:
            return None
        text = self._lines[found.line - 1]
        return SymbolRow(self.path, found.line, text, found.start, found.end, definition=found)

    def can_reach(self, path: str, definition: Definition) -> bool:
        if path == self.path or not self._may_be_local or may_import(self._naming, self.path, path):
            return True
        return not definition.is_local and (self._may_be_member or definition.kind not in MEMBERS)

    def nearness(self, path: str) -> float:
        """Scores a file by how near its path is to the origin's."""
        own, other = self.path.split("/")[:-1], path.split("/")[:-1]
        shared = len(posixpath.commonprefix([own, other]))
        worth = weights.SAME_FOLDER * (shared + 1) / (max(len(own), len(other)) + 1)
        is_akin = family_of(language_of(f"{self._root}/{path}")) == family_of(self._language)
        return worth + weights.SAME_LANGUAGE if is_akin else worth

    def closeness(self, path: str, definition: Definition) -> float:
        worth = self.nearness(path)
        if definition.is_declaration and language_of(path) in (C, CPP):
            return worth  # an included prototype is only the way to the function
        if self._is_named_by_qualifier(path, definition):
            worth += weights.NAMED_BY_QUALIFIER
        may_be_own = not self._qualifier or self._qualifier in OWN_OBJECT
        is_near = path == self.path or posixpath.dirname(path) == posixpath.dirname(self.path)
        if may_be_own and is_near and not self._naming and definition.container in self._enclosing:
            worth += weights.IN_ENCLOSING_CLASS
        is_member = definition.kind in MEMBERS
        if path == self.path:
            is_out_of_reach = is_member and not self._qualifier
            return worth + (weights.OTHER_CLASS_IN_SAME_FILE if is_out_of_reach else weights.IN_SAME_FILE)
        if not is_member and may_import(self._naming, self.path, path):
            return worth + weights.IMPORTED_BY_NAME
        return worth + weights.IMPORTED if may_import(self._imports, self.path, path) else worth

    def _is_named_by_qualifier(self, path: str, definition: Definition) -> bool:
        if not self._qualifier or self._qualifier in OWN_OBJECT:
            return False
        if definition.container:
            names = {self._qualifier, *(entry.name for entry in self._modules)}
            return _squashed(definition.container.rpartition(".")[2]) in map(_squashed, names)
        # A qualifier that no import binds may still be the end of a module's name, as in Go.
        return may_import(self._modules or [Import(self._qualifier)], self.path, path)


def _squashed(name: str) -> str:
    """Drops case and separators, since a variable is often named after its class."""
    return name.lower().translate(WITHOUT_SEPARATORS)


def _lines_of(file: Path) -> list[str]:
    return disk.split_lines(disk.read_text(file, MAX_PARSED_BYTES))
