"""Asks a worker process about names, so that no file can stall or crash the screen."""

import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo.snapshot import FileSet
from fff_tui.resolve.answers import Ask, Inquiry, NeedsPaths, Place, Resolution, Survey
from fff_tui.resolve.rules import rules_of
from fff_tui.runtime.tasks import Tasks
from fff_tui.syntax.languages import language_of
from fff_tui.syntax.outline import Unparsed
from fff_tui.syntax.parsers import FAILURES_BYTES, FILES_PER_REQUEST, TIMEOUT_SECONDS, Worker
from fff_tui.syntax.protocol import Cache

COMMAND = (sys.executable, "-P", "-m", "fff_tui.resolve.worker")
IDLE_SECONDS = 300.0  # the worker then ends, which gives its memory back


class Files(NamedTuple):
    """All that a name may lead to."""

    listed: FileSet
    revision: str = ""  # the commit that has them, if they are not those on disk
    prefix: str = ""  # the folder of the submodule that has that commit


class Resolver:
    """Knows only the files in `folder`, so that no import leads out of it."""

    def __init__(self, root: Path, tasks: Tasks, folder: str = "") -> None:
        self._root = root
        self._prefix = f"{folder}/" if folder else ""
        self._worker = Worker(tasks, TIMEOUT_SECONDS, Cache(FAILURES_BYTES), IDLE_SECONDS, command=COMMAND)
        self._files: FileSet | None = None
        self._version = 0

    def can_read(self, path: str) -> bool:
        return rules_of(language_of(self._root / path)) is not None

    async def definition(self, ask: Ask, files: Files, place: Place) -> Resolution:
        if not self.can_read(place.path):
            return Resolution()
        (answer,) = await self._ask(ask, files, [place.path], (place,))
        return answer if isinstance(answer, Resolution) else Resolution(is_over_budget=True)

    async def surveys(
        self, ask: Ask, files: Files, paths: Sequence[str], word: str, places: Sequence[Place]
    ) -> list[Survey | Unparsed]:
        """Answers for the first few paths, at least one. The resolver must be able to read them all."""
        answers = await self._ask(ask, files, paths[:FILES_PER_REQUEST], tuple(places), word)
        return [answer for answer in answers if isinstance(answer, Survey | Unparsed)]

    async def close(self) -> None:
        await self._worker.close()

    async def _ask(
        self, ask: Ask, files: Files, paths: Sequence[str], places: tuple[Place, ...], word: str = ""
    ) -> list[object]:
        if files.listed is not self._files:
            self._files, self._version = files.listed, self._version + 1
        inquiry = Inquiry(ask, str(self._root), self._version, places, word, files.revision, files.prefix)
        asked = [self._root / path for path in paths]
        answers = list(map(pickle.loads, await self._worker.ask(asked, inquiry)))
        if isinstance(answers[0], NeedsPaths):
            known = files.listed.paths
            inside = tuple(path for path in known if path.startswith(self._prefix)) if self._prefix else known
            answers = list(map(pickle.loads, await self._worker.ask(asked, inquiry._replace(paths=inside))))
        return answers
