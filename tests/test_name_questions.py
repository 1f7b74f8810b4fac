"""A name's definition and uses, through the real command and the real server."""

import json
import os

import pytest

from fff_tui.cli.arguments import parse_arguments
from fff_tui.errors import UserError
from fff_tui.sources.names import name_in_file
from tests.conftest import run
from tests.support.agent import Agent
from tests.support.repos import write

PAY = """\
import json
from shop.cart import Cart, Bill
from base import helper

def pay(cart: Cart, bill: Bill, other):
    # the total
    s = "é日"; cart.total()
    other.total()
    json.dumps(cart.total() + bill.total())
    helper().total()
"""
FILES = {
    "shop/cart.py": "class Cart:\n    def total(self): ...\nclass Bill:\n    def total(self): ...\n",
    "shop/pay.py": PAY,
    "shop/-win.py": b"\xef\xbb\xbffrom shop.cart import Cart\r\nCart().total()\r\n",
    "base.py": "from shop.cart import Bill\ndef helper() -> Bill: ...\n",
    "web/app.js": "total()\n",
    "binary.py": b"secret\0",
    "ignored.py": "secret = 1\n",
    ".gitignore": "ignored.py\n",
}


@pytest.fixture
def shop(repo, tmp_path):
    root = repo(FILES)
    write(tmp_path, {"outer.py": "secret = 1\n"})
    (root / "link.py").symlink_to(tmp_path / "outer.py")
    (root / "up").symlink_to(tmp_path)
    return root


def places(matches):
    return [(each["path"], each["line"], each["resolved"]) for each in matches]


def test_a_script_passes_printed_lines_back(shop):
    code, definition, _ = run(shop / "shop", "--definition", "-win.py:2:8:Cart().total()")
    assert (code, definition) == (0, "cart.py:2:9:    def total(self): ...\n")
    code, output, remarks = run(shop / "shop", "--uses", definition.strip(), "--json", "--exclude", "*win.py")
    uses = [json.loads(line) for line in output.splitlines()]
    assert places(uses) == [("shop/pay.py", 7, True), ("shop/pay.py", 9, True), ("shop/pay.py", 8, False)]
    assert (code, uses[0]["column"], uses[0]["caller"]) == (0, 23, "pay")
    assert "comments and strings (1), other languages (1)" in remarks


def test_a_script_is_told_of_guesses_and_bad_places(shop):
    code, output, remarks = run(shop.parent, "--repo=repo", "--definition=shop/pay.py:8:11", "--limit=1", "--print0")
    assert (code, output) == (0, "repo/shop/cart.py:2:9:    def total(self): ...\0")
    assert "only its spelling counts" in remarks
    for place, expected, words in [
        ("shop/pay.py:9:10", 1, "from json, outside"),
        ("ignored.py:1:1", 2, "--no-ignore"),
        ("up/outer.py:1:1", 2, "outside the repository"),
    ]:
        code, output, remarks = run(shop, "--definition", place)
        assert (code, output) == (expected, "")
        assert words in remarks


@pytest.mark.parametrize("more", ["--output=files", "--context=2", "--mode=text", "--filter=x", "--definition=a:1:1"])
def test_flags_that_would_do_nothing_are_refused(more):
    with pytest.raises(UserError, match="--definition and --uses"):
        parse_arguments(["--uses", "a.py:1:1", more])


def test_a_name_is_chosen_by_column_or_qualifier(tmp_path):
    write(tmp_path, {"a.rs": "\ufeffé(ab.x, b.x, c::x, 日本);\r\n", "long.js": "é," * 200_000 + "end"})
    for column, word, expected in [
        (1, "", "é"),
        (2, "", "é"),
        (22, "", "日本"),
        (26, "", "日本"),
        (0, "b.x", "b.x"),
        (0, "c::x", "c.x"),
        (0, "c.x", "c.x"),
        (0, "Type.日本", "日本"),
        (12, "x", "b.x"),
        (10, "b.x", "b.x"),
    ]:
        assert name_in_file(tmp_path, "a.rs", 1, column, word).text == expected
    with pytest.raises(UserError, match=r"a\.rs:1:3 has no name\. The line has é at column 1, ab at column 4"):
        name_in_file(tmp_path, "a.rs", 1, 3)
    assert name_in_file(tmp_path, "long.js", 1, 600_001).text == "end"


def test_an_agent_follows_names(shop, cleanup):
    agent = cleanup.enter_context(Agent(shop, dict(os.environ)))

    def definition(line, name):
        return agent.ask("find_definition", path="shop/pay.py", line=line, name=name)

    reply = definition(9, "bill.total")
    assert (places(reply["matches"]), reply["notes"]) == ([("shop/cart.py", 4, True)], [])
    reply = definition(8, "total")
    assert places(reply["matches"]) == [("shop/cart.py", 2, False), ("shop/cart.py", 4, False)]
    assert "only its spelling counts" in reply["notes"][0]
    assert definition(9, "dumps")["matches"] == []
    for tool in ("find_definition", "find_uses"):
        assert "from json, outside" in agent.call(tool, path="shop/pay.py", line=9, name="dumps").content[0].text

    for path in ("../outer.py", str(shop.parent / "outer.py"), "link.py", "up/outer.py", "ignored.py", "no.py"):
        refusal = agent.refusal("find_uses", path=path, line=1, name="other")
        assert refusal.startswith((f"{path} is not among", f"{path} is a symbolic link"))
    for place, words in [
        ({"path": "binary.py", "line": 1}, "Binary file"),
        ({"line": 9}, "total at column 21, total at column 36"),
        ({"line": 9, "column": 5}, "has no name total"),
        ({"line": 1}, "has no name total. The line has json"),
        ({"line": 99}, "no line 99"),
        ({}, "Give a line"),
        ({"line": 7, "name": " "}, "Give a line"),
    ]:
        assert words in agent.refusal("find_uses", **{"path": "shop/pay.py", "name": "total"} | place)

    pages = agent.pages("find_uses", path="shop/cart.py", line=2, name="Cart.total", maxResults=1)
    uses = next(pages)["matches"]
    write(shop, {"shop/cart.py": "\n" + FILES["shop/cart.py"]})  # the name is no longer on line 2
    for page in pages:
        uses += page["matches"]
        assert "namesakes and their uses (2), comments and strings (1), other languages (1)" in page["notes"][0]
    assert sorted((each["line"], each["caller"]) for each in uses[:3]) == [(2, ""), (7, "pay"), (9, "pay")]
    assert [each["resolved"] for each in uses] == [True, True, True, False]


def test_an_agent_learns_nothing_of_files_above_its_root(shop, cleanup):
    agent = cleanup.enter_context(Agent(shop / "shop", dict(os.environ)))
    assert places(agent.ask("find_definition", path="pay.py", line=7, name="total")["matches"]) == [
        ("cart.py", 2, True)
    ]
    reply = agent.ask("find_definition", path="pay.py", line=10, name="helper")
    assert reply["matches"] == []
    assert "other files were not read" in reply["notes"][-1]
    uses = agent.all("matches", "find_uses", path="cart.py", line=4, name="total")
    assert places(uses) == [("pay.py", 9, True), ("pay.py", 8, False), ("pay.py", 10, False)]
