"""Following names and history on the screen, in a real terminal."""

import json
import os
import re
from datetime import datetime

import pytest

from tests.conftest import APP, needs, run
from tests.support.repos import git, write
from tests.test_screen import select

CODE = {
    "app/main.py": "from app.cart import checkout\n\n\ndef main():\n    checkout()\n",
    "app/cart.py": "from app.pay import charge\n\n\ndef checkout():\n    charge()\n\n\nclass Cart:\n"
    "    def total(self):\n        return round_up()\n",
    "app/pay.py": "from app.sums import round_up\n\n\ndef charge():\n    # round_up is needed here\n    round_up()\n",
    "app/sums.py": "def round_up():\n    pass\n",
    "docs/guide.md": "Call round_up.\n",
}


def commit_as(root, message, files):
    write(root, files)
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", message)
    return git(root, "rev-parse", "--short", "HEAD").strip()


@pytest.fixture
def history(repo):
    root = repo({"lib.py": "def kept():\n    return 1\n\n\ndef legacy():\n    return 2\n", "old.txt": "old\n" * 9})
    commit_as(root, "Answer properly", {"lib.py": "def kept():\n    return 42\n\n\ndef legacy():\n    return 2\n"})
    commit_as(root, "Drop dead code", {"lib.py": "def kept():\n    return 42\n"})
    return root


def follow(app, key, call):
    """Types the label that stands on the first letter of the last `call` in the preview."""
    app.until(lambda: re.search(rf"││ +\d+ +{re.escape(call)}", app.text))
    y = max(y for y, line in enumerate(app.lines) if call in line.partition("││")[2])
    app.press(key)

    def label():
        cell = app.screen.buffer[y][app.lines[y].rindex(call[1:]) - 1]
        return cell.data if cell.bold else ""

    app.until(lambda: "type a name's label" in app.text and label())
    app.send(label())


def test_from_a_name_through_three_calls_to_the_callers_and_back(launch, repo):
    app = launch(repo(CODE), "--mode", "symbols", "main", size=(140, 30))
    select(app, "main.py:4")
    for call, place in [("checkout()", "cart.py:4"), ("charge()", "pay.py:4"), ("round_up()", "sums.py:1")]:
        follow(app, "ctrl+]", call)
        select(app, place)
        app.see(f"› {call[:-2]} ", f"def {call}:")
    app.press("alt+u")
    app.see(" uses ", "Uses 2", "Possible uses 1", "Comments and strings 1", "Other languages 1")
    app.until(lambda: any("return round_up()" in line and " total ││" in line for line in app.lines))
    app.press(*["alt+,"] * 4)
    select(app, "main.py:4")
    app.see("❯ main ", "main.py › main")


def test_typing_on_from_a_list_of_uses_is_an_ordinary_search(launch, repo):
    app = launch(repo(CODE), "--mode", "symbols", "charge")
    select(app, "pay.py:4")
    app.press("alt+u")
    app.see(" uses ")
    app.press("backspace")
    app.see("❯ charg ", "1 of 3 in 2 files")
    app.lose(" uses ")
    assert "whole words" not in app.text


def test_a_double_click_follows_a_name_and_esc_only_drops_the_labels(launch, repo):
    app = launch(repo(CODE), "main.py")
    app.see("    checkout()")
    app.press("ctrl+]")
    app.see("type a name's label")
    app.press("esc")
    app.lose("type a name's label")
    y = next(y for y, line in enumerate(app.lines) if "    checkout()" in line)
    x = app.lines[y].index("checkout") + 2
    app.send(f"\x1b[<0;{x};{y + 1}M\x1b[<0;{x};{y + 1}m" * 2)
    select(app, "cart.py:4")


def test_the_definition_leads_a_text_search_with_its_sign(launch, repo):
    app = launch(repo(CODE), "--mode", "text", "checkout")
    select(app, "◆   4  def checkout():")


def test_the_outline_by_key_and_by_query(launch, repo):
    app = launch(repo(CODE), "cart")
    app.see("class Cart:")
    app.press("alt+o")
    app.see("func   checkout", "class  Cart", "method   total")
    app.send("tot")
    select(app, "total")
    app.see("1 of 1", "cart.py › Cart › total")
    app.press("alt+,", "ctrl+u")
    app.send("pay.py@")
    app.see("func   charge")


def test_symbols_are_printed_as_places(repo):
    root = repo(CODE)
    assert run(root, "--mode", "symbols", "--filter", "Cart.total")[1] == "app/cart.py:9:9:    def total(self):\n"
    found = json.loads(run(root, "--mode", "symbols", "--filter", "total", "--json")[1])
    assert (found["name"], found["kind"], found["container"], found["line"]) == ("total", "method", "Cart", 9)


@needs("vim")
def test_the_commit_that_removed_a_function_and_its_old_version(launch, history):
    app = launch(history, "--mode", "commits", "code:legacy", env={"EDITOR": "vim -nNu NONE"})
    select(app, "Drop dead code")
    app.see("1 of 2", "- def legacy():")
    app.press("down", "enter")
    select(app, "lib.py")
    app.press("enter")
    app.see("[readonly]", "return 1")
    app.send(":call writefile([expand('%:p')], '../opened') | q\r")
    app.see_it_return()
    opened = (history.parent / "opened").read_text().strip()
    assert (opened.startswith(str(history)), os.path.exists(opened)) == (False, True)
    app.press("esc")
    assert (app.exit_code(), os.path.exists(opened)) == (0, False)


def test_from_a_line_to_the_commit_that_wrote_it_and_back(launch, history):
    app = launch(history, "--mode", "text", "return 42", size=(140, 30))
    app.see("1 of 1")
    app.press("alt+g")
    app.see("Tests", "Answer properly", "Alt+L this line's commit")
    app.press("alt+l")
    select(app, "Answer properly")
    app.see("1 of 2")
    app.press("alt+l")
    app.see("1 of 3", "Drop dead code")
    app.press("alt+,", "alt+,")
    app.see("❯ return 42", "Alt+L this line's commit")


def test_a_commit_of_a_line_shows_that_line_below_its_subject(launch, repo):
    root = repo({"long.py": "first = 0\n"})
    commit_as(root, "Write much", {"long.py": "".join(f"value_{number} = 1\n" for number in range(200))})
    app = launch(root, "--mode", "text", "value_150 ", size=(140, 30))
    app.see("1 of 1")
    app.press("alt+l")
    app.see(" long.py:151 ", "+ value_150 = 1")
    assert app.text.count("Write much") == 2
    app.press("enter")
    app.see(" commit ", "M long.py", "+ value_150 = 1")


def test_enter_on_a_commit_stays_at_the_sought_text(launch, repo):
    filler = "".join(f"value_{number} = 1\n" for number in range(200))
    root = repo({"CHANGES": "a\n", "b.py": "legacy()\n", "lib.py": filler + "def legacy(): ...\n"})
    short = commit_as(root, "Drop it", {"CHANGES": "b\n", "b.py": "\n", "lib.py": "\n"})
    app = launch(root, "--mode", "commits", "code:legacy", size=(140, 30))
    app.see("- legacy()")
    app.press("alt+n")
    app.see("- def legacy()")
    app.press("enter")
    select(app, "M lib.py")
    app.see(f" commit {short} ", "diff · lib.py", "- def legacy()")


def test_enter_opens_the_one_marked_commit_and_explains_several(launch, history):
    short = git(history, "rev-parse", "--short", "HEAD").strip()
    app = launch(history, "--mode", "commits", size=(140, 30))
    select(app, "Drop dead code")
    app.press("tab")
    select(app, "Answer properly")
    app.press("enter")
    app.see(f" commit {short} ", "M lib.py")
    app.lose("marked")
    app.press("alt+,")
    select(app, "Answer properly")
    app.press("ctrl+home", "tab", "tab", "tab", "enter")
    app.see("Enter opens one commit, or compares two.")


def test_a_review_opens_on_the_diff_and_a_new_file_keeps_its_letter(launch, history):
    git(history, "checkout", "--quiet", "-b", "topic")
    commit_as(history, "Work", {"added.py": "# TODO\n"})
    write(history, {"untracked.py": "# TODO\n"})
    app = launch(history, "git:branch added")
    app.see("diff · added.py", "+ # TODO")
    app.press("ctrl+g")
    app.lose("diff · added.py")
    launch(history, "--mode", "text", "git:hunks TODO").see("A added.py", "A untracked.py")


def test_a_branch_is_reviewed_file_by_file(launch, history, recorder):
    git(history, "checkout", "--quiet", "-b", "topic")
    git(history, "mv", "old.txt", "new.txt")
    commit_as(history, "Work", {"added.py": "# TODO\n"})
    (history / "lib.py").unlink()
    editor, arguments = recorder()
    app = launch(history, "git:branch", env={"EDITOR": editor})
    app.see("vs main", "1 of 3", "A added.py", "+1", "D lib.py", "−2", "R new.txt ← old.txt")
    app.send(" lib")
    app.see("1 of 1", "- def kept():")
    app.press("enter")
    app.until(arguments)
    with open(arguments()[0]) as copy:
        assert copy.read() == "def kept():\n    return 42\n"


def test_commits_are_printed_and_given_to_actions(launch, history, configure, recorder):
    full, short, date = git(history, "log", "-1", "--format=%H %h %at").split()
    assert run(history, "--mode", "commits", "--filter", "dead")[1] == f"{short} Drop dead code\n"
    found = json.loads(run(history, "--mode", "commits", "--filter", "dead", "--json")[1])
    assert (found["hash"], found["author"], found["subject"]) == (full, "Tests", "Drop dead code")
    assert datetime.fromisoformat(found["date"]).timestamp() == int(date)
    program, arguments = recorder()
    configure(f"[actions.Show]\nkey = 'f5'\ncommand = ['{program}', '{{commit}}', '{{query}}']")
    app = launch(history, "--mode", "commits", "dead code")
    select(app, "Drop dead code")
    app.press("f5")
    app.until(lambda: arguments() == [full, "dead code"])


def test_files_from_and_base_on_the_command_line(launch, history):
    assert run(history, "--files-from", "-", "--filter", "", stdin=None, input=b"old.txt\0") == (0, "old.txt\n", "")
    assert run(history, "--base", "HEAD~1", "--filter", "git:branch")[1] == "lib.py\n"
    code, _, message = run(history, "--files-from", "nowhere", "--filter", "")
    assert (code, "nowhere" in message) == (2, True)
    app = launch(history, command=["sh", "-c", f"git diff --name-only HEAD~1 | {APP} --files-from -"])
    app.see("1 of 1", "lib.py")
    assert "Standard input" not in app.text
