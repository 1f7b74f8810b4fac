"""Random trees, queries, filters and edits: the rows must be ripgrep's."""

import os
import subprocess
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from fff_tui.query.options import Case
from tests.conftest import needs
from tests.support.driving import Driver
from tests.support.oracle import Rejected, git_files, ripgrep, text_files
from tests.support.repos import commit, make_repo, write

EXAMPLES = int(os.environ.get("DIFFERENTIAL_EXAMPLES", "25"))
WORDS = [
    "foo",
    "Foo",
    "bar",
    "ab",
    "a",
    "é",
    "É",
    "日",
    "_",
    "0",
    " ",
    " ",
    "\t",
    "!",
    "*",
    "[",
    "\\",
    "/",
    ".",
    "-",
    "{",
]
FOLDERS = ["", "", "src/", "src/deep/", "lib/", "sp ace/", "[id]/", "build/"]
NAMES = [
    "a.py",
    "b.py",
    "c.js",
    "x.db",
    ".hidden",
    "-x",
    "cursor: 1",
    "q: 3",
    "new\nline",
    "é.md",
    "\udce9.txt",
    "z.log",
]
FILTERS = {"": [], "*.py ": ["*.py"], "!*.py ": ["!*.py"], "*.{js,db} ": ["*.{js,db}"], "**/deep/* ": ["**/deep/*"]}
CASES = {Case.SMART: "--smart-case", Case.SENSITIVE: "--case-sensitive", Case.IGNORE: "--ignore-case"}

lines = st.lists(st.sampled_from(WORDS), max_size=7).map("".join)
literals = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map("".join)
paths = st.builds(str.__add__, st.sampled_from(FOLDERS), st.sampled_from(NAMES))
atoms = st.sampled_from(
    [
        "foo",
        "Fo",
        "a",
        "b",
        "é",
        "日",
        " ",
        r"\t",
        r"\[",
        r"\\",
        "/",
        "!",
        ".",
        r"\s",
        r"\w",
        r"\W",
        r"\d",
        "[a-f]",
        "[^o]",
        "[é0]",
    ]
)
bodies = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.builds("({}|{})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,2}", "+?"])),
        st.builds("(?i:{})".format, inner),
    ),
    max_leaves=5,
)
regexes = st.builds(
    "{}{}{}{}".format, st.sampled_from(["", "", "^", r"\b"]), atoms, bodies, st.sampled_from(["", "", "$"])
)


@st.composite
def contents(draw):
    ending = draw(st.sampled_from(["\n", "\n", "\r\n"]))
    text = ending.join(draw(st.lists(lines, max_size=14))) + draw(st.sampled_from([ending, ""]))
    encoding = draw(st.sampled_from(["utf-8"] * 5 + ["utf-8-sig", "utf-16", "latin-1", "binary"]))
    return text.encode() + b"\0" if encoding == "binary" else text.encode(encoding, "replace")


@st.composite
def queries(draw):
    mode = draw(st.sampled_from(["text", "regex", "any"]))
    patterns = [draw(regexes if mode == "regex" else literals) for _ in range(2 if mode == "any" else 1)]
    text = " ".join(f'"{pattern}"' for pattern in patterns) if mode == "any" else patterns[0]
    prefix = draw(st.sampled_from(list(FILTERS))) if text.strip() else ""
    return mode, patterns, text, prefix, draw(st.sampled_from(list(CASES))), draw(st.sampled_from([1, 3, 200]))


def truth(root, query):
    mode, patterns, _, prefix, case, _ = query
    files = git_files(root)
    if globs := FILTERS[prefix]:
        command = ["rg", "--no-config", "--files", "--null", "--no-ignore", "--hidden", *(f"--glob={g}" for g in globs)]
        files &= set(os.fsdecode(subprocess.run(command, cwd=root, capture_output=True).stdout).split("\0"))
    return ripgrep(root, patterns, CASES[case], *["-F"] * (mode != "regex"), files=text_files(root, files))


@needs("rg")
@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(
    tracked=st.dictionaries(paths, contents(), min_size=4, max_size=25),
    untracked=st.dictionaries(paths, contents(), max_size=5),
    ignored=st.lists(st.sampled_from(["build/", "*.log", "/src/deep", "!z.log", ".*"]), max_size=3),
    searches=st.lists(queries(), min_size=8, max_size=8),
    edits=st.dictionaries(paths, st.none() | contents(), min_size=1, max_size=6),
    commits=st.booleans(),
)
def test_rows_equal_ripgreps(server, tracked, untracked, ignored, searches, edits, commits):
    with tempfile.TemporaryDirectory() as folder:
        root = make_repo(Path(folder), tracked)
        write(root, untracked | {".gitignore": "\n".join(ignored)})
        with Driver(root, server) as driver:
            assert sorted(driver.paths("")) == sorted(git_files(root))
            driver.warm_up()
            for query in searches:
                mode, _, text, prefix, case, page_size = query
                # Random text may itself start with a filter, such as `**/a b`.
                options = {"case": case, "page_size": page_size, "verbatim": not prefix}
                try:
                    expected = truth(root, query)
                except Rejected:
                    driver.first_rows(prefix + text, mode, **options)
                    assert driver.picker.problem
                    continue
                assert driver.lines(prefix + text, mode, **options) == expected, query

            for name, content in edits.items():
                write(root, {name: content or b""})
                if content is None:
                    (root / name).unlink()
            if commits:
                commit(root)
            expected, files = truth(root, query), git_files(root)
            driver.until(lambda: driver.hits == expected and driver.workspace.latest.files.members == files)
