"""Going through a whole change, and digging, in a real terminal."""

import random
import re
from pathlib import Path

import pytest

from tests.conftest import run
from tests.support.histories import Made, import_history
from tests.support.repos import commit, git, write
from tests.test_digging import FILLER, LEVY
from tests.test_reader import at

WIDE = (160, 40)


def module(name, first="1", last="2"):
    middle = "".join(f"        step({number})\n" for number in range(9))
    head = f"class {name.title()}:\n    def head(self):\n        x = {first}\n"
    return f"{head}{middle}\n    def tail(self):\n        return {last}\n"


@pytest.fixture
def topic(repo):
    """The branch `topic` changes two places in each of three files, and is not checked out."""
    paths = ["a.py", "lib/b.py", "lib/deep/c.py"]
    root = repo({path: module(path[-4]) for path in paths})
    git(root, "switch", "--quiet", "--create", "topic")
    write(root, {path: module(path[-4], f"'{path[-4]}1'", f"'{path[-4]}2'") for path in paths})
    commit(root)
    git(root, "switch", "--quiet", "main")
    return root


def points_at(app, text):
    app.until(lambda: re.search(rf"▸ *\d+[-+<> ] +{re.escape(text)}", app.text), f"the pointer on {text}")


def unviewed(root, *words):
    return run(root, "--filter", " ".join(["git:unviewed", *words]))[1].split()


@pytest.mark.parametrize("place", ["list", "tree", "reader", "commit"])
def test_the_next_change_may_be_in_the_next_file(launch, topic, place):
    app = launch(topic, *(["--mode", "commits"] if place == "commit" else []), "rev:topic", size=WIDE)
    app.see("x = 'a1'")
    if place == "commit":
        app.press("enter")
        app.see("1 of 3")
    elif place == "tree":  # folders come first, and a closed one is opened
        app.press("alt+e", "ctrl+home", "left")
        app.see("▸ lib/")
    order = ["c", "b", "a"] if place == "tree" else ["a", "b", "c"]
    app.press("right" if place == "reader" else "alt+n")
    for name in order:
        app.see(f"{name}.py › {name.title()} › head", f"┄ {name.title()} › tail")
        app.press("alt+n")
        app.see(f"{name}.py › {name.title()} › tail")
        app.press("alt+n")
    app.see("This is the last change.")
    app.press("alt+p", "alt+p")
    app.see("b.py › B › tail")
    if place == "reader":
        app.press("esc")
        app.see("2 of 3")


def test_no_change_of_a_long_hunk_is_passed_unseen(launch, repo):
    root = repo({"a.txt": "".join(f"line {number}\n" for number in range(80))})
    write(root, {"a.txt": "".join(f"{'line' if number % 4 else 'new'} {number}\n" for number in range(80))})
    app, seen = launch(root, "--base", "HEAD", "git:branch"), set()
    app.see("new 0")
    app.press("alt+n")
    points_at(app, "line 0")
    while len(seen := seen | set(map(int, re.findall(r"new (\d+)", app.text)))) < 20:
        app.press("alt+n")
        app.see(f"new {max(seen) + 4} ")
    app.press("alt+n", "alt+n")
    app.see("This is the last change.")


def test_a_review_is_ticked_off_over_two_runs(launch, topic):
    app = launch(topic, "rev:topic", size=WIDE)
    app.see("1 of 3")
    app.press("down", "alt+v")
    app.see("3 of 3 · 1/3 viewed", "✓M b.py")
    app.press("right", "alt+v")  # round to the first
    app.see("diff · a.py", "2/3 viewed")
    app.press("ctrl+c")
    app.exit_code()
    assert unviewed(topic, "rev:topic") == ["a.py"]

    app = launch(topic, "--resume", size=WIDE)
    app.see("diff · a.py", "2/3 viewed")
    app.send("gr")  # another list takes the review's place behind the reader
    app.see("uses")
    app.press("alt+,", "alt+v")
    app.see("All viewed.", "✓ 3/3 viewed")
    app.send("q")
    app.press("alt+v")
    app.see("1 of 3 · 2/3 viewed")
    assert re.findall(r"([✓ ])M (\w)\.py", app.text) == [(" ", "a"), ("✓", "b"), ("✓", "c")]


def test_a_tick_lasts_until_the_diff_changes(launch, topic):
    git(topic, "switch", "--quiet", "topic")
    (topic / "a.py").unlink()
    write(topic, {"lib/b.py": "edited\n", "new.txt": "new\n", "z.txt": "last\n"})
    (topic / "link").symlink_to("a.py")
    app = launch(topic, "git:unviewed", size=WIDE)
    app.see("1 of 6")
    app.press(*["alt+v"] * 5)
    app.see("1 of 1 · 5/6 viewed")
    assert unviewed(topic) == ["z.txt"]
    commit(topic)
    assert unviewed(topic) == unviewed(topic, "rev:topic") == ["z.txt"]
    assert run(topic, "--mode", "text", "--filter", "git:unviewed t")[1] == "z.txt:1:4:last\n"

    write(topic, {"new.txt": "NEW\n"})
    (topic / "lib/b.py").chmod(0o755)
    app.see("3/6 viewed")
    assert unviewed(topic) == ["lib/b.py", "new.txt", "z.txt"]
    assert run(topic, "--filter", "git:branch !git:unviewed")[1].split() == ["lib/deep/c.py", "link"]
    app.press(*["alt+v"] * 3)
    app.see("Every file has been viewed.", "6/6 viewed")


def test_the_reader_unticks_the_last_file_and_follows_a_branch_that_moves(launch, topic):
    app = launch(topic, "rev:topic git:unviewed", size=WIDE)
    app.see("1 of 3")
    app.press("right", "alt+v", "alt+v", "alt+v")
    app.see("All viewed.", "3/3 viewed")
    app.press("alt+v")
    app.see("2/3 viewed", "'c2'")
    git(topic, "switch", "--quiet", "topic")
    write(topic, {"lib/deep/c.py": "later = 1\n", "z.py": ""})
    commit(topic)
    app.see("2/4 viewed")
    app.press("alt+v")
    app.see("The branch has moved.", "later = 1", "2/4 viewed")
    app.press("alt+v")
    app.see("3/4 viewed", "z.py")


def test_the_log_of_a_submodules_file_can_be_dug_in_but_not_compared(launch, repo, tmp_path):
    inner = import_history(tmp_path / "inner", [Made("Write", {"a": "n = 1\n"}), Made("Edit", {"a": "n = 2\n"})])
    git(root := repo({"top": ""}), "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner, "sub")
    app = launch(root, "sub/a", size=WIDE)
    app.see("n = 2")
    app.press("alt+l")
    app.see("1 of 2", "+ n = 2")
    app.press("tab", "tab", "enter")
    app.see("These are a submodule's commits.")
    app.press("ctrl+home", "right")
    app.send("G,")
    app.see("Before", "▸  1+ n = 1")


def test_whitespace_moves_and_sides(launch, repo):
    root = repo({"a.py": "if x:\n  go(1)\n" + FILLER + LEVY, "c.py": "x=1\n"})
    write(root, {"a.py": "if x:\n    go(1)\n" + FILLER.replace("= 5", "= 55"), "b.py": LEVY, "c.py": "x = 1\n"})
    app = launch(root, "--base", "HEAD", "git:branch", size=WIDE)
    app.see("2+     go(1)", "15< def levy")
    app.press("alt+x")
    app.see("whitespace ignored")
    app.lose("go(1)")
    app.press("down", "alt+n")
    app.see("1> def levy", "moved from a.py:15")
    app.press("down")
    app.see("Only whitespace has changed")
    app.press("up", "up", "right")
    app.send("s")
    app.until(lambda: re.search(r"▸  8- setting_5 = 5 +│   8\+ setting_5 = 55", app.text))
    app.send("$l")
    app.see("│▸  8+ setting_5 = 55")
    app.resize(100, 40)
    app.until(lambda: re.search(r"8- setting_5 = 5 +│\n│▸  8\+", app.text))


def test_the_cursor_stays_in_view_on_two_sides(launch, repo, configure):
    configure("side_by_side = true")
    chance = random.Random(1)

    def lines(word):
        return "".join(f"{word} {'long ' * chance.choice([0, 0, 30])}\n" for _ in range(chance.choice([0, 1, 3, 50])))

    root = repo({"a.txt": "".join(f"same {number}\n{lines('old')}" for number in range(8)) + "old\n" * 40 + "end"})
    write(root, {"a.txt": "".join(f"same {number}\n{lines('new')}" for number in range(8)) + "new\n" * 40 + "END"})
    app = launch(root, "--base", "HEAD", "git:branch", size=(130, 20))
    app.see("1 of 1")
    app.press("right")
    for _ in range(6):
        app.send(
            "".join(chance.choices(["j", "k", "9j", "\x04", "\x15", " ", "$l", "0h", "w", "{", "}", "G", "gg"], k=25))
        )
        app.send("/END\r")
        app.until(lambda: re.search(r"│▸ *\d+\+ END", app.text))
        app.send("gg")
        points_at(app, "same 0")


def test_names_are_followed_in_the_version_that_has_the_line(launch, repo):
    tax = "from rates import RATE\n\n\ndef pay():\n    return RATE\n"
    root = repo({"tax.py": tax, "rates.py": "RATE = 1\n"})
    git(root, "switch", "--quiet", "--create", "topic")
    write(root, {"tax.py": tax.replace("rates", "fees").replace("RATE", "FEE"), "fees.py": "\nFEE = 2\n"})
    commit(root)
    git(root, "switch", "--quiet", "--orphan", "empty")
    app = launch(root, "rev:main..topic tax", size=WIDE)
    app.see("return FEE")
    app.press("right")
    app.send("G$gd")
    at(app, "2:1", "· fees.py", "2+ FEE = 2")
    app.send("gr")
    app.see("1 of 2 in 1 file", "return FEE")
    app.press("alt+,", "ctrl+o")
    app.send("k$gd")
    at(app, "1:1", "· rates.py", "RATE = 1")


def test_a_commits_file_opens_at_its_change(launch, repo, recorder):
    editor, arguments = recorder("vim")
    root = repo({"a.txt": "line\n" * 200, "gone.txt": "was here\n"})
    (root / "gone.txt").unlink()
    commit(root)
    write(root, {"a.txt": "line\n" * 150 + "changed\n" + "line\n" * 50})
    commit(root)
    app = launch(root, "rev:HEAD~2..", env={"EDITOR": editor})
    app.see("151+ changed")
    app.press("enter")
    app.until(arguments)
    assert "151" in " ".join(arguments()[:-1])
    app.press("ctrl+g")
    app.see("▸151+ changed", "140  line")
    app.press("down", "enter")
    app.until(lambda: arguments()[-1].endswith("gone.txt"))
    assert Path(arguments()[-1]).read_text() == "was here\n"


def test_the_palette_offers_what_to_compare(launch, topic):
    git(topic, "tag", "v1", "main")
    git(topic, "tag", "v2", "topic")
    write(topic, {"a.py": "stashed\n", "untracked.py": ""})
    git(topic, "stash", "push", "--include-untracked", "--message", "half done")
    app = launch(topic, size=WIDE)
    app.see("1 of 3")

    def choose(command, text, *expected):
        app.press("f2")
        app.send(f"{command}\r")
        app.see("type a revision")
        app.send(f"{text}\r")
        app.see(*expected)

    choose("review a", "topic", "rev:topic", "vs main", "1 of 3")
    choose("base:", "v2", "rev:v2...topic", "topic has no commit that v2 lacks")
    choose("review a", "v2", "rev:v1..v2", "1 of 3")
    choose("review a", "half", "rev:stash@{0}^..stash@{0}", "1+ stashed", "also holds untracked files")
    choose("review a", "topic..main", "rev:topic..main", "1 of 3")
    app.press("ctrl+u", "alt+4")
    app.send("rev:topic")
    app.see("(topic) (v2)", "(main) (v1)")
    app.press("tab", "tab")
    app.see("Enter compares them")
    app.press("enter")
    new, old = git(topic, "log", "--format=%h", "topic").split()
    app.see(f"rev:{old}..{new}", "1 of 3", "+         return 'a2'")


def test_a_line_is_traced_to_the_commit_that_wrote_it(launch, tmp_path):
    root = import_history(
        tmp_path / "repo",
        [
            Made("Begin", {"tax.py": FILLER}),
            Made("Add the levy", {"tax.py": FILLER + LEVY.replace(", ", ",")}),
            Made("Rename", {"levies.py": FILLER + LEVY.replace(", ", ",")}),
            Made("Reformat", {"levies.py": FILLER + "@cache\n" + LEVY}),
            Made("Round", {"levies.py": FILLER + "@cache\n" + LEVY.replace("2)", "3)")}),
            Made("Bound the cache", {"levies.py": FILLER + "@cache(9)\n" + LEVY.replace("2)", "3)")}),
        ],
    )
    app = launch(root, "levies.py:15", size=WIDE)
    app.see("RATES")
    app.press("right")
    app.see("gd definition", "› levy")  # until it is parsed, the trail would name the file
    app.send(",")
    app.see("Before", "Reformat", "▸ 14      rate = RATES.get(region,DEFAULT_RATE)", "› levy")
    app.send(",")
    app.see("first wrote this line, unless it was copied: Add the levy", "diff · tax.py")
    app.until(lambda: re.search(r"from levy@\w{7} ‹ levy ", app.text))
    app.send(",")
    app.press("ctrl+o", "ctrl+o")
    at(app, "15:5", "RATES.get(region, DEFAULT_RATE)")
    app.send("gbkgl")
    app.see("levies.py:13-16", "1 of 4", "Bound the cache", "Round", "Reformat", "Add the levy")
