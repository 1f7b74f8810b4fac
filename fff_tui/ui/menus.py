"""The contents of the palette, the help and the other dialogs."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from typing import Any

from textual.app import App

from fff_tui.config.actions import Action, Group
from fff_tui.config.keys import OwnAction
from fff_tui.config.settings import THEMES
from fff_tui.engine.status import SERVERS
from fff_tui.model import resume
from fff_tui.model.actions import NavigationActions, QueryActions
from fff_tui.model.picker import Picker
from fff_tui.model.visits import Visits
from fff_tui.query.options import MAX_CONTEXT
from fff_tui.runtime import locations
from fff_tui.sources.table import MODES
from fff_tui.text import counted
from fff_tui.ui.dialogs import Choice, Chooser, Dialog, Panel, Section, Sheet
from fff_tui.ui.panes import fit_inline
from fff_tui.ui.strokes import Strokes
from fff_tui.ui.themes import usable_theme

MAX_COMPLETIONS = 200
QUERY_HELP = [
    Section(
        "Queries",
        [
            ("*.py  src/", "Only these files; in content, put first"),
            ("!tests/  !*.md", "Not these files"),
            ("git:modified", "Also staged, untracked and deleted"),
            ("git:branch", "This branch's files; git:hunks, its lines"),
            ("code:TEXT", "In commits: where it came or went"),
            ("a.py@name", "That file's definitions"),
            ("'a  ^a  a$  !a", "In files: exact, start, end, not"),
            ("a | b  'word'", "In files: either; a whole word"),
            ("a.py:12:4", "That place; paste any error or trace"),
        ],
    ),
    Section(
        "Signs",
        [
            ("M  S  A  ?  U", "Modified, staged, added, new, conflict"),
            ("◆  ≈", "Defines the name; matches with a typo"),
            ("+  ~  _", "Line added, changed, removed below"),
        ],
    ),
]


class Menus:
    def __init__(
        self,
        app: App[Any],
        picker: Picker,
        visits: Visits,
        query: QueryActions,
        navigation: NavigationActions,
        strokes: Strokes,
        height: str | None,
    ) -> None:
        self._app = app
        self._picker = picker
        self._visits = visits
        self._keymap = visits.settings.keymap
        self._query = query
        self._navigation = navigation
        self._strokes = strokes
        self._height = height

    async def help(self) -> None:
        sections: dict[str, Section] = {}
        for heading, action, caption in self._actions():
            if keys := self._keymap.labels(action):
                sections.setdefault(heading, Section(heading, [])).entries.append((" ".join(keys), caption))
        await self._open(Sheet("Keys", self._footer(), [*sections.values(), *QUERY_HELP], in_columns=True))

    async def status(self) -> None:
        entries = [(finding.topic, finding.sentence) for finding in await self._visits.describe()]
        await self._open(Sheet("Status", self._footer(), [Section("", entries)]))

    async def palette(self) -> None:
        choices = [
            Choice(caption, partial(self._strokes.send_next, action), " ".join(self._keymap.labels(action)))
            for heading, action, caption in self._actions()
            if heading != Group.EDIT and action is not Action.PALETTE
        ]
        choices.sort(key=lambda choice: bool(choice.detail))  # what has no key is what people come here for
        modes = [Choice(f"Mode: {mode}", partial(self._query.set_mode, mode)) for mode in MODES]
        await self._choose("Commands", choices + modes)

    async def history(self) -> None:
        history, root = self._visits.history, self._picker.root
        await self._visits.save_queries()
        queries = await asyncio.to_thread(history.queries, root)
        recall = self._navigation.recall
        choices = [Choice(text, partial(recall, mode, text), mode) for mode, text in queries if mode in MODES]
        if saved := resume.decode(await asyncio.to_thread(history.last_list, root), self._picker.options):
            request, marks = saved.bookmark.request, [counted(len(saved.marks), "mark")] if saved.marks else []
            detail = " · ".join(["resume", request.options.mode, *marks])
            others = [each for each in choices if (each.label, each.detail) != (request.text, request.options.mode)]
            choices = [Choice(request.text, partial(self._navigation.resume, saved), detail), *others]
        await self._choose("Earlier queries", choices)

    async def choose_context(self) -> None:
        choices = [Choice(str(lines), partial(self._picker.change, context=lines)) for lines in range(MAX_CONTEXT + 1)]
        await self._choose("Context lines", choices)

    async def choose_theme(self) -> None:
        def use(name: str) -> None:
            self._app.theme = usable_theme(name)

        await self._choose("Theme", _one_of(THEMES, self._app.theme, use))

    async def choose_server(self) -> None:
        switch = self._visits.switch_server

        def typed(text: str) -> Iterator[Choice]:
            for path in _completions(text, lambda path: os.access(path, os.X_OK)):
                yield Choice(path, partial(switch, path), "", path)

        await self._choose(
            "Server: choose, or type a path", _one_of(SERVERS, self._visits.settings.server, switch), typed
        )

    async def choose_repository(self) -> None:
        def offer(path: str, detail: str) -> Choice:
            return Choice(path, partial(self._visits.switch_repository, path), detail, os.path.join(path, ""))

        def typed(text: str) -> Iterator[Choice]:
            for path in _completions(text, os.path.isdir):
                yield offer(path, "git" if os.path.exists(os.path.expanduser(f"{path}/.git")) else "")

        roots = await asyncio.to_thread(self._visits.history.roots)
        others = [root for root in roots if root != self._picker.root and os.path.isdir(root)]
        recent = [offer(locations.abbreviate(root), "recent") for root in others]
        await self._choose("Repository: choose, or type a path; Tab completes", recent, typed)

    async def clear_history(self) -> None:
        forget = Choice("Forget all picks, queries and repositories", self._visits.forget_history)
        await self._choose("Clear history", [Choice("Keep the history", lambda: None), forget])

    def _actions(self) -> Iterator[tuple[str, Action | OwnAction, str]]:
        """Each with its heading and its caption."""
        yield from ((action.group, action, action.caption) for action in Action)
        yield from (("Your actions", OwnAction(name), name) for name in self._visits.settings.actions)

    def _footer(self) -> str:
        label = self._keymap.label
        return f"{label(Action.UP)} {label(Action.DOWN)} scroll · {label(Action.QUIT)} closes"

    async def _choose(
        self, title: str, choices: list[Choice], typed: Callable[[str], Iterable[Choice]] = lambda text: ()
    ) -> None:
        await self._open(Chooser(title, choices, partial(self._strokes.send, Action.ACCEPT), typed))

    async def _open(self, panel: Panel) -> None:
        dialog = Dialog(panel)
        fit_inline(dialog, self._height)
        await self._app.push_screen(dialog)


def _one_of(names: Iterable[str], current: str, use: Callable[[str], Awaitable[None] | None]) -> list[Choice]:
    return [Choice(name, partial(use, name), "in use" if name == current else "") for name in names]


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
