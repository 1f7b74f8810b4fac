"""Where a name was followed from, and so which of its definitions is likely meant. It goes by names, not types."""

import posixpath
from contextlib import suppress

from fff_tui.match import weights
from fff_tui.match.symbol_names import QUALIFIER_END
from fff_tui.sources.search import Inquiry
from fff_tui.sources.symbols.parsers import parsers_of
from fff_tui.syntax.imports import may_import
from fff_tui.syntax.languages import C, family_of
from fff_tui.syntax.outline import Definition, Import, Kind, Outline, Unparsed

OWN_OBJECT = frozenset({"self", "this", "cls", "Self", "static"})
MEMBERS = frozenset({Kind.METHOD, Kind.FIELD})


class Origin:
    """`name` is the last part of the text, or what that is an alias of."""

    def __init__(self, path: str, line: int, text: str, outline: Outline) -> None:
        parts = [part for part in QUALIFIER_END.split(text) if part] or [text]
        self.path = path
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

    @classmethod
    async def of(cls, inquiry: Inquiry) -> "Origin":
        project, options, outline = inquiry.project, inquiry.request.options, Outline()
        with suppress(Unparsed):
            outline = await project.part(parsers_of).outline(project.root.path / options.origin)
        return cls(options.origin, options.line, inquiry.request.text.strip(), outline)

    def nearness(self, path: str) -> float:
        """What the two paths alone say."""
        own, other = self.path.split("/")[:-1], path.split("/")[:-1]
        shared = len(posixpath.commonprefix([own, other]))
        worth = weights.SAME_FOLDER * (shared + 1) / (max(len(own), len(other)) + 1)
        return worth + weights.SAME_LANGUAGE if family_of(path) == family_of(self.path) else worth

    def closeness(self, path: str, definition: Definition) -> float:
        worth = self.nearness(path)
        if definition.is_declaration and family_of(path) == C.queries:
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
            return definition.container.rpartition(".")[2] in names
        # A qualifier that no import binds may still be the end of a module's name, as in Go.
        return may_import(self._modules or [Import(self._qualifier)], self.path, path)
