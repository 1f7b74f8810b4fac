"""Reading a file, in a real terminal."""

import base64
import json
import os
import random
import re
import subprocess

import pytest

from fff_tui.preview.cursor import Cursor, line_now, surroundings
from fff_tui.preview.text_search import TextSearch
from fff_tui.repo.disk import Document
from tests.conftest import APP, needs
from tests.support.repos import commit, git, stand_in_for_git, write
from tests.support.terminal import key
from tests.test_exploring import CODE, commit_as
from tests.test_screen import cell_at, select

LONG = "".join(f"line {number}\n" for number in range(1, 301))


def at(app, place, *texts):
    """Waits for the cursor's `line:column` in the lower border."""
    app.until(lambda: re.search(rf"─ {place}  \d+% ─╯", app.text), f"the cursor at {place}")
    app.see(*texts)


def under_cursor(app):
    rows = (app.screen.buffer[y] for y in range(1, app.screen.lines - 3))
    return {cell.data for row in rows for cell in row.values() if cell.reverse}


def copied(app):
    found = re.findall(rb"\x1b\]52;c;([\w+/=]*)", app.output)
    return base64.b64decode(found[-1]).decode() if found else None


def mouse(app, text, sequence):
    """Sends mouse events to the last cell at which the text starts. `sequence` has `{}` for the cell."""
    y = max(y for y, line in enumerate(app.lines) if text in line)
    app.send(sequence.replace("{}", f"{app.lines[y].rindex(text) + 1};{y + 1}"))


PRESS, DRAG, RELEASE, WHEEL_DOWN = "\x1b[<0;{}M", "\x1b[<32;{}M", "\x1b[<0;{}m", "\x1b[<65;{}M"


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_a_newcomer_sees_the_shape_follows_three_calls_copies_a_link_and_gets_back(launch, repo, tmp_path, size):
    root = repo(CODE | {"README.md": "# Shop\n"})
    git(tmp_path, "clone", "--quiet", "--bare", root, "forge")
    git(root, "remote", "add", "origin", tmp_path / "forge")
    git(root, "fetch", "--quiet")
    git(root, "remote", "set-url", "origin", "https://me:secret@github.com/ada/shop.git")
    app = launch(root, size=size)
    app.see("# Shop", "→ read", "Alt+E tree")
    app.press("alt+e", "up", "up")
    app.see("▸ app/ 4", "cart.py  Cart  checkout", "→ open")
    app.press("right", "down", "down")
    select(app, "main.py")
    app.see("def main():")
    before = app.lines[:-3]

    app.press("right")
    at(app, "1:1", "gd definition", "/ find", "v select", "Y link", "Esc list", "6 files")
    app.send("G")
    at(app, "5:5", "def checkout()  app/cart.py:4")
    app.send("gd")
    at(app, "4:5", "app/cart.py › checkout", "from main ‹ tree")
    app.send("jgdjjgd")
    at(app, "1:5", "app/sums.py › round_up", "from charge ‹ checkout ‹ main")
    app.send("/pass\rY")
    link = f"https://github.com/ada/shop/blob/{git(root, 'rev-parse', 'HEAD').strip()}/app/sums.py#L2"
    app.until(lambda: copied(app) == link)
    app.press("ctrl+o")
    at(app, "6:5", "app/pay.py")
    app.press("tab")
    at(app, "2:5", "app/sums.py")
    app.press("esc")
    app.until(lambda: app.lines[:-3] == before, "the list as it was")
    assert b"secret" not in app.output


def test_the_definitions_that_a_pause_found_are_listed_and_follow_the_disk(launch, repo):
    files = {"a.c": "int wait(void);\nint run(void) { return wait(); }\n", "b.c": "int wait(void) { return 1; }\n"}
    app = launch(root := repo(files | {"c.c": files["b.c"]}), "a.c:2:24")
    app.see("1 of")
    app.press("alt+enter")
    at(app, "2:24", "b.c:1 or 1 other")
    app.send("gd")
    app.see("1 of 2", " one of these ")
    write(root, {"d.c": files["b.c"]})
    app.see("1 of 3", "d.c")


def test_several_definitions_and_uses_are_lists_from_which_esc_returns(launch, repo):
    files = {"a.py": "def run(job):\n    job.save()\n    job.lost()\n", "b.py": "class B:\n    def save(self): ...\n"}
    app = launch(repo(files | {"c.py": "class C:\n    def save(self): ...\n"}), "a.py:2:9")
    app.see("1 of")
    app.press("alt+enter")
    at(app, "2:9", "def save(self): ...  B, b.py:2 or 1 other")
    app.send("gd")
    app.see("1 of 2", " by name ", "from run ‹", "Esc back")
    app.press("down", "right")
    at(app, "2:9", "c.py › C › save", "from run ‹")
    app.send("gr")
    app.see(" uses ", "Possible uses 1")
    app.press("esc")
    at(app, "2:9", "c.py › C › save")
    app.send("gr")
    app.see(" uses ", "Namesakes and their uses 1")
    app.press("ctrl+o", "ctrl+o")  # the list of definitions was only on the way
    at(app, "2:9", "a.py › run")
    app.press("tab")
    at(app, "2:9", "c.py › C › save")
    app.press(*["ctrl+o"] * 5)  # more than the trail is long
    app.see("The trail starts here.", "❯ a.py:2:9")
    app.press("alt+.")
    app.send("jgd")
    app.see("no definition · whole-word lines")
    app.press("esc")
    app.see("gd definition")
    app.send("bgd")
    at(app, "1:9")
    app.send("bgd")
    app.see("This is the definition.")


@needs("vim")
def test_moves_and_searches_end_where_vims_do(launch, repo, tmp_path):
    generator = random.Random(20)
    words = ["alpha", "Alpha", "alphabet", "beta", "b", "x.y", "(z)", "\t", "  ", "é"]
    lines = [" ".join(generator.choices(words, k=generator.choice([0, 1, 3, 8, 40]))).rstrip() for _ in range(120)]
    root = repo({"a.txt": "\n".join(["top", *lines, "end", ""])})
    moves = ["h", "l", "j", "k", "7l", "3h", "12j", "9k", "0", "^", "$", "gg", "G", "57G", ":88\r", "n", "N", "3n"]
    moves += ["/alpha\r", "/Alpha\r", "/beta\r", "/bet\x7f\x7f\x7fé\r"]
    steps = ["/end\r", *generator.choices(moves, k=150)]
    note = ":call add(places, line('.') . ':' . charcol('.'))\r"
    script = (
        ":let places = []\r" + "".join(step + note for step in steps) + f":call writefile(places, '{tmp_path}/out')\r"
    )
    (tmp_path / "keys").write_text(script + ":qa!\r")
    settings = "set ignorecase smartcase tabstop=4 nowrap startofline encoding=utf-8"
    vim = ["vim", "-nNu", "NONE", "-i", "NONE", "--not-a-term", "--cmd", settings, "-s", tmp_path / "keys", "a.txt"]
    subprocess.run(vim, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, check=True)

    app = launch(root, size=(60, 16))
    app.see("1 of")
    app.press("right")
    for step, place in zip(steps, (tmp_path / "out").read_text().split(), strict=True):
        app.send(step)
        at(app, place)
        line, column = map(int, place.split(":"))
        character = ["top", *lines, "end"][line - 1][column - 1 : column].strip() or " "
        app.until(lambda character=character: under_cursor(app) == {character}, f"{character!r} under the cursor")


def test_names_definitions_selection_and_the_mouse(launch, repo):
    body = "".join(f"        step_{number}(total)\n" for number in range(40))
    code = f"class Cart:\n    def pay(self, total):\n{body}\n    def empty(self):\n        return self.pay(0)\n"
    app = launch(repo({"cart.py": code}), size=(80, 20))
    app.see("1 of")
    app.press("right")
    app.send("}w")
    at(app, "2:19")
    app.until(lambda: cell_at(app, "total").bg != cell_at(app, "step_").bg, "the name's other places to be lit")
    app.send("30*")
    at(app, "32:17", "31 of 41")
    assert [line.split()[1:3] for line in app.lines[1:3]] == [["1", "class"], ["2", "def"]]
    app.send("vjy")
    app.until(lambda: copied(app) == "        step_29(total)\n        step_30(total)\n")
    app.send("\x1b[200~Gq\x1b[201~/step_1")
    at(app, "4:9", "1 of 11")
    app.press("esc")
    at(app, "33:17")
    app.send("/nowhere\r")
    at(app, "33:17", "not found")

    mouse(app, "step_28", PRESS)
    mouse(app, "step_31", DRAG + RELEASE)
    at(app, "34:9", "4 lines selected")
    mouse(app, "step_30", PRESS + RELEASE + WHEEL_DOWN * 9)
    app.see("return self.pay(0)")
    mouse(app, "pay(0)", (PRESS + RELEASE) * 2)
    at(app, "2:9", "from empty ‹ Files")
    mouse(app, "empty ‹", PRESS + RELEASE)
    at(app, "45:21")


def test_the_cursor_follows_the_disk_and_is_resumed_with_the_trail(launch, repo):
    root = repo({"notes.md": "See [the list](long.txt#L150).\n", "long.txt": LONG})
    app = launch(root, "notes")
    app.see("1 of")
    app.press("right")
    app.send("gf5l")
    at(app, "150:6", "from notes.md")
    y = next(y for y, line in enumerate(app.lines) if "▸" in line)
    write(root, {"long.txt": "new\n" * 7 + LONG.replace("line 150\n", "line 150, edited\n")})
    at(app, "157:6", "line 150, edited", "modified")
    app.until(lambda: "▸157~" in app.lines[y], "the line in its old row, with its sign")
    whole = (root / "long.txt").read_text()
    write(root, {"long.txt": whole[:400]})  # as if it were caught half written
    app.lose("line 150")
    write(root, {"long.txt": whole})
    at(app, "157:6")
    app.press("ctrl+c")
    assert app.exit_code() == 130

    write(root, {"long.txt": LONG})
    app = launch(root, "--resume")
    at(app, "150:6", 'from notes.md ‹ "notes"')
    app.press("ctrl+o")
    at(app, "1:1", "See [the list]")
    app.send("q")
    select(app, "notes.md")


def test_a_commit_its_old_version_blame_and_log(launch, repo, recorder):
    editor, arguments = recorder()
    root = repo({"a.py": "class Old:\n" + "    x = 1\n" * 60, "b.txt": LONG})
    commit_as(
        root, "Tune both", {"a.py": "class Old:\n" + "    x = 1\n" * 59 + "    y = 2\n", "b.txt": "first\n" + LONG}
    )
    commit_as(root, "Rewrite", {"a.py": "gone = True\n"})
    app = launch(root, "--mode", "commits", "tune", env={"EDITOR": f"{editor} {{path}} {{line}} {{column}}"})
    app.see("1 of")
    app.press("right")
    app.send("}j")
    at(app, "61:5", "▸ 61+     y = 2")
    app.press("ctrl+g")
    at(app, "61:5", "a.py › Old", "  1  class Old:")
    app.send("o")
    app.see("class  Old", " at ")
    app.press("esc")
    at(app, "61:5")
    app.send("gbk")
    at(app, "60:5", " Change ")
    app.press("enter")
    app.until(arguments)
    assert arguments()[1:] == ["60", "5"]
    assert os.path.basename(arguments()[0]) == "a.py"
    app.see_it_return()
    app.send("q")
    select(app, "Tune both")


def test_keys_wait_for_a_slow_jump_and_esc_cancels_a_slow_link(launch, repo, tmp_path):
    # To get from a prototype to its function takes a search, and so Git.
    files = {"main.c": "int target(void);\nint main(void) {\ntarget(); }\n", "z.c": "int target(void) {}\n"}
    root, gate = repo(files), tmp_path / "gate"
    stall = f"while [ -e {gate} ]; do sleep 0.02; done"
    app = launch(root, env={"PATH": stand_in_for_git(tmp_path / "bin", stall)})
    app.see("1 of 2", "target()")
    gate.touch()
    app.send(key("right") + "Ggdy")
    app.see("Finding target… Esc cancels.")
    gate.unlink()
    app.until(lambda: copied(app))
    assert copied(app) == "int target(void) {}\n"
    gate.touch()
    app.send("Ygg")
    app.see("Making the link…")
    app.press("esc")
    app.lose("Making the link…")
    at(app, "1:5", "z.c")
    app.send("-\x03")
    assert app.exit_code() == 130


def test_a_prompt_and_a_search_end_with_their_page_and_a_link_is_to_a_symlinks_target(launch, repo):
    root = repo({"real.txt": LONG, "z.txt": "z\n"})
    (root / "link.txt").symlink_to("real.txt")
    commit(root)
    git(root, "remote", "add", "origin", "git@gitlab.com:ada/shop.git")
    app = launch(root, "link")
    app.see("1 of 1")
    app.send(key("right") + "40GY/line 7")
    app.until(lambda: (copied(app) or "").endswith("/real.txt#L40"))
    at(app, "70:1")
    mouse(app, '"link"', PRESS + RELEASE)
    app.see("❯ link")
    app.send(key("ctrl+u") + key("alt+3") + "*.txt ine 29" + key("right") + "n")
    at(app, "290:2")


def test_the_diff_of_a_file_on_disk_and_back(launch, repo):
    root = repo({"a.txt": LONG, "same.txt": LONG})
    write(root, {"a.txt": LONG.replace("line 9\n", "nine\n")})
    app = launch(root)
    select(app, "a.txt")
    app.press("right")
    app.send(":200\r" + key("ctrl+g"))
    at(app, "12:1", "diff · a.txt", "9- line 9")
    app.press("ctrl+g")
    at(app, "200:1")
    app.send("qsame" + key("right") + "5j" + key("ctrl+g"))
    app.see("Git has no changes for this file.")  # which covers the position for a while
    at(app, "6:1")
    app.send("Y")
    app.see("this repository has no remote")
    app.send("gl")
    app.see("1 of 1", "Change", "from same.txt")


@pytest.mark.parametrize("size", [(80, 24), (24, 6)])
def test_no_keys_break_it_on_awkward_files(launch, repo, size):
    long_lines = "名前é\u0301\t" * 3000 + "\n\n\x1b[2J\r\n" + "word " * 50_000
    root = repo({"long.py": long_lines, "empty.py": "", "binary": b"\0\1", "one.c": "\n", "gone.py": "a\nb\n"})
    write(root, {"long.py": long_lines + "\nmore"})
    git(root, "rm", "--quiet", "gone.py")
    commit(root)
    generator = random.Random(size[0])
    keys = [*"hjklwb0$^G{}nN*vy", "gg", "zz", "gb", "gf", "900l", "/é\r", "/w\r", ":3\r"]
    keys += map(key, ["ctrl+d", "ctrl+u", "pagedown", "pageup", "alt+z", "ctrl+g", "shift+down", "shift+up", "alt+n"])
    app = launch(root, size=size)
    app.see("❯")
    for query in ["long", "empty", "binary", "one.c", key("alt+4") + "change"]:
        app.send(query + key("right") + "".join(generator.choices(keys, k=60)) + key("f1"))
        app.see("Keys in")
        app.send("q" + key("alt+e") + key("alt+1") + key("ctrl+u"))
        app.lose("Keys in")
        app.send(key("f1"))
        app.see("Keys")
        app.send("q")
    assert app.process.poll() is None
    assert b"\x1b[2J" not in app.output


def test_enter_prints_the_place_of_the_cursor_whatever_is_marked(launch, repo):
    root = repo({"a.txt": "één twee\n", "b.txt": ""})
    app = launch(root, command=["sh", "-c", f"{APP} --json >../out"])
    app.see("1 of 2")
    app.send(key("down") + key("tab") + key("up") + key("right") + "w\r")
    assert app.exit_code() == 0
    expected = {"root": str(root), "path": "a.txt", "line": 1, "column": 7, "text": "één twee"}
    assert json.loads((root.parent / "out").read_text()) == expected


def test_help_and_the_palette_are_those_of_the_place(launch, project):
    app = launch(project, size=(132, 50))
    app.see("1 of")
    app.press("f1")
    app.see("→ Alt+Enter")
    assert next(line for line in app.lines if "│" in line[1:]).split()[1] == "Explore"
    app.send("q" + key("right") + "g")
    app.see("gd definition", "gg top")
    app.send("x?")
    app.see("Keys in the reader", "Copy a permalink")
    assert "Narrow" not in app.text
    app.send("q\x18last line\r")
    at(app, "3:1")


@pytest.mark.parametrize(
    ("before", "line", "after", "expected"),
    [
        ("a b } c d }", 6, "x } a b } c d }", 8),
        ("a b _ c d", 3, "x y a b _ c d", 5),
        ("a b c d e", 3, "a b x y z c d e", 6),
        ("a b c d e", 3, "c", 1),
        ("a b c d e", 3, "x a b C d e", 4),
        ("a b c d e", 5, "x y", 2),
    ],
)
def test_a_place_is_found_again_after_an_edit(before, line, after, expected):
    old, new = (Document(text.replace(" ", "\n").replace("_", "").encode()) for text in (before, after))
    assert line_now(Cursor(line, surroundings=surroundings(old, line)), new) == expected


def test_a_search_counts_through_a_document_of_many_blocks():
    lines = [f"{'é' * (number % 90)} {'hit hit' * (number % 7 == 0)}\r" for number in range(30_000)]
    document, search = Document("\n".join(lines).encode()), TextSearch("hit")
    assert len(document.first_lines) > 2
    places = [(number, hit.start()) for number, line in enumerate(lines, 1) for hit in re.finditer("hit", line)]
    for index in [0, len(places) - 1, *random.Random(1).sample(range(len(places)), 20)]:
        for steps in (1, -1, 5000):
            number = (index + steps) % len(places)
            assert search.find(document, *places[index], steps) == (*places[number], number + 1, len(places))
