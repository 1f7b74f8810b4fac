"""The contents of the palette, the help and the other dialogs."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from fff_tui.config import locations
from fff_tui.config.keys import EDITING, GROUPS
from fff_tui.config.settings import SERVERS, THEMES, USER_ACTION_PREFIX
from fff_tui.model import doctor
from fff_tui.query.options import MAX_CONTEXT, Mode
from fff_tui.ui.dialogs import Choice, Chooser, Dialog, Panel, Section, Sheet
from fff_tui.ui.themes import usable_theme

if TYPE_CHECKING:
    from fff_tui.ui.app import PickerApp

MAX_COMPLETIONS = 200
QUERY_HELP = [
    Section(
        "Queries",
        [
            ("*.py  src/", "Only these files; in content, put first"),
            ("!tests/  !*.md", "Not these files"),
            ("git:modified", "Also git:staged and git:untracked"),
            ("'a  ^a  a$  !a", "In files: exact, start, end, not"),
            ("a.py:12:4", "In files: open at a line and column"),
        ],
    ),
    Section(
        "Marks",
        [
            ("M  S  A  ?  U", "Modified, staged, added, new, conflict"),
            ("+  ~  _", "Line added, changed, removed below"),
        ],
    ),
]


class Menus:
    """Its public methods are named after the actions that open them."""

    def __init__(self, app: "PickerApp") -> None:
        self._app = app

    async def help(self) -> None:
        keymap = self._app.keymap
        sections = [
            Section(heading, [(" ".join(keys), title) for name, title in actions if (keys := keymap.labels(name))])
            for heading, actions in self._groups().items()
        ]
        sections = [section for section in sections if section.entries] + QUERY_HELP
        await self._open(Sheet("Keys", self._footer(), sections, in_columns=True))

    async def status(self) -> None:
        setup, picker = self._app.setup, self._app.picker
        workspace, search = picker.workspace, picker.results.search
        findings = await asyncio.to_thread(doctor.examine, workspace.root, setup.settings, setup.loader, workspace)
        findings += doctor.skipped_files(search.progress.skipped if search else {})
        entries = [(topic, "problem: " * is_problem + text) for topic, text, is_problem in findings]
        await self._open(Sheet("Status", self._footer(), [Section("", entries)]))

    async def palette(self) -> None:
        app = self._app
        choices = [
            Choice(title, partial(app.keyboard.run, name), " ".join(app.keymap.labels(name)))
            for heading, actions in self._groups().items()
            for name, title in actions
            if heading != EDITING and name != "palette"
        ]
        # What has no key is what people come here for.
        choices.sort(key=lambda choice: bool(choice.detail))
        modes = [Choice(f"Mode: {mode}", partial(app.actions.set_mode, mode)) for mode in Mode]
        await self._choose("Commands", choices + modes)

    async def history(self) -> None:
        app = self._app
        queries = await asyncio.to_thread(app.setup.history.queries, app.picker.workspace.root.path)
        choices = [Choice(text, partial(app.actions.recall, Mode(mode), text), mode) for mode, text in queries]
        await self._choose("Earlier queries", choices)

    async def choose_context(self) -> None:
        change = self._app.actions.change
        await self._choose(
            "Context lines", [Choice(str(n), partial(change, context=n)) for n in range(MAX_CONTEXT + 1)]
        )

    async def choose_theme(self) -> None:
        app = self._app
        await self._choose(
            "Theme",
            [
                Choice(name, partial(setattr, app, "theme", usable_theme(name)), "in use" * (name == app.theme))
                for name in THEMES
            ],
        )

    async def choose_server(self) -> None:
        switch, current = self._app.actions.switch_server, self._app.setup.settings.server

        def typed(text: str) -> Iterator[Choice]:
            for path in _completions(text, lambda path: os.access(path, os.X_OK)):
                yield Choice(path, partial(switch, path), "", path)

        choices = [Choice(name, partial(switch, name), "in use" * (name == current)) for name in SERVERS]
        await self._choose("Server: choose, or type a path", choices, typed)

    async def choose_repository(self) -> None:
        app = self._app

        def offer(path: str, detail: str) -> Choice:
            return Choice(path, partial(app.actions.switch_repository, path), detail, os.path.join(path, ""))

        def typed(text: str) -> Iterator[Choice]:
            for path in _completions(text, os.path.isdir):
                yield offer(path, "git" * os.path.exists(os.path.expanduser(f"{path}/.git")))

        roots = await asyncio.to_thread(app.setup.history.roots)
        others = [root for root in roots if root != app.picker.workspace.root.path and os.path.isdir(root)]
        recent = [offer(locations.abbreviate(root), "recent") for root in others]
        await self._choose("Repository: choose, or type a path; Tab completes", recent, typed)

    async def clear_history(self) -> None:
        forget = Choice("Forget all picks, queries and repositories", self._app.actions.forget_history)
        await self._choose("Clear history", [Choice("Keep the history", lambda: None), forget])

    def _groups(self) -> dict[str, list[tuple[str, str]]]:
        groups = {heading: [(action.name, action.title) for action in actions] for heading, actions in GROUPS.items()}
        return groups | {
            "Your actions": [(USER_ACTION_PREFIX + name, name) for name in self._app.setup.settings.actions]
        }

    def _footer(self) -> str:
        keymap = self._app.keymap
        return f"{keymap.label('up')} {keymap.label('down')} scroll · {keymap.label('quit')} closes"

    async def _choose(
        self, title: str, choices: list[Choice], typed: Callable[[str], Iterable[Choice]] = lambda text: ()
    ) -> None:
        await self._open(Chooser(title, choices, partial(self._app.keyboard.send, "accept"), typed))

    async def _open(self, panel: Panel) -> None:
        dialog = Dialog(panel)
        self._app.fit_inline(dialog)
        await self._app.push_screen(dialog)


def _completions(text: str, is_wanted: Callable[[str], bool]) -> list[str]:
    """The typed path itself, then the entries that start with it, spelled as the user began them."""
    if not text.startswith(("/", "~", ".")) and "/" not in text and not os.path.isdir(text):
        return []
    folder, start = os.path.split(text)
    try:
        names = sorted(os.listdir(os.path.expanduser(folder) or "."))
    except (OSError, ValueError):
        return [text]
    paths = [os.path.join(folder, name) for name in names if name.startswith(start) and (start or name[0] != ".")]
    wanted = [path for path in dict.fromkeys([text, *paths]) if is_wanted(os.path.expanduser(path))]
    return wanted[:MAX_COMPLETIONS] or [text]
