"""`find_commits`."""

from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import replace

from fff_tui.errors import UserError
from fff_tui.query.options import Mode, Request
from fff_tui.sources.search import Search
from fff_tui.tools.arguments import string
from fff_tui.tools.folder import Folder
from fff_tui.tools.question import Group, Groups, Question, flags
from fff_tui.tools.schemas import Json
from fff_tui.tools.spelling import excerpt, spell_text

SHORT_HASH = 12


class FindCommits(Question):
    is_ranked = False  # a long history is read only as far as the page needs

    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder)
        self._query = string(arguments, "query")

    async def request(self) -> Request:
        if not self.folder.project.root.is_git:
            raise UserError("The root is not in a Git repository, so it has no commits.")
        return Request(self._query, replace(self.folder.options, mode=Mode.COMMITS))

    async def groups(self, search: Search) -> Groups:
        self.read_as = ", ".join([*(str(each) for each in search.filters if each.kind != "scope"), *search.chips])
        async with aclosing(search.printed(in_order=True)) as batches:
            async for rows in batches:
                for row in rows:
                    assert row.commit
                    commit, (subject, is_cut) = row.commit, excerpt(row.text)
                    author = spell_text(commit.author)
                    result: Json = {"hash": commit.hash, "author": author, "date": commit.date, "subject": subject}
                    yield Group(commit.hash, [result | flags(is_cut=is_cut, is_approximate=row.is_approximate)])

    def fields(self, results: list[Json]) -> Json:
        return {"commits": results}

    def lines(self, results: list[Json]) -> Iterable[str]:
        for each in results:
            yield f"{each['hash'][:SHORT_HASH]} {each['date'].partition('T')[0]} {each['author']}: {each['subject']}"
