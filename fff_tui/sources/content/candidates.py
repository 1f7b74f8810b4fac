"""The files that are worth reading for a pattern."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing

from fff_tui.match.pattern import Pattern
from fff_tui.runtime.slicing import slices
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Inquiry, Progress

FEW_FILES = 500  # so few are read sooner than the engine's pages are sifted for them
PATHS_PER_BATCH = 2000


async def candidates(inquiry: Inquiry, scope: Scope, pattern: Pattern, progress: Progress) -> AsyncGenerator[list[str]]:
    """Batches of paths in scope, each path once. Every file that matches is among them."""
    workspace, engine = inquiry.project.workspace, inquiry.project.engine
    seen: set[str] = set()
    unknown: list[str] = []  # at launch, the engine may name a file before Git has listed it

    def admit(paths: Iterable[str]) -> list[str]:
        new = [path for path in dict.fromkeys(paths) if path not in seen]
        seen.update(new)
        members = scope.snapshot.files.members
        unknown.extend(path for path in new if path not in members)
        return [path for path in new if path in members and scope.passes(path)]

    first = scope.snapshot.files
    if scope.is_filtered and len(few := await scope.passing(first.paths, enough=FEW_FILES)) < FEW_FILES:
        yield admit(few)
        if (files := (await workspace.whole()).files) is not first:
            yield admit(files.members - first.members)
    else:
        pages = engine.candidates(pattern, inquiry.request.options.page_size, is_guess=inquiry.is_guess)
        async with aclosing(pages):
            async for page in pages:
                for part in slices(page, PATHS_PER_BATCH):
                    if paths := admit(part):
                        progress.pages += 1
                        yield paths
    whole = await workspace.whole()
    progress.skipped |= whole.skipped
    yield [path for path in unknown if path in whole.files.members and scope.passes(path)]
    yield await scope.passing(scope.ignored.paths)
