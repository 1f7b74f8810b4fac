"""Finds the file that a path, an import, a template's name or a link under the cursor names."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from fff_tui.errors import UserError
from fff_tui.query.places import split_location
from fff_tui.repo.snapshot import FileSet
from fff_tui.resolve.modules import Origin
from fff_tui.sources import link_targets as find
from fff_tui.sources.link_targets import EXTENSION, Reference
from fff_tui.syntax.languages import language_of

REACH = 1000  # characters of the line that are read on each side of the cursor
MAX_SHOWN_NAME = 100
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")

URL = r"[a-z][a-z+.-]{1,20}://|mailto:|data:|//\w"


class LinkedFile(NamedTuple):
    path: str  # a folder's ends with a slash, and the top folder's is `./`
    line: int = 0


class _Rule(NamedTuple):
    files: str  # names of languages, or suffixes; empty for all
    pattern: str  # the cursor may be anywhere in its match; the group `name` is what is looked for
    find: Callable[[Origin, Reference], list[str]]
    is_guess: bool = False  # what it matches is often no reference


QUOTED = r"""['"](?P<name>[^'"]+)['"]"""
# Its text may have begun on the line above, and may hold an image.
INLINE_LINK = r"(?:\[|^)(?:[^\[\]]|\[[^\]]*\])*+\]\( *(?P<name><[^>]+>|(?:[^\s()]|\([^\s()]*\))++)[^)]*\)"
SCRIPTS = "JavaScript TypeScript TSX .vue .svelte .astro .mdx"
PAGES = "Markdown .mdx"
# Where matches overlap, the earlier rule has the say.
RULES = (
    _Rule("Python .rst Markdown", r"\bfrom (?P<name>[\w.]+) import\b[ (]*(?P<members>[\w, ]*)", find.by_python_from),
    _Rule("Python", r"(?:^\s*import |(?<=,) *)(?P<name>[\w.]+)(?: as \w+)?", find.by_python_import),
    _Rule(
        SCRIPTS,
        rf"(?:\b(?:import|export)\b[^'\";]*)?\b(?:from|import|require|mock|module)[ (]*{QUOTED}",
        find.by_script,
    ),
    _Rule("C C++ .m .mm .S .dts .dtsi", r'#\s*(?:include|import)\s*[<"](?P<name>[^>"]+)[>"]', find.by_include),
    _Rule("Rust", r"(?:\bpub\S* )?\bmod (?:r#)?(?P<name>\w+);", find.by_rust_mod),
    _Rule("Rust", r"^\s*(?:pub\S* )?use (?P<name>[\w:{}, *]+);?", find.by_rust_use),
    _Rule("Rust", r"\b(?P<name>(?:crate|super)(?:::\w+)+)", find.by_rust_use),
    _Rule("Go", r'^\s*(?:import )?(?:(?!return )[\w.]+ )?"(?P<name>[\w./~-]+)"(?=\s*(?://|$))', find.by_go_package),
    _Rule("Java Kotlin .scala .groovy", r"^\s*import (?:static )?(?P<name>[\w.*]+).*", find.by_jvm_import),
    _Rule("Ruby", rf"\b(?:require(?:_relative)?[ (]*|autoload[ (]*:\w+, *){QUOTED}", find.by_ruby_require),
    _Rule("PHP", r"^use \\?(?P<name>\w[\w\\]*).*", find.by_php_class),
    _Rule("Lua", rf"\brequire[ (,]*{QUOTED}", find.by_lua_module),
    _Rule("Bash", r"""(?<!\S)(?:source|\.) +["']?(?P<name>(?:\$\(.*\)"?|[^\s"';]|"(?=/))+)["']?""", find.by_path),
    _Rule(".css .scss .sass .less .vue .svelte", rf"@(?:import|use|forward) +(?:url\()?{QUOTED}", find.by_stylesheet),
    _Rule(".scss .sass", rf"""(?<=['"]), *{QUOTED}""", find.by_stylesheet, is_guess=True),  # the rest of a list
    _Rule("", r":doc:`(?:[^`<]*<)?(?P<name>[^`<>]+)>?`", find.by_sphinx_page),
    _Rule(".rst", r"^ +(?P<name>[\w/-]+)$", find.by_sphinx_page, is_guess=True),  # in a table of contents
    _Rule(PAGES, INLINE_LINK, find.by_link),
    _Rule(PAGES, r"^ *\[[^\]^]+\]: +(?P<name>\S+)", find.by_link),
    _Rule("", rf"\{{%-? *(?:extends|include|import|from) +{QUOTED}", find.by_path),
    _Rule("", r"""(?P<name>\b[a-z][a-z+]{1,20}://[^\s"'<>`)]*[^\s"'<>`).,;])""", find.by_path),
    _Rule("", r"""(["'`])(?P<name>[^\s"'`]+)\1""", find.by_path_or_dotted_name, is_guess=True),
    _Rule("", r"""(["'`])(?P<name>[\w./][\w./ -]+\.\w+)\1""", find.by_path, is_guess=True),  # with spaces
    _Rule("", r"(?P<name>(?:\$\{\w+\}|[\w./~$@+-])*[\w/](?::\d+|#L\d+)?)", find.by_path, is_guess=True),
)


def linked_files(root: Path, files: FileSet, origin: str, text: str, column: int) -> list[LinkedFile]:
    """Lists the files that the reference at a column of a line of `origin` may name, best first.

    Away from any, it takes the next reference on the line, or else the one before. Raises `UserError` for none.
    """
    start = max(0, min(column, len(text)) - REACH)
    text, column = text[start : column + REACH].rstrip("\r\n").replace("\ufeff", " "), column - start
    here, missed = Origin(root, files, origin), ""
    if origin.endswith(MARKDOWN_SUFFIXES) and (target := _target_of_label(here, text, column)):
        text, column = f"[]({target})", 0
    for rule, reference in _references(root / origin, text, column):
        name, is_under_cursor = reference.name, reference.match.start() <= column < reference.match.end()
        if re.match(URL, name):
            if rule.is_guess and not is_under_cursor and name.startswith("//"):  # a comment
                continue
            raise UserError(f"{_shortened(name)} is outside this repository.")
        is_path_like = bool(re.search(r"/\w|\w\.[A-Za-z]", name))
        if rule.is_guess and not (is_under_cursor or is_path_like or rule.find is find.by_sphinx_page):
            continue
        if paths := rule.find(here, reference):
            return [LinkedFile(path, _line_in(here, path, name)) for path in paths]
        is_file_name = re.search(EXTENSION, split_location(name)[0]) and ("/" in name or name != reference.match[0])
        if not rule.is_guess or (is_under_cursor and is_file_name):
            missed = name
            break
        missed = missed or (name if is_path_like else "")
    if missed:
        raise UserError(f"{_shortened(missed)} is not a file of this repository.")
    raise UserError("This line names no file.")


def _references(file: Path, text: str, column: int) -> list[tuple[_Rule, Reference]]:
    """Lists what may be a reference: under the cursor, then after it, then before it."""
    language = language_of(file)
    kinds = {file.suffix, language.name if language else ""}
    found: list[tuple[_Rule, Reference]] = []
    is_taken = bytearray(len(text))
    for rule in RULES:
        if rule.files and kinds.isdisjoint(rule.files.split()):
            continue
        if rule.find is find.by_python_import and not text.lstrip().startswith("import "):
            continue
        for match in re.finditer(rule.pattern, text):
            if not any(is_taken[match.start("name") : match.end("name")]):
                found.append((rule, Reference(match["name"].strip("<>"), match, column)))
                if not rule.is_guess or re.search(EXTENSION, match["name"]):
                    is_taken[match.start() : match.end()] = b"\1" * len(match[0])

    def distance(match: re.Match[str]) -> tuple[bool, int]:
        return (True, column - match.end()) if match.end() <= column else (False, max(0, match.start() - column))

    return sorted(found, key=lambda each: distance(each[1].match))


def _target_of_label(origin: Origin, text: str, column: int) -> str:
    """Reads `[text][label]` or `[label]`, if it is the next link on the line, by its definition in the file."""
    link = next(
        (each for each in re.finditer(r"(?:\[[^\[\]]*\])?\[([^\[\]]+)\](?:\[\])?", text) if each.end() > column), None
    )
    if not link or text.startswith(("(", ":"), link.end()):
        return ""
    definition = re.search(rf"(?im)^ *\[{re.escape(link[1])}\]: +(\S+)", origin.read(origin.path))
    return definition[1] if definition else ""


def _line_in(origin: Origin, path: str, name: str) -> int:
    """Returns the line that a reference ends with, as a number or as a heading's anchor."""
    anchor = unquote(name.partition("#")[2]).lower()
    if (line := split_location(name)[1]) or not anchor or not path.endswith(MARKDOWN_SUFFIXES):
        return line
    lines, fence, seen = origin.read(path).split("\n"), "", Counter[str]()
    for number, (text, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        text = text[:REACH].strip().lower()
        if fence:
            fence = "" if text.startswith(fence) and not re.search(r"\w", text) else fence
        elif opening := re.match(r"(?:[-*+] +|\d+\. +)?(`{3,}(?!.*`)|~{3,})", text):  # also as a list's item
            fence = opening[1]
        elif anchor in text and anchor in re.findall(r"""(?:\b(?:id|name)=["']|\{ ?#)([^"' }]+)""", text):
            return number
        elif re.match(r"#{1,6}\s", text) or (text and re.fullmatch(r"(?:=+|-+) *", below)):
            title = re.sub(r"^#+\s+|\s+#+$|\]\([^)]*\)|\]\[[^\]]*\]|</?\w+[^>`]*>(?!`)", "", text)
            slug = re.sub(r"[^\w -]", "", title).replace(" ", "-")  # as GitHub makes it, which numbers repeats
            if anchor == (f"{slug}-{seen[slug]}" if seen[slug] else slug):
                return number
            seen[slug] += 1
    return 0


def _shortened(name: str) -> str:
    return name if len(name) <= MAX_SHOWN_NAME else name[: MAX_SHOWN_NAME - 1] + "…"
