"""The grouped list, and keeping one's place in it, in a real terminal."""

import json

import pytest

from fff_tui.ui.row_painter import kept_folders
from tests.conftest import run
from tests.support.repos import write
from tests.test_screen import select

TREE = {f"pkg/{name}.py": "".join(f"    needle({name}{n})\n" for n in range(1, 61)) for name in "abc"}


def list_lines(app):
    return [line.split("││")[0].strip("│ ") for line in app.lines[3:-2]]


def test_the_header_stays_in_view_and_keys_move_by_file_and_to_the_ends(launch, repo):
    app = launch(repo(TREE), "--mode", "text", "needle")
    app.see("1 of 180 in 3 files")
    assert list_lines(app)[0].split() == ["a.py", "pkg/", "60"]
    app.press("pagedown", "pagedown")
    app.until(lambda: "needle(a1)" not in "".join(list_lines(app)))
    assert list_lines(app)[0].split() == ["a.py", "pkg/", "60"]
    for key, row in [
        ("alt+down", "b1"),
        ("alt+down", "c1"),
        ("alt+up", "b1"),
        ("ctrl+end", "c60"),
        ("ctrl+home", "a1"),
    ]:
        app.press(key)
        select(app, f"needle({row})")


def test_only_this_file_and_back_again(launch, repo):
    app = launch(repo(TREE), "--mode", "text", "needle")
    app.see("1 of 180 in 3 files")
    app.press("alt+down", "down", "alt+s")
    app.see("2 of 60 in 1 file", "pkg/b.py ")
    app.press("alt+s")
    app.see("62 of 180")


def test_back_and_forward_return_to_each_list_with_its_selection_and_scroll(launch, repo):
    app = launch(repo(TREE), "--mode", "text", "needle")
    app.see("1 of 180 in 3 files")
    app.press(*["down"] * 100)
    select(app, "needle(b41)")
    app.press(*["up"] * 7)
    app.see("94 of 180")
    app.until(lambda: "needle(b34)" in list_lines(app)[15] and "▌" in list_lines(app)[15])
    app.press("ctrl+t", "ctrl+u", "down", "down")
    select(app, "c.py")
    app.press("alt+,")
    app.see("94 of 180", "❯ needle")
    app.until(lambda: "needle(b34)" in list_lines(app)[15] and "▌" in list_lines(app)[15])
    app.press("alt+.")
    app.see("3 of 3")
    app.press("alt+,", "alt+.", "alt+,")
    app.see("94 of 180", "❯ needle")
    app.until(lambda: "needle(b34)" in list_lines(app)[15] and "▌" in list_lines(app)[15])


def test_the_list_fills_the_lines_that_its_border_gives_up(launch, repo):
    app = launch(repo(TREE), "--mode", "text", "needle", size=(60, 20))
    app.see("1 of 180", "connected", "watching")  # or a later redraw would mend it
    app.resize(28, 6)
    app.until(lambda: "╭" not in app.text and "needle(a2)" in app.text)


def test_mark_all_and_the_warning_of_marks_out_of_view(launch, repo):
    app = launch(repo(TREE), "--mode", "text", "needle", size=(160, 30))
    app.see("1 of 180 in 3 files")
    app.press("alt+a")
    app.see("180 marked", "Enter takes 180 marks, 156 out of view")
    app.press("alt+a")
    app.lose("marked")


def test_resume_restores_the_query_options_selection_and_marks(launch, repo):
    root = repo(TREE)
    first = launch(root, "--mode", "text", "needle")
    first.see("1 of 180")
    first.press("alt+w", "alt+down", "tab", "down")
    first.see("63 of 180", "1 marked")
    first.press("ctrl+c")
    assert first.exit_code() == 130
    write(root, {"pkg/b.py": "\n" + TREE["pkg/b.py"]})
    app = launch(root, "--resume", "--print")
    app.see("❯ needle", "whole words", "1 marked")
    select(app, "4  needle(b3)")
    app.press("enter")
    app.see("pkg/b.py:2:5:    needle(b1)")
    assert app.exit_code() == 0

    app = launch(root)
    app.see("1 of 3")
    app.press("ctrl+r")
    app.see("resume · text · 1 mark")
    app.press("enter")
    select(app, "needle(b3)")


@pytest.mark.parametrize("flags", [[], ["--no-history"]])
def test_a_query_is_remembered_with_no_pick_unless_history_is_off(launch, project, flags):
    first = launch(project, *flags, "zebra")
    first.see("No match")
    first.press("ctrl+c")
    first.exit_code()
    app = launch(project, "--resume")
    app.see("nothing to resume" if flags else "❯ zebra")


def test_esc_closes_the_second_query_before_it_quits(launch, project):
    app = launch(project)
    app.see("1 of 5")
    app.send("\x06app")
    app.see("narrow ❯ app", "1 of 1", "Esc closes")
    app.press("esc")
    app.see("1 of 5")
    app.press("esc")
    assert app.exit_code() == 130


def test_enter_typed_ahead_waits_for_the_settled_top_row(launch, repo):
    root = repo({f"a/f{n}.txt": "needles\n" for n in range(2500)} | {"z/best.py": "needle\n"})
    app = launch(root, "--mode", "text", "--print")
    app.see("Type to search", "filters go first")
    app.send("needle\r")
    app.see("z/best.py:1:1:needle")


def test_pasted_lines_are_shown_under_their_reading(launch, project):
    app = launch(project, "--mode", "text")
    app.see("Type to search")
    app.send("\x1b[200~// TODO port\r\nfetch('/api/users')\r\n\x1b[201~")
    app.see("each pasted line · 1 of 2 in 1 file")


def test_files_of_one_name_can_be_told_apart_at_80_columns(launch, repo):
    deep = "source/main/application/presentation/administration/dashboard/views.py"
    app = launch(
        repo({f"packages/{name}/{deep}": "needle\n" for name in ("shop", "blog")}),
        "--mode",
        "text",
        "needle",
        size=(80, 24),
    )
    app.see("views.py  packages/shop/", "views.py  packages/blog/")


@pytest.mark.parametrize(
    ("others", "width", "shown"),
    [([], 99, ["one/two/three/four/"]), ([], 12, ["one/", "four/"]), (["one/2/three/four/"], 14, ["two/", "four/"])],
)
def test_which_folders_are_kept(others, width, shown):
    folder = "one/two/three/four/"
    assert [folder[start:end] for start, end in kept_folders(folder, others, width)] == shown


def test_a_folder_on_the_command_line_is_where_to_search(launch, project, tmp_path):
    assert run(tmp_path, "./repo", "--filter", "readme")[1] == "repo/README.md\n"
    assert run(tmp_path, "repo", "--filter", "readme")[1] == "repo/README.md\n"
    assert run(project / "src", ".", "--filter", "")[1] == "models/profile.py\nprofile_controller.py\n"
    assert json.loads(run(project / "src", "..", "--filter", "readme", "--json")[1])["path"] == "README.md"
    launch(project, "src/models").see("./src/models/", "1 of 1")
    launch(project / "web", "../src", "contr").see("./src/", "❯ contr", "1 of 1")
    launch(project, "--mode", "text", "--", ".").see("❯ .")
