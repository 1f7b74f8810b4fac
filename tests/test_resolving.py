"""What names resolve to. The cases are in `resolving/`, in the form that `support/marked.py` describes."""

from pathlib import Path

import pytest

from fff_tui.repo.snapshot import FileSet
from fff_tui.resolve.questions import Questions
from fff_tui.resolve.repository import Repository
from tests.support.marked import read_marked
from tests.support.repos import write

CASES = sorted(Path(__file__).with_name("resolving").glob("*.txt"))


@pytest.mark.parametrize(
    "as_saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"]
)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_each_name_resolves_as_marked(tmp_path, case, as_saved):
    marked = read_marked(case.read_text("utf-8"))
    write(tmp_path, {path: as_saved(text) for path, text in marked.files.items()})
    repository, labels = (
        Repository(tmp_path, FileSet(marked.files)),
        {place: label for label, place in marked.definitions.items()},
    )
    wrong = []
    for place, expected in marked.uses.items():
        found = Questions(repository).definition(place)
        targets = (
            labels.get(each.place) or (each.path if each.place[1:] == (1, 0) else str(each.place))
            for each in found.targets
        )
        answer = ",".join(targets) or (f"!{found.outside}" if found.outside else "?")
        if answer != expected:
            wrong.append(f"{place.path}:{place.line}:{place.column + 1} is {answer}, not {expected}")
    assert marked.uses
    assert not wrong, "\n".join(wrong)
