"""A repository is only read: it runs no program, and nothing is written to it or fetched for it."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager, suppress

import psutil
import pytest

from fff_tui.errors import UserError
from fff_tui.preview.loading import Subject, changed_lines, load_preview
from fff_tui.repo import runner, safety
from fff_tui.repo.lister import Lister
from fff_tui.repo.permalink import permalink
from fff_tui.repo.root import find_root
from fff_tui.repo.runner import GitError
from fff_tui.runtime import processes
from tests.conftest import needs, run
from tests.support.repos import commit, git, git_version, write

READING_COMMANDS = [
    "status --porcelain", "diff HEAD", "diff --no-index /dev/null a.txt", "ls-files --stage",
    "blame a.txt", "blame --contents a.txt a.txt", "blame HEAD -- a.txt", "log -p -m", "log -Sold", "log -L1,1:a.txt",
    "show", "show HEAD:a.txt", "grep -l e", "grep e HEAD", "cat-file blob HEAD:a.txt", "merge-base HEAD HEAD",
    "check-attr --all a.txt", "hash-object a.txt", "log --cc -Sold", "log -c --raw --remove-empty -- a.txt",
    "diff HEAD:a.txt -- a.txt",
]  # fmt: skip


class Canary:
    """A program that notes that it ran."""

    def __init__(self, folder):
        self.path, self._log = folder / "canary", folder / "canary-ran"
        self.path.write_text(f'#!/bin/sh\necho "$0 $*" >>"{self._log}"\n')
        self.path.chmod(0o755)

    def install(self, file):
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.path, file)

    @property
    def runs(self):
        return self._log.read_text() if self._log.exists() else ""

    def check_bait(self, folder, *arguments):
        """The app ran nothing, though plain Git does."""
        assert self.runs == ""
        subprocess.run(["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        assert self.runs


@pytest.fixture
def canary(tmp_path):
    return Canary(tmp_path)


@contextmanager
def unchanged(folder, *, but_object_times=False):
    def listing():
        infos = {path: path.lstat() for path in (folder, *folder.rglob("*"))}
        untimed = set(folder.glob(".git/objects/*/*")) if but_object_times else ()
        return {
            path: info.st_size if path in untimed else (info.st_size, info.st_mtime_ns, info.st_ctime_ns)
            for path, info in infos.items()
        }

    before = listing()
    yield
    assert {path for path, _ in listing().items() ^ before.items()} == set()


def append_config(root, text):
    with open(root / ".git/config", "ab") as file:
        file.write(os.fsencode(text))


def edit(root, path="a.txt"):
    """Keeps the size, so that Git must look at the content."""
    write(root, {path: "new\n"})
    os.utime(root / path, (1e9, 1e9))


def use_everything(root, path="a.txt"):
    """Lists, previews and runs every kind of command. Returns the states."""
    states = Lister(root).read()[0].states
    load_preview(Subject(root, path, ".M", as_diff=True))
    changed_lines(Subject(root, path, "??", as_diff=False))
    for command in READING_COMMANDS:
        runner.run(root, *command.split(), ok_codes=(0, 1))
    return states


@pytest.fixture
def edited(repo):
    root = repo({"a.txt": "old\n", ".gitattributes": "*.txt filter=x diff=x merge=x\n"})
    edit(root)
    return root


@pytest.mark.parametrize(
    ("key", "bait"),
    [
        ("filter.x.clean", "status"),
        ("filter.x.process", "status"),
        ("diff.x.textconv", "show"),
        ("diff.x.command", "diff"),
        ("diff.external", "diff"),
        ("core.fsmonitor", "status"),
    ],
)
def test_no_setting_runs_a_program(edited, canary, key, bait):
    git(edited, "config", key, canary.path)
    for other in ("filter.x.smudge", "core.pager", "pager.log", "merge.x.driver", "core.alternateRefsCommand"):
        git(edited, "config", other, canary.path)
    with unchanged(edited):
        assert use_everything(edited) == {"a.txt": ".~" if key.startswith("filter") else ".M"}
    canary.check_bait(edited, bait)


@pytest.mark.parametrize("name", ["x", "a=b", 'q="\\', "a.b.clean", "UPPER", os.fsdecode(b"caf\xe9"), "it's", ""])
def test_a_filter_of_any_name_in_an_unpacked_tree(repo, canary, name):
    root = repo({"a.txt": "old\n"})
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    settings = f'[filter "{quoted}"]\nclean = {canary.path}\nrequired\n'
    write(root, {".git/info/attributes": os.fsencode(f"* filter={name}\n"), ".git/more": os.fsencode(settings)})
    append_config(root, '[includeIf "onbranch:main"]\npath = more\n')
    edit(root)
    code, _, errors = run(root, "--filter", "git:modified")
    assert (code, "a.txt: Cannot be compared" in errors) == (2, True)
    canary.check_bait(root, "status")


def test_a_filter_that_is_set_while_the_app_runs(edited, canary):
    append_config(edited, "[include]\npath = ../later\n")
    lister = Lister(edited)
    lister.read()
    write(edited, {"later": f'[filter "x"]\nclean = {canary.path}\n'})
    assert lister.read()[0].states == {"a.txt": ".M", "later": "??"}
    canary.check_bait(edited, "status")


@pytest.mark.parametrize("key", ["filter.x.clean", "diff.x.textconv", "diff.x.command"])
def test_a_permalink_runs_and_writes_nothing(edited, canary, key):
    git(edited, "remote", "add", "origin", "https://forge.invalid/o/r")
    git(edited, "update-ref", "refs/remotes/origin/main", "HEAD")
    for old, new in [("a.txt", "b.txt"), ("b.txt", "c.txt")]:  # one rename is committed, and one staged
        git(edited, "commit", "--allow-empty", "--message", "Move")
        git(edited, "mv", old, new)
    write(edited, {"c.txt": "old\n"})
    git(edited, "config", key, canary.path)
    with unchanged(edited):
        assert permalink(edited, "c.txt", 1, 1).url.endswith("/a.txt#L1")
    edit(edited, "c.txt")
    with unchanged(edited), pytest.raises(UserError):
        permalink(edited, "c.txt", 1, 1)
    canary.check_bait(edited, "diff", "HEAD")


def test_hooks_and_aliases(edited, canary):
    canary.install(edited / ".git/hooks/post-index-change")
    os.utime(edited / ".gitattributes", (1e9, 1e9))
    for name in ("status", "blame", "mine"):
        git(edited, "config", f"alias.{name}", f"!{canary.path}")
    use_everything(edited)
    with pytest.raises(GitError, match="mine is refused"):
        runner.run(edited, "mine")
    canary.check_bait(edited, "status")


def test_signatures_are_not_checked(edited, canary, tmp_path):
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
    write(tmp_path, {"signed": git(edited, "cat-file", "commit", "HEAD").replace("\n\n", signature, 1)})
    git(edited, "update-ref", "HEAD", git(edited, "hash-object", "-w", "-t", "commit", tmp_path / "signed").strip())
    append_config(edited, f'[log]\nshowSignature\n[format]\npretty = %G?\n[gpg "openpgp"]\nprogram = {canary.path}\n')
    use_everything(edited)
    with suppress(GitError):
        runner.run(edited, "log", "--format=%G?")
    canary.check_bait(edited, "log")


@pytest.mark.parametrize(
    "command",
    [
        "fetch", "status -v", "update-index --refresh", "grep --textconv e", "grep --textc e", "grep -lO e",
        "grep --recurse-submodules e", "cat-file --filters HEAD:a.txt", "ls-files -zm", "log --output=out",
        "hash-object -w a.txt", "config --add a.b c", "config --edit", "show --remerge-diff", "diff --submodule=diff",
        "log --ext-diff",
    ],
)  # fmt: skip
def test_a_command_that_could_run_or_write_is_refused(edited, command):
    with unchanged(edited), pytest.raises(GitError):
        runner.run(edited, *command.split())


def test_what_the_user_searches_for_is_only_text(repo):
    root = repo({"--output": "--textconv\n"})
    assert runner.run(root, "grep", "-lF", "-e", "--textconv", "--", "--output").stdout == b"--output\n"


@pytest.mark.parametrize("kind", ["nested", "submodule"])
def test_an_inner_repository_runs_nothing(repo, canary, kind):
    root = repo({"a.txt": "old\n"})
    inner = repo({"a.txt": "old\n", ".gitattributes": "* filter=x diff=x\n"}, name="repo/sub")
    if kind == "submodule":
        git(root, "submodule", "add", "./sub", "sub")
        commit(root)
        append_config(root, "[submodule]\nrecurse\n[diff]\nsubmodule = diff\n[status]\nsubmoduleSummary\n")
    append_config(inner, f'[filter "x"]\nclean = {canary.path}\n[diff "x"]\ntextconv = {canary.path}\n')
    edit(inner)
    with unchanged(root):
        assert use_everything(root, "sub/a.txt") == {"sub/a.txt": ".~"}
        assert changed_lines(Subject(root, "sub/a.txt", ".~", as_diff=False)) == {}
        assert "sub/a.txt: Cannot be compared" in run(root, "--filter", "git:modified")[2]
    canary.check_bait(inner, "status")


@pytest.mark.parametrize("start", [".", "a"])
def test_a_committed_folder_that_looks_like_a_repository(repo, canary, tmp_path, launch, start):
    inner = repo({"note.txt": "old\n", ".gitattributes": "note.txt filter=x\n"}, name="origin/a")
    append_config(inner, f'[core]\nbare = false\nworktree = .\n[filter "x"]\nclean = {canary.path}\n')
    for name in ("HEAD", "objects", "refs", "config", "index"):
        (inner / ".git" / name).rename(inner / name)
    shutil.rmtree(inner / ".git")
    origin = repo({"a/note.txt": "needle\r\n"}, name="origin")
    write(origin, {".gitattributes": "a/note.txt text eol=crlf\n"})
    git(origin, "add", ".gitattributes")
    git(origin, "commit", "--message", "Make the note look modified")
    git(tmp_path, "clone", origin, root := tmp_path.resolve() / "clone")
    os.utime(root / "a/note.txt", (1e9, 1e9))

    assert find_root(root / start, any_dir=False).path == root
    with unchanged(root):
        terminal = launch(root / start)
        terminal.see("note.txt", "needle")
        terminal.press("ctrl+g")
        terminal.see("diff · a/note.txt", "1+ needle")
    canary.check_bait(root / "a", "diff", "HEAD", "--")


def test_the_root_is_where_the_git_folder_is(repo, tmp_path):
    root = repo({"a.txt": ""})
    write(tmp_path, {"elsewhere/secret.txt": ""})
    git(root, "config", "core.worktree", tmp_path / "elsewhere")
    assert run(root, "--filter", "txt") == (0, "a.txt\n", "")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
@pytest.mark.skipif(git_version() < (2, 36), reason="this Git may not look at the owner")
def test_git_still_refuses_another_users_repository(edited):
    os.chown(edited, 12345, 12345)
    with pytest.raises(GitError, match=r"safe\.directory"):
        find_root(edited, any_dir=False)


def test_programs_are_not_taken_from_the_repository(edited, canary, monkeypatch):
    canary.install(edited / "git")
    canary.install(edited.parent / "bin/false")  # what `core.fsmonitor=false` means to Git before 2.36
    monkeypatch.setenv("PATH", f".::{edited.parent}/bin", prepend=os.pathsep)
    assert run(edited, "--filter", "a.txt") == (0, "a.txt\n", "")
    canary.check_bait(edited, "status")


def test_a_required_filter_that_is_missing_does_not_empty_the_list(edited):
    append_config(edited, '[filter "x"]\nprocess = no-such-program\nrequired\n')
    assert run(edited, "--filter", "a.txt") == (0, "a.txt\n", "")


@needs("git-lfs")
def test_git_lfs(repo):
    root = repo({})
    git(root, "lfs", "install", "--skip-repo")
    names = ["touched.bin", "edited.bin", "staged.bin", "mode.bin"]
    write(root, dict.fromkeys(names, "old\n") | {".gitattributes": "*.bin filter=lfs diff=lfs -text\n"})
    commit(root)
    write(root, {"staged.bin": "staged\n", "edited.bin": "new\n"})
    git(root, "add", "staged.bin")
    (root / "mode.bin").chmod(0o755)
    for name in names:
        os.utime(root / name, (1e9, 1e9))
    expected, lister = {"edited.bin": ".M", "staged.bin": "M.", "mode.bin": ".M"}, Lister(root)
    with unchanged(root):
        assert lister.read()[0].states == lister.read()[0].states == expected
        assert run(root, "--mode", "text", "--filter", "new")[1] == "edited.bin:1:1:new\n"
        subject = Subject(root, "edited.bin", ".M", as_diff=False)
        assert (load_preview(subject).document.line(1), changed_lines(subject)) == ("new", {})
        assert load_preview(subject._replace(as_diff=True)).note.startswith("Stored in Git LFS")
    edit(root, "touched.bin")
    assert lister.read()[0].states == expected | {"touched.bin": ".M"}


def test_a_partial_clone_fetches_nothing(repo, canary, tmp_path):
    origin = repo({"a.txt": "old\n", ".gitattributes": "* text\n"})  # not even the attributes will be at hand
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", "--no-checkout", origin.as_uri(), root := tmp_path.resolve() / "clone")
    shutil.copy(origin / ".git/index", root / ".git")  # an old Git's `read-tree` would fetch the files
    git(root, "config", "--unset", "remote.origin.partialCloneFilter")  # a fetch would write it again
    append_config(root, f'[remote "origin"]\nuploadpack = {canary.path}\n[protocol "file"]\nallow = always\n')
    edit(root)
    with unchanged(root):
        assert run(root, "--filter", "git:modified") == (0, "a.txt\n", "")
        assert "never fetched" in load_preview(Subject(root, "a.txt", ".M", as_diff=True)).note
        for command in ("show", "log -Sold", "blame a.txt"):
            with pytest.raises(GitError):
                runner.run(root, *command.split())
    canary.check_bait(root, "show")


@pytest.mark.parametrize("kind", ["split", "sparse", "sparse, with a file outside", "sparse, not yet collapsed"])
def test_no_kind_of_index_is_written_for(repo, tmp_path, monkeypatch, kind):
    if "sparse" in kind and git_version() < (2, 35):
        pytest.skip("this Git has no sparse index")
    root = repo({"a.txt": "old\n", "in/b": "", "out/c": ""})
    if kind == "split":
        git(root, "update-index", "--split-index")
    else:
        git(
            root,
            "sparse-checkout",
            "set",
            "--cone",
            "--no-sparse-index" if "not yet" in kind else "--sparse-index",
            "in",
        )
    write(root, {"in/b": "staged\n"})
    git(root, "add", "in/b")
    if "not yet" in kind:
        git(root, "config", "--worktree", "index.sparse", "true")
    if "outside" in kind:
        write(root, {"out/c": "here\n", "out/new": ""})
    edit(root)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    # Whenever Git expands a sparse index, it renews the times of the trees that it already has.
    with unchanged(root, but_object_times=kind.startswith("sparse") and "not yet" not in kind):
        assert use_everything(root).items() >= {"a.txt": ".M", "in/b": "M."}.items()
        assert run(root, "--mode", "text", "--filter", "staged") == (0, "in/b:1:1:staged\n", "")
        assert ("out/c" in Lister(root).read()[0].files.members) == (root / "out/c").exists()
    if "outside" not in kind:
        with unchanged(root):
            assert Lister(root).read()[0].states == {"a.txt": ".M", "in/b": "M."}
            assert changed_lines(Subject(root, "a.txt", ".M", as_diff=False)) == {1: "~"}
            assert runner.run(root, "grep", "-l", "staged").stdout == b"in/b\n"
    assert list(scratch.glob("fff-tui-*")) == []


def test_the_users_tracing_writes_nothing(edited):
    for kind in ("normal", "event", "perf"):
        git(edited, "config", "--global", f"trace2.{kind}Target", edited / "trace")
    with unchanged(edited):
        assert run(edited, "--filter", "a.txt")[0] == 0


def git_children():
    return [child for child in psutil.Process().children() if child.name() == "git"]


@pytest.fixture
def endless(repo, monkeypatch):
    """Starts a command whose output is more than is ever kept unread."""
    monkeypatch.setattr(runner, "MAX_UNREAD_CHUNKS", 1)
    root = repo({"big": "line\n" * 400_000})
    return lambda **options: runner.start(root, "grep", "line", **options)


async def whole(running):
    return b"".join([chunk async for chunk in running.chunks()])


def test_output_is_streamed_and_a_failure_comes_at_its_end(endless, edited):
    assert asyncio.run(whole(endless())) == b"big:line\n" * 400_000
    assert asyncio.run(whole(runner.start(edited, "grep", "absent", ok_codes=(0, 1)))) == b""
    failing = runner.start(edited, "show", "no-such-commit")
    with pytest.raises(GitError, match="no-such-commit"):
        asyncio.run(whole(failing))
    assert b"no-such-commit" in failing.stderr


@pytest.mark.parametrize(("has_screen", "niceness"), [(False, 0), (True, 10)])
def test_a_slow_command_gives_way_only_to_a_screen(endless, monkeypatch, has_screen, niceness):
    monkeypatch.setattr(processes, "_has_screen", threading.Event())
    if has_screen:
        processes.note_screen()
    running = endless(low_priority=True)
    (child,) = git_children()
    assert child.nice() == min(19, psutil.Process().nice() + niceness)
    running.cancel()
    child.wait(30)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this policy")
def test_a_slow_command_is_a_batch_job_unless_the_user_chose_another_policy(endless):
    def policy_of_child(own_policy):
        os.sched_setscheduler(0, own_policy, os.sched_param(0))
        running = endless(low_priority=True)
        (child,) = git_children()
        policy = os.sched_getscheduler(child.pid)
        running.cancel()
        child.wait(30)
        return policy

    with ThreadPoolExecutor(1) as pool:  # a policy belongs to one thread, and there is no way back from the idle one
        assert list(pool.map(policy_of_child, [os.SCHED_OTHER, os.SCHED_IDLE])) == [os.SCHED_BATCH, os.SCHED_IDLE]


@pytest.mark.parametrize("how", ["abandoned", "cancelled"])
def test_a_command_that_is_not_wanted_is_killed(endless, how):
    running = endless()
    (child,) = git_children()

    async def take_one():
        async with aclosing(running.chunks()) as chunks:
            await anext(chunks)

    if how == "abandoned":
        asyncio.run(take_one())
    else:
        running.cancel()
        with pytest.raises(GitError, match="stopped"):
            asyncio.run(whole(running))
    child.wait(30)


def test_ending_kills_every_command_and_refuses_more(endless, monkeypatch):
    monkeypatch.setattr(runner, "_ended", threading.Event())
    running = endless()
    runner.end_all()
    assert git_children() == []
    with pytest.raises(GitError):
        asyncio.run(whole(running))
    with pytest.raises(GitError, match="ending"):
        endless()


def test_ending_removes_the_files_of_a_command_that_was_about_to_start(edited, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    has_files = threading.Event()

    def wait_for_the_end(*_):
        has_files.set()
        runner._ended.wait(30)
        return []

    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(runner, "_ended", threading.Event())
    monkeypatch.setattr(safety, "global_options", wait_for_the_end)
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(runner.run, edited, "ls-files", index=b"a copy")
        assert has_files.wait(30)
        assert os.listdir(temporary)
        runner.end_all()
        assert not os.listdir(temporary)
    assert "ending" in str(listing.exception())
