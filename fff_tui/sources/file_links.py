"""Finds the file that a path, an import, a template's name or a link under the cursor names."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple
from urllib.parse import unquote

from fff_tui.errors import UserError
from fff_tui.query.places import longest_tail, split_location
from fff_tui.repo import disk
from fff_tui.repo.snapshot import FileSet
from fff_tui.syntax.languages import language_of

REACH = 1000  # characters of the line that are read on each side of the cursor
MAX_READ_BYTES = 4 * disk.MIB
MAX_SHOWN_NAME = 100

URL = r"[a-z][a-z+.-]{1,20}://|mailto:|data:|//\w"
EXTENSION = r"\.[A-Za-z]\w{0,11}\Z"
SCRIPT_SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".json", ".vue", ".svelte")
JVM_SUFFIXES = (".java", ".kt", ".scala", ".groovy")
TYPED_SUFFIXES = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
SYSTEM_HEADER = (
    r"(?:sys|arpa|netinet|bits)/.*|[a-z_]+|(?:std\w+|assert|complex|ctype|dirent|dlfcn|elf|endian|err|errno|error|fcntl"
    r"|features|fenv|float|getopt|glob|grp|inttypes|libgen|limits|locale|malloc|math|memory|netdb|poll|pthread|pwd|regex"
    r"|sched|semaphore|setjmp|signal|strings?|syslog|termios|threads|time|unistd|wchar|wctype|windows)\.h"
)


class LinkedFile(NamedTuple):
    path: str  # a folder's ends with a slash, and the top folder's is `./`
    line: int = 0


class _Reference(NamedTuple):
    name: str  # as written
    match: re.Match[str]
    column: int  # of the cursor


class _Origin:
    """The file that is being read, and the ways to look for another from there."""

    def __init__(self, root: Path, files: FileSet, path: str) -> None:
        self.root, self.files, self.path, self.folder = root, files, path, dirname(path)
        names = path.split("/")
        self.ancestors = ["/".join(names[:depth]) for depth in reversed(range(len(names)))]  # nearest first

    def first(self, folders: Iterable[str], *names: str) -> list[str]:
        """Finds the first of these names in the first folder that has one."""
        paths = (normpath(join(folder, name)) for folder in folders for name in names)
        return next(([path] for path in paths if path in self.files.members), [])

    def as_folder(self, *paths: str) -> list[str]:
        return [f"{path}/" for path in map(normpath, paths) if path in self.files.folders or path == "."][:1]

    def above(self, *inner: str) -> list[str]:
        """Lists these folders of each ancestor."""
        return [join(folder, name) for folder in self.ancestors for name in inner]

    def ending(self, *tails: str, home: str = "") -> list[str]:
        """Finds the other files that end with a tail, after folders in which the regex `home` is found."""
        found = []
        for tail in tails:
            longest, paths = longest_tail(self.files, tail)
            found += [path for path in paths if longest == tail and re.search(home, path.removesuffix(tail))]
        return [path for path in found if path != self.path]

    def nearest(self, paths: list[str]) -> list[str]:
        """Keeps the paths that share the most folders with this file."""
        folders = [f"{folder}/" for folder in self.ancestors]
        shared = {path: sum(map(path.startswith, folders)) for path in paths}
        most = max(shared.values(), default=0)
        return sorted((path for path in shared if shared[path] == most), key=lambda path: (path.count("/"), path))

    def read(self, path: str) -> str:
        try:
            content = disk.read_text(self.root / path, MAX_READ_BYTES) if path in self.files.members else b""
        except disk.NoText:
            return ""
        return content.decode(errors="replace").replace("\r\n", "\n")


def _path(origin: _Origin, reference: _Reference) -> list[str]:
    name = split_location(reference.name.partition("::")[0])[0].partition("#")[0].replace("\\", "/")
    if variable := re.match(r"(?!\$\{?HOME\b).*(?:\$\w+|[})])\"?/", name):  # as in `$(dirname "$0")/lib.sh`
        name = name[variable.end() :]
    name = name.removeprefix(f"{origin.root.as_posix()}/")
    if not re.search(r"\w", name):
        return []
    if name.startswith("/"):  # from the top, from a web site's top, or after `__DIR__ .`
        return origin.first(["", *origin.above("", "public", "static")], name[1:]) or origin.as_folder(name[1:])
    if name.startswith(("./", "../")):  # a script may be run from any folder above it
        homes = origin.ancestors if name.startswith("./") else [origin.folder]
        return origin.first(homes, name) or origin.as_folder(join(origin.folder, name))
    if templates := origin.ending(name, home=r"(?:^|/)(?:templates|jinja2|_includes|views)/$"):
        return origin.nearest(templates)
    if exact := list(dict.fromkeys(origin.first([origin.folder], name) + origin.first([""], name))):
        return [path for path in exact if path != origin.path] or exact
    if "/" in name and (folder := origin.as_folder(join(origin.folder, name), name)):
        return folder
    # `base.html` is not `templates/admin/base.html`, for a template's name starts at `templates/`.
    return origin.nearest(origin.ending(name, home=r"^(?!(?:.*/)?templates/)")) if re.search(EXTENSION, name) else []


def _path_or_dotted_name(origin: _Origin, reference: _Reference) -> list[str]:
    if (found := _path(origin, reference)) or not re.fullmatch(r"\w+(?:[.:]\w+)+", reference.name):
        return found
    names = re.split("[.:]", reference.name)
    for count in range(len(names), 0, -1)[:3]:  # it may end with a class and its method
        if found := _python_module(origin, ".".join(names[:count])):
            # `config.json` is not in `config.py`.
            defined = rf"(?m)^(?:(?:async )?def |class |from .* import (?:.*, )?){''.join(names[count:][:1])}\b"
            is_there = count == len(names) or re.search(rf"{defined}|^{names[count]} *[:=]", origin.read(found[0]))
            return found if is_there else []
    return []


def _link(origin: _Origin, reference: _Reference) -> list[str]:
    name = unquote(re.split("[#?]", reference.name)[0], errors="surrogateescape")
    if not name:
        return [origin.path]
    homes = ["", *origin.ancestors] if name.startswith("/") else [origin.folder]
    name = name.lstrip("/")
    page = name.rstrip("/").removesuffix(".html")  # as a site's generator would call it
    found = origin.first(homes, name) or origin.as_folder(join(homes[0], name))
    return found or origin.first(homes, split_location(name)[0], f"{page}.md", f"{page}.mdx", f"{page}/index.md")


def _sphinx_page(origin: _Origin, reference: _Reference) -> list[str]:
    tops = [*map(dirname, origin.first(origin.ancestors, "conf.py"))] or origin.ancestors
    names = (reference.name.lstrip("/") + suffix for suffix in (".rst", ".md", ".txt", ""))
    return origin.first(tops if reference.name.startswith("/") else [origin.folder], *names)


def _python_module(origin: _Origin, module: str) -> list[str]:
    name = module.lstrip(".")
    path, dots = name.replace(".", "/"), len(module) - len(name)
    forms = [join(path, "__init__.py"), *([f"{path}.py", f"{path}.pyi"] if path else []), join(path, "__init__.pyi")]
    if dots:
        home = join(origin.folder, "../" * (dots - 1))
        return origin.first([home], *forms) or origin.as_folder(join(home, path))
    if (package := name.partition(".")[0]) in sys.stdlib_module_names:
        return []
    # Python does not look inside a package for a top-level name.
    homes = [home for home in origin.above("", "src", "lib") if not (home and origin.first([home], "__init__.py"))]
    if found := [each for home in homes for each in origin.first([home], *forms) if each != origin.path]:
        return found[:1]
    if folder := origin.as_folder(
        *(join(home, path) for home in homes if origin.first([home], f"{package}/__init__.py"))
    ):
        return folder
    # Elsewhere, only a package at the top of another project counts.
    elsewhere = [(each, each.removesuffix(form)) for form in forms[:2] for each in origin.ending(form)]
    return origin.nearest([
        each for each, home in elsewhere
        if origin.first([home], f"{package}/__init__.py") and not origin.first([home], "__init__.py")
        and origin.first([home, re.sub("src/$", "", home)], "pyproject.toml", "setup.py")
    ])  # fmt: skip


def _python_import(origin: _Origin, reference: _Reference) -> list[str]:
    return _python_module(origin, reference.name)


def _python_from(origin: _Origin, reference: _Reference) -> list[str]:
    module, match = reference.name, reference.match
    members = list(re.compile(r"(\w+)(?: as \w+)?").finditer(match.string, *match.span("members")))
    if members and (reference.column >= match.start("members") or not module.strip(".")):
        member = next((each for each in members if reference.column < each.end()), members[-1])[1]
        if found := _python_module(origin, module + member if module.endswith(".") else f"{module}.{member}"):
            return found
    return _python_module(origin, module)


def _script(origin: _Origin, reference: _Reference) -> list[str]:
    name = reference.name.partition("?")[0]
    for path in [join(origin.folder, name)] if name.startswith(".") else _aliased(origin, name):
        stem, suffix = splitext(path := normpath(path))
        typed = [stem + each for each in TYPED_SUFFIXES.get(suffix, ())]
        main = re.findall(r'"main":\s*"([^"]+)"', origin.read(normpath(join(path, "package.json"))))[:1]
        bases = [*([] if name.endswith(("/", ".")) else [path]), *(join(path, each) for each in [*main, "index"])]
        forms = [base + each for base in bases for each in ("", *SCRIPT_SUFFIXES)]
        if not (is_typed := origin.path.endswith(("ts", "tsx"))):
            forms.sort(key=lambda form: form.endswith(("ts", "tsx")))
        if found := origin.first([""], *(typed + forms if is_typed else forms + typed)):
            return found
    return []


def _aliased(origin: _Origin, name: str) -> Iterator[str]:
    """Yields what a specifier that is not relative may stand for: by `tsconfig.json`, by custom, or as a package."""
    for file in origin.first(origin.ancestors, "tsconfig.json", "jsconfig.json"):
        settings = re.sub(r"(?m)^\s*(?://|/\*).*", "", origin.read(file))
        base_url = re.findall(r'"baseUrl":\s*"([^"]*)"', settings)[:1]
        base = join(dirname(file), *base_url)
        paths = "".join(re.findall(r'"paths":\s*\{([^}]*)', settings))
        for alias, star, target in re.findall(r'"([^"*]*)(\*?)":\s*\[\s*"([^"]+)"', paths):
            if name.startswith(alias) if star else name == alias:
                yield join(base, target.replace("*", name.removeprefix(alias)))
        if base_url and "/" in name:
            yield join(base, name)
    if name.startswith(("@/", "~/", "/")):
        yield from (join(home, name.partition("/")[2]) for home in origin.above("src", "", "app"))
    elif package := re.fullmatch(r"((?:@[^/]+/)?([^/]+))/?(.*)", name):  # one of this repository's own
        beside = origin.ending(f"{package[2]}/package.json", home=r"^(?:packages|libs|apps)/")
        for file in origin.first(origin.ancestors, "package.json") + beside:
            if re.findall(r'"name":\s*"([^"]*)"', origin.read(file))[:1] == [package[1]]:
                yield from (join(dirname(file), home, package[3]) for home in ("src", ""))


def _include(origin: _Origin, reference: _Reference) -> list[str]:
    name, is_quoted = reference.name, reference.match[0].endswith('"')
    if is_quoted and (beside := origin.first([origin.folder], name)):
        return beside
    if re.fullmatch(SYSTEM_HEADER, name):
        return []
    homes = origin.above("include", "include/uapi", "", "src") if is_quoted else origin.above("include", "include/uapi")
    if (found := origin.first([*homes, "", "src"], name)) and found != [origin.path]:
        return found
    return origin.nearest(origin.ending(name, home="" if is_quoted or "/" in name else r"(?:^|/)include/$"))


def _rust_children(origin: _Origin, file: str) -> str:
    """Returns the folder that holds the modules which a file declares."""
    folder, name = dirname(file), basename(file)
    is_target = basename(folder) in ("tests", "examples", "benches") and origin.first([folder], "../Cargo.toml")
    is_top = is_target or folder.endswith("src/bin") or origin.first([folder], "Cargo.toml")
    return folder if is_top or name in ("mod.rs", "lib.rs", "main.rs") else file.removesuffix(".rs")


def _rust_child(origin: _Origin, file: str, name: str) -> list[str]:
    moved = re.findall(rf'#\[path = "([^"]+)"\]\s*(?:#.*\s*)*(?:pub\S* )?mod {name};', origin.read(file))
    found = [path for each in moved for path in origin.first([dirname(file)], each)]  # one for each platform
    return found or origin.first([_rust_children(origin, file)], f"{name}.rs", f"{name}/mod.rs")


def _rust_mod(origin: _Origin, reference: _Reference) -> list[str]:
    return _rust_child(origin, origin.path, reference.name)


def _rust_use(origin: _Origin, reference: _Reference) -> list[str]:
    names: list[str] = []
    braces: list[int] = []  # how many names come before each that is open
    for token in re.finditer(r"\bas \w+|\w+|[{},]", reference.name):
        if token[0] in ",}" and reference.match.start("name") + token.start() >= reference.column:
            break
        if token[0] == "{":
            braces.append(len(names))
        elif token[0] in ",}":
            del names[(braces.pop() if token[0] == "}" else braces[-1]) if braces else 0 :]
        elif " " not in token[0]:
            names.append(token[0])
    content, found = origin.read(origin.path), [origin.path]
    above = content.partition(f"\n{reference.match.string}\n")[0]
    blocks = re.findall(r"(?m)^(?:(?:pub\S* )?mod \w+ \{$|\})", above)
    if names[:1] == ["super"] and reference.match.string[0].isspace() and blocks and blocks[-1] != "}":
        names[0] = "self"  # from within `mod tests { … }`
    if names[:1] == ["crate"]:
        found = _rust_crate_root(origin)
    elif names and names[0] not in ("self", "super") and not re.search(rf"\bmod {names[0]};", content):
        package = rf'\[package\][^\[]*?\bname *= *"{names.pop(0).replace("_", "[_-]")}"'
        manifests = [each for each in origin.ending("Cargo.toml") if re.search(package, origin.read(each))]
        found = origin.first(map(dirname, origin.nearest(manifests)), "src/lib.rs")
    for name in names:
        if found and name == "super":
            folder = dirname(dirname(found[0]) if basename(found[0]) == "mod.rs" else found[0])
            found = origin.first([folder], "mod.rs", f"../{basename(folder)}.rs", "lib.rs", "main.rs")
        elif found and name not in ("self", "crate"):
            if not (child := _rust_child(origin, found[0], name)):
                break
            found = child
    return found


def _rust_crate_root(origin: _Origin) -> list[str]:
    if basename(origin.path) != "mod.rs" and _rust_children(origin, origin.path) == origin.folder:
        return [origin.path]
    return origin.first(origin.ancestors, "lib.rs", "main.rs")


def _go_package(origin: _Origin, reference: _Reference) -> list[str]:
    folders = []
    for file in sorted(origin.ending("go.mod"), key=lambda file: dirname(file) not in origin.ancestors):
        module = re.search(r'(?m)^module\s+"?([^\s"]+)', origin.read(file))
        if module and f"{reference.name}/".startswith(f"{module[1]}/"):
            folders.append(join(dirname(file), reference.name[len(module[1]) + 1 :]))
    return origin.as_folder(*folders, *(join(home, reference.name) for home in origin.above("vendor")))


def _jvm_import(origin: _Origin, reference: _Reference) -> list[str]:
    if not (parts := re.match(r"((?:[a-z]\w*\.)+)(\w+|\*)", reference.name)):  # nested classes and members may follow
        return []
    package, name = parts[1].replace(".", "/"), parts[2]
    if name[0].isupper() and (found := origin.ending(*(package + name + suffix for suffix in JVM_SUFFIXES))):
        return origin.nearest(found)
    home = re.compile(rf"(?:^|/)(?:java|kotlin|scala|groovy|src)/{package[:-1]}$")
    folders = {folder for folder in origin.files.folders if folder.endswith(package[:-1]) and home.search(folder)}
    if name == "*" or not folders:
        return origin.nearest([f"{folder}/" for folder in folders])
    # In Kotlin, any file of the package may declare it.
    declaration = rf"(?m)^(?:\w+ )*(?:class|interface|object|typealias|fun|va[lr]) (?:[^(=:\n]*[ .])?{name}\b(?!\.)"
    sources = [path for path in origin.files.paths if path.endswith(".kt") and dirname(path) in folders]
    texts = ((path, origin.read(path)) for path in sources)
    return origin.nearest([path for path, text in texts if name in text and re.search(declaration, text)])


def _ruby_require(origin: _Origin, reference: _Reference) -> list[str]:
    name = reference.name.removesuffix(".rb") + ".rb"
    if "require_relative" in reference.match[0] or name.startswith("."):
        return origin.first([origin.folder], name)
    found = origin.nearest(origin.ending(name, home=r"(?:^|/)lib/$"))
    return found or origin.first(origin.above("test", "spec"), name)


def _php_class(origin: _Origin, reference: _Reference) -> list[str]:
    path = reference.name.replace("\\", "/") + ".php"
    for file in origin.first(origin.ancestors, "composer.json"):
        for prefix, folder in re.findall(r'"([\w\\]+\\)":\s*\[?\s*"([^"]*)"', origin.read(file)):
            rest = path.removeprefix(prefix.replace("\\\\", "/"))
            if rest != path and (found := origin.first([join(dirname(file), folder)], rest)):
                return found
    return origin.nearest(origin.ending(path)) if "/" in path else []


def _lua_module(origin: _Origin, reference: _Reference) -> list[str]:
    path = reference.name.replace(".", "/")
    return origin.nearest(origin.ending(f"{path}.lua", f"{path}/init.lua", home=r"^$|(?:^|/)(?:lua|src|lib)/$"))


def _stylesheet(origin: _Origin, reference: _Reference) -> list[str]:
    name = reference.name
    stems = (name, join(dirname(name), f"_{basename(name)}"), f"{name}/_index", f"{name}/index")
    forms = [stem + suffix for stem in stems for suffix in ("", ".scss", ".sass", ".less", ".css")]
    homes = [origin.folder] if name.startswith(".") else origin.above("", "_sass")
    return [each for home in homes for each in origin.first([home], *forms) if each != origin.path][:1]


class _Rule(NamedTuple):
    files: str  # names of languages, or suffixes; empty for all
    pattern: str  # the cursor may be anywhere in its match; the group `name` is what is looked for
    find: Callable[[_Origin, _Reference], list[str]]
    is_guess: bool = False  # what it matches is often no reference


QUOTED = r"""['"](?P<name>[^'"]+)['"]"""
# Its text may have begun on the line above, and may hold an image.
INLINE_LINK = r"(?:\[|^)(?:[^\[\]]|\[[^\]]*\])*+\]\( *(?P<name><[^>]+>|(?:[^\s()]|\([^\s()]*\))++)[^)]*\)"
SCRIPTS = "JavaScript TypeScript TSX .vue .svelte .astro .mdx"
PAGES = "Markdown .mdx"
# Where matches overlap, the earlier rule has the say.
RULES = (
    _Rule("Python .rst Markdown", r"\bfrom (?P<name>[\w.]+) import\b[ (]*(?P<members>[\w, ]*)", _python_from),
    _Rule("Python", r"(?:^\s*import |(?<=,) *)(?P<name>[\w.]+)(?: as \w+)?", _python_import),
    _Rule(SCRIPTS, rf"(?:\b(?:import|export)\b[^'\";]*)?\b(?:from|import|require|mock|module)[ (]*{QUOTED}", _script),
    _Rule("C C++ .m .mm .S .dts .dtsi", r'#\s*(?:include|import)\s*[<"](?P<name>[^>"]+)[>"]', _include),
    _Rule("Rust", r"(?:\bpub\S* )?\bmod (?:r#)?(?P<name>\w+);", _rust_mod),
    _Rule("Rust", r"^\s*(?:pub\S* )?use (?P<name>[\w:{}, *]+);?", _rust_use),
    _Rule("Rust", r"\b(?P<name>(?:crate|super)(?:::\w+)+)", _rust_use),
    _Rule("Go", r'^\s*(?:import )?(?:(?!return )[\w.]+ )?"(?P<name>[\w./~-]+)"(?=\s*(?://|$))', _go_package),
    _Rule("Java Kotlin .scala .groovy", r"^\s*import (?:static )?(?P<name>[\w.*]+).*", _jvm_import),
    _Rule("Ruby", rf"\b(?:require(?:_relative)?[ (]*|autoload[ (]*:\w+, *){QUOTED}", _ruby_require),
    _Rule("PHP", r"^use \\?(?P<name>\w[\w\\]*).*", _php_class),
    _Rule("Lua", rf"\brequire[ (,]*{QUOTED}", _lua_module),
    _Rule("Bash", r"""(?<!\S)(?:source|\.) +["']?(?P<name>(?:\$\(.*\)"?|[^\s"';]|"(?=/))+)["']?""", _path),
    _Rule(".css .scss .sass .less .vue .svelte", rf"@(?:import|use|forward) +(?:url\()?{QUOTED}", _stylesheet),
    _Rule(".scss .sass", rf"""(?<=['"]), *{QUOTED}""", _stylesheet, is_guess=True),  # the rest of a list
    _Rule("", r":doc:`(?:[^`<]*<)?(?P<name>[^`<>]+)>?`", _sphinx_page),
    _Rule(".rst", r"^ +(?P<name>[\w/-]+)$", _sphinx_page, is_guess=True),  # in a table of contents
    _Rule(PAGES, INLINE_LINK, _link),
    _Rule(PAGES, r"^ *\[[^\]^]+\]: +(?P<name>\S+)", _link),
    _Rule("", rf"\{{%-? *(?:extends|include|import|from) +{QUOTED}", _path),
    _Rule("", r"""(?P<name>\b[a-z][a-z+]{1,20}://[^\s"'<>`)]*[^\s"'<>`).,;])""", _path),
    _Rule("", r"""(["'`])(?P<name>[^\s"'`]+)\1""", _path_or_dotted_name, is_guess=True),
    _Rule("", r"""(["'`])(?P<name>[\w./][\w./ -]+\.\w+)\1""", _path, is_guess=True),  # with spaces
    _Rule("", r"(?P<name>(?:\$\{\w+\}|[\w./~$@+-])*[\w/](?::\d+|#L\d+)?)", _path, is_guess=True),
)


def linked_files(root: Path, files: FileSet, origin: str, text: str, column: int) -> list[LinkedFile]:
    """Lists the files that the reference at a column of a line of `origin` may name, best first.

    Away from any, it takes the next reference on the line, or else the one before. Raises `UserError` for none.
    """
    start = max(0, min(column, len(text)) - REACH)
    text, column = text[start : column + REACH].rstrip("\r\n").replace("\ufeff", " "), column - start
    here, missed = _Origin(root, files, origin), ""
    for rule, reference in _references(root / origin, text, column):
        name, is_under_cursor = reference.name, reference.match.start() <= column < reference.match.end()
        if re.match(URL, name):
            if rule.is_guess and not is_under_cursor and name.startswith("//"):  # a comment
                continue
            raise UserError(f"{_shortened(name)} is outside this repository.")
        is_path_like = bool(re.search(r"/\w|\w\.[A-Za-z]", name))
        if rule.is_guess and not (is_under_cursor or is_path_like or rule.find is _sphinx_page):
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


def _references(file: Path, text: str, column: int) -> list[tuple[_Rule, _Reference]]:
    """Lists what may be a reference: under the cursor, then after it, then before it."""
    language = language_of(file)
    kinds = {file.suffix, language.name if language else ""}
    found: list[tuple[_Rule, _Reference]] = []
    is_taken = bytearray(len(text))
    for rule in RULES:
        if rule.files and kinds.isdisjoint(rule.files.split()):
            continue
        if rule.find is _python_import and not text.lstrip().startswith("import "):
            continue
        for match in re.finditer(rule.pattern, text):
            if not any(is_taken[match.start("name") : match.end("name")]):
                found.append((rule, _Reference(match["name"].strip("<>"), match, column)))
                if not rule.is_guess or re.search(EXTENSION, match["name"]):
                    is_taken[match.start() : match.end()] = b"\1" * len(match[0])

    def distance(match: re.Match[str]) -> tuple[bool, int]:
        return (True, column - match.end()) if match.end() <= column else (False, max(0, match.start() - column))

    return sorted(found, key=lambda each: distance(each[1].match))


def _line_in(origin: _Origin, path: str, name: str) -> int:
    """Returns the line that a reference ends with, as a number or as a heading's anchor."""
    anchor = unquote(name.partition("#")[2]).lower()
    if (line := split_location(name)[1]) or not anchor or not path.endswith((".md", ".markdown", ".mdx")):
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
