"""Leads from a description to files through commit messages, which say in plain words what the code is for."""

import asyncio
import heapq
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.match import typos
from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.words import Word
from fff_tui.repo import git, runner
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.branch import Revisions

NEWEST_COMMITS = 5000
MESSAGE_CHARACTERS = 300
BEST_COMMITS = 30
MOST_FILES = 100  # a commit of more says little about any
ONE_PARENT = ("--min-parents=1", "--max-parents=1")  # the others seem to change every file, or none


class CommitWords:
    def __init__(self, root: Path, revisions: Revisions, tasks: Tasks) -> None:
        self._root = root
        self._revisions = revisions
        self._tasks = tasks
        self._messages: dict[str, asyncio.Task[dict[str, str]]] = {}  # for the latest head
        self._files: dict[str, list[str]] = {}  # by commit

    async def messages(self) -> dict[str, str]:
        """Returns the newest messages by their commits, in lower case. There are none where Git cannot say."""
        try:
            if not (head := await asyncio.to_thread(self._revisions.head, self._root)):
                return {}
            if head not in self._messages:
                self._messages, self._files = {head: self._tasks.share(self._read_messages(head))}, {}
            return await asyncio.shield(self._messages[head])
        except UserError:
            return {}

    async def fits(self, messages: Mapping[str, str], shares: Mapping[Word, float]) -> dict[str, float]:
        """Returns, for each file that a fitting commit changed, how well the best fits: from 0 to 1."""
        said: defaultdict[str, float] = defaultdict(float)
        for word, share in shares.items():
            starts_word = re.compile("|".join(rf"{each}(?<![a-z]{each})" for each in map(re.escape, word.spellings)))
            for commit in [commit for commit, message in messages.items() if starts_word.search(message)]:
                said[commit] += share
            await asyncio.sleep(0)
        best = heapq.nlargest(BEST_COMMITS, (commit for commit in messages if commit in said), key=said.__getitem__)
        fits: dict[str, float] = {}
        for commit, paths in (await self._files_of(best)).items():
            for path in paths:
                fits[path] = max(fits.get(path, 0), said[commit] ** 2 / math.sqrt(len(paths)))
        return fits

    async def _read_messages(self, head: str) -> dict[str, str]:
        command = ("log", "-z", f"--max-count={NEWEST_COMMITS}", *ONE_PARENT, "--format=%H %s %b", head, "--")
        messages = {}
        async for entries in runner.read_fields(self._root, *command, end=b"\0"):
            for entry in entries:
                commit, _, message = entry.decode(errors="replace").partition(" ")
                messages[commit] = typos.lower(message[:MESSAGE_CHARACTERS])
        return messages

    async def _files_of(self, commits: list[str]) -> dict[str, list[str]]:
        known = self._files
        if new := [commit for commit in commits if commit not in known]:
            command = ("log", "-z", "--no-walk=unsorted", "--no-renames", "--name-only", "--format=/%H", *new, "--")
            try:
                output = await runner.read_output(self._root, *command)
            except runner.GitError:  # a partial clone may lack the trees
                return {}
            paths: list[str] = []
            changed: dict[str, list[str]] = {}
            for field in git.split_at_nul(output):
                if field.startswith("/"):  # as no path does
                    paths = changed[field[1:]] = []
                else:
                    paths.append(field if paths else field.removeprefix("\n"))
            for commit, paths in changed.items():
                known[commit] = (
                    [path for path in paths if role_of(path) is Role.SOURCE] if len(paths) <= MOST_FILES else []
                )
        return {commit: known.get(commit, []) for commit in commits}
