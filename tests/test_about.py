"""Finding code by what it does, Smart as the one box, and the reasons for an order."""

import codecs
import json
import os

import pytest

from fff_tui.match.words import WordMatcher, words_of
from fff_tui.model.answer import Phase
from fff_tui.sources.rows import DescribedRow, FileRow, MatchRow, SymbolRow
from tests.conftest import run
from tests.support.agent import Agent
from tests.support.repos import git, write
from tests.test_screen import cell_at

SHOP = {
    "shop/pages.py": '''class Page:
    def title(self):
        return self.name

    def go_live(self, now):
        """Publish the pages that are scheduled.

        Others stay drafts.
        """
        raise ValueError("The launch date lies in the past")
''',
    "shop/net/client.go": """package net

// Backoff waits longer after each failed request.
func Backoff(tries int) int { return tries * tries }

func removeCookie(jar Jar) {}
""",
    "shop/cart.js": "/**\n * Adds up the prices.\n * @param items\n */\nexport function sumTotal(items) {}\n",
    "shop/levy.ex": "defmodule Levy do\n  def x, do: 1\n\n\n  # rounds the regional tax\n  def y, do: 2\nend\n",
    "tests/test_pages.py": "def test_publish_scheduled_pages():\n    publish(scheduled(pages))\n",
    "docs/pages.md": "# Pages\n\nWe publish scheduled pages.\n",
    "vendor/cms.py": "def publish_scheduled_pages(): ...\n",
}


@pytest.fixture
def root(repo):
    return repo(SHOP)


def top(driver, text, **options):
    row = driver.search(text, "about", **options)[0]
    return row.path, row.definition.name if row.definition else row.line


def lit(description, line):
    return [line[start:end] for start, end in WordMatcher(words_of(description)).spans(line)]


@pytest.mark.parametrize(
    ("description", "line", "found"),
    [
        ("copies ", "copy copying copied scope copier", ["copy", "copying", "copied"]),
        ("write ", "writing rewrite writes WRITE_ALL", ["writing", "writes", "WRITE"]),
        ("request ", "HTTPRequest sendRequests prerequest req", ["Request", "Requests", "req"]),
        ("web socket ", "websocket WebSocket", ["websocket", "WebSocket", "Socket"]),
        ("websocket ", "WebSocket", ["WebSocket"]),
        ("the sched", "the scheduler rescheduled", ["scheduler"]),
        ("the sched ", "the scheduler", []),
        ("error 404 ", "404 4040 x404", ["404", "404"]),
        ("страницы ", "Страница, страниц, пространство", ["Страница", "страниц"]),
        ("CAFE\N{COMBINING ACUTE ACCENT} ", "İİ un café", ["café"]),
        ("ページを公開", "公開されたページ", ["公開", "ペー", "ージ"]),
        ("प्रकाशित ", "पृष्ठ प्रकाशित करें", ["प्रकाशित"]),
    ],
)
def test_a_word_is_found_in_any_form_and_script(description, line, found):
    assert lit(description, line) == found


def test_the_row_is_the_definition_that_fits_best_with_its_summary(drive, root):
    driver = drive(root)
    for text in ("publish scheduled pages", "how is a page's publishing scheduled?", "pages publish schedu"):
        rows = driver.search(text, "about")
        assert (rows[0].definition.name, rows[0].summary) == ("go_live", "Publish the pages that are scheduled.")
        assert {row.path for row in rows[1:]} == {"tests/test_pages.py", "docs/pages.md", "vendor/cms.py"}
        assert not rows[0].is_approximate
    assert driver.search("wait after failures requests", "about")[0].summary.startswith("Backoff waits longer")
    assert driver.search("add up prices", "about")[0].summary == "Adds up the prices."
    assert top(driver, "round regional taxes") == ("shop/levy.ex", 5)
    assert top(driver, "delete cookies") == ("shop/net/client.go", "removeCookie")
    assert top(driver, "test of publishing scheduled pages")[0] == "tests/test_pages.py"
    assert (
        top(driver, "*.md publish scheduled pages")[0]
        == top(driver, "publish pages", folder="docs")[0]
        == "docs/pages.md"
    )


def test_a_weak_row_is_marked_and_a_word_that_is_nowhere_is_named(drive, root):
    driver = drive(root)
    assert [row.is_approximate for row in driver.search("zebra giraffe prices", "about")] == [True]
    assert driver.picker.listing.chips == ["nowhere: zebra, giraffe"]
    assert driver.search("zebra", "about") == []


def test_an_identifier_counts_whole(drive, repo):
    files = {"request.rs": "// a request, a request\nstruct Request;\n", "a/extract.rs": "trait FromRequest {}\n"}
    driver = drive(repo(files))
    assert top(driver, "FromRequest") == top(driver, "the FromRequest extractor") == ("a/extract.rs", "FromRequest")


def test_a_commit_message_leads_to_its_file(drive, repo):
    root = repo(dict.fromkeys(["a.py", "b.py", "c.py"], "def flush(): ...\n") | {"d.txt": "forgotten"})
    driver = drive(root)
    assert top(driver, "flush forgotten")[0] == "a.py"
    write(root, {"b.py": "def flush(): pass\n"})
    git(root, "commit", "--quiet", "--all", "--message", "Flush what was forgotten")
    assert top(drive(root), "flush forgotten")[0] == "b.py"


def test_rows_follow_the_disk(drive, root):
    driver = drive(root)
    driver.warm_up()
    assert driver.paths("refund a customer ", "about") == []
    write(root, {"shop/back.py": "def refund(customer): ...\n"})
    driver.until(lambda: [row.path for row in driver.rows] == ["shop/back.py"])
    assert driver.picker.listing.chips == []
    (root / "shop/back.py").unlink()
    driver.until(lambda: not driver.rows)


def test_files_as_people_save_them_rank_alike_with_and_without_a_server(drive, repo):
    text = 'def go():\n    """Publish scheduled pages."""\n'
    saved = [text.encode(), codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), text.encode("utf-16")]
    noise = {f"n{number}.py": "other = 'þ'\n".encode("utf-16") for number in range(3)} | {"x.bin": b"\xfe\0"}
    root = repo({f"f{number}.py": content for number, content in enumerate(saved)} | noise)
    cold, warm = drive(root), drive(root)
    warm.warm_up()
    found = [
        (row.line, row.summary, each.picker.listing.ranking(row))
        for each in (cold, warm)
        for row in each.search("publish pages", "about")
    ]
    assert found == [found[0]] * 6


def test_a_script_and_an_agent_get_the_rows(root, cleanup):
    code, out, _ = run(root, "--mode", "about", "--filter", "publish scheduled pages", "--limit", "1")
    assert (code, out) == (0, "shop/pages.py:5:9:    def go_live(self, now):\n")
    code, out, err = run(root, "--mode", "about", "--json", "--filter", "zebra giraffe prices")
    assert (json.loads(out)["summary"], json.loads(out)["approximate"]) == ("Adds up the prices.", True)
    assert "no file has zebra, giraffe" in err
    code, _, err = run(
        root, "--mode", "about", "--filter", " ".join(f"x{letter}" * 2 for letter in "abcdefghijklmnopqrstuvwxy")
    )
    assert (code, "the limit is 24" in err) == (2, True)

    agent = cleanup.enter_context(Agent(root, dict(os.environ)))
    found = agent.ask("find_code", query="shop/ publish scheduled pages, regional tax")
    assert sorted(found["paths"]) == ["shop/levy.ex", "shop/pages.py"]
    assert {each.get("name") for each in found["matches"]} == {"go_live", None}
    assert agent.ask("find_code", query="zebra")["notes"] == ["No file has: zebra."]


@pytest.mark.parametrize(
    ("text", "kind", "path", "line"),
    [
        ("net/client.go", FileRow, "shop/net/client.go", 0),
        ("net client", FileRow, "shop/net/client.go", 0),
        ("cleint", FileRow, "shop/net/client.go", 0),
        ("sumTotal", SymbolRow, "shop/cart.js", 5),
        ("sumtotl", SymbolRow, "shop/cart.js", 5),
        ("Page.title", SymbolRow, "shop/pages.py", 2),
        ("The launch date lies in the past", MatchRow, "shop/pages.py", 10),
        ("publish scheduled pages", DescribedRow, "shop/pages.py", 5),  # although a document has those very words
        ("waiting after failing", DescribedRow, "shop/net/client.go", 4),
    ],
)
def test_smart_puts_the_likeliest_meaning_first(drive, repo, text, kind, path, line):
    driver = drive(repo({name: content for name, content in SHOP.items() if not name.startswith("vendor")}))
    rows = driver.search(text, "smart")
    assert (type(rows[0]), rows[0].path, rows[0].line) == (kind, path, line)
    assert driver.picker.listing.total == len(rows)


def test_a_script_gets_only_smarts_files_and_lines(root):
    assert (
        run(root, "--mode", "smart", "--filter", "publish scheduled pages")[1]
        == "docs/pages.md:3:4:We publish scheduled pages.\n"
    )
    assert (
        run(root, "--mode", "smart", "--filter", "sumTotal")[1]
        == "shop/cart.js:5:17:export function sumTotal(items) {}\n"
    )


@pytest.mark.parametrize(
    ("mode", "text", "path"),
    [
        ("files", "waits after each request *.go", "shop/net/client.go"),
        ("files", "tries", "shop/net/client.go"),
        ("symbols", "add up the prices", "shop/cart.js"),
        ("symbols", "add prices to title", "shop/cart.js"),  # its last word is a name
        ("text", "prices adds", "shop/cart.js"),
    ],
)
def test_a_query_with_nothing_good_gets_smarts_answer(drive, root, mode, text, path):
    driver = drive(root)
    driver.begin(text, mode)
    driver.until(lambda: driver.picker.results.reading == "Smart's answer" and driver.picker.phase is Phase.COMPLETE)
    assert driver.picker.row.path == path


def test_scattered_letters_give_way_to_smart_and_a_good_file_comes_back(drive, repo):
    driver = drive(repo({"xtxrxixexs.txt": "", "a.py": "def f(): ...\ntriple(tries)\n", "tripod.c": ""}))
    picker = driver.picker
    assert [row.path for row in driver.first_rows("tries")] == ["xtxrxixexs.txt"]
    driver.until(lambda: picker.results.reading and picker.phase is Phase.COMPLETE)
    assert (picker.row.path, picker.row.line) == ("a.py", 2)
    driver.call(lambda: (picker.select(0), driver.navigation.outline("a.py", 1)))
    driver.to_the_end()
    driver.call(driver.navigation.back)
    driver.until(lambda: picker.phase is not Phase.SEARCHING)
    assert (picker.results.reading, picker.row.line) == ("Smart's answer", 2)
    assert [row.path for row in driver.first_rows("triple(")] == ["a.py"]  # with no "No match" in between
    assert driver.paths("tripo") == ["tripod.c"]


def test_a_word_that_is_only_scattered_makes_a_path_a_guess(drive, repo):
    files = {"closed_and/email.txt": "", "post.py": "def send_email(): ...\n", "users/control.py": "control = 1\n"}
    driver = drive(repo(files))
    driver.begin("send email")
    driver.until(lambda: driver.picker.results.reading and driver.picker.row.path == "post.py")
    driver.call(lambda: driver.picker.search(driver.picker.request._replace(narrow="post")))
    assert driver.to_the_end() == []
    assert [row.path for row in driver.picker.results.rows] == ["post.py"]
    driver.call(lambda: driver.picker.search(driver.picker.request._replace(narrow="", is_tree=True)))
    driver.until(lambda: driver.picker.listing.tree and "post.py" in [row.path for row in driver.picker.results.rows])
    assert [row.path for row in driver.search("usrs control")] == ["users/control.py"]


def test_changed_lines_are_described_and_not_their_neighbours(drive, repo):
    old = 'def retry_request():\n    """Retry a failed request."""\n\n\n'
    root = repo({"net.py": old})
    git(root, "checkout", "--quiet", "-b", "work")
    write(root, {"net.py": old + "def once_more():\n    pass  # retry the failed request\n"})
    assert top(drive(root), "git:hunks retry failed request") == ("net.py", "once_more")


def test_a_file_that_was_not_read_to_its_end_is_named(repo):
    code, _, err = run(repo({"big.js": "x = 1;\n" * 400_000 + "zebra()\n"}), "--mode", "about", "--filter", "zebra")
    assert (code, "big.js" in err) == (2, True)


def test_every_letter_can_be_part_of_a_description():
    for start in range(0, 0x3400, 8):
        letters = [chr(code) for code in range(start, start + 8)]
        for text in (" ".join(letters), "".join(letters)):
            if words := words_of(text):
                assert all(word.stem for word in words)
                assert all(0 <= first < last <= len(text) for first, last in WordMatcher(words).spans(text))


@pytest.mark.parametrize("text", ["adding up prices", "sumTotal"])
def test_enter_straight_after_a_description_waits_for_its_answer(launch, root, text):
    app = launch(root, "--print")
    app.see("1 of 7")
    app.send(f"{text}\r")
    assert app.exit_code() == 0
    app.see("shop/cart.js:5:17:")


def test_a_description_on_the_screen_is_lit_and_opens_its_definition(launch, root):
    app = launch(root, "--print", "adding up prices", size=(140, 24))
    app.see("Smart's answer · 1 of 1", "about  sumTotal  Adds up the prices.", "cart.js:5", " * Adds up the prices.")
    assert cell_at(app, "prices.").bold
    app.press("alt+6")
    app.see("func   sumTotal")
    app.press("enter")
    assert app.exit_code() == 0
    app.see("shop/cart.js:5:17:")


@pytest.mark.parametrize(
    ("mode", "text", "step", "signal"),
    [
        ("files", "page", "", "page: prefix"),
        ("symbols", "publish", "word in the name", "test"),
        ("text", "pages", "", "whole word"),
        ("regex", "pag.s", "", "document"),
        ("commits", "change", "exact, in Git's order", None),
        ("smart", "sumTotal", "definition, whole name", "same case"),
        ("smart", "shop/cart.js:2", "file, a place in the query", None),
        ("about", "publish pages", "", "words in the definition"),
    ],
)
def test_each_mode_explains_its_order(root, mode, text, step, signal):
    rows = [
        json.loads(line) for line in run(root, "--mode", mode, "--filter", text, "--explain", "--json")[1].splitlines()
    ]
    scores = [sum(row["signals"].values()) for row in rows if row["step"] == step]
    assert scores
    assert scores == sorted(scores, reverse=True)
    assert not signal or any(signal in row["signals"] for row in rows)


def test_an_explanation_is_a_line_under_its_row(root):
    _, out, _ = run(root, "--filter", "cart.js", "--explain")
    assert out == "shop/cart.js\n    score 1015 = cart.js: name +1000, closeness +15\n"
    assert run(root, "--explain")[0] == 2
