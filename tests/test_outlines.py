"""Keys, selectors, targets, tests and the scripts of pages: where each is listed, and where it stays out."""

import json

import pytest

from fff_tui.syntax.extraction import outline_of
from fff_tui.syntax.languages import MAX_DATA_BYTES, MAX_PARSED_BYTES, language_of
from fff_tui.syntax.outline import Cause, Import, Unparsed
from tests.conftest import run
from tests.support.repos import make_repo, write
from tests.test_symbols import places
from tests.test_syntax import names, outline, with_parsers

FILES = {
    "app/a.py": "def build(): ...\ndef timeouts(): ...\ndef retried(): ...\ndeploy()\n",
    "app/a.test.js": 'describe("checkout", () => {\n  it("pays", () => {\n    pay();\n  });\n});\n',
    "app/pay.js": "export function pay() {}\n",
    "lib/pay.js": "export function pay() {}\n",
    "app/Cart.vue": '<b @click="clear"/>\n<script>\nimport { pay } from "../lib/pay"\n'
    "export default { methods: { clear() { pay() } } }\n</script>\n",
    "Makefile": "build: deploy\ndeploy:\n",
    "package.json": '{\n"scripts": {\n"build": "a",\n"retries": 1,\n"retries_left": 2,\n"timeoutz_ms": 3\n}\n}\n',
    "ci.yml": "jobs:\n  test:\n    runs-on: linux\n",
    "a.scss": "$gap-x: 1px;\n.btn-primary:hover {\n  top: $gap-x;\n}\n",
    "package-lock.json": '{"retries": 1}',
    "minified.json": json.dumps({f"retries{number}": 1 for number in range(100)}),
    "huge.yaml": "retries: 1\n" + "#\n" * MAX_DATA_BYTES,
    "huge.html": "<script>var a</script><p>retries\n" + "\n" * MAX_PARSED_BYTES,
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("outlines") / "repo", FILES)


def test_symbols_has_keys_only_for_want_of_a_definition(root, drive):
    driver = drive(root)
    for text, expected in {
        "build": ["app/a.py:1", "Makefile:1"],
        "scripts.build": ["package.json:3"],  # not the function, by its bare name
        "retries": ["package.json:4", "package.json:5"],  # not `retried`, by a typo
        "timeoutz": ["app/a.py:2"],  # a typo beats a part of a key
        "s_left": ["package.json:5"],
        "*.json build": ["package.json:3"],
        "jobs.runs-on": ["ci.yml:3"],
        "btn-primary": ["a.scss:2"],
        ".btn-primary": ["a.scss:2"],
        "gap-x": ["a.scss:1"],
        "clear": ["app/Cart.vue:4"],
        "checkout": [],
    }.items():
        assert places(driver.search(text, "symbols")) == expected, text
        assert not driver.picker.listing.gaps.skipped


def test_a_filter_prints_the_same_keys(root):
    status, printed, warnings = run(root, "--mode", "symbols", "--json", "--filter", "retries")
    rows = [(row["kind"], row["container"], row["name"]) for row in map(json.loads, printed.splitlines())]
    assert (status, rows, warnings) == (0, [("key", "scripts", "retries"), ("key", "scripts", "retries_left")], "")


def test_following_reaches_scripts_and_targets_but_no_key(root, drive):
    driver = drive(root)
    for origin, line, name, expected in (
        ("app/Cart.vue", 1, "clear", ["app/Cart.vue:4"]),
        ("app/Cart.vue", 4, "pay", ["lib/pay.js:1"]),
        ("a.scss", 3, "$gap-x", ["a.scss:1"]),
        ("Makefile", 1, "deploy", ["Makefile:2"]),
        ("app/a.py", 4, "deploy", []),
        ("app/a.py", 4, "retries", []),
    ):
        assert places(driver.search(name, "symbols", origin=origin, line=line)) == expected


def test_outlines_have_keys_and_tests(root, drive):
    driver = drive(root)
    for text, expected in (("ci.yml@runs", ["jobs", "test", "runs-on"]), ("a.test.js@pays", ["checkout", "pays"])):
        assert names(row.definition for row in driver.search(text, "files")) == expected


def test_listed_keys_follow_the_disk(repo, drive):
    root = repo({"a.py": "def port(): ...\n", "a.toml": "port = 1\n"})
    driver = drive(root)
    assert places(driver.search("port", "symbols")) == ["a.py:1"]
    for change, expected in (
        ({"a.py": ""}, ["a.toml:1"]),
        ({"a.toml": "\nport = 1\n"}, ["a.toml:2"]),
        ({"a.py": "\nport = 1\n"}, ["a.py:2"]),
    ):
        write(root, change)
        driver.call(driver.picker.look_for_changes)
        driver.until(lambda expected=expected: places(driver.rows) == expected)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.yaml", "a:\n  b:\n    - 1\nc: 1\n", ["a", "a b", "a b", ""]),
        ("a.yaml", "a:\n  half\n  b: 1\nc:\n  d: 1\n", ["a", "a", "a", "c", "c"]),
        ("a.toml", "[a]\nhalf\nb = 1\n[c]\nd = 1\n", ["a", "a", "a", "c", "c"]),
        ("a.css", "a,\nb {\n  c {\n  }\n}\nd {}\n", ["a", "b", "b c", "b c", "b", ""]),
        ("Makefile", "a z:\n\tb\n\n# c\n\td\n\ne = 1\n", ["z", "z", "z", "z", "z", "", ""]),
        ("a.js", "it('a', () => {\n  b()\n})\nc()\n", ["a", "a", "a", ""]),
    ],
)
def test_what_is_pinned_above_each_line(path, text, expected):
    found = outline(path, text)
    assert [" ".join(names(found.scopes_at(line + 1))) for line in range(text.count("\n"))] == expected


def test_a_script_has_imports_and_may_be_tsx():
    found = outline("a.vue", '<script lang="tsx">\nimport A from "./A.vue"\nconst b = <A>{c as D}</A>\n</script>')
    assert (names(found.definitions), found.imports) == (["b"], (Import("./A.vue", "", "A"),))


@pytest.mark.timeout(20)
@pytest.mark.parametrize("path", ["a.html", "a.scss", "Makefile"])
def test_what_is_never_closed_is_read_in_linear_time(path):
    for text in ("<script ", '<script a="', "<!--", "/*", "url(", "#{", "a(", "$(", '"\\', " ", "a:", "define a\n"):
        outline_of(text.encode() * 30_000 + b"{", language_of(path))


def test_text_that_is_not_on_disk_is_outlined():
    async def scenario(parsers):
        for content in (b"def old(): ...", b"\xef\xbb\xbfdef old(): ...\r\n", "def old(): ...".encode("utf-16")):
            (found,) = (await parsers.outline_of_text("gone/a.py", content)).definitions
            assert (found.name, found.start) == ("old", 4)
        assert names((await parsers.outline_of_text("Makefile", b"all:")).definitions) == ["all"]
        assert not (await parsers.outline_of_text("setup.py", b"")).definitions
        for path, content, cause in (
            ("a.txt", b"a", Cause.NO_PARSER),
            ("a.py", b"\0", Cause.NO_TEXT),
            ("a.css", b"a{}" * 300_000, Cause.TOO_LARGE),
            ("a.json", b" " * (MAX_DATA_BYTES + 1), Cause.TOO_LARGE),
        ):
            with pytest.raises(Unparsed) as refusal:
                await parsers.outline_of_text(path, content)
            assert refusal.value.cause is cause

    with_parsers(scenario)
