"""Random trees, queries, filters and edits: the rows must be ripgrep's."""

import os
import subprocess
import tempfile
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from fff_tui.query.options import Case
from tests.conftest import needs
from tests.support import generating
from tests.support.driving import Driver
from tests.support.generating import seeded
from tests.support.oracle import Query, Rejected, git_files, ripgrep_query, text_files
from tests.support.repos import commit, make_repo, write

EXAMPLES = int(os.environ.get("DIFFERENTIAL_EXAMPLES", "15"))
FOLDERS = ["", "", "src/", "src/deep/", "lib/", "sp ace/", "[id]/", "build/"]
NAMES = ["a.py", "b.py", "c.js", "x.db", ".hidden", "-x", "cursor: 1", "q: 3", "new\nline", "é.md", "\udce9.txt", "z.log"]  # fmt: skip  # noqa: E501
FILTERS = {"": [], "*.py ": ["*.py"], "!*.py ": ["!*.py"], "*.{js,db} ": ["*.{js,db}"], "**/deep/* ": ["**/deep/*"]}

paths = st.builds(str.__add__, st.sampled_from(FOLDERS), st.sampled_from(NAMES))


@st.composite
def contents(draw):
    content = draw(generating.contents)
    encoding = draw(st.sampled_from(["as is"] * 5 + ["utf-8-sig", "utf-16", "binary"]))
    if encoding == "binary":
        return content + b"\0"
    return content if encoding == "as is" else content.decode(errors="ignore").encode(encoding)


@st.composite
def searches(draw):
    query = draw(generating.queries(can_be_empty=False))
    prefix = draw(st.sampled_from(list(FILTERS))) if query.text.strip() else ""
    return query, prefix, draw(st.sampled_from([1, 3, 200]))


def truth(root, query, prefix):
    files = git_files(root)
    if globs := FILTERS[prefix]:
        command = ["rg", "--no-config", "--files", "--null", "--no-ignore", "--hidden", *(f"--glob={g}" for g in globs)]
        files &= set(os.fsdecode(subprocess.run(command, cwd=root, capture_output=True).stdout).split("\0"))
    return ripgrep_query(root, query, text_files(root, files))


@needs("rg")
@settings(seeded, max_examples=EXAMPLES)
@given(
    tracked=st.dictionaries(paths, contents(), min_size=4, max_size=20),
    untracked=st.dictionaries(paths, contents(), max_size=5),
    ignored=st.lists(st.sampled_from(["build/", "*.log", "/src/deep", "!z.log", ".*"]), max_size=3),
    searches=st.lists(searches(), min_size=6, max_size=8),
    edits=st.dictionaries(paths, st.none() | contents(), min_size=1, max_size=6),
    commits=st.booleans(),
    cold_searches=st.integers(0, 6),
)
def test_rows_equal_ripgreps(server, tracked, untracked, ignored, searches, edits, commits, cold_searches):
    with tempfile.TemporaryDirectory() as folder:
        root = make_repo(Path(folder), tracked)
        write(root, untracked | {".gitignore": "\n".join(ignored)})
        with Driver(root, server, server_only=cold_searches == 0) as driver:
            assert sorted(driver.paths("")) == sorted(git_files(root))
            for number, (query, prefix, page_size) in enumerate(searches):
                if number == cold_searches:  # until then Git proposes the files, where it can
                    driver.warm_up()
                mode, text = query.mode, query.text
                # Random text may itself start with a filter, such as `**/a b`.
                options = {"case": query.case, "word": query.word, "page_size": page_size, "verbatim": not prefix}
                try:
                    expected = truth(root, query, prefix)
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
            expected, files = truth(root, query, prefix), git_files(root)
            driver.until(lambda: driver.hits == expected and driver.workspace.latest.files.members == files)


@needs("rg")
def test_the_server_is_asked_for_every_file_that_matches(drive, repo):
    """With one line to a file, the content index rules out most files, and no other line makes up for a miss."""
    lines = generating.mixed_lines(600)
    root = repo(
        {f"{number}.txt": line + b"\n" for number, line in enumerate(lines)} | {"long.txt": "7" * 2000 + " big"}
    )
    files = text_files(root, git_files(root))
    driver = drive(root)
    driver.warm_up()

    @settings(seeded, max_examples=EXAMPLES * 3)
    @given(generating.queries(can_be_empty=False))
    @example(Query("regex", [r"\d{2000}"], Case.SMART, word=False))
    @example(Query("regex", [r"\w{1,255} big|.{10000}"], Case.SMART, word=False))
    def check(query):
        found = driver.lines(query.text, query.mode, case=query.case, word=query.word, verbatim=True)
        assert found == ripgrep_query(root, query, files)

    check()
