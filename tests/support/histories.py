"""Histories, written in one go by `git fast-import`, and random ones with merges and renames."""

import os
import re
import subprocess
from typing import NamedTuple

from hypothesis import strategies as st

from fff_tui.query.options import EVERY_MATCH
from fff_tui.sources.driver import begin_on_all_files, settled_rows
from fff_tui.sources.listing import SearchContext
from tests.support.driving import request_for
from tests.support.repos import git, write

PATHS = ["a.py", "b.py", "src/a.py", "src/c.js", "old/d.js", "sp ace/é.py", 'q"\t.txt', "new\nline", "-x", "[id]/*.py"]
WORDS = ["fix", "Parser", "cache", "zürich", "remove", "x.y"]
AUTHORS = ["Ada Lovelace", "Émile", "Grace"]
LINES = ["needle\n", "needle and thread\n", "plain\n", "++ b/a.py\n", "@@ -1 +1 @@\n", "\n"]
FIRST_TIME = 1_500_000_000


class Made(NamedTuple):
    message: str | bytes
    files: dict[str, str]
    parents: tuple[int, ...] | None = None  # by their places in the list; without any, the commit before
    author: str = "Grace"


def _data(content):
    content = content.encode() if isinstance(content, str) else content
    return b"data %d\n%s\n" % (len(content), content)


def import_history(root, commits):
    """The last commit is checked out as `main`."""
    root.mkdir(parents=True)
    git(root, "init", "--quiet", "--initial-branch=main")
    stream = []
    for number, (message, files, parents, author) in enumerate(commits):
        header = f"reset refs/heads/main\ncommit refs/heads/main\nmark :{number + 1}\n"
        stream += [f"{header}committer {author} <a@example.invalid> {FIRST_TIME + number} +0000\n".encode()]
        stream += [_data(message)]
        for place, parent in enumerate((number - 1,)[:number] if parents is None else parents):
            stream += [f"{'merge' if place else 'from'} :{parent + 1}\n".encode()]
        stream += [b"deleteall\n"]
        for path, content in files.items():
            quoted = "".join(f"\\{code:03o}" for code in os.fsencode(path))
            stream += [f'M 100644 inline "{quoted}"\n'.encode(), _data(content)]
    subprocess.run(["git", "-C", root, "fast-import", "--quiet"], input=b"".join(stream), check=True)
    git(root, "reset", "--quiet", "--hard")
    return root.resolve()


@st.composite
def edited(draw, files):
    """The files after a few additions, edits, renames and deletions."""
    files = dict(files)
    for _ in range(draw(st.integers(1, 3))):
        path = draw(st.sampled_from(PATHS))
        step = draw(st.sampled_from(["add", "edit", "edit", "edit", "rename", "delete"])) if files else "add"
        if step == "add":
            own = draw(st.integers(0, 99))
            files[path] = "".join(f"line {number} of the text {own}\n" for number in range(6)) + "needle\n"
            continue
        lines = files.pop(old := draw(st.sampled_from(sorted(files)))).splitlines(keepends=True)
        at = draw(st.integers(0, len(lines)))
        lines[at : at + draw(st.integers(0, 2))] = draw(st.lists(st.sampled_from(LINES), max_size=2))
        if step != "delete":
            files[path if step == "rename" else old] = "".join(lines)
    return files


@st.composite
def histories(draw):
    commits = []
    for number in range(draw(st.integers(4, 10))):
        earlier = st.integers(max(0, number - 3), max(0, number - 1))
        parents = tuple(dict.fromkeys([draw(earlier), number - 1])) if number else ()
        parents = parents if draw(st.booleans()) else parents[:1]
        files = {path: text for parent in reversed(parents) for path, text in commits[parent].files.items()}
        subject, body = (" ".join(draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=2))) for _ in range(2))
        commits.append(Made(f"{subject}\n\n{body}", draw(edited(files)), parents, draw(st.sampled_from(AUTHORS))))
    return commits


def put_on_disk(root, before, after):
    for path in before.keys() - after.keys():
        (root / path).unlink()
    write(root, {path: text for path, text in after.items() if before.get(path) != text})


def changes_by_git(root, *revisions):
    """By path: the letter, the lines added and removed, and the old path."""
    names = iter(git(root, "diff", "-z", "-M", "--name-status", *revisions).split("\0")[:-1])
    numbers = iter(git(root, "diff", "-z", "-M", "--numstat", *revisions).split("\0")[:-1])
    changes = {}
    for status in names:
        added, removed, _ = next(numbers).split("\t", 2)
        old_path = (next(numbers), next(numbers), next(names))[0] if status[0] == "R" else ""
        counts = (None, None) if added == "-" else (int(added), int(removed))
        changes[next(names)] = (status[0], *counts, old_path)
    return changes


def blamed(root, path):
    """By Git's own blame, each line's commit and text."""
    output = git(root, "blame", "--porcelain", "--", path)
    return re.findall(r"^(\w{40}) \d+ \d+.*?^\t([^\n]*)", output, re.MULTILINE | re.DOTALL)


def printed(driver, text, mode, **options):
    """The rows that a script gets."""

    async def search():
        context = SearchContext(driver.project, request_for(text, mode, policy=EVERY_MATCH, **options))
        return [row async for rows in settled_rows(await begin_on_all_files(context)) for row in rows]

    return driver.run(search())
