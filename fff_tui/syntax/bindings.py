"""Guesses what a name refers to, by the look of the code: a variable of the function, or a file that is imported."""

import posixpath
import re
from collections.abc import Iterable

from fff_tui.syntax.languages import Language, is_code, language_of
from fff_tui.syntax.outline import CALLABLES, CodeSpans, Definition, Import, Outline, SymbolKind

LONGEST_LINE = 300
SIGNATURE_LINES = 40
MEMBER_SIGNS = (".", "->", "::")
SPREAD = "..."
ASSIGNED = r"(?:, *\*?\w+)*\)? *(?::[^=]+)?=(?![=>~])"

# What comes before a name that is bound, from the start of its line, and what follows it.
Form = tuple[str, str]
DECLARED: list[Form] = [
    (r".*\b(?:let|var|val|const|local) +(?:mut +|[(\[{] *)?(?:\w+, *)*", r" *(?:[=:;,)\]}]|$)| (?:of|in) "),
    (r".*\bfor \(?(?:\w+, *)*", r"(?:, *\w+)*\)? in\b"),
]
TYPED: Form = (r"(?:.*[(;])?\s*(?!return|else|case|goto|throw|delete)(?:[\w:.<>,\[\]]*[\w>\]] +)+[*&]*", r" *[=;](?!=)")
STATEMENT: Form = (r"\s*\(?(?:\w+, *)*\*?", ASSIGNED + r"(?:\s|$)")  # a keyword argument has no space
FORMS: dict[str, list[Form]] = {  # by `Language.binding_style`
    "let": DECLARED,
    "typed": [TYPED],
    "python": [DECLARED[1], STATEMENT, (r".*\bas ", r"[:,)]"), (r".*", r" :=")],
    "ruby": [STATEMENT, (r".*(?:do|\{) \|(?:\w+, *)*", r"[,|]")],
    "go": [(r".*", r"(?:, *\w+)* :="), (r"\s*var (?:\w+, *)*", r"[ ,]")],
    "php": [(r"\s*\$", r" *=(?![=>])"), (r".*\bas (?:\$\w+ => )?\$", "")],
}
PARAMETER_START = re.compile(r"[(,]\s*(?:\*+|&|\.\.\.|mut |_ )?\Z")
TYPE_END = re.compile(r"[\w>\].]\s*[\s*&$][*&$]*\Z|[(,]\s*\$\Z")
PARAMETER_END = re.compile(r"\s*(?:[,)=\[]|$)")

# Parts that a module's name or its file's path has, and the other lacks.
IMPLIED_PARTS = frozenset({"src", "lib", "crate", "self", "super", "__init__", "index", "init", "mod"})
PART = re.compile(r"[\w-]+")
PYTHON_RELATIVE = re.compile(r"(\.+)([\w.]*)")


def stands_alone(name: str, lines: list[str], line: int) -> bool:
    """Whether the line has the name, and never as a member of something."""
    if not 0 < line <= len(lines):
        return False
    text, previous = lines[line - 1], lines[line - 2] if line > 1 else ""
    if previous.endswith(").") and text.lstrip().startswith(name):  # a chain, as in Go
        return False
    places = _places(name, text)
    return bool(places) and not any(_is_member(text, start) for start in places)


def is_plain_use(name: str, text: str) -> bool:
    """Whether the name is used as a value, and does not name a field as in `Point(x=1)` and `Point{x: 1}`."""
    return not any(re.match(r"=(?!=)|: ", text[start + len(name) :]) for start in _places(name, text))


def binding_of(
    name: str, language: Language | None, line: int, lines: list[str], outline: Outline, spans: CodeSpans
) -> Definition | None:
    """Finds the first place that binds the name, up to the line, in the innermost function that has one."""
    style = language.binding_style if language else ""
    forms = FORMS.get(style, [])
    for function in reversed([scope for scope in outline.scopes_at(line) if scope.kind in CALLABLES]):
        for number, text in enumerate(lines[function.line - 1 : line], function.line):
            for start in _places(name, text):
                if not spans.is_code(number, start) or _is_member(text, start):
                    continue
                inner = [scope for scope in outline.scopes_at(number) if scope.kind in CALLABLES]
                if function not in inner[-1:]:
                    continue
                before, after = text[:start], text[start + len(name) :]
                if before.lstrip().startswith("global "):
                    return None
                if (signature := _open_signature(function, lines, number, start)) is None:
                    is_bound = any(re.fullmatch(left, before) and re.match(right, after) for left, right in forms)
                elif style in ("typed", "php"):
                    is_bound = bool(TYPE_END.search(signature) and PARAMETER_END.match(after))
                elif style == "go":  # a type can stand there without a name
                    is_bound = bool(PARAMETER_START.search(signature)) and after.startswith((" ", ","))
                else:
                    is_bound = bool(PARAMETER_START.search(signature))
                if is_bound:
                    container = f"{function.container}.{function.name}".lstrip(".")
                    end, depth = start + len(name), function.depth + 1
                    return Definition(
                        name, SymbolKind.VARIABLE, container, number, start, end, number, depth, False, True
                    )
    return None


def _places(name: str, text: str) -> list[int]:
    return [found.start() for found in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text[:LONGEST_LINE])]


def _is_member(text: str, start: int) -> bool:
    is_lua_method = re.search(r"[\w)]:\Z", text[:start]) is not None
    return is_lua_method or (text.endswith(MEMBER_SIGNS, 0, start) and not text.endswith(SPREAD, 0, start))


def _open_signature(function: Definition, lines: list[str], line: int, start: int) -> str | None:
    """The text that leads up to a place directly within the function's parentheses, or those of Go's receiver."""
    if line - function.line > SIGNATURE_LINES:
        return None
    text = "\n".join(each[:LONGEST_LINE] for each in [*lines[function.line - 1 : line - 1], lines[line - 1][:start]])
    if len(text) < function.start:
        return text if text == "func (" else None
    text, depth = text[function.end :], 0
    if "(" not in text.partition("\n")[0]:
        return None
    text = text[text.index("(") :]
    for character in text.replace("->", "").replace("=>", ""):
        depth += (character in "([{<") - (character in ")]}>")
        if depth <= 0:
            return None
    return text if depth == 1 else None


def may_import(imports: Iterable[Import], from_path: str, target_path: str) -> bool:
    """Whether an import names the target or its folder. Both paths are from the root, with slashes."""
    targets = [_parts(target_path), _parts(posixpath.dirname(target_path))]
    for entry in imports:
        path = _relative_path(entry.module, from_path)
        module = _parts(entry.module if path is None else path)
        fits = _end_alike if path is None else list.__eq__
        # The name that is taken from a package can itself be a module.
        if any(fits(parts, target) for parts in (module, [*module, entry.name]) for target in targets):
            return True
    return False


def _relative_path(module: str, from_path: str) -> str | None:
    if dotted := PYTHON_RELATIVE.fullmatch(module):
        module = "../" * (len(dotted[1]) - 1) + dotted[2].replace(".", "/")
    elif not module.startswith(("./", "../")):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(from_path), module))


def _parts(path: str) -> list[str]:
    stem, suffix = posixpath.splitext(path)
    # Unlike the class `a.b.C` and the module `flask.json`.
    is_file_name = suffix.islower() and (language_of(path) if "/" in path else is_code(path))
    return [part for part in PART.findall(stem if is_file_name else path) if part not in IMPLIED_PARTS]


def _end_alike(module: list[str], target: list[str]) -> bool:
    """A module's name can start above the root, as in Go, or below it, as in Java."""
    shared = min(len(module), len(target))
    return shared > 0 and module[-shared:] == target[-shared:]
