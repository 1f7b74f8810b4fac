"""Keys that follow Enter belong to the editor."""

import pytest

from tests.conftest import needs
from tests.support.faulty_server import make_faulty_server
from tests.support.terminal import key

VIM = "vim -nNu NONE -i NONE"
WRITE_IN_VIM = "iné \x1b:wq\r"
EDITORS = {  # the keys that put "né " at the cursor, save and quit
    VIM: WRITE_IN_VIM,
    "nvim -nu NONE -i NONE": WRITE_IN_VIM,
    "nano -I": "né \x0f\r\x18",
    "micro -clipboard=internal": "né \x13\x11",
    "emacs -nw -Q": "né \x18\x13\x18\x03",
}


@pytest.fixture
def root(repo):
    return repo({"a.txt": "one\ntwo\n", "b.txt": ""})


def see_it_written(app, root):
    app.until(lambda: (root / "a.txt").read_text() == "one\nné two\n", "the edit")


@pytest.mark.parametrize("editor", [pytest.param(editor, marks=needs(editor.split()[0])) for editor in EDITORS])
def test_keys_in_the_burst_of_enter_reach_the_editor(launch, root, editor):
    app = launch(root, env={"EDITOR": editor})
    app.see("1 of 2")
    app.send("a.txt:2\r" + EDITORS[editor])
    see_it_written(app, root)
    app.see_it_return()
    app.send("\x15b.txt")
    app.see("❯ b.txt ")


@needs("vim")
@pytest.mark.parametrize(
    ("flags", "keys"),
    [
        ([], "a.txt:2\x0f"),
        ([], "a.txt:2\x11"),
        ([], "a.txt:2\x18open and quit\r"),
        ([], "a.txt:2" + key("f5")),
        ([], "\x1b[200~a.txt:2\x1b[201~\x1b[13u"),
        (["--height", "10"], "a.txt:2\r"),
    ],
)
def test_every_way_to_the_editor_keeps_them(launch, root, configure, flags, keys):
    configure(f"[actions.Edit]\nkey = 'f5'\ncommand = '{VIM} +{{line}} {{path}}'")
    app = launch(root, *flags, env={"EDITOR": VIM})
    app.see("1 of 2")
    app.send(keys + WRITE_IN_VIM)
    see_it_written(app, root)


@needs("vim")
def test_keys_typed_all_through_the_hand_over_arrive_in_order(launch, root):
    app, typed = launch(root, "a.txt", env={"EDITOR": VIM}), []
    app.see("1 of 2", "1  one")
    app.send("\ri")

    def type_until_vim_shows():
        typed.append(f"{len(typed)},")
        app.send(typed[-1])
        return "-- INSERT --" in app.text

    app.until(type_until_vim_shows)
    app.send("\x1b:wq\r")
    app.see_it_return()
    assert (root / "a.txt").read_text() == "".join(typed) + "one\ntwo\n"


@pytest.mark.parametrize("editor", ["nonesuch", "true"])
def test_keys_that_no_editor_takes_go_to_the_query(launch, root, editor):
    app = launch(root, env={"EDITOR": editor})
    app.see("1 of 2")
    app.send("a.\r\rtxt")
    app.see("❯ a.txt ")
    app.until(lambda: app.output.rfind(b"?1000h") > app.output.rfind(b"?1000l"), "the mouse to be back")
    assert b"$p" not in app.output  # a question, whose answer the editor could get


def test_a_later_key_cancels_an_enter_that_still_waits(launch, root, tmp_path):
    app = launch(root, "--server", make_faulty_server(tmp_path / "faulty", "hang"), "--mode", "regex", r"\w\d")
    app.see("searching…", "● connected")
    app.press("enter")
    app.see("Waiting for the search")
    app.press("esc")
    assert app.exit_code() == 130
    assert app.is_restored
