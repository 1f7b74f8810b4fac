"""What a line was before its commit, the log of several lines, moved lines, and names in an old version."""

import random
import re

import pytest

from fff_tui.errors import UserError
from fff_tui.preview.digging import line_before
from fff_tui.preview.moves import find_moves
from fff_tui.repo import patches
from fff_tui.repo.blame import blame
from fff_tui.repo.git import GitReader
from tests.support.histories import Made, import_history, printed
from tests.support.repos import commit, git, write
from tests.test_commits import cloned

FILLER = "".join(f"setting_{number} = {number}\n" for number in range(12))
LEVY = "def levy(region, amount):\n    rate = RATES.get(region, DEFAULT_RATE)\n    return round(amount * rate, 2)\n"


def dug(root, path, line):
    """Returns each earlier form of a line with its path, and the subject of the commit that first wrote it."""
    forms, revision = [], ""
    while True:
        origin = blame(GitReader(), root, path, revision)[line - 1]
        if not (earlier := line_before(GitReader(), root, path, line, origin)):
            return forms, origin and origin.commit.subject
        revision, path, line = earlier
        forms.append((path, git(root, "show", f"{revision}:{path}").split("\n")[line - 1].strip()))


@pytest.mark.parametrize(
    ("before", "after", "line", "expected"),
    [
        ("x = {'a': 1}\n", 'x = {"a": 1}\n', 1, "x = {'a': 1}"),
        ("one()\nsend(alpha, beta, gamma_ray)\n", "one( )\nsend(\n    alpha,\n    beta,\n    gamma_ray,\n)\n", 4,
         "send(alpha, beta, gamma_ray)"),
        *(("send(a, b)\n", "send(\n    a,\n    b,\n)\n", line, "send(a, b)") for line in (1, 2, 3, 4)),
        ("if (x) { go(); }\n", "if (x)\n{\n  go();\n}\n", 2, "if (x) { go(); }"),
        ("go()\n", "go()\nif (x)\n{\n}\n", 3, None),
        ("first = 1\nsend(alpha,\n  beta)\n", "first=1\nsend(alpha, beta)\n", 2, "send(alpha,"),
        ("WAIT = 30\nTRIES = 2\n", "SIZE = 9\nLIMIT = None\nTRIES = 5\n", 3, "TRIES = 2"),
        ("return total\n", "raise Missing()\n", 1, "return total"),
        ("self.y = y\n", "self.x = x\nself.y = y or 0\n", 1, None),
        (FILLER, FILLER + "setting_12 = 12\n", 13, None),
        (LEVY + FILLER, FILLER + LEVY.replace(", 2)", ", 3)"), 15, "return round(amount * rate, 2)"),
    ],
)  # fmt: skip
def test_a_line_before_an_edit(tmp_path, before, after, line, expected):
    root = import_history(tmp_path / "repo", [Made("Write", {"a.py": before}), Made("Edit", {"a.py": after})])
    assert dug(root, "a.py", line) == (([("a.py", expected)], "Write") if expected else ([], "Edit"))


def test_a_file_that_attributes_call_binary(tmp_path):
    files = [{".gitattributes": "a -diff\n", "a": f"limit = {number}\n"} for number in (1, 2)]
    root = import_history(tmp_path / "repo", [Made("Write", files[0]), Made("Edit", files[1])])
    assert dug(root, "a", 1) == ([("a", "limit = 1")], "Write")


@pytest.mark.parametrize("algorithm", ["myers", "patience", "histogram"])
def test_a_line_that_only_changed_places_is_never_called_new(tmp_path, algorithm):
    before = ["the one line that is like no other\n", *["another line, of which there are many\n"] * 4]
    versions = [Made("Write", {"a": "".join(before)}), Made("Turn", {"a": "".join(before[::-1])})]
    git(root := import_history(tmp_path / "repo", versions), "config", "diff.algorithm", algorithm)
    assert {dug(root, "a", line)[1] for line in range(1, 6)} == {"Write"}


def test_twins_keep_their_places_through_a_change_of_indentation(tmp_path):
    text = "".join(f"def check_number_{number}():\n  return None\n\n" for number in range(40))
    root = import_history(tmp_path / "r", [Made("Write", {"a": text}), Made("Indent", {"a": text.replace("  ", "\t")})])
    origins = blame(GitReader(), root, "a")
    assert [line_before(GitReader(), root, "a", line, origins[line - 1]).line for line in (2, 59, 119)] == [2, 59, 119]


def test_through_a_move_a_reformat_with_a_rename_and_an_uncommitted_edit(tmp_path):
    cramped = LEVY.replace(", ", ",").replace(" = ", "=").replace(" * ", "*")
    root = import_history(
        tmp_path / "repo",
        [
            Made("Begin", {"other.py": FILLER}),
            Made("Write", {"other.py": FILLER, "tax.py": cramped}),
            Made("Format and rename", {"other.py": FILLER, "taxes.py": LEVY}),
            Made("Move", {"other.py": FILLER + LEVY, "taxes.py": ""}),
        ],
    )
    write(root, {"other.py": "brand_new()\n" + FILLER + LEVY.replace("rate =", "rate: float =")})
    now, first = "rate = RATES.get(region, DEFAULT_RATE)", "rate=RATES.get(region,DEFAULT_RATE)"
    assert dug(root, "other.py", 15) == ([("other.py", now), ("taxes.py", now), ("tax.py", first)], "Write")
    assert dug(root, "other.py", 1) == ([], None)
    with pytest.raises(UserError, match="shallow clone ends"):
        dug(cloned(root, "--depth=2"), "other.py", 14)


def test_the_log_of_lines_is_gits(repo, drive):
    root = repo({"a.py": FILLER + LEVY})
    for old, new in (("DEFAULT_RATE", "0"), ("setting_3 = 3", "x"), (", 2)", ", 3)"), ("amount):", "amount=0):")):
        write(root, {"a.py": (root / "a.py").read_text().replace(old, new)})
        commit(root)
    write(root, {"a.py": "# new\n" + (root / "a.py").read_text()})
    driver, old = drive(root), git(root, "rev-parse", "HEAD^").strip()

    def by_git(revision):
        return re.findall(r"^\w{40}$", git(root, "log", "--format=%H", "-L", "13,15:a.py", revision), re.MULTILINE)

    def found(**question):
        return [row.revision for row in printed(driver, "", "commits", file="a.py", **question)]

    assert found(line=14, last_line=16) == by_git("HEAD")
    assert found(line=13, last_line=15, revision=old) == by_git(old) == by_git("HEAD")[1:]


@pytest.mark.parametrize("seed", range(6))
def test_moved_lines_are_those_that_git_colours(repo, seed):
    chance = random.Random(seed)
    blocks = [[f"line {block} {number} of a block that is long\n" for number in range(4)] for block in range(9)]

    def files():
        return {name: "".join(line for block in blocks[at::2] for line in block) for at, name in enumerate("ab")}

    root = repo(files())
    chance.shuffle(blocks)
    chance.choice(blocks)[0] = "edited\n"
    write(root, files())
    colours = ("-c", "color.diff.newMoved=blue", "-c", "color.diff.oldMoved=blue")
    coloured = git(root, *colours, "diff", "--color", "--color-moved=blocks")
    expected = {text.replace("\x1b[m\x1b[34m", "") for text in re.findall(r"(?m)^\x1b\[34m(.*)\x1b\[m$", coloured)}
    changed, found = patches.parse(git(root, "diff", *patches.FORMAT_OPTIONS).encode()), set()
    for file in changed:
        moves = find_moves([file], changed, ignores_space=False)
        for sign, text, number, old_number in file.changed_lines():
            if (sign == b"-", file.path, old_number if sign == b"-" else number) in moves:
                found.add((sign + text).decode())
    assert found == expected != set()


def test_a_new_line_break_is_no_move(repo):
    root = repo({"a": "a last line that has many letters in it"})
    write(root, {"a": "a last line that has many letters in it\n"})
    assert find_moves(patches.parse(git(root, "diff").encode()), [], ignores_space=False) == {}


def test_names_are_followed_among_the_files_of_their_own_commit(repo, drive):
    files = {
        "shop/tax.py": "class Rate:\n    pass\n\n\nclass Flat(Rate):\n    pass\n\n\ndef levy():\n    pass\n",
        "shop/cart.py": "from shop.tax import levy\n\n\ndef pay(unknown):\n    levy()\n    unknown.levy()\n",
        "same.py": "from shop.tax import levy\n",
        "notes.md": "levy\n",
        "add.h": "int add(int);\n",
        "add.c": '#include "add.h"\nint add(int a) { return a; }\n',
        "main.c": '#include "add.h"\nint main() { return add(1); }\n',
    }
    root = repo(files)
    old = git(root, "rev-parse", "HEAD").strip()
    git(root, "rm", "--quiet", "-r", "shop", "add.c", "notes.md")
    write(root, {"levies.py": "def levy():\n    pass\n\n\nlevy()\n"})
    commit(root)
    driver = drive(root)

    def found(text, mode, origin, line, lead, **more):
        rows = printed(driver, text, mode, origin=origin, line=line, lead=lead, revision=old, **more)
        assert {row.revision for row in rows} == {old}
        return sorted((row.path, row.line, row.is_resolved) for row in rows)

    assert found("levy", "symbols", "shop/cart.py", 5, "    ") == [("shop/tax.py", 9, True)]
    assert found("unknown.levy", "symbols", "shop/cart.py", 6, "    unknown.") == [("shop/tax.py", 9, False)]
    assert found("add", "symbols", "main.c", 2, "int main() { return ") == [("add.c", 2, True)]
    assert found("Rate", "symbols", "shop/tax.py", 1, "class ", implementations=True) == [("shop/tax.py", 5, None)]
    uses = [("same.py", 1, True), ("shop/cart.py", 1, True), ("shop/cart.py", 5, True), ("shop/cart.py", 6, False)]
    assert found("levy", "text", "shop/tax.py", 9, "def ") == uses
    today = printed(driver, "levy", "symbols", origin="levies.py", line=5, lead="")
    assert [(row.path, row.line, row.revision) for row in today] == [("levies.py", 1, "")]
