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
MADE_UP_NAME = re.compile(r"__anon|anonymous|Anonymous|<lambda>|<anonymous>")
CTAGS = [
    *("ctags", "--options=NONE", "--output-format=json", "--fields=+nKl", "--sort=no", "-f", "-", "-L", "-"),
    *("--map-TypeScript=+.tsx", "--map-JavaScript=+.cjs"),
]
SHAPED_KINDS = CALLABLES | TYPES | {Kind.MACRO, Kind.CONSTANT}
SHAPE_SAMPLE = 300
LINES_APART = 3  # Ctags sometimes gives the line of an annotation or a return type


def sample_files(corpus, size, seed):
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=corpus, capture_output=True, text=True, check=True)
    by_language = defaultdict(list)
    for path in listed.stdout.split("\0"):
        if (language := language_of(path)) and language is not MARKDOWN:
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


def bare(name):
    """Without what the two spell differently: containers, spaces, quotes and a macro's arguments."""
    return re.split(r"[.:]", re.sub(r"[\s`#$\"']", "", name).partition("(")[0])[-1]


async def measure(parsers, corpus, paths, arguments):
    tags = ctags_of(corpus, paths)
    listed = skipped = 0
    ours = []
    for path in paths:
        try:
            definitions = (await parsers.outline(corpus / path)).definitions
        except Unparsed:
            skipped += 1
            tags.pop(path, None)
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
            if any((bare(tag["name"]), line) in places for line in near):
                listed += 1
            elif arguments.misses:
                print(f"not listed: {path}:{tag['line']} {tag['kind']} {tag['name']} {tag.get('pattern')!s:.100}")

    ours = random.Random(arguments.seed).sample(ours, min(SHAPE_SAMPLE, len(ours)))
    unshaped = [line for name, line in ours if not compile_test(definition_shape(escape(name.partition("(")[0])))(line)]
    if arguments.misses:
        print(*(f"not shaped: {line:.120}" for line in unshaped), sep="\n")
    total = sum(map(len, tags.values()))
    return len(paths), skipped, f"{total:,}", share(listed, total), share(len(ours) - len(unshaped), len(ours))


def share(part, whole):
    return f"{part / whole:.1%}" if whole else "–"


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
    print_table(("Language", "Repository", "Files", "Skipped", "Ctags' definitions", "Listed", "Shaped"), sorted(rows))


if __name__ == "__main__":
    asyncio.run(main())
