"""The languages that have a parser. Adding one takes a record in `LANGUAGES` and a file in `queries`."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import disk
from fff_tui.text import Span

MAX_PARSED_BYTES = 2 * disk.MIB
MAX_DATA_BYTES = disk.MIB  # for a file that has only keys or selectors, which take more memory than code
FIRST_LINE_BYTES = 256
SHEBANG_PROGRAM = re.compile(rb"(?:[\s/!]|-S)([a-z-]+)(?:[\d.]+t?)?(?!\S)")  # as in `#!/usr/bin/env -S python3.12 -u`
PLAIN_NAME = r"(?<![\w\\])[^\W\d]\w*"  # the backslash leaves out the `n` of `\n`
HYPHENATED_NAME = PLAIN_NAME + r"(?:-+\w+)*"
ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"  # parentheses, up to four deep
CONDITIONAL_DIRECTIVE = (
    rb'\n[ \t]*+(#[ \t]*(?:if|elif|else|elseif|endif|region|endregion|pragma|nullable)\b(?!.*(?:\*/|";)).*)'
)


class Language(NamedTuple):
    """All that is known of one language. A list of words is one string, with spaces between them."""

    name: str
    files: str  # suffixes and whole names
    grammar: str = ""  # `module:function`. It is named and not imported, since only the worker may load native parsers
    queries: str = ""  # the files `queries/<name>.scm`; an earlier one's reading of a name wins
    programs: str = ""  # those that a `#!` line may name, without their versions

    # What its files hold.
    has_definitions: bool = True
    has_keys: bool = False  # or selectors
    is_markup: bool = False  # its definitions are in `<script>` blocks; see scripts.py
    has_docstrings: bool = False

    # Names. Words that often name something, such as `type`, `match` or `get`, do not count as keywords.
    keywords: str = ""
    name_pattern: str = PLAIN_NAME
    name_edges: tuple[str, str] | None = None  # regexes for a name's start and end, where a word's edge is not enough
    has_implicit_this: bool = False  # a bare name can mean a member of the enclosing class

    # Ways round what the grammar cannot read.
    blanked: tuple[bytes, ...] = ()  # regexes whose first group is replaced by spaces before the parse
    has_preprocessor: bool = False  # see c_family.py
    has_items_in_macros: bool = False  # see rust_macros.py
    is_slow_on_comment_runs: bool = False

    # For parsing a faulty file statement by statement.
    indent: bytes = rb"[ \t]*"  # a regex
    unfinished_line: bytes = b""  # a regex for a whole line that the next one always continues
    outdented_line: bytes = b""  # a regex for the start of a line that may stand further left than its block
    ignores_indent_in_brackets: bool = False
    needs_newline_before_brace: bool = False  # after a class's last member

    @property
    def is_code(self) -> bool:
        """Whether it is a programming language, unlike a page, a style sheet, a Makefile or data."""
        return self.has_definitions and bool(self.grammar) and self is not HTML

    @property
    def max_bytes(self) -> int:
        return MAX_DATA_BYTES if self.has_keys and not self.has_definitions else MAX_PARSED_BYTES


COMMON_KEYWORDS = "if else for while return break continue true false"
JAVA_AND_C_SHARP_KEYWORDS = (
    f"{COMMON_KEYWORDS} abstract byte case catch char class default do double enum finally float int interface long "
    "new null private protected public short static switch this throw try var void volatile"
)

PYTHON = Language(
    name="Python",
    has_docstrings=True,
    files=".py .pyi .pyw SConstruct SConscript wscript",
    grammar="tree_sitter_python:language",
    queries="python",
    programs="python pypy platform-python uv",
    keywords="if else for while return break continue True False None and as assert async await class cls def del "
    "elif except finally from global import in is lambda nonlocal not or pass raise self try with yield",
    is_slow_on_comment_runs=True,
    ignores_indent_in_brackets=True,
)
JAVASCRIPT = Language(
    name="JavaScript",
    files=".js .jsx .mjs .cjs Jakefile",
    grammar="tree_sitter_javascript:language",
    queries="javascript ecmascript",
    programs="node nodejs zx",
    keywords=f"{COMMON_KEYWORDS} as async await case catch class const default do export extends finally from "
    "function import in instanceof let new null of static super switch this throw try typeof undefined var void yield",
    name_pattern=r"(?<![\w\\$])(?:[^\W\d]|\$(?!\{)|#(?=[^\W\d]))[\w$]*",
    name_edges=(r"(?<!\$)", r"(?!\$(?!\{))"),  # `$el` is not `el`
)
TYPESCRIPT = JAVASCRIPT._replace(
    name="TypeScript",
    files=".ts .mts .cts",
    grammar="tree_sitter_typescript:language_typescript",
    queries="typescript ecmascript",
    programs="deno bun ts-node tsx",
    keywords=f"{JAVASCRIPT.keywords} abstract any boolean declare enum implements interface keyof namespace never "
    "number private protected public readonly satisfies string unknown",
    blanked=(rb"[<,]\s*+((?:in out|in|out) )[A-Z]\w*+(?=[,>]| =| extends)",),  # the grammar does not know variance
)
TSX = TYPESCRIPT._replace(name="TSX", files=".tsx", grammar="tree_sitter_typescript:language_tsx", programs="")
GO = Language(
    name="Go",
    files=".go",
    grammar="tree_sitter_go:language",
    queries="go",
    keywords="if else for return break continue true false bool byte case chan const default defer fallthrough func "
    "go goto import int interface map nil package range select string struct switch type var",
)
RUST = Language(
    name="Rust",
    files=".rs",
    grammar="tree_sitter_rust:language",
    queries="rust",
    programs="rust-script cargo",
    keywords=f"{COMMON_KEYWORDS} as async await bool const crate dyn enum extern fn impl in let loop match mod move "
    "mut pub ref self Self static str struct super trait type u8 u16 u32 u64 usize i32 i64 unsafe use where",
    has_items_in_macros=True,
)
C = Language(
    name="C",
    files=".c .h",  # a header's content can still show it to be C++
    grammar="tree_sitter_c:language",
    queries="c",
    keywords=f"{COMMON_KEYWORDS} case char const default define do double elif endif enum extern float goto ifdef "
    "ifndef include inline int long pragma register short signed sizeof static struct switch typedef undef union "
    "unsigned void volatile bool NULL auto class constexpr explicit friend namespace noexcept nullptr operator "
    "override private protected public template this typename using virtual",
    has_preprocessor=True,
    unfinished_line=rb"[\w\s*&<>,:]*[\w*&>]\s*",  # a return type
)
CPP = C._replace(
    name="C++",
    files=".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tcc .tpp .cu .cuh .cppm .ccm .cxxm .c++m .ixx .mpp",
    grammar="tree_sitter_cpp:language",
    queries="cpp c",
    keywords=f"{C.keywords} catch delete new throw try",
    has_implicit_this=True,
)
JAVA = Language(
    name="Java",
    files=".java",
    grammar="tree_sitter_java:language",
    queries="java",
    programs="java",
    keywords=f"{JAVA_AND_C_SHARP_KEYWORDS} assert boolean extends final implements import instanceof package super "
    "synchronized throws",
    has_implicit_this=True,
)
C_SHARP = Language(
    name="C#",
    files=".cs",
    grammar="tree_sitter_c_sharp:language",
    queries="c_sharp",
    keywords=f"{JAVA_AND_C_SHARP_KEYWORDS} as async await base bool const foreach get in internal is namespace object "
    "out override partial readonly ref sealed set string struct typeof using virtual",
    has_implicit_this=True,
    blanked=(CONDITIONAL_DIRECTIVE,),  # the grammar drops an `#else` branch
)
KOTLIN = Language(
    name="Kotlin",
    files=".kt .kts",
    grammar="tree_sitter_kotlin:language",
    queries="kotlin",
    programs="kotlin",
    keywords=f"{COMMON_KEYWORDS} abstract as by catch class companion const do enum finally fun import in interface "
    "internal is null object override package private protected public super suspend this throw try val var when",
    has_implicit_this=True,
    blanked=(
        # With an annotation, a declaration can read as an expression.
        rb"\n[ \t]*+((?:@[\w.:]++(?:%b)?[ \t]*+)++)" % ARGUMENTS,
        # The grammar does not know context parameters.
        rb"\n[ \t]*+(context\([^()\n]*\))[ \t]++(?:[a-z]++ )*(?:fun|va[lr]|class) ",
        # A primary constructor must start on the line of its class's name.
        rb"class \w++(?:<.*>)?((?:\s++|//.*+|/\*(?s:.*?)\*/)++)(?:[a-z]++ )*constructor\b",
        # After `class A : B by b`, the body would read as a lambda.
        rb"\n(?=.* by )(?:.*\b(?:class|object)\b.*|[ \t]*+(?:\) ?:.*|(?!.*\bva[lr] )[\w.<>, ]+))"
        rb"( by [\w.<>]++(?:\(.*\))?) \{",
    ),
    needs_newline_before_brace=True,
)
SWIFT = Language(
    name="Swift",
    files=".swift",
    grammar="tree_sitter_swift:language",
    queries="swift",
    programs="swift",
    keywords=f"{COMMON_KEYWORDS} as async await case catch class default defer do enum extension fileprivate func "
    "guard import in internal is let nil override private protocol public self Self static struct super switch throw "
    "throws try var where",
    has_implicit_this=True,
    blanked=(CONDITIONAL_DIRECTIVE,),  # the grammar knows them only between statements
)
RUBY = Language(
    name="Ruby",
    files=".rb .rake .gemspec .ru .podspec .thor .jbuilder .irbrc .pryrc Rakefile rakefile Gemfile Gemfile.local "
    "Guardfile Capfile Thorfile Vagrantfile Podfile Fastfile Brewfile Dangerfile Berksfile Appraisals",
    grammar="tree_sitter_ruby:language",
    queries="ruby",
    programs="ruby jruby",
    keywords="if else for while return break true false and begin case class def do elsif end ensure in module nil "
    "not or rescue self super then unless until when yield",
    name_pattern=PLAIN_NAME + r"(?:[?!](?!=))?",
    name_edges=("", r"(?![?!](?!=[^>]))"),  # `save!` is not `save`
    has_implicit_this=True,
    outdented_line=rb'(?:private|protected|public)\s*$|"',
)
PHP = Language(
    name="PHP",
    files=".php .phtml",
    grammar="tree_sitter_php:language_php",
    queries="php",
    programs="php",
    keywords=f"{COMMON_KEYWORDS} abstract as case catch class const do echo elseif extends final finally fn foreach "
    "function implements instanceof interface namespace new null private protected public self static switch this "
    "throw trait try use",
    name_pattern=r"\b[^\W\d]\w*",
)
LUA = Language(
    name="Lua",
    files=".lua",
    grammar="tree_sitter_lua:language",
    queries="lua",
    programs="lua luajit",
    keywords="if else for while return break true false and do elseif end function goto in local nil not or repeat "
    "self then until",
)
BASH = Language(
    name="Bash",
    files=".sh .bash .ksh .zsh .bats .bash_functions .bashrc .bash_profile .bash_aliases .bash_login .bash_logout "
    ".profile .zshrc .zshenv .zprofile .envrc bashrc PKGBUILD APKBUILD",
    grammar="tree_sitter_bash:language",
    queries="bash",
    programs="sh bash bats dash ash ksh zsh",
    keywords=f"{COMMON_KEYWORDS} case declare do done elif esac export fi function in local readonly then until",
    name_pattern=rf"(?<=[$\{{]){PLAIN_NAME}|(?<!-){PLAIN_NAME}(?:(?:-|::)\w+)*",
)
VUE = TYPESCRIPT._replace(name="Vue", files=".vue", programs="", is_markup=True)
SVELTE = VUE._replace(name="Svelte", files=".svelte")
HTML = JAVASCRIPT._replace(name="HTML", files=".html .htm", programs="", is_markup=True)
MARKDOWN = Language(
    name="Markdown",
    files=".md .markdown",
    grammar="tree_sitter_markdown:language",
    queries="markdown",
    has_definitions=False,
)
JSON = Language(
    name="JSON",
    files=".json .jsonc",
    grammar="tree_sitter_json:language",
    queries="json",
    has_definitions=False,
    has_keys=True,
)
TOML = JSON._replace(name="TOML", files=".toml Pipfile", grammar="tree_sitter_toml:language", queries="toml")
YAML = JSON._replace(
    name="YAML",
    files=".yaml .yml",
    grammar="tree_sitter_yaml:language",
    queries="yaml",
    blanked=(rb"(\{\{[^{}\n]*+\}\}|\{%[^{}\n]*+\})",),  # the templates of Helm and Jinja
    indent=rb"(?: |- )*",  # a list may start in the column of its key
)
# These have no grammar, but readers of their own: stylesheets.py and makefiles.py.
CSS = Language(name="CSS", files=".css", has_definitions=False, has_keys=True)
SCSS = Language(name="SCSS", files=".scss", has_keys=True, name_pattern=rf"\$?{HYPHENATED_NAME}")
MAKE = Language(
    name="Make",
    files=".mk .mak .make Makefile makefile GNUmakefile Kbuild",
    programs="make",
    keywords="define else endef endif export ifdef ifeq ifndef ifneq include override",
    name_pattern=HYPHENATED_NAME,
)
LANGUAGES = (
    PYTHON, JAVASCRIPT, TYPESCRIPT, TSX, GO, RUST, C, CPP, JAVA, C_SHARP, KOTLIN, SWIFT, RUBY, PHP, LUA, BASH, VUE,
    SVELTE, HTML, MARKDOWN, JSON, TOML, YAML, CSS, SCSS, MAKE,
)  # fmt: skip
_BY_FILE = {file: language for language in LANGUAGES for file in language.files.split()}
_BY_PROGRAM = {program.encode(): language for language in LANGUAGES for program in language.programs.split()}


def language_of(file: str | os.PathLike[str]) -> Language | None:
    """Tells a file's language by its name or, if the path is absolute and so can be opened, by its first line."""
    name = os.path.basename(file)
    language = _BY_FILE.get(os.path.splitext(name)[1].lower()) or _BY_FILE.get(name)
    if not language and name.startswith("Makefile.") and name != "Makefile.PL":  # that one is Perl
        return MAKE
    if language or not os.path.isabs(file):
        return language
    line = disk.raw_bytes(file, FIRST_LINE_BYTES).removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]
    if line.startswith(b"#!"):
        programs = SHEBANG_PROGRAM.findall(line)
        return next((_BY_PROGRAM[program] for program in programs if program in _BY_PROGRAM), None)
    return PHP if line.startswith(b"<?php") else None


def has_definitions(file: str | os.PathLike[str]) -> bool:
    """Whether a search for definitions reads this file. Headings, keys and selectors do not count."""
    return bool((language := language_of(file)) and language.has_definitions)


def is_code(file: str | os.PathLike[str]) -> bool:
    return bool((language := language_of(file)) and language.is_code)


def has_keys(path: str) -> bool:
    return bool((language := language_of(path)) and language.has_keys)


def with_definitions(root: Path, paths: Iterable[str]) -> Iterator[str]:
    return (path for path in paths if has_definitions(f"{root}/{path}"))


def family_of(language: Language | None) -> str:
    """Returns the same word for languages whose files use each other's names, as C and C++ do."""
    return (language.queries or language.name).split()[-1] if language else ""


def names_in(line: str, file: str) -> list[Span]:
    """Finds the names in one line that are worth following, without a parser."""
    language = language_of(file)
    keywords = language.keywords.split() if language else []
    spans = []
    for match in re.finditer(language.name_pattern if language else PLAIN_NAME, line):
        is_member = line.endswith(".", 0, match.start())  # as in `promise.catch`
        if match[0].strip("_") and (is_member or match[0] not in keywords):
            spans.append(match.span())
    return spans
