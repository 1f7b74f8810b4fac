"""Answers the questions that the app asks: what a name means, who uses a definition, and what implements it."""

import posixpath
from collections.abc import Iterator

from fff_tui.resolve.answers import Bearing, Occurrence, Place, Resolution, Survey, Target
from fff_tui.resolve.calls import call_of, type_name
from fff_tui.resolve.describing import definition_of, enclosing_symbol, origin_of, stem_of, target_named
from fff_tui.resolve.relations import Inheritance, Related
from fff_tui.resolve.rules import ANYTHING
from fff_tui.resolve.scopes import name_of
from fff_tui.resolve.tree import Syntax
from fff_tui.resolve.values import Bound, Meaning, Module, OverBudget
from fff_tui.syntax.languages import names_in
from fff_tui.syntax.nesting import decoded
from fff_tui.syntax.outline import Definition, SymbolKind

GIVING_UP = (OverBudget, RecursionError)


class Questions(Inheritance):
    def name_at(self, place: Place) -> Syntax | None:
        """Returns the token at a place, which may be a comment or a string."""
        for file in self.files([place.path]):
            if (at := file.lines.position(place.line, place.column)) is not None:
                return file.at(at, at + 1)
        return None

    def definition(self, place: Place, *, goes_on: bool = False) -> Resolution:
        """With `goes_on`, a name that is defined there as a member of something leads to that member."""
        try:
            name = self.name_at(place)
            return self._resolution(name, goes_on) if name and _is_name(name) else Resolution()
        except GIVING_UP:
            return Resolution(is_over_budget=True)

    def uses(self, path: str, word: str, places: tuple[Place, ...]) -> Survey:
        """Says of each occurrence of a word how it bears on the definitions at some places."""
        file, targets = next(self.files([path])), self._names_at(places)
        related = Related(self, targets)
        occurrences: list[Occurrence] = []
        other_words: list[str] = []
        is_over_budget = False
        for start, end in file.offsets(word):
            line, column = file.lines.place(start)
            self.renew_budget()
            try:
                name = file.at(start, end)
                is_name = _is_name(name) and name.node.byte_range == (start, end)
                bearing = related.bearing_of(name) if is_name else related.bearing_of_text(name, start, end)
                within = enclosing_symbol(name) if bearing <= Bearing.POSSIBLE else None
                other_words += related.aliases_at(name, bearing)
            except GIVING_UP:
                bearing, within, is_over_budget = Bearing.POSSIBLE, None, True
            occurrences.append(Occurrence(line, column, column + len(word), bearing, within and definition_of(within)))
        other_words += related.stems_of_default_exports(file)
        return Survey(tuple(occurrences), (), tuple(dict.fromkeys(other_words)), is_over_budget)

    def implementations(self, path: str, word: str, places: tuple[Place, ...]) -> Survey:
        """Finds, where a word occurs, the subtypes or overrides of some definitions, and what they override."""
        file, related = next(self.files([path])), Related(self, self._names_at(places))
        found: dict[Syntax, Bearing] = {}
        other_words, is_over_budget = related.required_methods()[:1], False
        for name in file.names(word):
            self.renew_budget()
            try:
                if name.symbol and (bearing := related.bearing_of(name)) in (Bearing.BASE, Bearing.IMPLEMENTATION):
                    found[name] = bearing
                elif name.symbol and name.symbol.kind in ("import", "export"):
                    other_words += related.aliases_at(name, related.bearing_of(name))
                for subtype in related.subtypes_at(name):
                    found[subtype] = Bearing.IMPLEMENTATION
                    other_words += [subtype.text] if subtype.symbol else []
            except GIVING_UP:
                is_over_budget = True
        relatives = tuple((bearing, target_named(name)) for name, bearing in found.items())
        return Survey((), relatives, tuple(dict.fromkeys(other_words)), is_over_budget)

    def _names_at(self, places: tuple[Place, ...]) -> list[Syntax]:
        return [name for place in places if (name := self.name_at(place))]

    def _member_behind(self, name: Syntax) -> list[Meaning] | None:
        """Returns the member that `{ size } = box` takes, or the trait's item that an `impl` fills in."""
        if not (symbol := name.symbol) or symbol.kind in ("field", "import", "type_parameter"):
            return None
        if symbol.scope.label == "extension" and name.file.rules.has_extensions and (trait := symbol.scope.one("base")):
            return self.member_of_any(self.instances(trait), name.text, ANYTHING) or None
        return self.as_key(name)

    def _resolution(self, name: Syntax, goes_on: bool) -> Resolution:
        behind = self._member_behind(name) if goes_on else None
        meanings = self.meanings(name) if behind is None else behind
        targets = tuple(dict.fromkeys(target for each in meanings for target in self._targets(each)))
        receiver = name.receiver
        resolution = Resolution(
            targets,
            is_member=bool(receiver),
            is_called=call_of(name) is not None,
            is_free=not (receiver or name.file.language.has_implicit_this or {"key", "keyword"} & name.roles.keys()),
        )
        if targets:
            return resolution
        origins = [origin_of(each) for each in meanings]
        if origins and all(origins):
            return resolution._replace(outside=origins[0])
        if receiver:
            written = name_of(receiver)
            names = [*map(type_name, self.values(receiver)), written.text if written else ""]
            return resolution._replace(receiver=next(filter(None, names), ""))
        return resolution

    def _targets(self, meaning: Meaning) -> Iterator[Target]:
        if isinstance(meaning, Bound):
            symbol = meaning.symbol
            modules = self.value_of(meaning) if symbol.kind == "module" and not symbol.binder.is_scope else []
            if modules and isinstance(modules[0], Module):
                yield from self._targets(modules[0])
            elif symbol.kind != "import" and not symbol.name.file.is_library:
                yield Target(symbol.name.file.path, definition_of(symbol))
        elif isinstance(meaning, Module) and meaning.block and (name := meaning.block.one("name")):
            yield target_named(name)
        elif isinstance(meaning, Module) and (paths := [path for path in meaning.paths if not path.endswith("/")]):
            folder = posixpath.basename(posixpath.dirname(paths[0]))
            path = next((each for each in paths if stem_of(each) in ("doc", folder)), paths[0])
            is_folder = len(paths) > 1 or stem_of(path) in ("__init__", "index", "mod")
            yield Target(
                path, Definition(folder if is_folder else stem_of(path), SymbolKind.MODULE, "", 1, 0, 0, 1, 0, False)
            )


def _is_name(node: Syntax) -> bool:
    if node.symbol:
        return True
    if node.node.named_child_count or not node.node.is_named or node.label == "text":
        return False
    if "identifier" in node.node.type or node.node.type == "instance_variable":
        return True
    text = decoded(node.file.content[node.start : min(node.node.end_byte, node.start + 300)])
    return names_in(text, node.file.path)[:1] == [(0, len(text))]
