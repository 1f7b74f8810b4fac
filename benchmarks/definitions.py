"""Measures definitions against Universal Ctags.

listed    the share of its definitions that we list, and of ours whose line is shaped like one
top       how often the top row is the definition, for names that it finds in one place and three files use
speed     name → its definition on top, with a warm server and no screen, and the memory that takes
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import psutil

from benchmarks.common import milliseconds, print_table
from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.regex import escape
from fff_tui.model.answer import Phase
from fff_tui.repo import disk
from fff_tui.runtime.tasks import Tasks
from fff_tui.syntax.languages import MAX_PARSED_BYTES, is_code, language_of
from fff_tui.syntax.outline import CALLABLES, TYPES, SymbolKind, Unparsed
from fff_tui.syntax.parsers import Parsers
from fff_tui.syntax.prefilter import may_define, shape_test
from tests.support.driving import Driver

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
SHAPED_KINDS = CALLABLES | TYPES | {SymbolKind.MACRO, SymbolKind.CONSTANT}
SHAPE_SAMPLE = 200
NAME = re.compile(r"[A-Za-z_]\w*")
USING_FILES = 3
RARE_NAME_LETTERS = 12
MODES = ("symbols", "text", "smart")
LINES_APART = 3  # Ctags sometimes gives the line of an annotation or a return type


def sample_files(corpus, size, seed):
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=corpus, capture_output=True, text=True, check=True)
    by_language = defaultdict(list)
    for path in listed.stdout.split("\0"):
        if is_code(path) and ".min." not in path:
            by_language[language_of(path).name].append(path)
    return {name: random.Random(seed).sample(paths, min(size, len(paths))) for name, paths in by_language.items()}


def all_tags(corpus, paths):
    done = subprocess.run(CTAGS, cwd=corpus, input="\n".join(paths).encode(), capture_output=True, check=True)
    return [tag for tag in map(json.loads, done.stdout.decode(errors="replace").splitlines()) if tag["_type"] == "tag"]


def ctags_of(corpus, paths):
    tags = defaultdict(list)
    for tag in filter(is_counted, all_tags(corpus, paths)):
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
        lines = disk.split_lines(disk.read_text(corpus / path, MAX_PARSED_BYTES))
        places = {(bare(found.name), found.line) for found in definitions}
        ours += [
            (found.name, lines[found.line - 1])
            for found in definitions
            if found.kind in SHAPED_KINDS and not found.is_declaration
        ]
        for found in definitions:
            if not may_define(lines[found.line - 1], [(found.start, found.end)]):
                print(f"taken for a use: {path}:{found.line} {found.name}: {lines[found.line - 1]:.100}")
        for tag in tags[path]:
            near = range(tag["line"] - LINES_APART, tag["line"] + LINES_APART + 1)
            listed.append(any((bare(tag["name"]), line) in places for line in near))
            if not is_confirmed(tag, lines[min(tag["line"], len(lines)) - 1]):
                continue
            confirmed_listed.append(listed[-1])
            if arguments.misses and not listed[-1]:
                print(f"not listed: {path}:{tag['line']} {tag['kind']} {tag['name']} {tag.get('pattern')!s:.100}")

    ours = random.Random(arguments.seed).sample(ours, min(SHAPE_SAMPLE, len(ours)))
    shaped = [shape_test(escape(name.partition("(")[0]))(line) for name, line in ours]
    for (_, line), is_shaped in zip(ours, shaped, strict=True):
        if arguments.misses and not is_shaped:
            print(f"not shaped: {line:.120}")
    return len(paths), skipped, share(listed), share(confirmed_listed), share(shaped)


def share(answers):
    return f"{sum(answers) / len(answers):.1%} of {len(answers):,}" if answers else "–"


async def listed_table(arguments):
    parsers, rows = Parsers(Tasks()), []
    for corpus in arguments.corpora:
        for language, paths in sample_files(corpus, arguments.files, arguments.seed).items():
            if len(paths) >= arguments.fewest:
                rows.append((language, corpus.name, *await measure(parsers, corpus, paths, arguments)))
    await parsers.close()
    print_table(("Language", "Repository", "Files", "Skipped", "Of all tags", "Of confirmed", "Shaped"), sorted(rows))


def unique_tags(corpus, paths):
    """Those whose name has no other, in any language, and is in enough files. A built copy is not the definition."""
    tags = all_tags(corpus, paths)
    places = Counter(tag["name"] for tag in tags)
    texts = {path: (corpus / path).read_text(errors="replace") for path in paths if (corpus / path).is_file()}
    users = Counter(name for text in texts.values() for name in set(NAME.findall(text)))
    return [
        tag
        for tag in tags
        if places[tag["name"]] == 1 and users[tag["name"]] >= USING_FILES and is_counted(tag)
        if role_of(tag["path"]) is not Role.GENERATED
        if is_confirmed(tag, texts[tag["path"]].split("\n", tag["line"])[tag["line"] - 1])
    ]


def is_at(row, tag):
    return row is not None and row.path == tag["path"] and abs(row.line - tag["line"]) <= LINES_APART


def top_table(arguments):
    rows = []
    for corpus in arguments.corpora:
        files = sample_files(corpus, sys.maxsize, arguments.seed)
        by_language = defaultdict(list)
        for tag in unique_tags(corpus, sorted(path for paths in files.values() for path in paths)):
            by_language[language_of(tag["path"]).name].append(tag)
        with Driver(corpus, "bundled") as driver:
            driver.warm_up()
            for language, tags in by_language.items():
                if len(tags) >= arguments.fewest:
                    sample = random.Random(arguments.seed).sample(tags, min(arguments.names, len(tags)))
                    judged = ([judge(driver, tag, mode, arguments) for tag in sample] for mode in MODES)
                    columns = [column for each in judged for column in zip(*each, strict=True)]
                    rows.append((language, corpus.name, *map(share, columns)))
    print_table(
        ("Language", "Repository", "Symbols", "or a namesake", "Text", "or a namesake", "Smart", "or a namesake"),
        sorted(rows),
    )


def judge(driver, tag, mode, arguments):
    """Whether the top row is Ctags' place, and whether it defines that very name. Ctags overlooks many namesakes."""
    row, _ = timed(driver, tag["name"], mode)
    if arguments.misses and not is_at(row, tag):
        ours = row and f"{row.path}:{row.line} {row.text.strip():.70}"
        print(f"{mode} {tag['name']}: {tag['path']}:{tag['line']} {tag.get('pattern')!s:.70} but {ours}")
    return is_at(row, tag), bool(row and row.definition) and row.definition.name == tag["name"]


def timed(driver, name, mode):
    """The top row, and the seconds until it was there, until it was certain and until the list was complete."""
    picker, started = driver.picker, time.perf_counter()
    top, top_at, certain_at = None, 0, 0

    def look():
        nonlocal top, top_at, certain_at
        if picker.phase is not Phase.SEARCHING:
            listing, now = picker.listing, time.perf_counter() - started
            row = listing.selected if mode == "text" else next(iter(driver.rows), None)
            if row != top:
                top, top_at = row, now
            certain_at = certain_at or (now if picker.is_top_final else 0)
        return picker.phase.is_final

    driver.begin(name, mode)
    driver.until(look)
    return top, (top_at, certain_at, time.perf_counter() - started)


def speed_table(arguments):
    """Each mode has names of its own, so that neither gains from what the other has parsed."""
    (corpus,) = arguments.corpora
    paths = max(sample_files(corpus, arguments.files, arguments.seed).values(), key=len)
    names = sorted({tag["name"] for tags in ctags_of(corpus, paths).values() for tag in tags if is_rare(tag)})
    names, rows = random.Random(arguments.seed).sample(names, len(MODES) * arguments.names), []
    with Driver(corpus, "bundled") as driver:
        driver.warm_up()
        # The check of the largest files goes on for a while. Only the server stays.
        driver.until(lambda: len(psutil.Process().children()) == 1)
        for number, mode in enumerate(MODES):
            times = [timed(driver, name, mode)[1] for name in names[number :: len(MODES)]]
            rows.append((mode, f"{len(times)} rare names", *map(milliseconds, zip(*times, strict=True)), ""))
            for name in arguments.common:
                row, seconds = timed(driver, name, mode)
                rows.append((mode, name, *(f"{each * 1000:,.0f} ms" for each in seconds), row and row.path))
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        memory = [f"{process.memory_info().rss / 1e6:.0f}" for process in processes]
    print_table(("Mode", "Name", "On top", "Certain", "Complete", "File"), rows)
    print(f"MB in this process and its children: {' + '.join(memory)}")


def is_rare(tag):
    return tag["kind"] in FUNCTIONS | CTAGS_TYPES and len(tag["name"]) >= RARE_NAME_LETTERS


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("listed", "top", "speed"))
    parser.add_argument("corpora", nargs="+", type=lambda path: Path(path).resolve(), help="Git repositories")
    parser.add_argument("--files", type=int, default=150, help="how many of each language, at most")
    parser.add_argument("--names", type=int, default=50, help="how many of each language, at most")
    parser.add_argument("--common", nargs="*", default=[], metavar="NAME", help="names to time one by one")
    parser.add_argument("--fewest", type=int, default=15, help="leave out a language with fewer files or names")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each one")
    arguments = parser.parse_args()
    if arguments.measure == "listed":
        asyncio.run(listed_table(arguments))
    elif arguments.measure == "top":
        top_table(arguments)
    else:
        speed_table(arguments)


if __name__ == "__main__":
    main()
