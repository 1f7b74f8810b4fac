"""Where each language looks for the file that a reference names. Each `by_…` function lists paths, best first."""

import re
from posixpath import basename, dirname, join
from typing import NamedTuple
from urllib.parse import unquote

from fff_tui.query.places import split_location
from fff_tui.resolve.modules import (
    Origin,
    go_package,
    included_file,
    python_module,
    rust_child,
    rust_crate,
    rust_parent,
    script_module,
)

EXTENSION = r"\.[A-Za-z]\w{0,11}\Z"
JVM_SUFFIXES = (".java", ".kt", ".scala", ".groovy")


class Reference(NamedTuple):
    name: str  # as written
    match: re.Match[str]
    column: int  # of the cursor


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
        if found := python_module(origin, ".".join(names[:count])):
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


def by_python_import(origin: Origin, reference: Reference) -> list[str]:
    return python_module(origin, reference.name)


def by_python_from(origin: Origin, reference: Reference) -> list[str]:
    module, match = reference.name, reference.match
    members = list(re.compile(r"(\w+)(?: as \w+)?").finditer(match.string, *match.span("members")))
    is_on_module = match.start("name") <= reference.column < match.start("members")
    is_on_member = reference.column >= match.start("members") or (len(members) == 1 and not is_on_module)
    if members and (is_on_member or not module.strip(".")):
        member = next((each for each in members if reference.column < each.end()), members[-1])[1]
        if found := python_module(origin, module + member if module.endswith(".") else f"{module}.{member}"):
            return found
    return python_module(origin, module)


def by_script(origin: Origin, reference: Reference) -> list[str]:
    return script_module(origin, reference.name)


def by_include(origin: Origin, reference: Reference) -> list[str]:
    return included_file(origin, reference.name, is_quoted=reference.match[0].endswith('"'))


def by_rust_mod(origin: Origin, reference: Reference) -> list[str]:
    return rust_child(origin, origin.path, reference.name)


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
        found = rust_crate(origin, "crate")
    elif names and names[0] not in ("self", "super") and not re.search(rf"\bmod {names[0]};", content):
        found = rust_crate(origin, names.pop(0))
    for name in names:
        if found and name == "super":
            found = rust_parent(origin.at(found[0]))
        elif found and name not in ("self", "crate"):
            if not (child := rust_child(origin, found[0], name)):
                break
            found = child
    return found


def by_go_package(origin: Origin, reference: Reference) -> list[str]:
    return go_package(origin, reference.name)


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
