"""The order of all files for someone who is new to a repository: the README, and then source from the top down."""

import posixpath
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from fff_tui.match.file_roles import Role, is_asset, is_readme, role_of
from fff_tui.repo.snapshot import children
from fff_tui.syntax.languages import is_code


class Use(IntEnum):
    SOURCE = auto()
    PROJECT = auto()  # manifests, configuration, tooling, and source in a language without a parser
    DOCS_AND_TESTS = auto()
    NOT_WRITTEN_HERE = auto()
    DOTFILES_AND_ASSETS = auto()


TOOLING = ("scripts/", "script/", "tools/", "hack/", "ci/", "build/", "bench/", "benches/", "benchmarks/")
USE_BY_ROLE = {
    Role.TEST: Use.DOCS_AND_TESTS,
    Role.DOCS: Use.DOCS_AND_TESTS,
    Role.VENDORED: Use.NOT_WRITTEN_HERE,
    Role.GENERATED: Use.NOT_WRITTEN_HERE,
}


def for_newcomers(paths: Sequence[str]) -> Iterator[str]:
    """Reorders sorted paths. The first are yielded before the deeper folders have been looked at.

    An empty string stands for each file that is put off, so that the caller can pause among thousands of them.
    """
    readmes = sorted((path for path, _ in children(paths, "") if is_readme(path)), key=len)
    yield from readmes[:1]
    later: dict[Use, list[str]] = defaultdict(list)
    folders = deque([""])
    while folders:
        for path, _ in sorted(children(paths, folders.popleft()), key=lambda child: -len(child[1])):  # large ones first
            if path.endswith("/"):
                folders.append(path)
            elif (use := _use_of(path)) is Use.SOURCE:
                yield path
            elif path not in readmes[:1]:
                later[use].append(path)
                yield ""
    for use in sorted(later):
        yield from later[use]


def _use_of(path: str) -> Use:
    if path.startswith(".") or "/." in path or is_asset(path):
        return Use.DOTFILES_AND_ASSETS
    if use := USE_BY_ROLE.get(role_of(path)):
        return use
    is_tooling = path.startswith(TOOLING) or ".config." in posixpath.basename(path)
    return Use.SOURCE if is_code(path) and not is_tooling else Use.PROJECT
