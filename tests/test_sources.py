"""A new source, added as docs/architecture.md says, works on screen and for scripts."""

import re
import sys
from pathlib import Path

from tests.support.repos import git

EXAMPLE = re.search(
    r"# sources/remotes.py\n(.*?)```", (Path(__file__).parents[1] / "docs/architecture.md").read_text(), re.DOTALL
)[1]
APP_WITH_EXAMPLE = f"""
import asyncio
{EXAMPLE}
from fff_tui.sources import table
table.SOURCES["remotes"] = table.Source("Remotes", "part of a branch's name", lambda: begin)
table.MODES.append("remotes")
table.TABS["Remotes"] = ["remotes"]
from fff_tui.__main__ import main
main()
"""


def test_the_example_in_the_manual_is_a_whole_source(launch, project):
    for name in ("origin/main", "origin/next"):
        git(project, "update-ref", f"refs/remotes/{name}", "HEAD")
    command = (sys.executable, "-c", APP_WITH_EXAMPLE)
    script = launch(project, "--mode", "remotes", "--filter", "next", command=command)
    assert (script.exit_code(), script.output.strip()) == (0, b"origin/next")
    app = launch(project, "--mode", "remotes", command=command)
    app.see("Remotes", "origin/main", "1 of 2")
    git(project, "update-ref", "refs/remotes/origin/third", "HEAD")
    app.see("origin/third")
    app.press("enter")
    app.see("narrow this commit's files", "README.md")
