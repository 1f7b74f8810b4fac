"""What opens over the picker: the palette and other lists to choose from, and the help and other sheets to read."""

import asyncio
import os
import textwrap
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region, Size
from textual.screen import ModalScreen
from textual.strip import Strip

from fff_tui.config.actions import Action, OwnAction, ReaderAction, Topic
from fff_tui.config.choices import THEMES
from fff_tui.config.keymap import AnyAction
from fff_tui.engine.status import SERVERS
from fff_tui.model import resume
from fff_tui.model.actions import NavigationActions, QueryActions
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.model.review_actions import ReviewActions
from fff_tui.model.visits import Visits
from fff_tui.preview.ages import age_of
from fff_tui.query.options import MAX_CONTEXT
from fff_tui.repo import refs
from fff_tui.repo.refs import Ref, RefKind
from fff_tui.runtime import locations
from fff_tui.sources.table import MODES
from fff_tui.text import counted
from fff_tui.ui.drawing import Canvas, shortened
from fff_tui.ui.key_meanings import Keystroke, TypedText
from fff_tui.ui.keyboard import Handler, Keyboard, edit, run_handler
from fff_tui.ui.query_bar import PROMPT, draw_field
from fff_tui.ui.textual_internals import forget_closed_widgets

MAX_COMPLETIONS = 200
COLUMN_CELLS = 54
COLUMN_GAP = 2
ALL_THE_WAY = 1_000_000
MOVES: dict[Keystroke, int] = {
    Action.UP: -1, Action.PREVIEW_UP: -1, Action.PAGE_UP: -10, Action.FIRST: -ALL_THE_WAY,
    Action.DOWN: 1, Action.PREVIEW_DOWN: 1, Action.PAGE_DOWN: 10, Action.LAST: ALL_THE_WAY,
}  # fmt: skip
MOVES_WITHOUT_TEXT: dict[Keystroke, int] = {Action.LINE_START: -ALL_THE_WAY, Action.LINE_END: ALL_THE_WAY}
CLOSING = (Action.QUIT, Action.ACCEPT, Action.HELP, Action.PALETTE)
SHEET_LETTERS: dict[Keystroke, Action] = {
    TypedText("j"): Action.DOWN, TypedText("k"): Action.UP, TypedText("q"): Action.QUIT, TypedText("?"): Action.QUIT,
}  # fmt: skip
# At the end of the query, these arrows do the work of another action.
ARROWS = {Action.READ: Action.CURSOR_RIGHT, Action.STEP_IN: Action.CURSOR_RIGHT, Action.STEP_OUT: Action.CURSOR_LEFT}
REF_ORDER = {RefKind.BRANCH: 0, RefKind.REMOTE: 0, RefKind.STASH: 1, RefKind.TAG: 2}
QUERY_HELP = {
    "Queries": [
        ("*.py  src/", "Only these files; in content, put first"),
        ("!tests/  !*.md", "Not these files"),
        ("git:modified", "Also staged, untracked and deleted"),
        ("git:branch", "This branch's files; git:hunks, its lines"),
        ("git:unviewed", "Those of them that are not ticked"),
        ("rev:A..B  rev:B", "The files or commits of any revisions"),
        ("since:2w  until:", "In commits; also author:ada and rev:*"),
        ("code:TEXT", "In commits: where it came or went"),
        ("a.py@name", "That file's definitions"),
        ("'a  ^a  a$  !a", "In files: exact, start, end, not"),
        ("a | b  'word'", "In files: either; a whole word"),
        ("a.py:12:4", "That place; paste any error or trace"),
    ],
    "Signs": [
        ("M  S  A  ?  U", "Modified, staged, added, new, conflict"),
        ("◆  ≈", "Defines the name; a typo, or only a possible use"),
        ("+  ~  _", "Line added, changed, removed below"),
        (">  <  ✓", "Line moved here, away; file viewed"),
    ],
}

Entries = list[tuple[str, str]]  # of a section of a sheet, each with a label and a text


class MenuItem(NamedTuple):
    label: str
    run: Handler
    detail: str = ""
    completion: str = ""  # what Tab puts in the field


ItemsFor = Callable[[str], Iterable[MenuItem]]


class Panel(Canvas):
    """The content of a dialog."""

    def move(self, count: int) -> None:
        raise NotImplementedError

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)


class Dialog(ModalScreen[None]):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.panel = panel

    def compose(self) -> ComposeResult:
        yield self.panel

    async def take(self, stroke: Keystroke) -> None:
        panel = self.panel
        text = panel.field.text if isinstance(panel, Chooser) else ""
        moves = MOVES if text else MOVES | MOVES_WITHOUT_TEXT
        if stroke in moves:
            panel.move(moves[stroke])
        elif stroke in CLOSING:
            await self.app.pop_screen()
            if stroke is Action.ACCEPT and isinstance(panel, Chooser) and panel.item:
                await run_handler(panel.item.run)
        elif isinstance(panel, Chooser):
            panel.edit_field(stroke)
        elif stroke in SHEET_LETTERS:
            await self.take(SHEET_LETTERS[stroke])

    def on_unmount(self) -> None:
        forget_closed_widgets()


class Chooser(Panel):
    """A list that typing narrows. `typed` makes further items from the text, such as the completions of a path."""

    def __init__(self, title: str, items: list[MenuItem], on_pick: Callable[[], None], typed: ItemsFor) -> None:
        super().__init__()
        self.field = LineEditor()
        self._items = self._shown = items
        self._typed = typed
        self._on_pick = on_pick
        self._selected = self._top = 0
        self.set_titles(title)

    @property
    def item(self) -> MenuItem | None:
        return self._shown[self._selected] if self._shown else None

    def edit_field(self, stroke: Keystroke) -> None:
        before = self.field.text
        if completion := stroke is Action.MARK and self.item and self.item.completion:
            self.field.set(completion)
        else:
            edit(self.field, stroke)
        if completion or self.field.text != before:
            self._shown = [*self._typed(self.field.text), *_matching(self._items, self.field.text)]
            self._selected = 0
        self.refresh()

    def move(self, count: int) -> None:
        self._selected = max(0, min(self._selected + count, len(self._shown) - 1))
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and 0 < offset.y <= len(self._shown) - self._top:
            self._selected = self._top + offset.y - 1
            self._on_pick()

    def render_line(self, y: int) -> Strip:
        if y == 0:
            return self.line([self.text(PROMPT, "prompt"), *draw_field(self, self.field, self.size.width - 3)[0]])
        self._top = min(max(self._top, self._selected - self.size.height + 2), self._selected)
        number = self._top + y - 1
        if number >= len(self._shown):
            return self.line([self.text("   Nothing here.", "muted")] if number == 0 else [])
        item, background = self._shown[number], "selected" if number == self._selected else ""
        label = shortened(item.label[:1000], self.size.width - cell_len(item.detail) - 5)
        left = [self.text("▌  " if background else "   ", background, "pointer"), self.text(label, background)]
        return self.line(left, [self.text(f" {item.detail} ", background, "muted")], background)


def _matching(items: list[MenuItem], text: str) -> list[MenuItem]:
    """Returns the items that hold the words, in their order, and then those that only resemble them."""
    from fff_tui.match.paths import FileMatcher

    words = text.lower().split()
    exact = [item for item in items if all(word in item.label.lower() for word in words)]
    taken = set(map(id, exact))
    by_label = {item.label[:200]: item for item in items if id(item) not in taken}
    ranked = sorted(FileMatcher(text[:200], operators=False).rank(by_label, {}))
    exact.sort(key=lambda item: not item.label.lower().startswith(text.lower()))
    return exact + [by_label[label] for *_, label in ranked]


class Sheet(Panel):
    """Sections of labelled lines, in two columns where asked for and where there is room."""

    def __init__(self, title: str, footer: str, sections: dict[str, Entries], *, in_columns: bool = False) -> None:
        super().__init__()
        self._sections = list(sections.items())
        self._in_columns = in_columns
        self._frame: list[list[Segment]] = []
        self._top = 0
        self.set_titles(title, footer)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._layout(width))

    def move(self, count: int) -> None:
        self._top = max(0, min(self._top + count, len(self._layout(self.size.width)) - self.size.height))
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._frame = self._layout(self.size.width)[self._top :]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self.line(self._frame[y] if y < len(self._frame) else [])

    def _layout(self, width: int) -> list[list[Segment]]:
        if not self._in_columns or width < 2 * COLUMN_CELLS:
            return self._column(self._sections, width)
        heights = [len(entries) + 2 for _, entries in self._sections]
        split = min(range(len(heights)), key=lambda at: abs(sum(heights[:at]) - sum(heights[at:])))
        left, right = (
            self._column(half, width // 2 - COLUMN_GAP) for half in (self._sections[:split], self._sections[split:])
        )
        pairs = zip_longest(left, right, fillvalue=list[Segment]())
        return [[*Strip(one).adjust_cell_length(width // 2, self.style_of()), *other] for one, other in pairs]

    def _column(self, sections: list[tuple[str, Entries]], width: int) -> list[list[Segment]]:
        widths = [max((cell_len(label) for label, _ in entries), default=0) + 2 for _, entries in sections]
        shared = max(
            (each for each in widths if each <= width // 2), default=0
        )  # one long label moves only its section
        lines: list[list[Segment]] = []
        for (heading, entries), own in zip(sections, widths, strict=True):
            labels = max(own, shared)
            lines += [[], [self.text(heading, "heading")]] if heading else [[]]
            for label, text in entries:
                parts = [part for line in text.split("\n") for part in textwrap.wrap(line, max(8, width - labels))]
                for number, part in enumerate(parts):
                    lines.append([self.text(("" if number else label).ljust(labels), "key"), self.text(part)])
        return lines[1:]


class Menus:
    """Fills each dialog and opens it."""

    def __init__(self, app: App[Any], picker: Picker, visits: Visits, keyboard: Keyboard, query: QueryActions) -> None:
        self._app = app
        self._picker = picker
        self._visits = visits
        self._keymap = visits.settings.keymap
        self._query = query
        self._keyboard = keyboard

    async def help(self) -> None:
        sections: dict[str, Entries] = {}
        for heading, action, caption in self._actions():
            if keys := self._labels(action):
                sections.setdefault(heading, []).append((keys, caption))
        if self._picker.page:
            await self._open_sheet("Keys in the reader", sections, in_columns=True)
        else:
            await self._open_sheet("Keys", sections | QUERY_HELP, in_columns=True)

    async def status(self) -> None:
        entries = [(finding.topic, finding.sentence) for finding in await self._visits.describe()]
        await self._open_sheet("Status", {"": entries})

    async def palette(self) -> None:
        items = [
            MenuItem(caption, partial(self._keyboard.send_next, action), self._labels(action))
            for heading, action, caption in self._actions()
            if heading != Topic.EDIT and action not in (Action.PALETTE, ReaderAction.PALETTE)
        ]
        # After exploring comes what has no key, which is what people come here for.
        leading = {caption for heading, _, caption in self._actions() if heading in (Topic.EXPLORE, Topic.TREE)}
        items.sort(key=lambda item: (item.label not in leading, item.label not in leading and bool(item.detail)))
        modes = [MenuItem(f"Mode: {mode}", partial(self._query.set_mode, mode)) for mode in MODES]
        await self._choose("Commands", items if self._picker.page else items + modes)

    async def history(self) -> None:
        history, root, navigation = self._visits.history, self._picker.root, NavigationActions(self._picker)
        await self._visits.save_queries()
        queries = await asyncio.to_thread(history.queries, root)
        items = [
            MenuItem(text, partial(navigation.recall, mode, text), mode) for mode, text in queries if mode in MODES
        ]
        if saved := resume.decode(await asyncio.to_thread(history.last_list, root), self._picker.options):
            request, marks = saved.bookmark.request, [counted(len(saved.marks), "mark")] if saved.marks else []
            detail = " · ".join(["resume", request.options.mode, *marks])
            others = [each for each in items if (each.label, each.detail) != (request.text, request.options.mode)]
            items = [MenuItem(request.text or saved.bookmark.label, partial(navigation.resume, saved), detail), *others]
        await self._choose("Earlier queries", items)

    async def choose_review(self, review: ReviewActions) -> None:
        items = await self._refs(lambda ref, name: partial(review.review, ref, name))
        await self._choose(
            "Review: choose, or type a revision or a range", items, _typed_revision(items, review.review_typed)
        )

    async def choose_base(self, review: ReviewActions) -> None:
        items = await self._refs(lambda ref, name: partial(review.use_as_base, name))
        await self._choose("Base: choose, or type a revision", items, _typed_revision(items, review.use_as_base))

    async def _refs(self, handler_for: Callable[[Ref, str], Handler]) -> list[MenuItem]:
        """Offers the branches, then the stashes and the tags, each the latest first."""
        root, now = self._picker.root, time.time()
        await asyncio.to_thread(self._picker.project.revisions.head, root)  # refuses a plain folder
        listed = await asyncio.to_thread(refs.branches_and_tags, root)
        every = [*listed, *await asyncio.to_thread(refs.stashes, root)]
        every.sort(key=lambda ref: (REF_ORDER[ref.kind], -ref.time))
        names = refs.unambiguous_names(every)
        return [
            MenuItem(
                f"{name}  {ref.message}".rstrip(),
                handler_for(ref, name),
                f"{ref.kind} {age_of(now - ref.time).text:>4}",
            )
            for ref, name in zip(every, names, strict=True)
        ]

    async def choose_context(self) -> None:
        items = [MenuItem(str(lines), partial(self._picker.change, context=lines)) for lines in range(MAX_CONTEXT + 1)]
        await self._choose("Context lines", items)

    async def choose_theme(self) -> None:
        def use(name: str) -> None:
            self._app.theme = name

        await self._choose("Theme", _one_of(THEMES, self._app.theme, use))

    async def choose_server(self) -> None:
        switch = self._visits.switch_server

        def typed(text: str) -> Iterator[MenuItem]:
            for path in _completions(text, lambda path: os.access(path, os.X_OK)):
                yield MenuItem(path, partial(switch, path), "", path)

        known = _one_of(SERVERS, self._visits.settings.server, switch)
        await self._choose("Server: choose, or type a path", known, typed)

    async def choose_repository(self) -> None:
        def offer(path: str, detail: str) -> MenuItem:
            return MenuItem(path, partial(self._visits.switch_repository, path), detail, os.path.join(path, ""))

        def typed(text: str) -> Iterator[MenuItem]:
            for path in _completions(text, os.path.isdir):
                yield offer(path, "git" if os.path.exists(os.path.expanduser(f"{path}/.git")) else "")

        roots = await asyncio.to_thread(self._visits.history.roots)
        others = [root for root in roots if root != self._picker.root and os.path.isdir(root)]
        recent = [offer(locations.abbreviate(root), "recent") for root in others]
        await self._choose("Repository: choose, or type a path; Tab completes", recent, typed)

    async def clear_history(self) -> None:
        forget = MenuItem("Forget all picks, queries, repositories and ticks", self._visits.forget_history)
        await self._choose("Clear history", [MenuItem("Keep the history", lambda: None), forget])

    def _labels(self, action: AnyAction) -> str:
        arrow = self._keymap.labels(ARROWS[action])[:1] if isinstance(action, Action) and action in ARROWS else []
        return " ".join(arrow + self._keymap.labels(action, in_reader=bool(self._picker.page)))

    def _actions(self) -> Iterator[tuple[str, AnyAction, str]]:
        """Yields each action of the place that the user is in, between its heading and its caption."""
        actions: Iterable[Action | ReaderAction] = ReaderAction if self._picker.page else Action
        for action in actions:
            if action.topic is not Topic.TREE or self._picker.request.is_tree:
                yield action.topic, action, action.caption
        yield from (("Your actions", OwnAction(name), name) for name in self._visits.settings.actions)

    async def _open_sheet(self, title: str, sections: dict[str, Entries], *, in_columns: bool = False) -> None:
        label = self._keymap.label
        footer = f"{label(Action.UP)} {label(Action.DOWN)} scroll · {label(Action.QUIT)} closes"
        await self._app.push_screen(Dialog(Sheet(title, footer, sections, in_columns=in_columns)))

    async def _choose(self, title: str, items: list[MenuItem], typed: ItemsFor = lambda text: ()) -> None:
        accept = partial(self._keyboard.send, Action.ACCEPT)
        await self._app.push_screen(Dialog(Chooser(title, items, accept, typed)))


def _typed_revision(items: list[MenuItem], use: Callable[[str], None]) -> ItemsFor:
    """Offers the text itself, unless it is part of a name in the list."""

    def typed(text: str) -> list[MenuItem]:
        is_listed = any(text.lower() in item.label.lower() for item in items)
        return [] if is_listed or " " in text else [MenuItem(text, partial(use, text), "as typed")]

    return typed


def _one_of(names: Iterable[str], current: str, use: Callable[[str], Awaitable[None] | None]) -> list[MenuItem]:
    return [MenuItem(name, partial(use, name), "in use" if name == current else "") for name in names]


def _completions(text: str, is_wanted: Callable[[str], bool]) -> list[str]:
    """Returns the typed path itself, then the entries that start with it, spelled as the user began them."""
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
