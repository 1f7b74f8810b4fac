"""The kinds of row. Each knows what tells it from others, how it prints, and what Enter does with it."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

from fff_tui.query.options import FilesOf, Question
from fff_tui.repo.git import Commit, FileChange
from fff_tui.syntax.outline import Definition
from fff_tui.text import Span

if TYPE_CHECKING:
    from fff_tui.repo.refs import Ref

Json = dict[str, object]
SomeRow = TypeVar("SomeRow", bound="Row")

AUTHOR_CELLS = 14
WIDTH_FOR_WHOLE_NAMES = 70  # with less, an author has only the first name


class Columns(NamedTuple):
    """What stands on either side of a row's text."""

    label: str = ""
    detail: str = ""
    badges: tuple[tuple[str, str], ...] = ()  # between the label and the text, each with its class


@dataclass(slots=True, unsafe_hash=True)  # a row is never changed, but a frozen one takes four times as long to make
class Row:
    """A line of text in a list, and the base of every other kind."""

    kind: ClassVar = "row"  # its name in the history
    is_under_header: ClassVar = False  # which names its file
    follows_text: ClassVar = False  # a mark on it moves with the line's text

    path: str = ""
    line: int = 0
    text: str = ""
    start: int = 0  # of the first match in the text, in characters
    end: int = 0
    matches: int = 0  # the number of matching lines, where they were counted
    is_approximate: bool = False
    revision: str = ""  # the commit that the row is from, if it is from history
    definition: Definition | None = None  # of a symbol, or of a match that defines the name searched for
    commit: Commit | None = None
    change: FileChange | None = None
    is_resolved: bool | None = None  # of a definition or a use of a name that was followed

    @property
    def is_pickable(self) -> bool:
        return True

    @property
    def file(self) -> str:
        """Tells the row's file, or its commit, from the others in a list."""
        return f"{self.revision}:{self.path or self.text}" if self.revision else self.path or self.text

    @property
    def key(self) -> "RowKey":
        return RowKey(self.file, self.line)

    @property
    def stable_id(self) -> Hashable:
        """Like `key`, but it stays the same when the file is edited. Namesakes share it."""
        return self.file

    @property
    def is_on_disk(self) -> bool:
        return bool(self.path) and not self.revision and not (self.change and self.change.letter == "D")

    @property
    def before_match(self) -> str:
        return self.text[: self.start].ljust(self.start)

    @property
    def column(self) -> int:
        """The match's column in bytes and from 1, as ripgrep counts."""
        return len(self.before_match.encode(errors="surrogateescape")) + 1

    @property
    def sign(self) -> str:
        """The letter in the gutter, where that is not Git's state of the file."""
        return self.change.letter if self.change else ""

    @property
    def opens(self) -> Question | None:
        """The list to which Enter leads. Without one, Enter opens the row's file in the editor."""
        return FilesOf(self.revision) if self.revision and not self.path else None

    def columns(self, width: int) -> Columns:
        """Says how the row looks, for a kind that `ui/row_painter.py` has no layout of its own for."""
        return Columns()

    def as_text(self, path: str) -> str:
        """Returns what a script is given. `path` is the row's own, from the working directory."""
        return path or self.text

    def as_json(self) -> Json:
        """Returns the fields besides `root`, `path` and `hash`."""
        return {"text": self.text}

    def as_place(self, path: str) -> str:
        """Returns what is copied to the clipboard."""
        return f"{path}:{self.line}" if self.line else path or self.text

    def as_kind(self, kind: type[SomeRow]) -> SomeRow:
        return kind(*(getattr(self, field.name) for field in fields(Row)))

    def moved_to(self, line: int, text: str, span: Span) -> "Row":
        """Returns the row for another line of the same file."""
        return replace(self, line=line, text=text, start=span[0], end=span[1], definition=None)


class RowKey(NamedTuple):
    """Tells a row from the others in its list."""

    file: str
    line: int = 0
    start: int | None = None  # of a definition's name, since a line can hold several


class FileRow(Row):
    """A file. Where it stands for its matching lines, it has the first of them."""

    __slots__ = ()
    kind = "file"

    @property
    def key(self) -> RowKey:
        return RowKey(self.file)

    def as_text(self, path: str) -> str:
        return f"{path}:{self.matches}" if self.matches else path

    def as_json(self) -> Json:
        return {"count": self.matches} if self.matches else {}


@dataclass(slots=True, unsafe_hash=True)
class FolderRow(Row):
    """A folder in a tree. Its path ends in a slash, its text is its name, and `matches` counts its files."""

    kind: ClassVar = "folder"
    is_open: bool = False

    @property
    def is_on_disk(self) -> bool:
        return False  # as a file

    @property
    def fold_key(self) -> str:
        return self.path


@dataclass(slots=True, unsafe_hash=True)
class GroupRow(FolderRow):
    """The heading of some rows, which `matches` counts. It can be selected only if it can be folded."""

    kind: ClassVar = "group"
    can_fold: bool = False

    @property
    def is_pickable(self) -> bool:
        return self.can_fold

    @property
    def fold_key(self) -> str:
        return self.text  # no folder's, since it does not end in a slash


class PlaceRow(Row):
    """A line that the query itself names, as `main.go:80` does."""

    __slots__ = ()
    kind = "place"

    def as_text(self, path: str) -> str:
        return self.as_kind(FileRow).as_text(path)

    def as_json(self) -> Json:
        return {"line": self.line, "column": self.column} | self.as_kind(FileRow).as_json()


class MatchRow(Row):
    """A line that matches."""

    __slots__ = ()
    kind = "match"
    is_under_header = follows_text = True

    @property
    def sign(self) -> str:
        return "◆" if self.definition else ""

    def as_text(self, path: str) -> str:
        return f"{path}:{self.line}:{self.column}:{self.text}"

    def as_json(self) -> Json:
        resolved = {} if self.is_resolved is None else {"resolved": self.is_resolved}
        return {"line": self.line, "column": self.column, "text": self.text} | resolved


@dataclass(slots=True, unsafe_hash=True)
class UseRow(MatchRow):
    """A line that holds a name whose uses are listed."""

    caller: Definition | None = None

    @property
    def sign(self) -> str:
        return "≈" if self.is_resolved is False else ""

    def as_json(self) -> Json:
        caller = {"caller": f"{self.caller.container}.{self.caller.name}".lstrip(".")} if self.caller else {}
        return self.as_kind(MatchRow).as_json() | caller


class ContextRow(Row):
    """A line near one that matches."""

    __slots__ = ()
    kind = "context"
    is_under_header = True

    @property
    def is_pickable(self) -> bool:
        return False

    @property
    def sign(self) -> str:
        return ""

    def as_text(self, path: str) -> str:
        return f"{path}-{self.line}-{self.text}"

    def as_json(self) -> Json:
        return {"line": self.line, "text": self.text, "context": True}


class SymbolRow(Row):
    """A definition. One that was marked in an earlier run has only its line."""

    __slots__ = ()
    kind = "symbol"
    follows_text = True

    @property
    def key(self) -> RowKey:
        return RowKey(self.file, self.line, self.start)

    @property
    def stable_id(self) -> Hashable:
        return self.path, self.definition and (self.definition.container, self.definition.name)

    def as_text(self, path: str) -> str:
        return self.as_kind(MatchRow).as_text(path)

    def as_json(self) -> Json:
        fields = self.as_kind(MatchRow).as_json()
        if found := self.definition:
            fields |= {"name": found.name, "kind": found.kind, "container": found.container}
        return fields

    def moved_to(self, line: int, text: str, span: Span) -> Row:
        return self.as_kind(MatchRow).moved_to(line, text, span)


@dataclass(slots=True, unsafe_hash=True)
class DescribedRow(SymbolRow):
    """What fits a description best in a file: a definition, or else a line. A weak fit is approximate."""

    summary: str = ""  # the first line of the definition's doc comment

    @property
    def sign(self) -> str:
        return "≈" if self.is_approximate else ""

    def as_json(self) -> Json:
        return self.as_kind(SymbolRow).as_json() | ({"summary": self.summary} if self.summary else {})


class EnclosingRow(SymbolRow):
    """A definition that is in an outline only because it holds a match."""

    __slots__ = ()

    @property
    def is_pickable(self) -> bool:
        return False


@dataclass(slots=True, unsafe_hash=True)
class CommitRow(Row):
    """A commit. In the log of a file, it has that file's path."""

    kind: ClassVar = "commit"
    refs: "tuple[Ref, ...]" = ()

    @property
    def file(self) -> str:
        return self.revision

    @property
    def sign(self) -> str:
        return "≈" if self.is_approximate else ""

    @property
    def opens(self) -> FilesOf:
        return FilesOf(self.revision, self.path)

    def columns(self, width: int) -> Columns:
        from rich.cells import set_cell_size  # scripts need neither of these

        from fff_tui.preview.ages import age_of

        assert self.commit
        if width >= WIDTH_FOR_WHOLE_NAMES:
            author = set_cell_size(self.commit.author, AUTHOR_CELLS)
        else:
            author = set_cell_size(self.commit.author.partition(" ")[0], AUTHOR_CELLS // 2)
        badges = tuple((ref.name, f"ref-{ref.kind}") for ref in self.refs)
        return Columns(self.commit.short_hash, f"{author} {age_of(time.time() - self.commit.time).text:>4}", badges)

    def as_text(self, path: str) -> str:
        assert self.commit
        return f"{self.commit.short_hash} {self.commit.subject}"

    def as_json(self) -> Json:
        commit = self.commit
        assert commit
        return {
            "short_hash": commit.short_hash,
            "subject": commit.subject,
            "author": commit.author,
            "date": commit.date,
            "refs": [ref.name for ref in self.refs],
        }

    def as_place(self, path: str) -> str:
        return self.revision
