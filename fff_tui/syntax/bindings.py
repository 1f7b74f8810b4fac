"""Finds where a function binds a name, by the look of its lines. What looks unusual is not found."""

import re

from fff_tui.syntax.languages import Language
from fff_tui.syntax.outline import CALLABLES, CodeSpans, Definition, Kind, Outline

LONGEST_LINE = 300
SIGNATURE_LINES = 40
TYPE_FIRST = frozenset({"C", "C++", "Java", "C#", "PHP"})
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
FORMS: dict[str, list[Form]] = {
    "Python": [DECLARED[1], STATEMENT, (r".*\bas ", r"[:,)]"), (r".*", r" :=")],
    "Ruby": [STATEMENT, (r".*(?:do|\{) \|(?:\w+, *)*", r"[,|]")],
    "Go": [(r".*", r"(?:, *\w+)* :="), (r"\s*var (?:\w+, *)*", r"[ ,]")],
    "PHP": [(r"\s*\$", r" *=(?![=>])"), (r".*\bas (?:\$\w+ => )?\$", "")],
    "C": [TYPED],
    "C++": [TYPED],
    "Java": [TYPED],
    "C#": [TYPED],
}
PARAMETER_START = re.compile(r"[(,]\s*(?:\*+|&|\.\.\.|mut |_ )?\Z")
TYPE_END = re.compile(r"[\w>\].]\s*[\s*&$][*&$]*\Z|[(,]\s*\$\Z")
PARAMETER_END = re.compile(r"\s*(?:[,)=\[]|$)")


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
    """Unlike in `Point(x=1)` and `Point{x: 1}`, where it names a field."""
    return not any(re.match(r"=(?!=)|: ", text[start + len(name) :]) for start in _places(name, text))


def binding_of(
    name: str, language: Language | None, line: int, lines: list[str], outline: Outline, spans: CodeSpans
) -> Definition | None:
    """The first place, up to the line, in the innermost function that has one."""
    forms = FORMS.get(language.name, DECLARED) if language else []
    is_type_first = language is not None and language.name in TYPE_FIRST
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
                elif is_type_first:
                    is_bound = bool(TYPE_END.search(signature) and PARAMETER_END.match(after))
                elif language and language.name == "Go":  # a type can stand there without a name
                    is_bound = bool(PARAMETER_START.search(signature)) and after.startswith((" ", ","))
                else:
                    is_bound = bool(PARAMETER_START.search(signature))
                if is_bound:
                    container = f"{function.container}.{function.name}".lstrip(".")
                    end, depth = start + len(name), function.depth + 1
                    return Definition(name, Kind.VARIABLE, container, number, start, end, number, depth, False, True)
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
