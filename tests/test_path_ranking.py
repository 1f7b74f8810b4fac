"""Which paths a file query finds, and in what order, without the app."""

import itertools
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.match import path_search
from fff_tui.match.path_search import PathIndex, PathSearch
from fff_tui.match.paths import FileMatcher, boosts

# More short and poor matches than are scored for a first page.
CROWD = [f"{folder}{number}/{name}" for folder in "ab" for number in range(900) for name in ("score.c", "uxaxs.c")]


def pages(typed, paths, boosted=None, near="", passes=lambda path: True, **options):
    found = PathSearch(FileMatcher(typed, **options), [PathIndex(sorted(paths))], passes, boosted or {}, near).pages()
    return list(filter(None, found))


def listed(typed, paths, *arguments, **options):
    """The paths of the first page."""
    return [path for page in pages(typed, paths, *arguments, **options)[:1] for *_, path in page]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("core.c", "core.c"),
        ("core", "core.c"),
        ("cor", "corner.c"),
        ("core", "usb_core.c"),
        ("core", "core/a.c"),
        ("cor", "corner/a.c"),
        ("qqzz | core", "core.c"),
        ("uas", "UserAccountService.java"),
        ("scorc", "scorch"),
        ("sorc", "sroc.c"),
        ("folderuxas", "uxsa.c"),
        ("folder core", "core.c"),
        ("scoree", "sco_ree.c"),
    ],
)
def test_the_best_match_leads_however_many_shorter_paths_match(typed, name):
    wanted = f"a/very/long/folder/{name}"
    assert listed(typed, [*CROWD, wanted])[0] == wanted


def test_the_first_page_is_the_start_of_the_whole_order():
    first, *others = pages("sc", CROWD)
    assert pages("sc", CROWD[::-1]) == [first, *others]
    everything = sorted(FileMatcher("sc").rank(CROWD, {}))
    assert first == everything[: path_search.FIRST_PAGE_ROWS]
    assert sorted(itertools.chain(first, *others)) == everything


def test_the_same_rows_are_found_where_frizbee_is_not_installed(monkeypatch):
    queries = ["sc", "scroe", "a7 core", "uxs", "7/score.c$"]
    expected = [listed(typed, CROWD) for typed in queries]
    monkeypatch.setattr(path_search, "HAS_FRIZBEE", False)
    monkeypatch.delattr(path_search, "frizbee")
    assert [listed(typed, CROWD) for typed in queries] == expected


def test_a_search_that_finds_nothing_still_pauses():
    assert not any(steps := list(PathSearch(FileMatcher("qqzz"), [PathIndex(sorted(CROWD))], bool, {}).pages()))
    assert len(steps) > 3


def test_a_picked_file_leads_unless_it_is_gone_or_filtered_out():
    boosted = boosts({"gone/score.c": 9, "b899/score.c": 5, "b898/score.c": 1}, [])
    assert listed("score", CROWD, boosted)[:2] == ["b899/score.c", "b898/score.c"]
    assert listed("score", CROWD, boosted, passes=lambda path: "898" in path) == ["b898/score.c", "a898/score.c"]


def test_a_path_in_several_indexes_is_listed_once():
    indexes = [PathIndex(["a.c", "ab.c"]), PathIndex(["ab.c", "abc.c"]), PathIndex([])]
    found = filter(None, PathSearch(FileMatcher("a"), indexes, bool, {}).pages())
    assert [path for *_, path in itertools.chain(*found)] == ["a.c", "ab.c", "abc.c"]


odd_paths = st.lists(st.sampled_from("abcAéÉ\u0301ßж\udce9_./\n"), min_size=1, max_size=18).map("".join)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(odd_paths, min_size=1, max_size=30, unique=True), st.data())
def test_the_pages_hold_every_match_once(paths, data):
    letters = list(data.draw(st.sampled_from(paths)))
    for _ in range(data.draw(st.integers(0, 2))):
        at = data.draw(st.integers(0, max(0, len(letters) - 1)))
        changes = [letters[at : at + 2][::-1], letters[at + 1 : at + 2], ["e"], [" "], [" | "], [" !"], [" '"], ["$ "]]
        letters[at : at + 2] = data.draw(st.sampled_from(changes))
    typed, keep_case = "".join(letters), data.draw(st.booleans())
    expected = FileMatcher(typed, keep_case=keep_case).rank(paths, {})
    assert sorted(itertools.chain(*pages(typed, paths, keep_case=keep_case))) == sorted(expected)


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("aжccaeéc日aee日c日", "f日dжcbacжefddb日écbbdéaжccaeé日aee日c日"),
        ("llkgeldp/c_aggognhop", "oig_f_ihoce_kipff.mkpc.dlio/dj_fjlkh/llkge_dp/c_agognhopbd"),
    ],
)
def test_a_typo_is_found_deep_in_a_long_path(typed, path):
    assert listed(typed, [path]) == [path]


def highlighted(typed, path):
    shown = unicodedata.normalize("NFC", path)
    return "".join(shown[start:end] for start, end in sorted(FileMatcher(typed).spans(path)))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("typed", "name", "marked"),
    [
        ("resume", "résumé.md", "résumé"),
        ("lodz", "Łódź.md", "Łódź"),
        ("cafenoir", "café_noir.md", "cafénoir"),
        ("eac", "État_à_ça.md", "Éàç"),
        ("'resume'", "résumé.md", "résumé"),
        ("οδος", "ΟΔΌΣ.md", "ΟΔΌΣ"),
    ],
)
def test_accents_need_not_be_typed(typed, name, marked, form):
    path = unicodedata.normalize(form, f"été/{name}")
    assert listed(typed, ["presume.md", path])[0] == path
    assert highlighted(typed, path) == marked


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_accents_that_were_typed_are_preferred_and_operators_demand_them(form):
    plain, accented = paths = ["resume.md", "docs/Résumé.md"]
    typed = unicodedata.normalize(form, "résumé")
    assert listed("resume", paths) == [plain, accented]
    assert listed(typed, paths) == [accented, plain]
    assert listed(f"'{typed}", paths) == [accented]
    assert listed(f"!{typed}", paths) == [plain]


def test_marks_that_make_another_letter_are_not_accents():
    assert listed("か", ["が.md", "か.md"]) == ["か.md"]


def test_the_start_of_a_folder_beats_the_inside_of_a_name_and_a_typo():
    paths = ["src/export.js", "src/sort.js", "src/portal/index.js", "src/port/index.js", "src/portable.js"]
    expected = ["src/portable.js", "src/port/index.js", "src/portal/index.js", "src/sort.js", "src/export.js"]
    assert listed("port", paths)[:3] == expected[:3]
    assert [path for *_, path in sorted(itertools.chain(*pages("port", paths)))] == expected


def test_nearer_files_lead_among_equal_matches():
    nearest_first = [f"wagtail/{folder}/models.py" for folder in ("images", "images/tests", "images2", "documents")]
    paths = [*(f"app{number}/models.py" for number in range(900)), "models.py", *nearest_first]
    for typed in ("models.py", "mod", "modles"):
        assert listed(typed, paths, near="wagtail/images")[:5] == [*nearest_first, "models.py"]


def test_nearness_does_not_bury_a_better_match():
    assert listed("b/c.py", ["a/b/c.py", "b/c.py"], near="a/b")[0] == "b/c.py"
    habit = boosts({"a/foobar_x": 100}, ["a/foobar_x"])
    assert listed("foobar", ["a/foobar_x", "far/foo_bar.py"], habit, near="a")[0] == "far/foo_bar.py"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (".go$ | .rb$", ["core.go", "core_test.rb", "score.go"]),
        ("^core .go$ | .py$", ["core.go", "cores.py"]),
        (".rb$ | !core", ["a|b", "core_test.rb"]),
        ("!.go | !^s", ["a|b", "core.go", "core_test.rb", "cores.py"]),
        (".rb$ |", ["core_test.rb"]),
        ("|", ["a|b"]),
        ("a|b", ["a|b"]),
        ("'core'", ["core.go", "core_test.rb"]),
        ("'core", ["core.go", "core_test.rb", "cores.py", "score.go"]),
        ("core !'core'", ["cores.py", "score.go"]),
    ],
)
def test_operators_work_as_in_fzf(typed, expected):
    assert sorted(listed(typed, ["a|b", "core.go", "core_test.rb", "cores.py", "score.go"])) == expected


def test_without_operators_bars_and_quotes_are_letters():
    assert listed("a | 'b'", ["a", "b", "a | 'b'"], operators=False) == ["a | 'b'"]


def test_highlights_show_the_alternative_and_the_whole_word_that_matched():
    assert highlighted("qq | core | cr", "core.c") == "core"
    assert FileMatcher("'ab'").spans("x-ab/abc") == [(2, 3), (3, 4)]


@pytest.mark.parametrize(
    ("typed", "line", "matches"),
    [
        ("yield | return", "return x", True),
        ("yield | raise", "return x", False),
        ("yield | .py$", "return x", True),
        ("yield | !raise", "return x", True),
        ("'turn'", "return x", False),
        ("'turn'", "return turn()", True),
        ("^return x$", "  return x ", True),
        ("'resume", "# Re\u0301sume\u0301", True),
        ("'résumé", "# resume", False),
    ],
)
def test_operators_in_lines(typed, line, matches):
    assert FileMatcher(typed).matches_line("a.py", line) is matches


def test_a_query_of_many_long_alternatives_is_answered():
    words = [f"{'ж' * 60}{number}" for number in range(16)]
    for typed in (" | ".join(words), " | ".join([*words, "core"])):
        assert listed(typed, ["other.c", words[7]]) == [words[7]]
