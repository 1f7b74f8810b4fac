"""The process that resolves names. A grammar that hangs or crashes takes only this with it."""

from pathlib import Path

from fff_tui.repo.snapshot import NO_FILES, FileSet
from fff_tui.resolve.answers import Ask, Inquiry, NeedsPaths, Resolution, Survey
from fff_tui.resolve.questions import GIVING_UP, Questions
from fff_tui.resolve.repository import Repository, RepositoryAt
from fff_tui.syntax.outline import Cause, Unparsed
from fff_tui.syntax.protocol import ParseRequest
from fff_tui.syntax.serving import serve

MAX_WORKER_BYTES = 512 * 1024 * 1024


class Answerer:
    def __init__(self) -> None:
        self._repository: Repository | None = None
        self._revision = ""
        self._version = -1
        self._request: ParseRequest | None = None

    def prepare(self, file: str) -> None:
        if self._repository:
            self._repository.trim()

    def answer(self, request: ParseRequest, file: str) -> Resolution | Survey | NeedsPaths | Unparsed:
        inquiry: Inquiry = request.query
        if inquiry.files_version != self._version and inquiry.paths is not None:
            self._repository_for(inquiry).change_files(FileSet(inquiry.paths))
            self._version = inquiry.files_version
        if not self._repository or inquiry.files_version != self._version:
            return NeedsPaths()
        if request is not self._request:
            self._request = request
            self._repository.expect_changes()
        questions, path = Questions(self._repository), Path(file).relative_to(inquiry.root).as_posix()
        if inquiry.ask in (Ask.DEFINITION, Ask.SUBJECT):
            return questions.definition(inquiry.places[0], goes_on=inquiry.ask is Ask.DEFINITION)
        try:
            survey = questions.uses if inquiry.ask is Ask.USES else questions.implementations
            return survey(path, inquiry.word, inquiry.places)
        except GIVING_UP:
            return Unparsed("Too much to read", Cause.TOO_LARGE)

    def _repository_for(self, inquiry: Inquiry) -> Repository:
        if self._repository and self._revision != inquiry.revision:
            self._repository.close()
            self._repository = None
        root, self._revision = Path(inquiry.root), inquiry.revision
        if not self._repository and inquiry.revision:
            self._repository = RepositoryAt(root, NO_FILES, inquiry.revision, inquiry.prefix)
        self._repository = self._repository or Repository(root, NO_FILES)
        return self._repository


if __name__ == "__main__":
    answerer = Answerer()
    serve(answerer.prepare, answerer.answer, MAX_WORKER_BYTES)
