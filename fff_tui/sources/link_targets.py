"""Where each language looks for the file that a reference names. Each `by_…` function lists paths, best first."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple
from urllib.parse import unquote

from fff_tui.query.places import longest_tail, split_location
from fff_tui.repo import disk
from fff_tui.repo.snapshot import FileSet

MAX_READ_BYTES = 4 * disk.MIB

EXTENSION = r"\.[A-Za-z]\w{0,11}\Z"
SCRIPT_SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".json", ".vue", ".svelte")
JVM_SUFFIXES = (".java", ".kt", ".scala", ".groovy")
TYPED_SUFFIXES = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
SYSTEM_HEADER = (
    r"(?:sys|arpa|netinet|bits)/.*|[a-z_]+|(?:std\w+|assert|complex|ctype|dirent|dlfcn|elf|endian|err|errno|error|fcntl"
    r"|features|fenv|float|getopt|glob|grp|inttypes|libgen|limits|locale|malloc|math|memory|netdb|poll|pthread|pwd|regex"
    r"|sched|semaphore|setjmp|signal|strings?|syslog|termios|threads|time|unistd|wchar|wctype|windows)\.h"
)


class Reference(NamedTuple):
    name: str  # as written
    match: re.Match[str]
    column: int  # of the cursor


class Origin:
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


def by_path(origin: Origin, reference: Reference) -> list[str]:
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


def by_path_or_dotted_name(origin: Origin, reference: Reference) -> list[str]:
    if (found := by_path(origin, reference)) or not re.fullmatch(r"\w+(?:[.:]\w+)+", reference.name):
        return found
    names = re.split("[.:]", reference.name)
    for count in range(len(names), 0, -1)[:3]:  # it may end with a class and its method
        if found := _python_module(origin, ".".join(names[:count])):
            # `config.json` is not in `config.py`.
            defined = rf"(?m)^(?:(?:async )?def |class |from .* import (?:.*, )?){''.join(names[count:][:1])}\b"
            is_there = count == len(names) or re.search(rf"{defined}|^{names[count]} *[:=]", origin.read(found[0]))
            return found if is_there else []
    return []


def by_link(origin: Origin, reference: Reference) -> list[str]:
    name = unquote(re.split("[#?]", reference.name)[0], errors="surrogateescape")
    if not name:
        return [origin.path]
    homes = ["", *origin.ancestors] if name.startswith("/") else [origin.folder]
    name = name.lstrip("/")
    page = name.rstrip("/").removesuffix(".html")  # as a site's generator would call it
    found = origin.first(homes, name) or origin.as_folder(join(homes[0], name))
    return found or origin.first(homes, split_location(name)[0], f"{page}.md", f"{page}.mdx", f"{page}/index.md")


def by_sphinx_page(origin: Origin, reference: Reference) -> list[str]:
    tops = [*map(dirname, origin.first(origin.ancestors, "conf.py"))] or origin.ancestors
    names = (reference.name.lstrip("/") + suffix for suffix in (".rst", ".md", ".txt", ""))
    return origin.first(tops if reference.name.startswith("/") else [origin.folder], *names)


def _python_module(origin: Origin, module: str) -> list[str]:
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


def by_python_import(origin: Origin, reference: Reference) -> list[str]:
    return _python_module(origin, reference.name)


def by_python_from(origin: Origin, reference: Reference) -> list[str]:
    module, match = reference.name, reference.match
    members = list(re.compile(r"(\w+)(?: as \w+)?").finditer(match.string, *match.span("members")))
    is_on_module = match.start("name") <= reference.column < match.start("members")
    is_on_member = reference.column >= match.start("members") or (len(members) == 1 and not is_on_module)
    if members and (is_on_member or not module.strip(".")):
        member = next((each for each in members if reference.column < each.end()), members[-1])[1]
        if found := _python_module(origin, module + member if module.endswith(".") else f"{module}.{member}"):
            return found
    return _python_module(origin, module)


def by_script(origin: Origin, reference: Reference) -> list[str]:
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


def _aliased(origin: Origin, name: str) -> Iterator[str]:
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


def by_include(origin: Origin, reference: Reference) -> list[str]:
    name, is_quoted = reference.name, reference.match[0].endswith('"')
    if is_quoted and (beside := origin.first([origin.folder], name)):
        return beside
    if re.fullmatch(SYSTEM_HEADER, name):
        return []
    homes = origin.above("include", "include/uapi", "", "src") if is_quoted else origin.above("include", "include/uapi")
    if (found := origin.first([*homes, "", "src"], name)) and found != [origin.path]:
        return found
    return origin.nearest(origin.ending(name, home="" if is_quoted or "/" in name else r"(?:^|/)include/$"))


def _rust_children(origin: Origin, file: str) -> str:
    """Returns the folder that holds the modules which a file declares."""
    folder, name = dirname(file), basename(file)
    is_target = basename(folder) in ("tests", "examples", "benches") and origin.first([folder], "../Cargo.toml")
    is_top = is_target or folder.endswith("src/bin") or origin.first([folder], "Cargo.toml")
    return folder if is_top or name in ("mod.rs", "lib.rs", "main.rs") else file.removesuffix(".rs")


def _rust_child(origin: Origin, file: str, name: str) -> list[str]:
    moved = re.findall(rf'#\[path = "([^"]+)"\]\s*(?:#.*\s*)*(?:pub\S* )?mod {name};', origin.read(file))
    found = [path for each in moved for path in origin.first([dirname(file)], each)]  # one for each platform
    return found or origin.first([_rust_children(origin, file)], f"{name}.rs", f"{name}/mod.rs")


def by_rust_mod(origin: Origin, reference: Reference) -> list[str]:
    return _rust_child(origin, origin.path, reference.name)


def by_rust_use(origin: Origin, reference: Reference) -> list[str]:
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


def _rust_crate_root(origin: Origin) -> list[str]:
    if basename(origin.path) != "mod.rs" and _rust_children(origin, origin.path) == origin.folder:
        return [origin.path]
    return origin.first(origin.ancestors, "lib.rs", "main.rs")


def by_go_package(origin: Origin, reference: Reference) -> list[str]:
    folders = []
    for file in sorted(origin.ending("go.mod"), key=lambda file: dirname(file) not in origin.ancestors):
        module = re.search(r'(?m)^module\s+"?([^\s"]+)', origin.read(file))
        if module and f"{reference.name}/".startswith(f"{module[1]}/"):
            folders.append(join(dirname(file), reference.name[len(module[1]) + 1 :]))
    return origin.as_folder(*folders, *(join(home, reference.name) for home in origin.above("vendor")))


def by_jvm_import(origin: Origin, reference: Reference) -> list[str]:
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


def by_ruby_require(origin: Origin, reference: Reference) -> list[str]:
    name = reference.name.removesuffix(".rb") + ".rb"
    if "require_relative" in reference.match[0] or name.startswith("."):
        return origin.first([origin.folder], name)
    found = origin.nearest(origin.ending(name, home=r"(?:^|/)lib/$"))
    return found or origin.first(origin.above("test", "spec"), name)


def by_php_class(origin: Origin, reference: Reference) -> list[str]:
    path = reference.name.replace("\\", "/") + ".php"
    for file in origin.first(origin.ancestors, "composer.json"):
        for prefix, folder in re.findall(r'"([\w\\]+\\)":\s*\[?\s*"([^"]*)"', origin.read(file)):
            rest = path.removeprefix(prefix.replace("\\\\", "/"))
            if rest != path and (found := origin.first([join(dirname(file), folder)], rest)):
                return found
    return origin.nearest(origin.ending(path)) if "/" in path else []


def by_lua_module(origin: Origin, reference: Reference) -> list[str]:
    path = reference.name.replace(".", "/")
    return origin.nearest(origin.ending(f"{path}.lua", f"{path}/init.lua", home=r"^$|(?:^|/)(?:lua|src|lib)/$"))


def by_stylesheet(origin: Origin, reference: Reference) -> list[str]:
    name = reference.name
    stems = (name, join(dirname(name), f"_{basename(name)}"), f"{name}/_index", f"{name}/index")
    forms = [stem + suffix for stem in stems for suffix in ("", ".scss", ".sass", ".less", ".css")]
    homes = [origin.folder] if name.startswith(".") else origin.above("", "_sass")
    return [each for home in homes for each in origin.first([home], *forms) if each != origin.path][:1]
