"""The actions that show a list as a tree, and open and close its folders."""

from dataclasses import replace

from fff_tui.errors import UserError
from fff_tui.model.jump_list import Bookmark
from fff_tui.model.picker import Picker, Wait
from fff_tui.model.results import MAX_ROWS, Anchor
from fff_tui.query.options import DefinitionOf, FilesOf, Mode, Request
from fff_tui.sources.rows import FileRow, FolderRow


class TreeActions:
    def __init__(self, picker: Picker, wait: Wait) -> None:
        self._picker = picker
        self._wait = wait
        self._flat: Bookmark | None = None  # the list that the tree was made of, whose row may be one of many lines

    async def toggle(self) -> None:
        """Keeps the selection. From a commit it leads to that commit's files, and from an outline to its file."""
        picker, request, row = self._picker, self._picker.request, self._picker.row
        if request.is_tree:
            if isinstance(row, FolderRow) and (tree := picker.listing.tree):
                row = next(file for file in await tree.files() if file.path.startswith(row.path))
            anchor = Anchor(row, MAX_ROWS, is_of_any_kind=True) if row else None  # it may be far down
            flat, last = Bookmark(request._replace(is_tree=False), anchor), self._flat
            is_unmoved = (
                row and last and last.anchor and (last.request, last.anchor.row.file) == (flat.request, row.file)
            )
            picker.restore(last if last and is_unmoved else flat)
        elif row and isinstance(row.opens, FilesOf):
            picker.jump(Request("", request.options.unscoped(), question=row.opens, is_tree=True))
        elif request.options.mode == Mode.COMMITS and not isinstance(request.question, FilesOf):
            raise UserError("Select a commit first.")
        elif row and (request.file or picker.listing.is_outline or isinstance(request.question, DefinitionOf)):
            self.reveal(row.path)
        elif picker.listing.prompt and not request.text.strip():
            self.reveal("")
        else:
            self._flat, anchor = picker.bookmark, Anchor(row, 0, is_of_any_kind=True) if row else None
            picker.restore(Bookmark(request._replace(is_tree=True), anchor))

    def reveal(self, path: str) -> None:
        """Goes to the tree of the whole repository, with a file selected."""
        options = replace(self._picker.options.unscoped(), mode=Mode.FILES)
        self._picker.jump(Request("", options, is_tree=True), Anchor(FileRow(path), 0) if path else None)

    async def step_in(self, folder: FolderRow) -> None:
        """Opens a folder, or goes to the first row of one that is open."""
        if folder.is_open:
            self._picker.select(self._picker.number + 1)
        else:
            await self.toggle_folder(folder)

    async def step_out(self) -> None:
        picker, row, tree = self._picker, self._picker.row, self._picker.listing.tree
        if isinstance(row, FolderRow) and row.is_open:
            await self.toggle_folder(row)
        elif row and tree and (depth := tree.depths[row.path]):
            above = range(picker.number - 1, -1, -1)
            picker.select(next(number for number in above if tree.depths[picker.results.pick(number).path] < depth))

    async def toggle_folder(self, folder: FolderRow) -> None:
        picker, before = self._picker, self._picker.results
        picker.fold(folder.fold_key, is_open=not folder.is_open)
        await self._wait(lambda: picker.results is not before or bool(picker.problem), lambda: "Opening…")
