"""Which paths a file query finds, and in what order, without the app."""

import itertools
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.match import path_search
from fff_tui.match.name_index import NameIndex
from fff_tui.match.paths import FileMatcher, boosts

# More short and poor matches than any probe's quota or any page holds.
CROWD = [f"{folder}{number}/{name}" for folder in "ab" for number in range(900) for name in ("score.c", "uxaxs.c")]


def pages(typed, paths, boosted=None, near="", passes=lambda path: True, **options):
    found = path_search.ranked_pages(FileMatcher(typed, **options), [NameIndex(paths)], passes, boosted or {}, near)
    return [page for page in found if page is not None]


def listed(typed, paths, *arguments, **options):
    return [path for page in pages(typed, paths, *arguments, **options) for *_, path in page]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("core.c", "core.c"),
        ("core", "core.c"),
        ("cor", "corner.c"),
        ("core", "usb_core.c"),
        ("core", "core/a.c"),
        ("uas", "UserAccountService.java"),
        ("scorc", "scorch"),
        ("sorc", "sroc.c"),
        ("folderuxas", "uxsa.c"),
        ("folder core", "core.c"),
    ],
)
def test_the_best_match_leads_however_many_shorter_paths_match(typed, name):
    wanted = f"a/very/long/folder/{name}"
    assert listed(typed, [*CROWD, wanted])[0] == wanted


def test_pages_are_sorted_and_do_not_depend_on_the_pauses(monkeypatch):
    monkeypatch.setattr(path_search, "PAUSE_AFTER_SECONDS", 0)
    found = pages("sc", CROWD)
    monkeypatch.setattr(path_search, "PAUSE_AFTER_SECONDS", 1000)
    assert pages("sc", CROWD) == found
    assert len(found) > 2
    assert all(page and page == sorted(page) for page in found)
    assert sorted(path for page in found for *_, path in page) == sorted(CROWD)


def test_a_search_that_finds_nothing_still_pauses(monkeypatch):
    monkeypatch.setattr(path_search, "PAUSE_AFTER_SECONDS", 0)
    assert set(path_search.ranked_pages(FileMatcher("qqzz"), [NameIndex(CROWD)], bool, {})) == {None}


def test_a_picked_file_leads_unless_it_is_gone_or_filtered_out():
    boosted = boosts({"gone/score.c": 9, "b899/score.c": 5, "b898/score.c": 1}, [])
    assert listed("score", CROWD, boosted)[:2] == ["b899/score.c", "b898/score.c"]
    assert listed("score", CROWD, boosted, passes=lambda path: "898" in path) == ["b898/score.c", "a898/score.c"]


def test_a_path_in_several_indexes_is_listed_once():
    indexes = [NameIndex(["a.c", "ab.c"], NameIndex(["a.c", "abc.c"])), NameIndex(["ab.c"]), NameIndex([])]
    found = filter(None, path_search.ranked_pages(FileMatcher("a"), indexes, bool, {}))
    assert [path for *_, path in itertools.chain(*found)] == ["a.c", "ab.c", "abc.c"]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.text("abcAéÉ\u0301ß_./\n", min_size=1, max_size=18), min_size=1, max_size=30, unique=True), st.data()
)
def test_the_pages_hold_every_match_once(paths, data):
    letters = list(data.draw(st.sampled_from(paths)))
    for _ in range(data.draw(st.integers(0, 2))):
        at = data.draw(st.integers(0, max(0, len(letters) - 1)))
        changes = [letters[at : at + 2][::-1], letters[at + 1 : at + 2], ["e"], [" "], [" | "], [" !"], [" '"], ["$ "]]
        letters[at : at + 2] = data.draw(st.sampled_from(changes))
    typed, keep_case = "".join(letters), data.draw(st.booleans())
    expected = FileMatcher(typed, keep_case=keep_case).rank(paths, {})
    assert sorted(itertools.chain(*pages(typed, paths, keep_case=keep_case))) == sorted(expected)


@pytest.mark.parametrize("typed", ["fair.c", "fai", "sched fair"])
def test_a_name_or_prefix_is_found_without_loading_the_regex_engine(typed):
    program = f"""
import sys
from fff_tui.match.path_search import FileMatcher, NameIndex, ranked_pages
page = next(filter(None, ranked_pages(FileMatcher({typed!r}), [NameIndex(["sched/fair.c"])], bool, {{}})))
print(page[0][2], "pydantic_core" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "sched/fair.c False\n"
