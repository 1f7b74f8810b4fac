"""The languages that have a parser. Adding one takes a line here and a file in `queries`."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import disk


class Language(NamedTuple):
    name: str
    files: str  # suffixes and whole names
    grammar: str  # the module `tree_sitter_<grammar>`
    queries: str  # the files `queries/<name>.scm`; an earlier one's reading of a name wins
    entry: str = "language"  # the module's function that returns the grammar
    programs: str = ""  # those that a `#!` line may name, without their versions


CPP_FILES = ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tcc .tpp .cu .cuh .cppm .ccm .cxxm .c++m .ixx .mpp"
PYTHON_FILES = ".py .pyi .pyw SConstruct SConscript wscript"
RUBY_FILES = (
    ".rb .rake .gemspec .ru .podspec .thor .jbuilder .irbrc .pryrc Rakefile rakefile Gemfile Gemfile.local "
    "Guardfile Capfile Thorfile Vagrantfile Podfile Fastfile Brewfile Dangerfile Berksfile Appraisals"
)
BASH_FILES = (
    ".sh .bash .ksh .zsh .bats .bash_functions .bashrc .bash_profile .bash_aliases .bash_login .bash_logout "
    ".profile .zshrc .zshenv .zprofile .envrc bashrc PKGBUILD APKBUILD"
)

C = Language("C", ".c .h", "c", "c")  # a header's content can still show it to be C++
CPP = Language("C++", CPP_FILES, "cpp", "cpp c")
PYTHON = Language("Python", PYTHON_FILES, "python", "python", programs="python pypy platform-python uv")
RUST = Language("Rust", ".rs", "rust", "rust", programs="rust-script cargo")
KOTLIN = Language("Kotlin", ".kt .kts", "kotlin", "kotlin", programs="kotlin")
PHP = Language("PHP", ".php .phtml", "php", "php", "language_php", "php")
MARKDOWN = Language("Markdown", ".md .markdown", "markdown", "markdown")
LANGUAGES = (
    PYTHON,
    Language(
        "JavaScript", ".js .jsx .mjs .cjs Jakefile", "javascript", "javascript ecmascript", programs="node nodejs zx"
    ),
    Language(
        "TypeScript",
        ".ts .mts .cts",
        "typescript",
        "typescript ecmascript",
        "language_typescript",
        "deno bun ts-node tsx",
    ),
    Language("TSX", ".tsx", "typescript", "typescript ecmascript", "language_tsx"),
    Language("Go", ".go", "go", "go"),
    RUST,
    C,
    CPP,
    Language("Java", ".java", "java", "java", programs="java"),
    Language("C#", ".cs", "c_sharp", "c_sharp"),
    KOTLIN,
    Language("Swift", ".swift", "swift", "swift", programs="swift"),
    Language("Ruby", RUBY_FILES, "ruby", "ruby", programs="ruby jruby"),
    PHP,
    Language("Lua", ".lua", "lua", "lua", programs="lua luajit"),
    Language("Bash", BASH_FILES, "bash", "bash", programs="sh bash bats dash ash ksh zsh"),
    MARKDOWN,
)
_BY_FILE = {file: language for language in LANGUAGES for file in language.files.split()}
_BY_PROGRAM = {program.encode(): language for language in LANGUAGES for program in language.programs.split()}
PROGRAM = re.compile(rb"(?:[\s/!]|-S)([a-z-]+)(?:[\d.]+t?)?(?!\S)")  # as in `#!/usr/bin/env -S python3.12 -u`
FIRST_LINE_BYTES = 256


def language_of(file: str | os.PathLike[str]) -> Language | None:
    """Tells a file's language by its name or, if the path is absolute and so can be opened, by its first line."""
    name = os.path.basename(file)
    language = _BY_FILE.get(os.path.splitext(name)[1].lower()) or _BY_FILE.get(name)
    if language or not os.path.isabs(file):
        return language
    line = disk.raw_bytes(file, FIRST_LINE_BYTES).removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]
    if line.startswith(b"#!"):
        return next((_BY_PROGRAM[program] for program in PROGRAM.findall(line) if program in _BY_PROGRAM), None)
    return PHP if line.startswith(b"<?php") else None


def has_definitions(file: str | os.PathLike[str]) -> bool:
    """Markdown's headings are only for outlines."""
    return language_of(file) not in (None, MARKDOWN)


def with_definitions(root: Path, paths: Iterable[str]) -> Iterator[str]:
    return (path for path in paths if has_definitions(f"{root}/{path}"))


def family_of(language: Language | None) -> str:
    """The same for languages whose files use each other's names, as C and C++ do."""
    return language.queries.split()[-1] if language else ""
