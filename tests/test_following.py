"""Definitions, uses and implementations of a name, as lists and on screen."""

import time

import pytest

from fff_tui.query.options import NameInFile, SearchPolicy
from fff_tui.runtime import delays
from fff_tui.sources.rows import GroupRow
from fff_tui.syntax.languages import MAX_PARSED_BYTES
from tests.support.marked import read_marked
from tests.support.repos import make_repo, write
from tests.support.terminal import FRAME_END, key

SHOP = read_marked("""
--- shop/base.py
class Store‹Store›:
    def save‹Store.save›(self): ...
--- shop/cart.py
import json‹json›
from shop.base import Store

class Cart(Store):
    def save‹Cart.save›(self):
        super().save()

class Gift(Cart):
    def save(self): ...

class Other(Store): ...

def total‹total›(): ...
--- shop/__init__.py
from .cart import total as amount
--- main.py
from shop import amount
from shop.base import Store
from shop.cart import Cart, Gift, Other

def checkout(cart: Cart, store: Store, gift: Gift, other: Other, loose):
    cart.save‹call›()  # save
    store.save()
    gift.save()
    other.save()
    loose.save‹loose›()
    print("save")
    return amount()

def main():
    checkout()
--- notes.md
How to save.
--- web/money.ts
export default function format‹format›() {}
--- web/page.ts
import show from "./money";
show();
--- web/hook.ts
export function useCart() {
  const reset‹reset› = () => {};
  return { reset };
}
const { reset: clear } = useCart();
clear();
interface Store { keep(): void }
class Disk { constructor‹constructor›() {}
  keep‹keep›() {} }
const store: Store = new Disk();
store.keep();
--- go/shape.go
package shape
type Shape‹Shape› interface{ Area‹Shape.Area›() int }
type Square struct{}
func (s Square) Area‹Square.Area›() int { return 1 }
type Field struct{}
func (f Field) Area(unit int) int { return 1 }
func use(s Shape, f Field) { s.Area()
	f.Area(1) }
--- src/lib.rs
trait Draw‹Draw› { fn draw‹Draw.draw›(&self); }
struct Dot;
impl Draw for Dot { fn draw(&self) {} }
--- java/Task.java
interface Task‹Task› { void run‹Task.run›(int times); }
class Job implements Task { public void run(int times) {}
  void run(String name) {} }
--- c/api.h
int launch(void);
--- c/api.c
#include <stdio.h>
int launch‹launch›(void) { return 1; }
--- c/main.c
#include "api.h"
int main(void) { return launch‹launch.call›(); }
--- c/private.c
static int launch(void) { return 2; }
int other(void) { return launch(); }
""")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("following") / "repo", SHOP.files)


def name_at(label):
    path, line, column = SHOP.definitions[label]
    text = SHOP.files[path].split("\n")[line - 1]
    word = "".join(character if character.isalnum() else " " for character in text[column:]).split()[0]
    return NameInFile(word, path, line, text[:column])


def ask(driver, action, label):
    driver.call(lambda: getattr(driver.navigation, action)(name_at(label)))
    return shown(driver.to_the_end())


def shown(rows):
    return [f"{row.text} {row.matches}" if isinstance(row, GroupRow) else f"{row.path}:{row.line}" for row in rows]


def test_a_definition_is_resolved_or_says_that_it_is_a_guess(root, drive):
    driver = drive(root)
    assert (ask(driver, "follow", "call"), driver.picker.listing.chips) == (["shop/cart.py:5"], ["resolved"])
    assert (ask(driver, "follow", "launch.call"), driver.rows[0].is_resolved) == (["c/api.c:2"], True)
    assert (len(ask(driver, "follow", "loose")), driver.picker.listing.chips) == (3, ["by name"])
    assert {row.is_resolved for row in driver.rows} == {False}
    assert (ask(driver, "follow", "json"), driver.picker.listing.outside) == ([], "json")


def test_uses_come_in_groups_and_no_line_is_lost(root, drive):
    driver = drive(root)
    assert ask(driver, "uses", "Cart.save") == [
        *("Uses 2", "main.py:6", "main.py:7", "Uses of its overrides 1", "main.py:8", "Possible uses 1", "main.py:10"),
        *("Definitions 3", "Namesakes and their uses 2", "Comments and strings 1", "Other languages 1"),
    ]
    assert driver.rows[1].caller.name == "checkout"
    for group in [row for row in driver.rows if isinstance(row, GroupRow)]:
        driver.call(lambda group=group: driver.picker.fold(group.fold_key, is_open=True))
    driver.until(lambda: "notes.md:1" in shown(driver.rows))
    lines = [
        (path, line)
        for path, text in SHOP.files.items()
        for line, each in enumerate(text.split("\n"), 1)
        if "save" in each
    ]
    assert sorted((row.path, row.line) for row in driver.rows if row.path) == sorted(lines)


def test_uses_are_found_under_other_names_through_interfaces_and_past_prototypes(root, drive):
    driver = drive(root)
    assert ask(driver, "uses", "total")[:4] == ["Uses 3", "main.py:1", "main.py:12", "shop/__init__.py:1"]
    assert ask(driver, "uses", "format")[:3] == ["Uses 2", "web/page.ts:1", "web/page.ts:2"]
    assert ask(driver, "uses", "Square.Area")[:3] == ["Uses 1", "go/shape.go:7", "Definitions 2"]
    assert ask(driver, "uses", "launch") == ["Uses 1", "c/main.c:2", "Definitions 2", "Namesakes and their uses 2"]
    assert ask(driver, "uses", "launch.call")[:2] == ["Uses 1", "c/main.c:2"]


def test_uses_through_shorthands_constructors_and_undeclared_interfaces(root, drive):
    driver = drive(root)
    assert ask(driver, "uses", "reset")[:4] == ["Uses 3", "web/hook.ts:3", "web/hook.ts:5", "web/hook.ts:6"]
    assert ask(driver, "uses", "constructor")[:2] == ["Uses 1", "web/hook.ts:10"]
    assert ask(driver, "uses", "keep")[:3] == ["Uses 0", "Possible uses 1", "web/hook.ts:11"]
    assert (ask(driver, "uses", "json"), driver.picker.listing.chips) == (["Uses 1", "shop/cart.py:1"], ["from json"])


def test_a_list_of_uses_keeps_to_its_definition_through_an_edit(repo, drive):
    root = repo(SHOP.files)
    driver = drive(root)
    ask(driver, "uses", "call")
    write(root, {"main.py": "\n" + SHOP.files["main.py"].replace("cart: Cart", "cart: Gift")})
    driver.until(lambda: shown(driver.rows)[:2] == ["Uses 1", "main.py:8"])
    assert driver.picker.listing.chips == ["Cart.save"]


def test_implementations(root, drive):
    driver = drive(root)
    for label, expected in {
        "Store": ["shop/cart.py:4", "shop/cart.py:8", "shop/cart.py:11"],
        "Store.save": ["shop/cart.py:5", "shop/cart.py:9"],
        "Cart.save": ["It overrides 1", "shop/base.py:2", "Implementations 1", "shop/cart.py:9"],
        "Shape": ["go/shape.go:3"],
        "Shape.Area": ["go/shape.go:4"],
        "Square.Area": ["It overrides 1", "go/shape.go:2"],
        "Draw": ["src/lib.rs:3"],
        "Draw.draw": ["src/lib.rs:3"],
        "Task": ["java/Task.java:2"],
        "Task.run": ["java/Task.java:2"],
    }.items():
        assert ask(driver, "implementations", label) == expected, label


def test_the_lists_follow_the_disk(repo, drive):
    root = repo(SHOP.files)
    driver = drive(root)
    ask(driver, "follow", "call")
    write(root, {"main.py": "\n" + SHOP.files["main.py"].replace("cart: Cart", "cart: Gift")})
    driver.until(lambda: shown(driver.rows) == ["shop/cart.py:9"])
    ask(driver, "uses", "total")
    write(root, {"shop/cart.py": "\n" + SHOP.files["shop/cart.py"], "new.py": "import shop\nshop.amount()\n"})
    driver.until(lambda: "new.py:2" in shown(driver.rows))


def test_past_the_budget_it_goes_by_name_and_says_so(repo, drive):
    chain = "x = A()" + ".a()" * 2000 + "\nx.a\n"
    files = {"a.py": "class A:\n    def a(self): return self\n" + chain, "big.py": "x.a\n" + "\n" * MAX_PARSED_BYTES}
    driver = drive(repo(files | {"c.py": "from a import A\nA().a\n"}))
    for path, line in (("a.py", 4), ("big.py", 1)):
        driver.call(lambda path=path, line=line: driver.navigation.follow(NameInFile("x.a", path, line, "x.")))
        assert shown(driver.to_the_end()) == ["a.py:2"]
        assert driver.picker.listing.chips == ["by name: too much to read"]
    driver.search("a", "text", origin="c.py", line=2, policy=SearchPolicy(parse_bytes=1))
    assert driver.picker.listing.gaps.cut
    assert "c.py:2" in shown(driver.rows)


def test_a_list_from_the_reader_does_not_inherit_the_wait_of_the_search_before(launch, repo):
    app = launch(repo({"a.py": "save()\nsave()\n", "b.py": "def save(): ...\n"}), "a.p")
    app.see("1 of", "connected")
    app.send("y" + key("alt+enter"))  # the reader opens before the list has drawn the search's end
    app.see("gd definition")
    opened = time.monotonic()
    app.until(lambda: time.monotonic() - opened > 2 * delays.GLANCE)
    before = len(app.output)
    app.send("gr")
    app.see("❯ save")
    first_with_list = next(frame for frame in app.output[before:].split(FRAME_END) if "❯".encode() in frame)
    assert b"searching" not in first_with_list


def test_from_the_reader_to_a_definition_its_callers_and_theirs(launch, root):
    app = launch(root, "main.py:6:10", size=(140, 30))
    app.see("1 of")
    app.press("alt+enter")
    app.see("def save(self)  Cart, shop/cart.py:5")
    app.send("gdgi")
    app.see("It overrides 1", " implementations ")
    app.press("esc")
    app.see("gd definition")
    app.send("gr")
    app.see("Uses 2", "▸ Comments and strings 1", "Alt+H caller's uses")
    app.press("ctrl+end", "right")
    app.see("▾ Other languages 1", "How to save.")
    app.press("left")
    app.see("▸ Other languages 1", "4 of 4 in 1 file")
    app.press("ctrl+home", "alt+h")
    app.see("❯ checkout", "Uses 1")
    app.press("ctrl+c")
    app.exit_code()

    app = launch(root, "--resume", size=(140, 30))
    app.see("❯ checkout", "Uses 1")
    app.press("esc")
    app.see("gd definition")
    app.send("ggwgd")
    app.see("json is from json, outside this repository.")
