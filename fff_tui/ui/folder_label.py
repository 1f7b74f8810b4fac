"""Shortens a folder's path without losing what tells it from the folders of files with the same name."""

from collections.abc import Iterable
from itertools import accumulate, takewhile

from rich.cells import cell_len

from fff_tui.text import Span

GAP_CELLS = 2  # an ellipsis and its slash


def kept_stretches(folder: str, others: Iterable[str], width: int) -> list[Span]:
    """The stretches of `a/b/c/` to show, in whole names. An ellipsis goes wherever something lies between."""
    if cell_len(folder) <= max(0, width):
        return [(0, len(folder))]
    names = [f"{name}/" for name in folder.split("/")[:-1]]
    forks = {_shared_names(folder, other) for other in others if other != folder}
    telling = sorted((fork for fork in forks if fork < len(names)), reverse=True)
    kept: set[int] = set()
    for index in (*telling, len(names) - 1, 0, *range(len(names) - 2, 0, -1)):
        if _cells(names, kept | {index}) <= width:
            kept.add(index)
    starts = [0, *accumulate(map(len, names))]
    return [(starts[index], starts[index + 1]) for index in sorted(kept)]


def _shared_names(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _cells(names: list[str], kept: set[int]) -> int:
    gaps = sum(index not in kept and (index == 0 or index - 1 in kept) for index in range(len(names)))
    return sum(cell_len(names[index]) for index in kept) + GAP_CELLS * gaps
