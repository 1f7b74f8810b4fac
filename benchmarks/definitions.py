"""Measures the share of Universal Ctags' definitions that we list, and of ours whose line is shaped like one."""

import argparse
import asyncio
import json
import random
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.common import print_table
from fff_tui.match.rust_regex import compile_test, escape
from fff_tui.repo import disk
from fff_tui.syntax.languages import MARKDOWN, language_of
from fff_tui.syntax.limits import MAX_BYTES
from fff_tui.syntax.outline import CALLABLES, TYPES, Kind, Unparsed
from fff_tui.syntax.parsers import Parsers
from fff_tui.syntax.shapes import definition_shape

FUNCTIONS = {"function", "func", "method", "singletonMethod", "methodSpec", "generator", "getter", "setter"}
CTAGS_TYPES = {"class", "struct", "union", "enum", "interface", "trait", "typedef", "type", "talias", "typealias"}
CONSTANTS = {"constant", "const", "define", "macro"}
COUNTED = FUNCTIONS | CTAGS_TYPES | CONSTANTS | {"object", "annotation"}
ALSO_COUNTED = {("Python", "member"), ("TypeScript", "alias")}
# In these, Ctags calls every local `const` or `val` a constant, and often cannot tell its scope.
LOCAL_CONSTANTS = {"JavaScript", "TypeScript", "Kotlin"}
# Ctags also takes a lambda's parameter for a method, `list=()` for a function, any object for a class, and the like.
# So a tag of these kinds is confirmed only if its line reads as shown, with the name in place of the braces.
CONFIRMATIONS = {
    ("JavaScript", "class"): r"\b(class|function) {}\b|^(export )?(const|let|var) {}\b",
    ("JavaScript", "function"): r"{}(?!\s*\[|\.)",
    ("JavaScript", "constant"): r"\bconst .*{}",
    ("TypeScript", "constant"): r"\bconst ([{{\[][^=]*)?{}\b",
    ("Kotlin", "method"): r"\bfun\b.*{}`?\(",
    ("Kotlin", "object"): r"\bobject {}\b",
    ("Lua", "function"): r"\bfunction\s+\S*{}\s*\(|{}\s*=\s*function\b",
    ("Sh", "function"): r"\bfunction\s+{}|^\s*{}(?<!=)\s*\(\)",
}
MADE_UP_NAME = re.compile(r"__anon|anonymous|Anonymous|<lambda>|<anonymous>")
CTAGS = [
    *("ctags", "--options=NONE", "--output-format=json", "--fields=+nKl", "--sort=no", "-f", "-", "-L", "-"),
    *("--map-TypeScript=+.tsx", "--map-JavaScript=+.cjs"),
]
SHAPED_KINDS = CALLABLES | TYPES | {Kind.MACRO, Kind.CONSTANT}
SHAPE_SAMPLE = 200
LINES_APART = 3  # Ctags sometimes gives the line of an annotation or a return type


def sample_files(corpus, size, seed):
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=corpus, capture_output=True, text=True, check=True)
    by_language = defaultdict(list)
    for path in listed.stdout.split("\0"):
        if (language := language_of(path)) and language is not MARKDOWN and ".min." not in path:
            by_language[language.name].append(path)
    return {name: random.Random(seed).sample(paths, min(size, len(paths))) for name, paths in by_language.items()}


def ctags_of(corpus, paths):
    done = subprocess.run(CTAGS, cwd=corpus, input="\n".join(paths).encode(), capture_output=True, check=True)
    tags = defaultdict(list)
    for tag in map(json.loads, done.stdout.decode(errors="replace").splitlines()):
        if tag["_type"] == "tag" and is_counted(tag):
            tags[tag["path"]].append(tag)
    return tags


def is_counted(tag):
    if tag["kind"] in CONSTANTS:
        is_indented = str(tag.get("pattern")).startswith(("/^ ", "/^\t"))
        if tag["language"] in LOCAL_CONSTANTS and is_indented and tag.get("scopeKind") not in ("class", "object"):
            return False
        if tag.get("scopeKind") in FUNCTIONS:
            return False
    is_wanted = tag["kind"] in COUNTED or (tag["language"], tag["kind"]) in ALSO_COUNTED
    return is_wanted and not MADE_UP_NAME.match(tag["name"])


def is_confirmed(tag, line):
    name = re.escape(tag["name"])
    return bool(re.search(CONFIRMATIONS.get((tag["language"], tag["kind"]), "").format(name, name), line))


def bare(name):
    """Without what the two spell differently: containers, spaces, quotes and a macro's arguments."""
    return re.split(r"[.:]", re.sub(r"[\s`#$\"']", "", name).partition("(")[0])[-1]


async def measure(parsers, corpus, paths, arguments):
    tags = ctags_of(corpus, paths)
    skipped = 0
    ours, listed, confirmed_listed = [], [], []
    for path in paths:
        try:
            definitions = (await parsers.outline(corpus / path)).definitions
        except Unparsed:
            skipped += 1
            continue
        lines = disk.split_lines(disk.read_text(corpus / path, MAX_BYTES))
        places = {(bare(found.name), found.line) for found in definitions}
        ours += [
            (found.name, lines[found.line - 1])
            for found in definitions
            if found.kind in SHAPED_KINDS and not found.is_declaration
        ]
        for tag in tags[path]:
            near = range(tag["line"] - LINES_APART, tag["line"] + LINES_APART + 1)
            listed.append(any((bare(tag["name"]), line) in places for line in near))
            if not is_confirmed(tag, lines[min(tag["line"], len(lines)) - 1]):
                continue
            confirmed_listed.append(listed[-1])
            if arguments.misses and not listed[-1]:
                print(f"not listed: {path}:{tag['line']} {tag['kind']} {tag['name']} {tag.get('pattern')!s:.100}")

    ours = random.Random(arguments.seed).sample(ours, min(SHAPE_SAMPLE, len(ours)))
    shaped = [compile_test(definition_shape(escape(name.partition("(")[0])))(line) for name, line in ours]
    for (_, line), is_shaped in zip(ours, shaped, strict=True):
        if arguments.misses and not is_shaped:
            print(f"not shaped: {line:.120}")
    return len(paths), skipped, share(listed), share(confirmed_listed), share(shaped)


def share(answers):
    return f"{sum(answers) / len(answers):.1%} of {len(answers):,}" if answers else "–"


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=lambda path: Path(path).resolve(), help="Git repositories")
    parser.add_argument("--files", type=int, default=150, help="how many of each language, at most")
    parser.add_argument("--fewest", type=int, default=15, help="leave out a language with fewer files")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each one")
    arguments = parser.parse_args()
    parsers, rows = Parsers(), []
    for corpus in arguments.corpora:
        for language, paths in sample_files(corpus, arguments.files, arguments.seed).items():
            if len(paths) >= arguments.fewest:
                rows.append((language, corpus.name, *await measure(parsers, corpus, paths, arguments)))
    await parsers.close()
    print_table(("Language", "Repository", "Files", "Skipped", "Of all tags", "Of confirmed", "Shaped"), sorted(rows))


if __name__ == "__main__":
    asyncio.run(main())
