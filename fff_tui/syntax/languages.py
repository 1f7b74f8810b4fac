"""The languages that have a parser. Adding one takes a line here and a file in `queries`."""

import os
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    suffixes: str
    grammar: str  # the module `tree_sitter_<grammar>`
    queries: str  # the files `queries/<name>.scm`; an earlier one's reading of a name wins
    entry: str = "language"  # the module's function that returns the grammar


C = Language("C", ".c .h", "c", "c")  # a header's content can still show it to be C++
CPP = Language("C++", ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tcc .cu .cuh", "cpp", "cpp c")
MARKDOWN = Language("Markdown", ".md .markdown", "markdown", "markdown")
LANGUAGES = (
    Language("Python", ".py .pyi .pyw", "python", "python"),
    Language("JavaScript", ".js .jsx .mjs .cjs", "javascript", "javascript ecmascript"),
    Language("TypeScript", ".ts .mts .cts", "typescript", "typescript ecmascript", "language_typescript"),
    Language("TSX", ".tsx", "typescript", "typescript ecmascript", "language_tsx"),
    Language("Go", ".go", "go", "go"),
    Language("Rust", ".rs", "rust", "rust"),
    C,
    CPP,
    Language("Java", ".java", "java", "java"),
    Language("C#", ".cs", "c_sharp", "c_sharp"),
    Language("Kotlin", ".kt .kts", "kotlin", "kotlin"),
    Language("Swift", ".swift", "swift", "swift"),
    Language("Ruby", ".rb .rake .gemspec", "ruby", "ruby"),
    Language("PHP", ".php", "php", "php", "language_php"),
    Language("Lua", ".lua", "lua", "lua"),
    Language("Bash", ".sh .bash", "bash", "bash"),
    MARKDOWN,
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


def language_of(path: str | os.PathLike[str]) -> Language | None:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def has_definitions(path: str) -> bool:
    """Markdown's headings are only for outlines."""
    return language_of(path) not in (None, MARKDOWN)


def family_of(path: str) -> str:
    """The same for languages whose files use each other's names, as C and C++ do."""
    return language.queries.split()[-1] if (language := language_of(path)) else ""
