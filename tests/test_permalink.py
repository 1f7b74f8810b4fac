"""Links to a forge. A remote is a bare repository that is pushed to by its path, and never by its URL."""

import re
from urllib.parse import unquote

import pytest

from fff_tui.errors import UserError
from fff_tui.repo.permalink import permalink
from tests.support.repos import commit, git, write

HUB = "https://github.com/o/r"
LINES = [f"line {number}\n" for number in range(1, 21)]
TEXT = "".join(LINES)


def push(root, remote="origin", url=f"{HUB}.git", branch="main"):
    bare = root.parent / f"{root.name}-{remote}.git"
    if not bare.exists():
        git(root, "init", "--quiet", "--bare", bare)
        git(root, "remote", "add", remote, bare)
    git(root, "remote", "set-url", remote, bare)
    git(root, "push", "--quiet", remote, f"HEAD:refs/heads/{branch}")
    git(root, "remote", "set-url", remote, url)
    return head(root)


def head(root):
    return git(root, "rev-parse", "HEAD").strip()


def shown(root, url):
    """Returns the commit and the lines that a link in GitHub's form shows."""
    revision, path, first, last = re.search(r"/blob/(\w{40})/(.*)#L(\d+)(?:-L(\d+))?", url).groups()
    lines = git(root, "show", f"{revision}:{unquote(path)}").splitlines(keepends=True)
    return revision, lines[int(first) - 1 : int(last or first)]


@pytest.fixture
def root(repo):
    root = repo({"src/a.py": TEXT, "README.md": TEXT})
    push(root)
    return root


def test_every_way_to_write_a_remote(root):
    server = "projects/KEY/repos/r/browse/src/a.py?at=@#2-3"
    on_hub = [
        HUB, f"{HUB}.git/", "git@github.com:o/r.git", "github.com:/o/r", "ssh://git@ssh.github.com:443/o/r.git",
        "git://github.com/o/r", "https://jo:SECRET@GitHub.com/o/r", "https://SECRET@www.github.com/o/r?token=SECRET",
        "https://jo@x.org:SE#CR?ET@github.com/o/r", "git@github.com-work:o/r", "git+ssh://git@github.com/o/r", "gh:o/r",
    ]  # fmt: skip
    git(root, "config", "url.https://SECRET@github.com/.insteadOf", "gh:")
    git(root, "config", "url.https://mirror.example/hub/.insteadOf", "https://github.com/")
    for url, link in {
        **dict.fromkeys(on_hub, f"{HUB}/blob/@/src/a.py#L2-L3"),
        "ssh://git@altssh.gitlab.com:443/g/scm/o/r.git": "https://gitlab.com/g/scm/o/r/-/blob/@/src/a.py#L2-3",
        "http://gitlab.x.example:8080/o/r": "http://gitlab.x.example:8080/o/r/-/blob/@/src/a.py#L2-3",
        "ssh://git@gitea.x.example:2222/o/r": "https://gitea.x.example/o/r/src/commit/@/src/a.py#L2-L3",
        "git@codeberg.org:o/r.git": "https://codeberg.org/o/r/src/commit/@/src/a.py#L2-L3",
        "https://jo@bitbucket.org/o/r.git": "https://bitbucket.org/o/r/src/@/src/a.py#lines-2:3",
        "https://jo@git.example/stash/scm/key/r.git": f"https://git.example/stash/{server}",
        "ssh://git@git.example:7999/key/r.git": f"https://git.example/{server}",
        "https://git.example/scm/~jo/r.git": "https://git.example/users/jo/repos/r/browse/src/a.py?at=@#2-3",
    }.items():
        git(root, "config", "remote.origin.url", url)
        assert permalink(root, "src/a.py", 2, 3) == (link.replace("@", head(root)), ""), url


@pytest.mark.parametrize(
    ("host", "pages"),
    [
        ("github.com", "commit/@ tree/@/src tree/@ blob/@/README.md blob/@/README.md?plain=1#L4"),
        ("gitlab.com", "-/commit/@ -/tree/@/src -/tree/@ -/blob/@/README.md -/blob/@/README.md?plain=1#L4"),
        (
            "forgejo.example",
            "commit/@ src/commit/@/src src/commit/@ src/commit/@/README.md src/commit/@/README.md?display=source#L4",
        ),
    ],
)
def test_a_commit_a_folder_a_file_and_a_rendered_files_line(root, host, pages):
    git(root, "config", "remote.origin.url", f"git@{host}:o/r")
    asked = [("", 0, 0, "HEAD"), ("src/", 0, 0), ("", 0, 0), ("README.md", 0, 0), ("README.md", 4, 4)]
    expected = [(f"https://{host}/o/r/{page.replace('@', head(root))}", "") for page in pages.split()]
    assert [permalink(root, *each) for each in asked] == expected


def test_an_unknown_host_gets_githubs_form_and_a_caveat(root):
    git(root, "config", "remote.origin.url", "https://jo:SECRET@git.example/o/r.git")
    url, caveat = permalink(root, "src/a.py", 1, 1)
    assert url == f"https://git.example/o/r/blob/{head(root)}/src/a.py#L1"
    assert caveat == "git.example is not a known forge, so the link has GitHub's form."


def test_a_remote_without_a_page_is_refused_and_never_quoted(root):
    local = ["/srv/SECRET.git", "../SECRET", "file:///SECRET", "C:\\SECRET"]
    odd = ["https://jo:SE/CRET@github.com/o/r", "https://jo:12/SECRET@github.com/o/r", "ext::run SECRET"]
    for url in local + odd:
        git(root, "config", "remote.origin.url", url)
        reason = "a local path" if url in local else "not on a web site"
        with pytest.raises(UserError, match=f"^There is no link, because origin is {reason}.$"):
            permalink(root, "src/a.py", 1, 1)
    git(root, "remote", "remove", "origin")
    with pytest.raises(UserError, match="has no remote"):
        permalink(root, "src/a.py", 1, 1)
    with pytest.raises(UserError, match="not a Git repository"):
        permalink(root / "src", "a.py", 1, 1)


def test_odd_names_are_quoted(repo):
    root = repo({"-a b/é#?%[1]*.py": TEXT})
    pushed = push(root)
    assert (
        permalink(root, "-a b/é#?%[1]*.py", 1, 1).url == f"{HUB}/blob/{pushed}/-a%20b/%C3%A9%23%3F%25%5B1%5D%2A.py#L1"
    )


def test_lines_and_names_are_followed_through_local_commits_and_edits(root):
    pushed = head(root)
    git(root, "mv", "src/a.py", "b.py")
    commit(root)
    write(root, {"b.py": "committed\n" * 50 + TEXT})  # too unlike the pushed file for one diff to see a rename
    commit(root)
    git(root, "mv", "b.py", "c.py")
    write(root, {"c.py": "edited\n" + "committed\n" * 50 + "".join(LINES[2:10] + LINES[11:])})

    url, caveat = permalink(root, "c.py", 54, 52)
    assert (shown(root, url), caveat) == ((pushed, LINES[2:5]), "")
    url, caveat = permalink(root, "c.py", 59, 60)
    assert (shown(root, url), caveat) == ((pushed, LINES[9:12]), "The link also shows lines that were since deleted.")
    url, caveat = permalink(root, "c.py", 51, 51)
    assert shown(root, url) == (head(root), ["committed\n"])
    assert caveat == f"Commit {head(root)[:7]} is not pushed to origin yet."
    assert permalink(root, "c.py", 0, 0) == (
        f"{HUB}/blob/{pushed}/src/a.py",
        "The file on disk differs from the linked one.",
    )
    for last, message in {1: "Line 1 is not committed", 5: "Some of these lines are not committed"}.items():
        with pytest.raises(UserError, match=message):
            permalink(root, "c.py", 1, last)


def test_a_new_file(root):
    write(root, {"new/b.py": "x\n"})
    for path in ("new/b.py", "new/"):
        with pytest.raises(UserError, match=f"{path} is untracked"):
            permalink(root, path, 1, 1)
    git(root, "add", "new")
    with pytest.raises(UserError, match=r"b\.py is not committed"):
        permalink(root, "new/b.py", 0, 0)
    commit(root)
    assert "not pushed" in permalink(root, "new/", 0, 0).caveat


def test_line_ends_attributes_and_hidden_edits_do_not_mislead(repo):
    root = repo({"a.lock": TEXT.rstrip(), ".gitattributes": "*.lock -diff\n"})
    pushed = push(root)
    git(root, "update-index", "--assume-unchanged", "a.lock")
    write(root, {"a.lock": f"new\n{TEXT}more\n".replace("\n", "\r\n")})
    assert permalink(root, "a.lock", 2, 21) == (f"{HUB}/blob/{pushed}/a.lock#L1-L20", "")


def test_a_revisions_lines_are_its_own(root):
    pushed = head(root)
    write(root, {"src/a.py": "new\n" + TEXT})
    commit(root)
    assert permalink(root, "src/a.py", 3, 3, "HEAD~") == (f"{HUB}/blob/{pushed}/src/a.py#L3", "")
    assert "not pushed" in permalink(root, "", 0, 0, "HEAD").caveat
    for path, revision, message in [("gone", "HEAD", "gone is not in commit"), ("", "--all", "no commit --all")]:
        with pytest.raises(UserError, match=message):
            permalink(root, path, 0, 0, revision)


def test_the_remote_is_the_upstream_or_else_one_that_holds_the_commit(root):
    push(root, "fork", "git@github.com:jo/r")
    assert permalink(root, "src/", 0, 0).url.startswith(HUB)
    git(root, "branch", "--set-upstream-to=fork/main")
    assert permalink(root, "src/", 0, 0).url.startswith("https://github.com/jo/r")
    commit(root)
    pushed = push(root, "third", "git@github.com:al/r")
    assert permalink(root, "src/", 0, 0) == (f"https://github.com/al/r/tree/{pushed}/src", "")


def test_either_side_of_a_local_merge_may_hold_the_lines(root):
    sides = {}
    for name in ("one", "two"):
        git(root, "checkout", "--quiet", "-b", name, "main")
        write(root, {name: TEXT})
        commit(root)
        sides[name] = push(root, branch=name)
    git(root, "merge", "--quiet", "--no-edit", "one")
    for name, pushed in sides.items():
        assert permalink(root, name, 1, 1) == (f"{HUB}/blob/{pushed}/{name}#L1", "")


def test_a_submodule_has_its_own_remote(root, repo):
    inner = repo({"b.py": TEXT}, name="inner")
    git(root, "submodule", "add", inner, "sub")
    git(root / "sub", "remote", "set-url", "origin", "git@github.com:o/inner")
    assert permalink(root, "sub/b.py", 2, 2) == (f"https://github.com/o/inner/blob/{head(inner)}/b.py#L2", "")
    assert permalink(root, "sub/", 0, 0).url == f"https://github.com/o/inner/tree/{head(inner)}"
