"""Which places a pasted line, trace or URL points to."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.query.places import MAX_PLACES, MentionedPlace, find_places, from_root, split_location
from fff_tui.repo.snapshot import FileSet
from tests.support.oracle import git_files
from tests.support.repos import git, write

ROOT = Path("/srv/proj")
PATHS = [
    "Makefile", "README.md", "utils.py", "bin/run", "django/db/query.py", "django/sql/query.py", "src/cart.ts",
    "src/a.rs", "src/a.c", "src/a b.js", "src/café.py", "src/flask/app.py", "src/flask/json/__init__.py",
    "app/(shop)/[id]/page.tsx", "tests/test_a.py", "cmd/proc.go", "cmd/proc_test.go", "Shop/Cart.cs", "lib/cart.rb",
    "web/cart.php", "lua/cart.lua", "Sources/Cart.swift", "run.sh", "dt/sifive,pdma.yaml", "my docs/x.md", "other/x.md",
    "jvm/src/main/java/com/a/B.java", "jvm/src/main/java/com/z/B.java", "jvm/src/main/kotlin/net/Api.kt",
    "log/day-12-notes.txt", "pkg/@scope/util.js", "src/index.js",
]  # fmt: skip
FILES = FileSet(PATHS)
QUERY, JAVA = "django/db/query.py", "jvm/src/main/java/com/a/B.java"
KOTLIN = "jvm/src/main/kotlin/net/Api.kt"


class NoWalk(tuple):
    __slots__ = ()
    __iter__ = None


def places(text, near="", files=FILES, root=ROOT):
    return [place[:3] for place in find_places(text, files, root, near)]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('  File "/app/db/query.py", line 633, in get', (QUERY, 633, 0)),
        ('File "C:\\Users\\Jo Bloggs\\proj\\django\\db\\query.py", line 6', (QUERY, 6, 0)),
        ('File "/venv/lib/python3.12/site-packages/flask/app.py", line 9, in run', ("src/flask/app.py", 9, 0)),
        ("> /ci/utils.py(12)main()", ("utils.py", 12, 0)),
        ("utils.py:12-20", ("utils.py", 12, 0)),
        ("/srv/proj/utils.py:3", ("utils.py", 3, 0)),
        ("\x1b[1m\x1b[31mtests/test_a.py\x1b[0m:4: in test_b", ("tests/test_a.py", 4, 0)),
        ("\x1b]8;;file://box/x\x1b\\src/a.c\x1b]8;;\x1b\\:4:2:x", ("src/a.c", 4, 2)),
        ("cart.ts(12,5): error TS1005: ';' expected.", ("src/cart.ts", 12, 5)),
        ("src/cart.ts(12,5)", ("src/cart.ts", 12, 5)),
        ("src/cart.ts:12:5 - error TS1005", ("src/cart.ts", 12, 5)),
        ("    at foo (/ci/cart.ts:19:3)", ("src/cart.ts", 19, 3)),
        ("    at f (file:///ci/src/a%20b.js:1:20)", ("src/a b.js", 1, 20)),
        ("    at Object.<anonymous> (/ci/src/a b.js:1:41)", ("src/a b.js", 1, 41)),
        ("at Page (webpack-internal:///(rsc)/./app/(shop)/[id]/page.tsx:7:9)", ("app/(shop)/[id]/page.tsx", 7, 9)),
        ("at Page (app/(shop)/[id]/page.tsx:7:9)", ("app/(shop)/[id]/page.tsx", 7, 9)),
        ("at f (C:\\ci\\pkg\\@scope\\util.js:2:1)", ("pkg/@scope/util.js", 2, 1)),
        ("add@http://localhost:5173/src/cart.ts?t=17:12:3", ("src/cart.ts", 12, 3)),
        ("add@cart.ts:12:3", ("src/cart.ts", 12, 3)),
        ("  --> a.rs:12:3", ("src/a.rs", 12, 3)),
        ("thread 'main' (15283) panicked at src/a.rs:1:35:", ("src/a.rs", 1, 35)),
        ("             at ./src/a.rs:1:35", ("src/a.rs", 1, 35)),
        ("\t/go/src/app/cmd/proc.go:2 +0x25", ("cmd/proc.go", 2, 0)),
        ("    proc_test.go:31: got 1, want 2", ("cmd/proc_test.go", 31, 0)),
        ("In file included from \x1b[01m\x1b[K../src/a.c:1\x1b[m\x1b[K:", ("src/a.c", 1, 0)),
        ("1>C:\\ci\\src\\a.c(12): error C2065: 'x': undeclared identifier", ("src/a.c", 12, 0)),
        ("\\\\host\\share\\src\\a.c(12,7): warning C4101", ("src/a.c", 12, 7)),
        ("make: *** [Makefile:12: all] Error 1", ("Makefile", 12, 0)),
        ("\tat com.a.B.run(B.java:12)", (JAVA, 12, 0)),
        ("\tat app//com.a.B$I.<init>(B.java:1)", (JAVA, 1, 0)),
        ("\tat com.a.B.lambda$main$0(B.java:1) ~[classes/:na]", (JAVA, 1, 0)),
        ("[ERROR] /ci/src/main/java/com/a/B.java:[12,5] cannot find symbol", (JAVA, 12, 5)),
        ("\tat com.shop.net.ApiKt.get(Api.kt:8)", (KOTLIN, 8, 0)),
        ("e: file:///C:/ci/net/Api.kt:8:2 Unresolved reference", (KOTLIN, 8, 2)),
        ("   at Shop.Cart.Add(Int32 id) in C:\\My Work\\Shop\\Cart.cs:line 42", ("Shop/Cart.cs", 42, 0)),
        ("\tfrom /app/lib/cart.rb:7:in `add'", ("lib/cart.rb", 7, 0)),
        ("#0 /var/www/web/cart.php(12): add()", ("web/cart.php", 12, 0)),
        ("PHP Warning:  Undefined variable $x in /var/www/cart.php on line 3", ("web/cart.php", 3, 0)),
        ("lua: ...ong/path/lua/cart.lua:3: attempt to call a nil value", ("lua/cart.lua", 3, 0)),
        ("/Users/jo/Shop/Sources/Cart.swift:4:9: error: cannot find 'x'", ("Sources/Cart.swift", 4, 9)),
        ("./run.sh: line 1: nope: command not found", ("run.sh", 1, 0)),
        ("/ci/bin/run: 2: nope: not found", ("bin/run", 2, 0)),
        ("In run.sh line 3:", ("run.sh", 3, 0)),
        ("src/a.c:80:13:\tx = a ? b:1;", ("src/a.c", 80, 13)),
        ("src/a.c:80:0x10,", ("src/a.c", 80, 0)),
        ("src/a.c-79-int x;", ("src/a.c", 79, 0)),
        ("log/day-12-notes.txt:3:text", ("log/day-12-notes.txt", 3, 0)),
        ("dt/sifive,pdma.yaml:3: wrong indentation", ("dt/sifive,pdma.yaml", 3, 0)),
        ("my docs/x.md:3:text", ("my docs/x.md", 3, 0)),
        ("see 'my docs/x.md':3", ("my docs/x.md", 3, 0)),
        ("level=error caller=cmd/proc.go:9 msg=no", ("cmd/proc.go", 9, 0)),
        ("diff --git a/src/a.c b/src/a.c", ("src/a.c", 0, 0)),
        ('+++ "b/src/caf\\303\\251.py"', ("src/café.py", 0, 0)),
        ("https://github.com/o/r/blob/main/django/db/query.py#L633", (QUERY, 633, 0)),
        ("(https://github.com/o/r/blob/fix/a/b/utils.py?plain=1#L6C2-L9C1).", ("utils.py", 6, 2)),
        ("https://github.com/o/r/blob/0123abc/src/caf%C3%A9.py", ("src/café.py", 0, 0)),
        ("https://raw.githubusercontent.com/o/r/refs/heads/main/Makefile", ("Makefile", 0, 0)),
        ("https://gitlab.com/g/sub/r/-/blob/fix/x/src/a.c?ref_type=heads#L3-9", ("src/a.c", 3, 0)),
        ("https://bitbucket.org/o/r/src/fix/x/src/a.c#lines-3:9", ("src/a.c", 3, 0)),
        ("https://git.example:7990/projects/P/repos/r/browse/src/a.c?at=fix#3", ("src/a.c", 3, 0)),
        ("https://codeberg.org/o/r/src/branch/fix/x/src/a.c#L3-L9", ("src/a.c", 3, 0)),
        ("https://bitbucket.org/o/r/src/0123abc/src/a.c#a.c-3,7:9", ("src/a.c", 3, 0)),
        ("https://github.com/o/r/blob/v2.0/README.md#L3", ("README.md", 3, 0)),
        ("https://github.com/o/r/blob/jo/topic/src/a.c", ("src/a.c", 0, 0)),
        ("https://github.com/o/r/blob/refs/heads/main/README.md", ("README.md", 0, 0)),
        ("https://github.com/o/r/blob/release/2.0/README.md", ("README.md", 0, 0)),
        ("diff --git a/run.sh b/go.sh\nsimilarity index 100%\nrename from run.sh\nrename to go.sh", ("run.sh", 0, 0)),
        ("proj/utils.py:3", ("utils.py", 3, 0)),
        ("/ci/build/django/db/query.py", (QUERY, 0, 0)),
        ("ENOENT: no such file, open '/ci/my docs/x.md'", ("my docs/x.md", 0, 0)),
        ("src\\a.c", ("src/a.c", 0, 0)),
        ("file:///ci/src/a.c", ("src/a.c", 0, 0)),
    ],
)
def test_a_line_from_a_tool(text, place):
    assert places(text) == [place]


@pytest.mark.parametrize(
    "text",
    [
        'File "/venv/lib/python3.12/site-packages/requests/utils.py", line 3',
        'File "/srv/proj/.venv/lib/python3.12/site-packages/utils.py", line 3',
        'File "/usr/lib/python3.11/json/__init__.py", line 346, in loads',
        'File "C:\\Python311\\Lib\\email\\utils.py", line 3',
        "../../.pyenv/versions/3.11.7/lib/python3.11/email/utils.py:346: in loads",
        "at f (/ci/node_modules/@x/y/src/index.js:1:2)",
        "at f (node:internal/index.js:1:2)",
        "\t/usr/local/go/src/runtime/proc.go:290 +0x2d5",
        "\truntime/proc.go:290 +0x2d5",
        "\t/root/go/pkg/mod/github.com/x/y@v1.2.0/cmd/proc.go:2",
        "at /home/jo/.cargo/registry/src/index-1/serde-1.0.1/src/a.rs:3:1",
        "at /rustc/59807616e1/library/std/src/a.rs:689:5",
        "from /usr/local/bundle/gems/shop-1.0/lib/cart.rb:7:in `add'",
        "#1 /var/www/vendor/x/y/cart.php(3): f()",
        "\tat org.other.B.run(B.java:12)",
        "\tat kotlinx.net.ApiKt.get(Api.kt:8)",
        "/srv/proj/build/utils.py:3",
        *(f"https://github.com/o/r/blob/{name}/gone/README.md#L1" for name in ("main", "v2.0", "1.2.x", "mine")),
        "https://gitlab.com/o/r/-/blob/v2.0-rc1/gone/src/a.c",
        "https://github.com/o/r/blob/release/2.0/gone/README.md",
        "gone/README.md:3",
        "gone/README.md#L3",
        "--- c/utils.py\n+++ c/utils.py\n@@ -1 +1 @@",
        "--- a/gone/src/a.c\n+++ b/gone/src/a.c\n@@ -1 +1 @@",
    ],
)
def test_somebody_elses_file_of_the_same_name_is_no_place(text):
    assert places(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "", "needle", "src/a.c", "./src/a.c", "utils.py", "foo.bar(1)", "if foo.bar(1, 2):", "std::vector", "a[1:2]",
        "localhost:8080", "12:30", "on line 3", r"\w+\.py", "#!/usr/bin/env", "https://example.com/README.md", "x-1-y",
        "a/b.size(1)", "// see a.c", "--- heading",
    ],
)  # fmt: skip
def test_an_ordinary_query_is_no_place_and_does_not_go_through_the_files(text):
    files = FileSet(PATHS)
    files.paths = NoWalk(files.paths)
    assert places(text, files=files) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n", " "])
def test_a_real_traceback_gives_its_frames_in_order(tmp_path, newline):
    (tmp_path / "my app").mkdir()
    (tmp_path / "my app/main.py").write_text("import utils\n\nutils.load()\n")
    (tmp_path / "my app/utils.py").write_text("import json\ndef load():\n    json.loads('')\n")
    trace = subprocess.run([sys.executable, tmp_path / "my app/main.py"], capture_output=True, text=True).stderr
    files = FileSet(["my app/main.py", "my app/utils.py", "decoder.py", "codec/json/__init__.py"])
    for root in (tmp_path, ROOT):
        found = places(trace.replace("\n", newline), files=files, root=root)
        assert found == [("my app/main.py", 3, 0), ("my app/utils.py", 3, 0)]


@pytest.mark.parametrize("newline", ["\n", " "])
def test_rows_and_hunks_belong_to_the_file_above_them(newline):
    eslint = "/ci/src/cart.ts\n  1:5  error  No  semi\n  9:1  warning  No  a/b\n\n/ci/src/index.js\n  2:2  error  No  x"
    assert places(eslint.replace("\n", newline)) == [
        ("src/cart.ts", 1, 5),
        ("src/cart.ts", 9, 1),
        ("src/index.js", 2, 2),
    ]
    diff = "--- a/src/a.c\n+++ b/src/a.c\n@@ -1,2 +3,4 @@\n-x\n@@ -9 +11 @@\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@"
    assert places(diff.replace("\n", newline)) == [("src/a.c", 3, 0), ("src/a.c", 11, 0)]


@pytest.mark.parametrize("anchor", ["310-2024-05-01", "3", "1-install", "v1.2-3", "L2-cache", "L10n", "lines-3-and-4"])
def test_a_headings_anchor_is_no_line(anchor):
    for start in ("https://github.com/o/r/blob/main", "https://bitbucket.org/o/r/src/main", "file:///ci"):
        assert places(f"{start}/README.md#{anchor}") == [("README.md", 0, 0)]
    assert places(f"README.md#{anchor}") == []


def test_the_branches_of_this_clone_tell_where_a_urls_path_starts(drive, repo):
    root = repo({"README.md": "", "src/README.md": ""})
    git(root, "branch", "fix/x")
    git(root, "update-ref", "refs/remotes/origin/jo/src", "HEAD")
    driver = drive(root)
    for rest, paths in {"fix/x/src": ["src/README.md"], "fix/x/gone": [], "jo/src": ["README.md"]}.items():
        assert driver.paths(f"https://github.com/o/r/blob/{rest}/README.md#L3") == paths


DIFFED = ["a/util.c", "b/a b/x.c", "c/util.c", "my file.py", 'q"é\t.c', "util.c"]


@pytest.mark.parametrize(
    "options",
    [
        "diff",
        "-c diff.noprefix=true diff",
        "-c diff.mnemonicPrefix=true -c core.quotePath=false diff",
        "diff --src-prefix=old/ --dst-prefix=new/",
        "diff --src-prefix=v1/old/ --dst-prefix=v2/new/",
    ],
)
def test_a_real_diff_gives_its_files(repo, options):
    root = repo(dict.fromkeys(DIFFED, "-- note\n" + "same\n" * 9) | {"was/moved.c": "moved\n", "moved.c": ""})
    write(root, dict.fromkeys(DIFFED, "same\n" * 9 + "more\n") | {"c/moved.c": "moved\n", "w/util.c": "new\n"})
    (root / "was/moved.c").unlink()
    git(root, "add", "--all")
    diff, files = git(root, *options.split(), "--unified=0", "HEAD"), FileSet(sorted(git_files(root)))
    expected = sorted([*((path, 10, 0) for path in DIFFED), ("c/moved.c", 0, 0), ("w/util.c", 1, 0)])
    assert sorted(places(diff, files=files)) == expected
    assert sorted(places(diff.replace("\n", " "), files=files)) == expected


@pytest.mark.parametrize(("old", "new"), [("my file.py.orig", "my file.py"), ("/x/1/my file.py", "/x/2/my file.py")])
@pytest.mark.parametrize("gap", ["\t", " "])
def test_a_diff_with_dates(old, new, gap):
    diff = f"--- {old}{gap}2024-05-01 10:00:00\n+++ {new}{gap}2024-05-02 10:00:00\n@@ -2 +2 @@"
    assert places(diff, files=FileSet(DIFFED)) == [("my file.py", 2, 0)]


def test_a_header_alone_has_a_prefix_only_if_that_is_likelier_than_a_folder():
    for header, path in {"+++ c/util.c": "c/util.c", "+++ w/util.c": "util.c", "--- a/util.c": "util.c"}.items():
        assert places(header, files=FileSet(DIFFED)) == [(path, 0, 0)]


def test_an_exact_path_with_a_line_is_that_file_alone(drive, repo, monkeypatch):
    root = repo({"app/models.py": "x\n" * 200, "shop/app/models.py": "x\n", "apps/models.py": "", "models.py": ""})
    monkeypatch.chdir(root)
    driver = drive(root)
    for typed in ("app/models.py:174", "./app/models.py#L174", f"{root}/app/models.py:174:1", "*.py app/models.py:174"):
        assert [(row.path, row.line) for row in driver.search(typed)] == [("app/models.py", 174)]
    assert driver.paths("app/models.py:174", "smart") == ["app/models.py"]
    assert driver.paths("./models.py:1") == ["models.py"]
    assert driver.paths("ap/models.py:174")[0] == "app/models.py"


def test_a_test_is_named_by_its_symbol():
    found = find_places("FAILED tests/test_a.py::TestA::test_b[x-1] - assert 0", FILES, ROOT)
    assert found == [MentionedPlace("tests/test_a.py", 0, 0, "TestA.test_b", "assert 0")]


def messages(text, files=FILES, root=ROOT):
    return [place.message for place in find_places(text, files, root)]


REPORTS = {
    "In file included from src/a.c:1:\nsrc/a.c: In function 'f':\nsrc/a.c:4:2: \x1b[31merror: \x1b[0mno 'x'\n"
    "    4 |  x;\n      |  ^\nsrc/a.c:5:1: warning: unused [-Wunused]\nmake: *** [all] Error 1": [
        "", "error: no 'x'", "warning: unused [-Wunused]",
    ],
    "src/cart.ts(1,5): error TS1005: ';' expected.\nsrc/cart.ts:2:5 - error TS2304: No name.\n\nFound 2 errors": [
        "error TS1005: ';' expected.", "error TS2304: No name.",
    ],
    "error[E0308]: mismatched types\n --> src/a.rs:2:5\n  |\n2 | x\n  |\nnote: defined here\n  --> src/a.rs:10:1": [
        "error[E0308]: mismatched types", "note: defined here",
    ],
    "# shop\ncmd/proc.go:3:2: undefined: x\ncmd/proc.go:4:2: \"os\" imported and not used": [
        "undefined: x", '"os" imported and not used',
    ],
    "/ci/src/cart.ts\n  1:5  error    Missing semicolon  semi\n  9:1  warning  No a.b  @x/no-b\n\n2 problems": [
        "error: Missing semicolon (semi)", "warning: No a.b (@x/no-b)",
    ],
    "FAILED tests/test_a.py::test_a[a - b] - KeyError: 1\nFAILED tests/test_a.py::test_b\n=== 2 failed ===": [
        "KeyError: 1", "",
    ],
    "___ test_a ___\ntests/test_a.py:4: in test_a\n    f()\nutils.py:2: in f\n    g()\n"
    "/usr/lib/python3.11/os.py:9: in g\n    h()\nE   KeyError: 1\n___ test_b ___\n\n>   assert 0\nE   assert 0\n\n"
    "tests/test_a.py:8: AssertionError": ["", "KeyError: 1", "assert 0"],
    "com/a/B.java:3: error: cannot find symbol\n    x();\n    ^\n1 error": ["error: cannot find symbol"],
    "[ERROR] /ci/com/a/B.java:[12,5] no symbol\n[INFO] 1 error": ["no symbol"],
    "e: file:///ci/net/Api.kt:8:2 Unresolved: a\ne: file:///ci/net/Api.kt:9:2 No b": ["Unresolved: a", "No b"],
    "PHP Warning:  Undefined variable $x in /var/www/cart.php on line 3": ["Warning: Undefined variable $x"],
    "TypeError: a is null\n    at f (/ci/node_modules/x/y.js:1:2)\n    at g (file:///ci/src/index.js:3:4)\n"
    "    at /ci/src/cart.ts:5:6 {\n  [cause]: Error: inner\n      at h (/ci/src/cart.ts:7:8)\n}": [
        "TypeError: a is null", "", "Error: inner",
    ],
    "/ci/src/index.js:1\nlet a = ;\n        ^\n\nSyntaxError: No token\n    at f (node:internal/a:1:2)": [
        "SyntaxError: No token",
    ],
    'Exception in thread "main" java.lang.IllegalStateException: outer\n\tat com.a.B.f(B.java:1)\n'
    "\tat com.a.B.main(B.java:2)\nCaused by: com.a.Oops: inner\n\tat java.base/java.util.X.y(X.java:3)\n"
    "\tat com.a.B.g(B.java:4)\n\t... 2 more": ["java.lang.IllegalStateException: outer", "", "com.a.Oops: inner"],
    "panic: no map\n\ngoroutine 1 [running]:\nmain.f()\n\t/usr/local/go/src/runtime/proc.go:1 +0x1\nmain.g()\n"
    "\t/ci/cmd/proc.go:2\nmain.main()\n\t/ci/cmd/proc.go:9 +0x2\nexit status 2": ["panic: no map", ""],
    "thread 'main' panicked at src/a.rs:1:35:\nno value\nstack backtrace:\n   0: a::f\n      at ./src/a.rs:1:35\n"
    "   1: a::main\n      at ./src/a.rs:7:5": ["no value", ""],
    "thread 'main' panicked at 'no value', src/a.rs:1:35\nnote: run with `RUST_BACKTRACE=1`": ["no value"],
    "/x/gems/a-1/b.rb:1:in `fetch': no key (KeyError)\n\tfrom /app/lib/cart.rb:7:in `add'\n"
    "\tfrom /app/lib/cart.rb:9:in `<main>'": ["no key (KeyError)", ""],
    "src/a.c:1: * error: a comment\nsrc/a.c:2:error: x\nsrc/a.c:3: indented once\nsrc/a.c-4-int x;": [""] * 4,
    "see https://github.com/o/r/blob/main/utils.py#L6: it fails\nand utils.py:7 too": ["", ""],
    "--- a/src/a.c\n+++ b/src/a.c\n@@ -1,2 +3,4 @@ error: x\n-KeyError: 1": [""],
}  # fmt: skip


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " "])
def test_a_place_has_the_message_of_its_error(newline):
    assert {text: messages(text.replace("\n", newline)) for text in REPORTS} == REPORTS


@pytest.mark.parametrize("newline", ["\n", "\r\n", " ", "\nweb-1  | "])
def test_each_exception_of_a_real_chain_is_on_its_innermost_frame_here(tmp_path, newline):
    source = "import json\ndef load(n):\n    return load(n - 1) if n else json.loads('')\n"
    write(tmp_path, {"main.py": source + "try:\n    load(2)\nexcept ValueError:\n    raise KeyError('user')\n"})
    trace = subprocess.run([sys.executable, tmp_path / "main.py"], capture_output=True, text=True).stderr
    found = find_places(trace.replace("\n", newline), FileSet(["main.py"]), tmp_path)
    assert [(place.line, place.message) for place in found] == [
        (5, ""),
        (3, "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"),
        (7, "KeyError: 'user'"),
    ]


def test_a_message_is_short_and_safe_to_show():
    assert messages("src/a.c:1: error: \x07\t" + "x" * 5000) == ["error: ␇ " + "x" * 290 + "…"]


def test_a_tail_that_fits_several_files_gives_all_of_them_nearest_first():
    both = [(QUERY, 7, 0), ("django/sql/query.py", 7, 0)]
    for text in ("query.py:7", "/ci/query.py:7"):
        assert places(text) == both
        assert places(text, near="django/sql") == both[::-1]
    assert places("../db/query.py:7", near="django/sql") == places("./query.py:7", near="django/db") == both[:1]


def test_a_frame_that_recurs_is_one_place():
    assert places("src/a.c:1 src/a.c:2 src/a.c:1") == [("src/a.c", 1, 0), ("src/a.c", 2, 0)]


def test_the_places_of_a_huge_paste_are_limited():
    files = FileSet([f"{number}/a.c" for number in range(1000)])
    assert len(places(" ".join(f"a.c:{line}" for line in range(1, 5000)), files=files)) == MAX_PLACES


PIECES = [
    *":()[]/\\\"' \n@#%.1a\0\ud800",
    "\x1b[",
    "://",
    "file",
    "https",
    "src/a.c",
    ".py::",
    ".java",
    "+++ ",
    "diff --git ",
    " line ",
]


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_only_files_that_exist(text):
    assert {path for path, *_ in places(text)} <= set(PATHS)
    assert from_root(f"./x{text}", ROOT) == f"x{text}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.py", ("a.py", 0, 0)),
        ("a.py:12:4:", ("a.py", 12, 4)),
        ("a.py:12-20", ("a.py", 12, 0)),
        ("a.py(12,5)", ("a.py", 12, 5)),
        ("a.py#L12C3-L20", ("a.py", 12, 3)),
        ("copy (2)", ("copy (2)", 0, 0)),
    ],
)
def test_split_location(text, expected):
    assert split_location(text) == expected


def test_from_root_reads_a_path_as_a_shell_would(tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/a.py").touch()
    monkeypatch.chdir(tmp_path / "sub")
    monkeypatch.setenv("HOME", str(tmp_path))
    for typed, expected in {
        "./a.py": "sub/a.py",
        "./top.py": "top.py",
        "../b.py": "b.py",
        "~/sub/a.py": "sub/a.py",
        f"{tmp_path}/sub/a.py": "sub/a.py",
        "/elsewhere/a.py": "/elsewhere/a.py",
        "a.py": "a.py",
    }.items():
        assert from_root(typed, tmp_path) == expected


def test_nothing_outside_the_root_is_looked_up(tmp_path, monkeypatch):
    (root := tmp_path / "root").mkdir()
    (root / "link").symlink_to(tmp_path / "mount")
    monkeypatch.chdir(root)
    looked_up, lstat = [], os.lstat
    with monkeypatch.context() as patch:
        for name in ("stat", "lstat", "readlink"):
            patch.setattr(os, name, lambda path, **_: looked_up.append(path) or lstat(path))
        for typed in (f"{tmp_path}/mount/a.c", "../mount/a.c", "./../mount/a.c", "./link/deep/a.c"):
            from_root(typed, root)
            find_places(f"{typed}:1", FILES, root)
    assert looked_up == [root / "link"]
