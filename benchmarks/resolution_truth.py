"""Asks a language server where sampled names are defined and where sampled methods are used.

names     N identifiers defined in the repository, half of them members, plus those met that are defined outside
methods   M methods whose name two types define, with their references in code

Run it on a copy of the repository, with its dependencies installed: a server writes there and may run its build.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlparse

import tree_sitter_go
import tree_sitter_java
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from benchmarks.language_servers import SERVERS, Client, Json, RequestFailed, connect

GRAMMARS = {
    "python": {".py": tree_sitter_python.language},
    "typescript": {
        ".ts": tree_sitter_typescript.language_typescript,
        ".mts": tree_sitter_typescript.language_typescript,
        ".tsx": tree_sitter_typescript.language_tsx,
    },
    "go": {".go": tree_sitter_go.language},
    "java": {".java": tree_sitter_java.language},
    "rust": {".rs": tree_sitter_rust.language},
}
VENDORED = {"vendor", "vendored", "third_party", "node_modules", "dist"}
GENERATED = re.compile(rb"@generated|DO NOT EDIT|auto-?generated", re.IGNORECASE)

# Kinds of syntax node, in all five grammars.
IMPORTS = {"import_statement", "import_from_statement", "import_declaration", "use_declaration", "export_clause"}
RENAMES = {"aliased_import", "import_specifier", "export_specifier", "use_as_clause"}
MODULES = {"package_clause", "package_declaration", "mod_item", "internal_module", "namespace_import"}
FUNCTIONS = {
    *("function_definition", "function_item", "function_signature_item", "method_declaration", "method_elem"),
    *("method_definition", "method_signature", "abstract_method_signature"),
}
TYPES = {
    *("class_definition", "class_body", "interface_body", "enum_body_declarations"),
    *("interface_type", "impl_item", "trait_item"),
}
BETWEEN_METHOD_AND_TYPE = {"block", "decorated_definition", "declaration_list"}


@dataclass(frozen=True)
class Token:
    """An identifier in code. The row and the column, in bytes, count from 0."""

    path: Path
    row: int
    column: int
    name: str
    previous: str
    node: Node

    @property
    def is_member(self) -> bool:
        return self.previous in (".", "?.", "::")

    @property
    def parent(self) -> Node:
        return self.node.parent or self.node

    @property
    def names_function(self) -> bool:
        # In a Rust macro's arguments there are only tokens.
        is_name = self.parent.type in FUNCTIONS and self.parent.child_by_field_name("name") == self.node
        return is_name or (self.previous == "fn" and self.path.suffix == ".rs")


@dataclass(frozen=True)
class Answer:
    """A place that a server gave. One in a compiled library has no path."""

    path: Path | None
    row: int
    token: Token | None
    is_module: bool


class Dropped(Exception):
    """An occurrence is left out, for the reason given."""


def git(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", root, *arguments], text=True)


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


@cache
def lines_of(path: Path) -> list[str]:
    return path.read_bytes().decode(errors="replace").split("\n")


@cache
def tokens_of(path: Path) -> dict[tuple[int, int], Token]:
    """The identifiers of a file, by their position as the protocol counts it: row and UTF-16 unit."""
    grammar = next((grammars[path.suffix] for grammars in GRAMMARS.values() if path.suffix in grammars), None)
    if grammar is None:
        return {}
    source = path.read_bytes()
    tokens, previous = {}, ""
    pending = [Parser(Language(grammar())).parse(source).root_node]
    while pending:
        node = pending.pop()
        if "comment" in node.type:
            continue
        if node.children:
            pending.extend(reversed(node.children))
            continue
        text = text_of(node)
        # Rust's `Self` is a keyword, and what follows a quote is a lifetime.
        if "identifier" in node.type and text not in ("", "_", "Self") and previous != "'":
            row, column = node.start_point
            before = source[node.start_byte - column : node.start_byte].decode(errors="replace")
            tokens[row, len(before.encode("utf-16-le")) // 2] = Token(path, row, column, text, previous, node)
        previous = node.type
    return tokens


def is_handwritten(path: Path, root: Path) -> bool:
    if path.is_symlink() or VENDORED.intersection(path.relative_to(root).parts):
        return False
    return not GENERATED.search(path.read_bytes()[:500])


def is_imported(token: Token) -> bool:
    return any(node.type in IMPORTS for node in ancestors(token.node))


def renamed_from(token: Token) -> str:
    """The `a` of `import a as b`, given the `b`; otherwise nothing."""
    if token.previous == "as" and token.parent.type in RENAMES:
        return re.split(r"\W", text_of(token.parent.named_children[0]))[-1]
    return ""


def is_default_import(token: Token) -> bool:
    return any(
        other.name == token.name and other.parent.type == "import_clause" for other in tokens_of(token.path).values()
    )


def owner_of(token: Token) -> tuple[Path, str | int] | None:
    """Identify the type whose method the token defines, if it does."""
    if token.parent.type not in FUNCTIONS or not token.names_function or token.name == "constructor":
        return None
    if receiver := token.parent.child_by_field_name("receiver"):
        return token.path.parent, text_of(receiver.named_children[0].child_by_field_name("type")).lstrip("*")
    owner = next(node for node in ancestors(token.parent) if node.type not in BETWEEN_METHOD_AND_TYPE)
    if owner.type == "impl_item":
        return token.path, text_of(owner.child_by_field_name("type")).partition("<")[0]
    return (token.path, owner.start_byte) if owner.type in TYPES else None


def read_answer(uri: str, span: Json) -> Answer:
    start, end = [(span[side]["line"], span[side]["character"]) for side in ("start", "end")]
    if not uri.startswith("file:"):
        return Answer(None, start[0], None, is_module=False)
    path = Path(unquote(urlparse(uri).path)).resolve()
    if not path.is_file():
        return Answer(path, start[0], None, is_module=True)
    token = tokens_of(path).get(start)
    is_whole_file = (start == end == (0, 0)) or (end[0] > start[0] and end[0] >= len(lines_of(path)) - 1)
    return Answer(path, start[0], token, is_whole_file or (token is not None and token.parent.type in MODULES))


class Oracle:
    """Turns a server's answers into the benchmark's records."""

    def __init__(self, client: Client, root: Path, tracked: set[Path], tokens: list[Token]) -> None:
        self.dropped: Counter[str] = Counter()
        self._client = client
        self._root = root
        self._tracked = tracked
        self._tokens = tokens
        self._renames = {(original, token.name) for token in tokens if (original := renamed_from(token))}

    def sample_names(self, count: int, is_member: bool, seed: int) -> Iterator[Json]:
        candidates = [token for token in self._tokens if token.is_member == is_member]
        random.Random(seed).shuffle(candidates)
        for token in candidates:
            if count == 0:
                return
            try:
                definitions = self._definitions(token)
            except Dropped as reason:
                self.dropped[str(reason)] += 1
                continue
            count -= bool(definitions)
            yield self._record(token) | {"is_member": is_member, "definitions": self._places(definitions)}

    def sample_methods(self, count: int, seed: int) -> Iterator[Json]:
        methods = [token for token in self._tokens if owner_of(token)]
        owners = defaultdict(set)
        for token in methods:
            owners[token.name].add(owner_of(token))
        candidates = [token for token in methods if len(owners[token.name]) >= 2]
        random.Random(seed).shuffle(candidates)
        for token in candidates:
            if count == 0:
                return
            references = self._places(self._references(token))
            if len(references) >= 2:
                count -= 1
                yield self._record(token) | {"references": references}

    def _references(self, method: Token) -> list[Answer]:
        """The uses that spell the method's name in code, and so not a link in a comment or an operator."""
        return [
            answer
            for answer in self._ask("references", method)
            if answer.path in self._tracked
            and answer.token
            and answer.token.name == method.name
            and not answer.token.names_function
        ]

    def _definitions(self, token: Token) -> list[Answer]:
        """The token's definitions in the repository; none if it is defined outside."""
        # From an implementation or an alias, a server goes on to what it stands for.
        if token.names_function or renamed_from(token):
            raise Dropped("own definition")
        answers = self._ask("definition", token)
        if not answers:
            raise Dropped("no answer")
        if any(answer.token == token for answer in answers):
            raise Dropped("own definition")
        answers = self._follow_imports(answers, {token})
        if not answers:
            raise Dropped("import leads nowhere")
        answers = [answer for answer in answers if not answer.is_module]
        if not answers:
            raise Dropped("module or package")
        inside = [answer for answer in answers if answer.path in self._tracked]
        if not inside and any(self._is_build_output(answer) for answer in answers):
            raise Dropped("build output")
        named = [answer for answer in inside if self._holds_name(answer, token)]
        if inside and not named:
            raise Dropped("line lacks the name")
        return named

    def _follow_imports(self, answers: list[Answer], seen: set[Token]) -> list[Answer]:
        followed = []
        for answer in answers:
            if answer.path not in self._tracked or answer.is_module:
                followed.append(answer)
            elif answer.token is None:
                # Go answers a package's name with its quoted path.
                is_package = answer.path.suffix == ".go"
                followed.append(Answer(answer.path, answer.row, None, is_package))
            elif not is_imported(answer.token):
                followed.append(answer)
            elif answer.token not in seen:
                seen.add(answer.token)
                followed += self._follow_imports(self._ask("definition", answer.token), seen)
        return followed

    def _holds_name(self, answer: Answer, token: Token) -> bool:
        if answer.token and ((answer.token.name, token.name) in self._renames or is_default_import(token)):
            return True
        assert answer.path
        return token.name in re.findall(r"#?[\w$]+", lines_of(answer.path)[answer.row])

    def _is_build_output(self, answer: Answer) -> bool:
        return bool(answer.path and answer.path.is_relative_to(self._root) and "node_modules" not in answer.path.parts)

    def _ask(self, method: str, token: Token) -> list[Answer]:
        row, start = next(position for position, other in tokens_of(token.path).items() if other is token)
        # At the start of the name in `a::b`, jdtls answers for the `::`.
        middle = start + len(token.name) // 2
        try:
            return [read_answer(*location) for location in self._client.locations(method, token.path, row, middle)]
        except RequestFailed:
            # gopls fails a request where the others answer with nothing.
            return []

    def _record(self, token: Token) -> Json:
        path = token.path.relative_to(self._root).as_posix()
        return {"path": path, "line": token.row + 1, "column": token.column + 1, "name": token.name}

    def _places(self, answers: list[Answer]) -> list[tuple[str, int]]:
        return sorted({(each.path.relative_to(self._root).as_posix(), each.row + 1) for each in answers if each.path})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=SERVERS)
    parser.add_argument("repository", type=lambda path: Path(path).resolve())
    parser.add_argument("out", type=Path)
    parser.add_argument("--names", type=int, default=400, metavar="N")
    parser.add_argument("--methods", type=int, default=25, metavar="M")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    root, server, seed = arguments.repository, SERVERS[arguments.language], arguments.seed

    tracked = {root / path for path in git(root, "ls-files", "-z").split("\0") if path}
    suffixes = GRAMMARS[arguments.language]
    files = sorted(path for path in tracked if path.suffix in suffixes and is_handwritten(path, root))
    tokens = [token for path in files for token in tokens_of(path).values()]
    with connect(server, root, files) as client:
        oracle = Oracle(client, root, tracked, tokens)
        members = arguments.names // 2
        truth = {
            "language": arguments.language,
            "repository": root.name,
            "commit": git(root, "rev-parse", "HEAD").strip(),
            "server": f"{server.command[0]} {client.version}",
            "names": [
                *oracle.sample_names(members, is_member=True, seed=seed),
                *oracle.sample_names(arguments.names - members, is_member=False, seed=seed),
            ],
            "methods": list(oracle.sample_methods(arguments.methods, seed)),
            "dropped": dict(sorted(oracle.dropped.items())),
        }
    if changed := git(root, "status", "--porcelain", "--untracked-files=no"):
        raise SystemExit(f"These files differ from the commit:\n{changed}")
    arguments.out.write_text(json.dumps(truth, indent=1) + "\n")


if __name__ == "__main__":
    main()
