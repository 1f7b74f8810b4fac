"""Where each language keeps its modules. The functions list paths from the root, best first."""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from posixpath import basename, dirname, join, normpath, splitext
from typing import Any

from fff_tui.query.places import longest_tail
from fff_tui.repo import disk
from fff_tui.repo.snapshot import FileSet, children

MAX_READ_BYTES = 4 * disk.MIB
MAX_HEADERS = 2000  # that one file includes, directly or not
MAX_CONFIGURATIONS = 5  # in a chain of `extends`
CACHED_INCLUDES = 20_000
MAX_SEARCHED_FILES = 2000  # for extensions; past that, only the files beside a type or named after it

SCRIPT_SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".json", ".vue", ".svelte")
TYPED_SUFFIXES = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
SYSTEM_HEADER = (
    r"(?:sys|arpa|netinet|bits)/.*|[a-z_]+|(?:std\w+|assert|complex|ctype|dirent|dlfcn|elf|endian|err|errno|error|fcntl"
    r"|features|fenv|float|getopt|glob|grp|inttypes|libgen|limits|locale|malloc|math|memory|netdb|poll|pthread|pwd|regex"
    r"|sched|semaphore|setjmp|signal|strings?|syslog|termios|threads|time|unistd|wchar|wctype|windows)\.h"
)
INCLUDE = rb'(?m)^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)'

PACKAGE = r"(?m)^\ufeff?(?:<\?php.*\s)?(?:package|namespace)\s+([\w.\\]+)"
TYPE_DECLARATION = (
    rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:(?!private |fileprivate |file )@?\w+ )*"
    rb"(?:class|struct|interface|enum|record|object|protocol|actor|trait|module|typealias) %b\b(?!::)"
)
RUBY_CORE = "Array Class File Hash Integer Kernel Module Object String Symbol Time"  # a file can only reopen these


class Origin:
    """A file, and the ways to look for another from there."""

    def __init__(self, root: Path, files: FileSet, path: str) -> None:
        self.root, self.files, self.path, self.folder = root, files, path, dirname(path)
        names = path.split("/")
        self.ancestors = ["/".join(names[:depth]) for depth in reversed(range(len(names)))]  # nearest first

    def at(self, path: str) -> "Origin":
        return Origin(self.root, self.files, path)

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

    def beside(self, folder: str, suffixes: tuple[str, ...]) -> list[str]:
        """Lists the files of these kinds that lie directly in a folder."""
        inside = children(self.files.paths, f"{folder}/" if folder else "")
        return [path for path, _ in inside if path.endswith(suffixes)]

    def content(self, path: str) -> bytes:
        try:
            return disk.read_text(self.root / path, MAX_READ_BYTES) if path in self.files.members else b""
        except disk.NoText:
            return b""

    def read(self, path: str) -> str:
        return self.content(path).decode(errors="replace").replace("\r\n", "\n")

    def find_all(self, pattern: bytes, path: str) -> list[Any]:
        return re.findall(pattern, self.content(path))


def _escaped(name: str) -> bytes:
    return re.escape(name.encode(errors="surrogateescape"))


def _holding(origin: Origin, paths: Iterable[str], name: str, pattern: bytes) -> list[str]:
    """Keeps the files that match a regex, in which `%b` stands for the name."""
    word, pattern = name.encode(errors="surrogateescape"), pattern.replace(b"%b", _escaped(name))
    return [path for path in paths if word in origin.content(path) and origin.find_all(pattern, path)]


# Python


def python_module(origin: Origin, module: str) -> list[str]:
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


def python_submodule(origin: Origin, package: str, name: str) -> list[str]:
    if not (package.endswith("/") or basename(package).startswith("__init__.")):
        return []
    return python_module(origin.at(join(dirname(package), "__init__.py")), f".{name}")


def is_outside_python(origin: Origin, module: str) -> bool:
    """A module that is somewhere in the repository may be on the path when the program runs."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return True
    path = module.replace(".", "/")
    is_here = origin.ending(f"{package}.py", f"{package}/__init__.py", f"{path}.py") or origin.as_folder(package)
    return bool(package) and not is_here


# JavaScript and TypeScript


def script_module(origin: Origin, name: str) -> list[str]:
    name = name.partition("?")[0]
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


def is_outside_script(origin: Origin, name: str) -> bool:
    """A name that no manifest lists could be a bundler's alias for a file here."""
    if not (package := re.match(r"(?:@[\w.-]+/)?\w[^/]*", name)) or any(_aliased(origin, name)):
        return False
    manifests = (path for folder in origin.ancestors for path in origin.first([folder], "package.json"))
    if name.startswith("node:") or any(f'"{package[0]}"' in origin.read(path) for path in manifests):
        return True
    last = basename(name)
    return not origin.ending(*(last + each + suffix for each in ("", "/index") for suffix in SCRIPT_SUFFIXES))


def _aliased(origin: Origin, name: str) -> Iterator[str]:
    """Yields what a specifier that is not relative may stand for: by `tsconfig.json`, by custom, or as a package."""
    for file, settings in _configurations(origin):
        base_url = re.findall(r'"baseUrl":\s*"([^"]*)"', settings)[:1]
        base = join(dirname(file), *base_url)
        paths = "".join(re.findall(r'"paths":\s*\{([^}]*)', settings))
        for alias, star, targets in re.findall(r'"([^"*]*)(\*?)":\s*\[([^\]]*)', paths):
            if name.startswith(alias) if star else name == alias:
                rest = name.removeprefix(alias)
                yield from (join(base, target.replace("*", rest)) for target in re.findall(r'"([^"]+)"', targets))
        if base_url and (origin.as_folder(join(base, name.partition("/")[0])) or origin.first([base], f"{name}.ts")):
            yield join(base, name)
    if name.startswith(("@/", "~/", "/")):
        yield from (join(home, name.partition("/")[2]) for home in origin.above("src", "", "app"))
    elif package := re.fullmatch(r"((?:@[^/]+/)?[^/]+)/?(.*)", name):  # one of this repository's own
        for file in origin.nearest(_manifests(origin, "package.json", rb'"name":\s*"([^"]*)"', package[1])):
            yield from (join(dirname(file), home, package[2]) for home in ("src", "", "lib"))


def _configurations(origin: Origin) -> Iterator[tuple[str, str]]:
    """Yields the nearest `tsconfig.json` and those that it extends or refers to, each with its text."""
    files = origin.first(origin.ancestors, "tsconfig.json", "jsconfig.json")
    for file in files:
        yield file, (settings := re.sub(r"(?m)^\s*(?://|/\*).*", "", origin.read(file)))
        for other in re.findall(r'"(?:extends|path)":\s*\[?\s*"(\.[^"]*)"', settings):
            if len(files) < MAX_CONFIGURATIONS:
                files += origin.first([dirname(file)], other, f"{other}.json")


def _manifests(origin: Origin, file_name: str, name_pattern: bytes, name: str) -> list[str]:
    """Lists the manifests of the packages that have a name. In Rust's, a hyphen is read as an underscore."""
    names = {name.encode(errors="surrogateescape")}
    found = []
    for path in origin.ending(file_name, home=r"^(?!(?:.*/)?(?:node_modules|fixtures|vendor)/)"):
        written = origin.find_all(name_pattern, path)[:1]
        if names & {*written, *(each.replace(b"-", b"_") for each in written if file_name == "Cargo.toml")}:
            found.append(path)
    return found


# C and C++


def included_file(origin: Origin, name: str, *, is_quoted: bool) -> list[str]:
    if is_quoted and (beside := origin.first([origin.folder], name)):
        return beside
    if re.fullmatch(SYSTEM_HEADER, name):
        return []
    homes = origin.above("include", "include/uapi", "", "src") if is_quoted else origin.above("include", "include/uapi")
    if (found := origin.first([*homes, "", "src"], name)) and found != [origin.path]:
        return found
    return origin.nearest(origin.ending(name, home="" if is_quoted or "/" in name else r"(?:^|/)include/$"))


def included_files(origin: Origin, name: str) -> list[str]:
    """Lists the headers that a file includes, directly or not, and in which the name looks declared."""
    headers = [origin.path]
    seen = set(headers)
    for header in headers:
        for sign, written in origin.find_all(INCLUDE, header):
            found = one_included_file(origin.root, origin.files, dirname(header), written, sign == b'"')
            if found and found not in seen and len(headers) < MAX_HEADERS:
                seen.add(found)
                headers.append(found)
    word = name.encode(errors="surrogateescape")
    return [path for path in headers[1:] if _looks_declared(origin.content(path), word)]


@lru_cache(CACHED_INCLUDES)
def one_included_file(root: Path, files: FileSet, folder: str, name: bytes, is_quoted: bool) -> str:
    """Returns nothing where there are several, as for each architecture."""
    origin = Origin(root, files, join(folder, "_"))
    found = included_file(origin, name.decode(errors="surrogateescape"), is_quoted=is_quoted)
    return found[0] if len(found) == 1 else ""


def _looks_declared(content: bytes, name: bytes) -> bool:
    """Spares the parse of the many headers that only use a name."""
    for found in re.finditer(rb"%b\b" % re.escape(name), content) if name in content else ():
        before = content[content.rfind(b"\n", 0, found.start()) + 1 : found.start()]
        after = content[found.end() : found.end() + 80]
        if re.search(rb"\w\Z", before):
            continue
        if re.search(rb"\b(?:struct|union|enum|class|namespace)\s+(?:[A-Z_]+\s+)?\Z", before):
            is_declared = re.match(rb"\s*(?:[{:]|final)", after)
        elif re.fullmatch(rb"\s*", before):  # an enumerator, or a function whose type is on the line above
            is_declared = re.match(rb"\s*(?:[,=}/]|$)" if before else rb"", after)
        else:
            is_start = re.fullmatch(rb"\s*#\s*define\s+|\s*(?:typedef|using|enum)\b.*|[\w}][^=;]*", before)
            is_declared = is_start and re.match(rb"" if b"#" in before else rb"\s*(?:[(;=\[,}]|\)\s*\(|__)", after)
        if is_declared:
            return True
    return False


# Rust


def _rust_children(origin: Origin, file: str) -> str:
    """Returns the folder that holds the modules which a file declares."""
    folder, name = dirname(file), basename(file)
    is_top = _is_target(origin, folder) or folder.endswith("src/bin") or origin.first([folder], "Cargo.toml")
    return folder if is_top or name in ("mod.rs", "lib.rs", "main.rs") else file.removesuffix(".rs")


def rust_child(origin: Origin, file: str, name: str) -> list[str]:
    moved = re.findall(rf'#\[path = "([^"]+)"\]\s*(?:#.*\s*)*(?:pub\S* )?mod {name};', origin.read(file))
    found = [path for each in moved for path in origin.first([dirname(file)], each)]  # one for each platform
    return found or origin.first([_rust_children(origin, file)], f"{name}.rs", f"{name}/mod.rs")


def rust_parent(origin: Origin) -> list[str]:
    folder = dirname(origin.folder) if basename(origin.path) == "mod.rs" else origin.folder
    found = origin.first([folder], "mod.rs", f"../{basename(folder)}.rs", "lib.rs", "main.rs")
    return found or [path for path in rust_crate(origin, "crate") if path != origin.path]


def rust_crate(origin: Origin, name: str) -> list[str]:
    """Finds the root of the crate that has a name, or of the file's own for `crate`."""
    if name != "crate":
        renaming = rb'(?m)^%b *=.*\bpackage *= *"([^"]+)"' % _escaped(name).replace(b"_", b"[_-]")
        for manifest in origin.first(origin.ancestors, "Cargo.toml"):
            name = b"".join(origin.find_all(renaming, manifest)[:1]).decode(errors="replace") or name
        manifests = _manifests(origin, "Cargo.toml", rb'\[package\](?:.|\n(?!\[))*?\nname *= *"([^"]+)"', name)
        return origin.first(map(dirname, origin.nearest(manifests)), "src/lib.rs")
    if basename(origin.path) != "mod.rs" and _rust_children(origin, origin.path) == origin.folder:
        is_target = _is_target(origin, origin.folder)
        declaring = _declaring(origin, origin.folder, splitext(basename(origin.path))[0]) if is_target else []
        return declaring or [origin.path]
    for folder in origin.ancestors:
        if found := origin.first([folder], "lib.rs", "main.rs"):
            return found
        if _is_target(origin, folder):
            return _declaring(origin, folder, origin.path.removeprefix(f"{folder}/").partition("/")[0])
    return []


def _is_target(origin: Origin, folder: str) -> bool:
    """Says whether each file in a folder is a crate, unless another declares it as a module."""
    return basename(folder) in ("tests", "examples", "benches") and bool(origin.first([folder], "../Cargo.toml"))


def _declaring(origin: Origin, folder: str, module: str) -> list[str]:
    return _holding(origin, origin.beside(folder, (".rs",)), module, rb"(?m)^(?:pub )?mod %b;")[:1]


def is_outside_rust(origin: Origin, name: str) -> bool:
    dependency = rb"(?m)^(?:\[.*dependencies\.)?%b\b(?!-)" % _escaped(name).replace(b"_", b"[_-]")
    manifests = origin.first(origin.ancestors, "Cargo.toml")
    return name in ("std", "core", "alloc") or any(origin.find_all(dependency, path) for path in manifests)


def rust_impl_files(origin: Origin, name: str) -> list[str]:
    return _holding(origin, _crate_files(origin), name, rb"impl\b[^{;]*?\b%b\b")


def rust_macro_files(origin: Origin, name: str) -> list[str]:
    return _holding(origin, _crate_files(origin), name, rb"macro_rules!\s*%b\b")


def _crate_files(origin: Origin) -> list[str]:
    folder, paths = dirname("".join(rust_crate(origin, "crate")) or origin.path), origin.files.paths
    inside = paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] if folder else paths
    return [path for path in inside if path.endswith(".rs") and path != origin.path]


# Go


def go_package(origin: Origin, name: str) -> list[str]:
    folders = []
    for file in sorted(origin.ending("go.mod"), key=lambda file: dirname(file) not in origin.ancestors):
        module = re.search(r'(?m)^module\s+"?([^\s"]+)', origin.read(file))
        if module and f"{name}/".startswith(f"{module[1]}/"):
            folders.append(join(dirname(file), name[len(module[1]) + 1 :]))
    return origin.as_folder(*folders, *(join(home, name) for home in origin.above("vendor")))


def go_files(origin: Origin, name: str) -> list[str]:
    folders = (folder.removesuffix("/").removesuffix(".") for folder in go_package(origin, name))
    return [path for folder in folders for path in origin.beside(folder, (".go",)) if not path.endswith("_test.go")]


def go_neighbours(origin: Origin, name: str) -> list[str]:
    """Lists the other files of a package that hold a name. Those of its tests count only for a test."""
    package, is_test = rb"(?m)^package\s+(\w+)", origin.path.endswith("_test.go")
    own = origin.find_all(package, origin.path)[:1]
    paths = (path for path in origin.beside(origin.folder, (".go",)) if is_test or not path.endswith("_test.go"))
    holders = _holding(origin, paths, name, rb"%b\b")
    return [path for path in holders if path != origin.path and origin.find_all(package, path)[:1] == own]


# Java


def java_class(origin: Origin, package: str, name: str) -> list[str]:
    """Finds a class's file by the package that it declares, wherever it lies."""
    wanted = [package.encode(errors="surrogateescape")] if package else []
    return origin.nearest([path for path in origin.ending(f"{name}.java") if _package(origin, path) == wanted])


def java_neighbours(origin: Origin, name: str) -> list[str]:
    package = b"".join(_package(origin, origin.path)).decode(errors="surrogateescape")
    beside = (path for path in origin.beside(origin.folder, (".java",)) if path != origin.path)
    declaration = rb"(?m)^(?:\w+ )*(?:class|interface|enum|record) %b\b"
    return java_class(origin, package, name) or (
        _holding(origin, beside, name, declaration) if name[:1].isupper() else []
    )


def _package(origin: Origin, path: str) -> list[bytes]:
    return origin.find_all(rb"(?m)^package\s+([\w.]+)", path)[:1]


# C#, Kotlin, Swift, Ruby and PHP


def declaring_file(origin: Origin, name: str) -> list[str]:
    """Finds the one file, named after a type or beside this one, that declares it where this file can see it."""
    if not name[:1].isupper():
        return []
    suffix = splitext(origin.path)[1].replace(".kts", ".kt") or ".rb"
    stem = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower() if suffix == ".rb" else name
    paths = sorted({*origin.ending(stem + suffix), *origin.beside(origin.folder, (suffix,))} - {origin.path})
    found = [path for path in _holding(origin, paths, name, TYPE_DECLARATION) if _sees(origin, path, name)]
    return found if len(found) == 1 else []


def _sees(origin: Origin, path: str, name: str) -> bool:
    """Says whether a name that is written alone reaches into the package of another file."""
    text, other = origin.read(origin.path), origin.read(path)
    if path.endswith(".rb"):
        opened = r"(?m)^\W*(?:module|class) ([\w:]+)"
        around = re.findall(r"(?m)^\W*module ([\w:]+)", re.split(rf"(?:module|class) {re.escape(name)}\b", other)[0])
        return name not in RUBY_CORE.split() and set(around) <= set(re.findall(opened, text))
    own, package = ("".join(re.findall(PACKAGE, each)[:1]).replace("\\", ".") for each in (text, other))
    imports = re.findall(r"(?m)^\ufeff?(?:import|use|using) ([^;\n{]*(?:\{[^}]*)?)", text.replace("\\", "."))
    named = [each for each in imports if re.search(rf"(?<!\w){re.escape(name)}(?![\w.])", each)]
    if named and (not path.endswith(".cs") or "=" in named[0]):  # C# imports whole namespaces
        return [each.strip(". ") for each in named] == [f"{package}.{name}".lstrip(".")]
    if path.endswith(".cs"):
        shared = "".join(map(origin.read, origin.first(origin.ancestors, "GlobalUsings.cs", "Usings.cs")))
        return not package or f"{own}.".startswith(f"{package}.") or package in imports or f" {package};" in shared
    return package == own or f"{package}.*" in imports


def extending_files(origin: Origin, name: str) -> list[str]:
    """Lists the files with a Swift type's extensions, which may be anywhere, or a C# class's parts."""
    suffix = splitext(origin.path)[1]
    everywhere = [path for path in origin.files.paths if path.endswith(suffix)] if suffix == ".swift" else []
    likely = (path for path in everywhere if len(everywhere) <= MAX_SEARCHED_FILES or name in path)
    paths = sorted({*likely, *origin.beside(origin.folder, (suffix,))} - {origin.path})
    return _holding(origin, paths, name, rb"(?:extension|partial \w+) %b\b")
