"""The actions of a review: on to the next file, ticks, and what is compared with what."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from fff_tui.errors import UserError
from fff_tui.model.jump_list import Page
from fff_tui.model.picker import Picker, Wait
from fff_tui.model.results import Anchor
from fff_tui.model.tree_actions import TreeActions
from fff_tui.query.filters import BRANCH, is_about_branch
from fff_tui.query.options import Mode, Request
from fff_tui.query.parsing import REV, is_rev_term
from fff_tui.repo import ranges, refs, revisions
from fff_tui.repo.refs import Ref, RefKind
from fff_tui.sources.rows import CommitRow, FolderRow, Row
from fff_tui.text import counted

NO_REVIEW = "Only the files of a review can be ticked: git:branch, rev:A..B, or those of a commit."


class ReviewActions:
    """In the reader, the first three move through the list behind it, and turn the page to the new row."""

    def __init__(self, picker: Picker, wait: Wait) -> None:
        self._picker = picker
        self._wait = wait

    @property
    def is_in_review(self) -> bool:
        picker = self._picker
        return bool(picker.reviewed_page if picker.page else picker.listing.ticks and picker.row and not picker.problem)

    async def next_file(self, step: int) -> bool:
        """Says whether there is one."""
        return await self._uncover() and await self._go_to_file(step, lambda path: True)

    async def tick(self) -> None:
        picker = self._picker
        if not self.is_in_review:
            raise UserError(NO_REVIEW)
        if not await self._uncover():
            return
        row, ticks, tree = picker.page.row if picker.page else picker.row, picker.listing.ticks, picker.listing.tree
        if not (row and ticks):
            raise UserError(NO_REVIEW)
        files = [each for each in await tree.files() if each.path.startswith(row.path)] if tree else []
        paths = [each.path for each in (files if isinstance(row, FolderRow) else [row]) if each.path in ticks.paths]
        if not paths:
            raise UserError("This is not a file that the review has changed.")
        is_viewed = not ticks.viewed.issuperset(paths)
        picker.hold()
        await asyncio.to_thread(ticks.set, paths, is_viewed=is_viewed)

        def is_left(path: str) -> bool:
            return path not in ticks.viewed

        if is_viewed and not await self._go_to_file(1, is_left, goes_round=True):
            left = len(ticks.paths) - len(ticks.viewed)
            picker.notify(f"All of these are viewed. {counted(left, 'other file')} left." if left else "All viewed.")
        if picker.listing.hides_viewed:
            picker.ask_again(None if is_viewed else Anchor(row, 0))

    async def _uncover(self) -> bool:
        """Has the list that led to the reader's page loaded. Returns False if the user gives up waiting."""
        picker = self._picker
        if not (page := picker.page):
            return True
        picker.uncover()
        if not await self._wait(lambda: picker.phase.is_final, lambda: "Loading the review…"):
            return False
        if picker.row and picker.row.file == page.row.file:
            return True
        picker.want()
        if not await self._wait(lambda: picker.is_loaded, lambda: "Loading the review…"):
            return False
        rows = (picker.results.pick(number) for number in range(len(picker.results)))
        if (number := next((at for at, row in enumerate(rows) if row.path == page.row.path), None)) is not None:
            self._turn_to(number, picker.results.pick(number))
            raise UserError("The branch has moved. This is the file's diff now.")
        if not ((ticks := picker.listing.ticks) and page.row.path in ticks.viewed):
            raise UserError("This file is no longer in the review's list.")
        return True  # `git:unviewed` hides it

    async def _go_to_file(self, step: int, is_wanted: Callable[[str], bool], *, goes_round: bool = False) -> bool:
        picker, here = self._picker, self._picker.row
        if not here:
            return False
        picker.hold()
        while True:
            results, count = picker.results, len(picker.results)
            ahead = range(picker.number, count) if step > 0 else range(picker.number - 1, -1, -1)
            for number in chain(ahead, range(picker.number) if goes_round and results.done else ()):
                row = results.pick(number)
                if isinstance(row, FolderRow):
                    if not row.is_open and await self._holds_any(row, is_wanted):
                        await TreeActions(picker, self._wait).toggle_folder(row)
                        break
                elif row.change and row.path != here.path and is_wanted(row.path):
                    self._turn_to(results.first_of_file(number, 0) or 0, here)
                    return True
            else:
                if results.done or step < 0:
                    return False
                picker.want()
                await self._wait(lambda: picker.is_loaded, lambda: "Loading…")
            if picker.results is results and len(results) == count:  # the user gave up waiting
                return False

    async def _holds_any(self, folder: Row, is_wanted: Callable[[str], bool]) -> bool:
        files = await tree.files() if (tree := self._picker.listing.tree) else []
        return any(each.path.startswith(folder.path) and is_wanted(each.path) for each in files)

    def _turn_to(self, number: int, left: Row) -> None:
        picker = self._picker
        picker.select(number)
        if (page := picker.page) and (row := picker.row):
            usual = picker.listing.subject(left, False)
            is_toggled = bool(usual and usual.as_diff != page.subject.as_diff)
            subject, toggled = (picker.listing.subject(row, each) for each in (is_toggled, not is_toggled))
            assert subject
            assert toggled
            picker.turn_to(Page(row, subject, toggled))

    # What to compare

    async def compare_marked(self) -> None:
        """Lists the files that differ between two marked commits, the earlier on the left."""
        picker = self._picker
        commits = [row.commit for row in picker.marks.rows if isinstance(row, CommitRow) and row.commit]
        if len(commits) != 2:
            raise UserError(f"Mark two commits to compare them, not {len(commits)}.")
        if not await asyncio.to_thread(revisions.resolve, picker.root, commits[0].hash):
            raise UserError("These are a submodule's commits. To compare them, open it with --repo.")
        old, new = sorted(commits, key=lambda commit: commit.time)
        if await asyncio.to_thread(ranges.is_ancestor, picker.root, new.hash, old.hash):
            old, new = new, old
        picker.marks.keep_only([])  # or Enter on a file would take the commits
        self.review_typed(f"{old.short_hash}..{new.short_hash}")

    async def review(self, ref: Ref, name: str) -> None:
        """Lists what a branch, a tag or a stash brings. `name` is how Git knows it."""
        self.review_typed(await asyncio.to_thread(self._range_of, ref, name))
        if ref.kind is RefKind.STASH:
            untracked = await asyncio.to_thread(revisions.resolve, self._picker.root, f"{name}^3")
            if untracked:
                self._picker.notify(f"It also holds untracked files: see rev:{name}^3 in Commits.", is_long=True)

    def use_as_base(self, name: str) -> None:
        """Compares the review that is open, or else the branch, with another commit."""
        picker, request = self._picker, self._picker.request
        words = request.text.split(" ")
        if request.options.mode == Mode.FILES and any(map(is_rev_term, words)):
            text = " ".join(_with_left_end(word, name) if is_rev_term(word) else word for word in words)
            picker.jump(request._replace(text=text))
        elif any(map(is_about_branch, picker.listing.filters)):
            picker.jump(request.with_options(base=name))
        else:
            picker.jump(Request(f"{BRANCH} ", replace(request.options, mode=Mode.FILES, base=name)))

    def review_typed(self, spec: str) -> None:
        options = replace(self._picker.options.unscoped(), mode=Mode.FILES, verbatim=False)
        self._picker.jump(Request(f"{REV}:{spec} ", options))

    def _range_of(self, ref: Ref, name: str) -> str:
        root = self._picker.root
        if ref.kind is RefKind.STASH:
            return f"{name}^..{name}"
        if ref.kind is RefKind.TAG and (earlier := refs.tag_before(root, ref.commit)):
            return f"{earlier.name}..{name}"
        return name


def _with_left_end(word: str, name: str) -> str:
    _, dots, right = ranges.ends_of(word.removeprefix(f"{REV}:"))
    return f"{REV}:{name}{dots or '...'}{right}"
