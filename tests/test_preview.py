"""What the preview has to show, without a screen."""

import errno
import os
import random
import re
import stat
import subprocess
import sys
import tempfile

import pytest
from PIL import Image

from fff_tui.errors import UserError
from fff_tui.open.private_copy import PrivateCopies
from fff_tui.preview import diff, loading
from fff_tui.preview.colours import Highlighter, line_colours
from fff_tui.preview.diff import DiffPart
from fff_tui.preview.diff_colours import DiffHighlighter
from fff_tui.preview.labels import LETTERS, dotted_name, make_labels
from fff_tui.preview.loading import Subject, changed_lines, load_preview
from fff_tui.repo.blame import blame
from fff_tui.repo.disk import Document
from fff_tui.repo.git import GitReader
from tests.support.repos import commit, git, write
from tests.test_safety import Canary, append_config, unchanged

TEN_LINES = "".join(f"line {number}\n" for number in range(1, 11))
ODD_NAMES = ["a b/c b/d", 'q"uote', "tab\tand\nline", "é.txt", os.fsdecode(b"caf\xe9"), "-dash", "back\\slash", ":(x)"]


def load(root, path, state="", as_diff=False):
    return load_preview(Subject(root, path, state, as_diff))


def code_of(preview):
    signs = {DiffPart.CONTEXT: " ", DiffPart.ADDED: "+", DiffPart.REMOVED: "-"}
    lines = ((preview.diff.line(at).part, text) for at, text in enumerate(lines_of(preview.document), 1))
    return [signs[part] + text for part, text in lines if part in signs]


def head(root):
    return git(root, "rev-parse", "HEAD").strip()


def at_commit(root, revision="HEAD", path="", as_diff=False, **more):
    return load_preview(Subject(root, path, "", as_diff, revision=git(root, "rev-parse", revision).strip(), **more))


def coloured(preview):
    """For each line of a diff, the pieces of text that have each role."""
    highlighter, found = DiffHighlighter(preview.diff), []
    while highlighter.advance(1, preview.document.line_count):
        pass
    for number, text in enumerate(lines_of(preview.document), 1):
        found += [(text[start:end], role) for start, end, role in highlighter.colours[number]]
    return found


def lines_of(document):
    return [document.line(number) for number in range(1, document.line_count + 1)]


@pytest.mark.parametrize(
    "content", [b"a\n\xc3\xa9\n", b"a\r\n\xc3\xa9\r\n", b"\xef\xbb\xbfa\n\xc3\xa9", "a\r\né\r\n".encode("utf-16")]
)
def test_encodings_and_endings_make_no_difference(repo, content):
    assert lines_of(load(repo({"f": content}), "f").document) == ["a", "é"]


def test_every_line_of_a_long_file_can_be_reached():
    lines = [f"line {number}" for number in range(100_000)]
    assert lines_of(Document("\n".join(lines).encode())) == lines


def test_what_cannot_be_shown_gets_one_line(repo, home, monkeypatch):
    monkeypatch.setattr(loading, "MAX_PREVIEW_BYTES", 1024)
    root = repo({"binary": b"\0" * 10, "huge": "x" * 2048, "empty": "", "text": "hello\n"})
    os.mkfifo(root / "fifo")
    write(home, {"secret": "x"})
    (root / "outside").symlink_to(home / "secret")
    (root / "inside").symlink_to("text")
    assert {name: load(root, name).note for name in ("binary", "huge", "empty", "fifo", "gone", "outside")} == {
        "binary": "Binary file, 10 B",
        "huge": "Too large: 2 KiB, over the limit of 1 KiB",
        "empty": "Empty file",
        "fifo": "Not a regular file",
        "gone": "The file is gone",
        "outside": f"A link that leads out of the repository, to {home / 'secret'}",
    }
    assert lines_of(load(root, "inside").document) == ["hello"]

    def refuse(*_):  # permissions do not bind root
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "open", refuse)
    assert load(root, "text").note == "Cannot be read: Permission denied"


def test_diffs_and_gutter_signs(repo):
    root = repo({"[a]*": "1\n2\n3\n4\n5\n", "a": "other\n", "clean": "x\n"})
    write(root, {"[a]*": "1\ntwo\n3\n5\n6\n", "a": "changed\n", "-new": "x\n"})
    preview = load(root, "[a]*", ".M", as_diff=True)
    assert code_of(preview) == [" 1", "-2", "+two", " 3", "-4", " 5", "+6"]
    assert [preview.diff.line_showing(number) for number in range(1, 7)] == [1, 3, 4, 6, 7, 0]
    assert changed_lines(preview.subject) == {2: "~", 3: "_", 5: "+"}
    assert code_of(load(root, "-new", "??", as_diff=True)) == ["+x"]
    assert load(root, "clean", as_diff=True).note == "Git has no changes for this file"


def test_the_users_diff_settings_change_nothing(repo):
    root = repo({"a": "1\n\n3\n4\n5\n"})
    for key, value in {"interHunkContext": "10", "suppressBlankEmpty": "true", "noprefix": "true"}.items():
        git(root, "config", f"diff.{key}", value)
    write(root, {"a": "one\n\n3\n4\nfive\n"})
    preview = load(root, "a", ".M", as_diff=True)
    assert (changed_lines(preview.subject), preview.diff.highest_number) == ({1: "~", 5: "~"}, 5)


def test_images_are_pictures_with_the_extra_and_a_line_without(repo, monkeypatch):
    root = repo({"broken.png": b"\x89PNG\0"})
    Image.new("RGB", (40, 20), (255, 0, 0)).save(root / "red.png")
    rows = load(root, "red.png").picture.rows(20, 20, (0, 0, 0))
    assert (len(rows), len(rows[0]) - 1, rows[0][1].style.color.triplet) == (5, 20, (255, 0, 0))
    assert (load(root, "broken.png").picture, load(root, "broken.png").note) == (None, "PNG image, 5 B")
    monkeypatch.setitem(sys.modules, "fff_tui.preview.picture", None)
    assert load(root, "red.png").picture is None
    assert load(root, "red.png").note.startswith("PNG image, ")


def test_colours_are_right_inside_a_long_string_and_far_down():
    text = '\n\n"""\n' + "def in_string\n" * 500 + '"""\n' + "\ndef f(): pass\n" * 20_000
    highlighter = Highlighter("a.py", Document(text.encode()))
    for first, last in ((400, 430), (30_000, 30_030), (1, 3)):
        while highlighter.advance(first, last):
            pass
    assert highlighter.colours[400] == [(0, 13, "string")]
    assert highlighter.colours[30_000][0] == (0, 3, "keyword")
    assert highlighter.colours[3] == [(0, 3, "string")]


def test_a_base_shows_committed_changes_renames_and_deletions(repo):
    root = repo({"kept": "a\nb\n", "old": TEN_LINES, "gone": "x\n"})
    base = head(root)
    git(root, "mv", "old", "new")
    git(root, "rm", "gone")
    write(root, {"kept": "a\nB\n", "new": TEN_LINES + "more\n"})
    commit(root)
    kept, new, gone = (Subject(root, path, "", True, base=base) for path in ("kept", "new", "gone"))
    assert (code_of(load_preview(kept)), changed_lines(kept)) == ([" a", "-b", "+B"], {2: "~"})
    for renamed in (new, new._replace(old_path="old")):
        assert load_preview(renamed).diff.sections[0].file.old_path == "old"
        assert changed_lines(renamed) == {11: "+"}
    assert code_of(load_preview(gone)) == code_of(load_preview(gone._replace(as_diff=False))) == ["-x"]


def test_git_mv_is_a_rename(repo):
    root = repo({"old": TEN_LINES})
    git(root, "mv", "old", "new")
    assert lines_of(load(root, "new", "A.", as_diff=True).document) == ["new", "Renamed, with the same content"]
    write(root, {"new": TEN_LINES.replace("line 2", "two")})
    assert changed_lines(Subject(root, "new", "AM", False)) == {2: "~"}


def test_diffs_have_the_colours_of_the_whole_file_and_mark_words(repo):
    text = '"""\n' + "prose\n" * 10 + "def old here\n" + "prose\n" * 10 + '"""\ntotal = count(first, 1)\n'
    root = repo({"a.py": text})
    write(root, {"a.py": text.replace("old", "new").replace("first", "second") + "import unrelated\n"})
    on_disk = coloured(load(root, "a.py", ".M", as_diff=True))
    assert {("def old here", "string"), ("def new here", "string"), ("import", "keyword")} <= set(on_disk)
    words = [(text, role.removesuffix("-word")) for text, role in on_disk if role.endswith("-word")]
    assert words == [("old", "removed"), ("new", "added"), ("first", "removed"), ("second", "added")]
    commit(root)
    assert coloured(at_commit(root)) == on_disk


def test_a_commit_has_its_message_and_every_file(repo):
    root = repo(dict.fromkeys(ODD_NAMES, "diff --git a/x b/x\n"))
    assert sorted(each.file.path for each in at_commit(root).diff.sections) == sorted(ODD_NAMES)
    write(root, {ODD_NAMES[0]: "@@ -1 +1 @@\nNeedle", "binary": b"\0"})
    git(root, "mv", "--", ODD_NAMES[1], "moved é")
    (root / "-dash").chmod(0o755)
    git(root, "add", "--all")
    git(root, "commit", "--message", "Subject\n\nBody \x1b[31m", "--date", "2020-01-02T03:04:05+0100")
    preview = at_commit(root, sought="needle")
    lines = lines_of(preview.document)
    assert lines[:4] == ["Subject", "Tests <tests@example.invalid>", "2020-01-02 03:04:05 +0100", head(root)]
    assert {"Body ␛[31m", "Mode changed from 100644 to 100755", "Changed, but not in lines of text"} <= set(lines)
    assert code_of(preview) == ["-diff --git a/x b/x", "+@@ -1 +1 @@", "+Needle"]
    assert [lines[number - 1] for number in preview.diff.sought_lines] == ["Needle"]
    (section,) = at_commit(root, path="moved é", as_diff=True).diff.sections
    assert (section.file.old_path, section.file.path) == (ODD_NAMES[1], "moved é")


def test_a_merge_is_compared_with_its_first_parent(repo):
    root = repo({"a": "a\n"})
    for branch, start in (("side", "main"), ("trunk", "main")):
        git(root, "checkout", "-b", branch, start)
        write(root, {branch: f"{branch}\n"})
        commit(root)
    git(root, "merge", "side", "--message", "Merge")
    assert code_of(at_commit(root)) == ["+side"]


def test_a_file_as_a_commit_left_it(repo):
    root = repo({"a": "one\n", "b": "é\n".encode("utf-16"), "c": b"\0"})
    git(root, "rm", "a")
    commit(root)
    assert [lines_of(at_commit(root, path=path).document) for path in "ab"] == [["one"], ["é"]]
    assert at_commit(root, path="a").text_revision == git(root, "rev-parse", "HEAD~").strip()
    assert at_commit(root, path="c").note == "Binary file, 1 B"
    assert at_commit(root, path="d").note.endswith("has no file d")


def test_a_huge_commit_is_cut_but_still_shows_what_was_sought(repo, monkeypatch):
    root = repo({"a": "filler\n" * 500, "z": "needle\n"})
    monkeypatch.setattr(diff, "MAX_LINES", 100)
    assert lines_of(at_commit(root).document)[-1] == "The diff is cut here, at the limit of 100 lines."
    monkeypatch.setattr(diff, "MAX_COMMIT_PATCH_BYTES", 512)
    assert lines_of(at_commit(root).document)[-1] == "The diff is cut here, at the limit of 512 B."
    assert code_of(at_commit(root, sought="needle")) == ["+needle"]


def test_shallow_and_partial_clones_say_what_is_missing(repo, tmp_path):
    origin, canary = repo({"a": "1\n2\n"}), Canary(tmp_path)
    write(origin, {"a": "1\ntwo\n"})
    commit(origin)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--depth=1", origin.as_uri(), shallow := tmp_path / "shallow")
    assert lines_of(at_commit(shallow).document)[-1] == diff.SHALLOW
    assert [each.may_be_older for each in blame(GitReader(), shallow, "a")] == [True, True]
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), partial := tmp_path / "partial")
    append_config(partial, f'[remote "origin"]\nuploadpack = {canary.path}\n[protocol "file"]\nallow = always\n')
    with unchanged(partial):
        assert lines_of(at_commit(partial).document)[-2:] == [diff.PARTIAL, "  a"]
        assert at_commit(partial, "HEAD~", "a").note == loading.NOT_FETCHED
        with pytest.raises(UserError, match="partial clone"):
            blame(GitReader(), partial, "a")
    canary.check_bait(partial, "show")


def test_a_path_in_a_submodule(repo):
    inner, root = repo({"a": "1\n"}, name="inner"), repo({})
    git(root, "submodule", "add", inner, "sub")
    commit(root)
    write(root, {"sub/a": "2\n"})
    commit(root / "sub")
    subject = Subject(root, "sub/a", "", True, revision=head(root / "sub"))
    assert code_of(load_preview(subject)) == ["-1", "+2"]
    assert code_of(load_preview(subject._replace(revision="", base=head(root)))) == ["-1", "+2"]
    assert [(each.commit.hash, each.path) for each in blame(GitReader(), root, "sub/a")] == [
        (subject.revision, "sub/a")
    ]


def test_history_runs_no_program_and_writes_nothing(repo, tmp_path):
    root, canary = repo({"a.py": TEN_LINES, ".gitattributes": "*.py filter=x diff=x\n"}), Canary(tmp_path)
    base = head(root)
    git(root, "mv", "a.py", "b.py")
    write(root, {"b.py": TEN_LINES + "x = 1\n"})
    commit(root)
    write(root, {"b.py": "y = 2\n" + TEN_LINES})
    for key in ("filter.x.smudge", "diff.x.textconv", "diff.x.command", "core.fsmonitor"):
        git(root, "config", key, canary.path)
    copies, on_disk = PrivateCopies(), Subject(root, "b.py", ".M", True, base=base)
    with unchanged(root):
        for preview in (load_preview(on_disk), at_commit(root), at_commit(root, path="b.py", as_diff=True)):
            assert coloured(preview)
        assert changed_lines(on_disk) == {1: "+"}
        assert at_commit(root, path="b.py").document.line_count == 11
        assert [each and each.path for each in blame(GitReader(), root, "b.py")] == [None, *["a.py"] * 10]
        assert len(blame(GitReader(), root, "b.py", head(root))) == 11
        assert copies.copy(root, base, "a.py").read_text() == TEN_LINES
    copies.close()
    git(root, "config", "filter.x.clean", canary.path)
    with unchanged(root):
        assert "filter x" in load_preview(on_disk).note
        assert coloured(at_commit(root, path="b.py", as_diff=True))
        assert len(blame(GitReader(), root, "b.py")) == 11
    canary.check_bait(root, "show")


@pytest.mark.parametrize("seed", range(3))
def test_blame_equals_gits_own(repo, seed):
    chance, name = random.Random(seed), "start"
    root = repo({name: "".join(f"first {number}\n" for number in range(40)), "other": ""})

    def edit(label, part):
        lines = (root / name).read_text().splitlines(keepends=True)
        at = chance.randrange(*part)
        lines[at : at + chance.randrange(3)] = [f"{label} {n}\n" for n in range(chance.randrange(1, 3))]
        write(root, {name: "".join(lines)})

    for step in range(3):
        git(root, "checkout", "-B", "side")
        edit(f"side {step}", (0, 8))
        git(root, "commit", "--all", "--message", f"filename {step}", "--author", f"Zoë {step} <z@example.invalid>")
        git(root, "checkout", "main")
        edit(f"main {step}", (20, 28))
        commit(root)
        git(root, "merge", "side", "--message", "Merge")
        git(root, "mv", "--", name, name := ODD_NAMES[1 + (seed + step) % 4])
        commit(root)
    edit("uncommitted", (0, 30))
    for revision in ([], [head(root)]):
        output = git(root, "blame", "--line-porcelain", *revision, "--", name)
        pattern = r"^(\w{40}) .*\nauthor (.*)\n.*\nauthor-time (\d+)\n(?:.*\n)*?summary (.*)"
        expected = [each if each[0].strip("0") else None for each in re.findall(pattern, output, re.MULTILINE)]
        origins = blame(GitReader(), root, name, *revision)
        commits = [each and each.commit for each in origins]
        assert [each and (each.hash, each.author, str(each.time), each.subject) for each in commits] == expected
        for origin in set(filter(None, origins)):
            assert git(root, "cat-file", "-t", f"{origin.commit.short_hash}:{origin.path}") == "blob\n"


def test_private_copies(repo, cleanup):
    root, copies = repo({"a/same.py": "a\n", "b/same.py": b"\0b"}), PrivateCopies()
    (root / "link").symlink_to("../outside")
    commit(root)
    cleanup.callback(copies.close)
    first, second, link = (copies.copy(root, head(root), path) for path in ("a/same.py", "b/same.py", "link"))
    assert [file.read_bytes() for file in (first, second, link)] == [b"a\n", b"\0b", b"../outside"]
    assert first.parts[-2:] == (git(root, "rev-parse", "--short", "HEAD").strip(), "same.py")
    assert (first.lstat().st_mode, link.lstat().st_mode) == (stat.S_IFREG | 0o400,) * 2
    assert stat.S_IMODE(first.parents[1].stat().st_mode) == 0o700
    assert not first.is_relative_to(root)
    assert copies.copy(root, head(root), "a/same.py") == first
    copies.close()
    assert not first.parents[1].exists()


def test_private_copies_refuse_paths_that_lead_out_and_a_folder_inside(repo, monkeypatch):
    root = repo({"a": "a\n"})
    listing = f"040000 tree {git(root, 'rev-parse', 'HEAD^{tree}').strip()}\t..\n"
    tree = subprocess.run(["git", "mktree"], cwd=root, input=listing, text=True, capture_output=True, check=True).stdout
    hostile = git(root, "commit-tree", tree.strip(), "-m", "Hostile").strip()
    for path in ("../a", str(root / "a"), ".."):
        with pytest.raises(UserError, match="Not a path"):
            PrivateCopies().copy(root, hostile, path)
    monkeypatch.setattr(tempfile, "tempdir", str(root))
    with pytest.raises(UserError, match="inside the repository"):
        PrivateCopies().copy(root, head(root), "a")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", "return 1  # it's so", {"return": "keyword", "1": "constant", "# it's so": "comment"}),
        ("src/a.c", " * if it is 1", {" * if it is 1": "comment"}),
        ("a.js", "or else */ return", {"or else */": "comment", "return": "keyword"}),
        ("a.java", "/* if only", {"/* if only": "comment"}),
        ("a.c", "*p = 1;", {"1": "constant"}),
        ("a.py", "    * 2", {"2": "constant"}),
        ("a.py", 'if it is done."""', {'if it is done."""': "string"}),
        ("a.py", 'x = """if', {'"""': "string", "if": "string"}),
        ("a.py", "if it isn't in there", {}),
        ("a.php", "return $a;", {"return": "keyword"}),
        ("unknown", "return 1", {}),
    ],
)
def test_the_colours_of_one_line(name, text, expected):
    assert {text[start:end]: role for start, end, role in line_colours(name, text)} == expected


def test_only_the_start_of_a_long_line_is_lexed():
    assert max(end for _, end, _ in line_colours("a.js", "1+" * 1_000_000)) <= 500


@pytest.mark.parametrize("count", [1, 26, 27, 51, 52, 200, 676])
def test_no_label_starts_another(count):
    labels = make_labels(count)
    assert len(set(labels)) == count
    assert not {label[0] for label in labels if len(label) > 1} & set(labels)
    assert count > len(LETTERS) or labels == list(LETTERS[:count])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x(self.a.end", "self.a.end"),
        ("a->b::end", "a.b.end"),
        ("a?.end", "a.end"),
        ("f().end", "end"),
        ("0..end", "end"),
    ],
)
def test_dotted_names(line, expected):
    assert dotted_name(line + ".rest", (len(line) - 3, len(line))) == expected
