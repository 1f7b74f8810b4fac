"""Makes a link to a commit, folder, file or lines on the forge of a remote, from what this clone already knows."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from fff_tui.errors import UserError
from fff_tui.repo import content_filters, differences, git, patches, revisions, runner

MAX_ANCESTORS = 5  # that are tried for each remote; there are several only after a local merge
# A forge shows these as a page, on which a line's anchor leads nowhere.
RENDERED = r"(?i)\.(md|markdown|mdown|mkdn?|mdx|rmd|rst|adoc|asciidoc|org|textile|rdoc|pod|wiki|ipynb|[ct]sv|svg)\Z"

# An `@` after the host could be the end of a password, so such an address is not read at all.
URL = (
    r"(?i)(?P<scheme>https?|ssh|git|git\+ssh|ssh\+git)://(?:[^/]*@)?"
    r"(?P<host>[\w.-]+|\[[\da-f:]+\])(?::(?P<port>\d*))?/(?P<path>[^@?#]+)(?:[?#][^@]*)?"
)
SCP_LIKE = r"(?P<scheme>)(?P<port>)(?:[^/]*@)?(?P<host>[\w.-]{2,}):(?!:|//)(?P<path>[^@?#]+)"
LOCAL_PATH = r"file://|[A-Za-z]:[/\\]|[^:]*(/|$)"
# Hosts for SSH on port 443, and the aliases that people give to a second account, such as `github.com-work`.
PUBLIC_HOST = r"(?:ssh\.|altssh\.|www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)(?:[-_][\w-]+)?"
BITBUCKET_SERVER_SSH_PORT = "7999"


class Permalink(NamedTuple):
    url: str
    caveat: str = ""


class _Forge(NamedTuple):
    """The forms of a forge's links, after the repository's address."""

    commit: str
    folder: str  # empty if it is the same as a file's
    file: str
    as_source: str  # the query that turns rendering off
    line: str
    to_line: str


GITHUB = _Forge("commit/{commit}", "tree/{commit}/{path}", "blob/{commit}/{path}", "?plain=1", "#L", "-L")
GITLAB = _Forge("-/commit/{commit}", "-/tree/{commit}/{path}", "-/blob/{commit}/{path}", "?plain=1", "#L", "-")
GITEA = _Forge("commit/{commit}", "", "src/commit/{commit}/{path}", "?display=source", "#L", "-L")
BITBUCKET = _Forge("commits/{commit}", "", "src/{commit}/{path}", "?fileviewer=file-view-default", "#lines-", ":")
BITBUCKET_SERVER = _Forge("commits/{commit}", "", "browse/{path}?at={commit}", "", "#", "-")
FORGE_HOSTS = {
    r"\bgithub\b|\.ghe\.com$": GITHUB,
    r"\bgitlab|^(salsa\.debian|invent\.kde|framagit)\.org$": GITLAB,
    r"\b(gitea|forgejo)|^codeberg\.org$": GITEA,
    r"^bitbucket\.org$": BITBUCKET,
    r"\bbitbucket\b": BITBUCKET_SERVER,
}


class _Site(NamedTuple):
    address: str  # of the repository's page
    forge: _Forge
    caveat: str = ""


class _Remote(NamedTuple):
    name: str
    site: _Site
    tips: set[str]  # of its remote-tracking refs


class _Target(NamedTuple):
    commit: str
    path: str | None  # None for the commit's own page; a folder's is empty or ends with a slash
    first: int = 0
    last: int = 0
    caveat: str = ""


def permalink(root: Path, path: str, first: int, last: int, revision: str = "") -> Permalink:
    """Links to lines of a file, as it is on disk or at a revision. `first` is 0 for the whole file.

    A path with a trailing slash is a folder. An empty one is the revision's own page, or else the top folder.
    """
    if not os.path.lexists(root / ".git"):
        raise UserError("There is no link, because this is not a Git repository.")
    is_folder = not path or path.endswith("/")
    first, last = sorted((first, last or first)) if first and not is_folder else (0, 0)
    # A folder belongs to the worktree that a file in it would, since it may be a submodule's top.
    probe = f"{path}_".removeprefix("./").lstrip("/") if is_folder else path
    top, inner = revisions.owner_at(root, revision, probe) if revision else git.owner(root, probe)
    inner = inner.removesuffix("_") if is_folder else inner
    remotes = _remotes(top)
    if not (commit := revisions.resolve(top, revision or "HEAD")):
        raise UserError(f"There is no commit {revision}." if revision else "Nothing is committed yet.")

    if revision:
        if not git.object_id(top, f"{commit}:{inner}"):
            raise UserError(f"{path} is not in commit {revisions.short_hash(top, commit)}.")
        target = _Target(commit, inner if path else None, first, last)
        if holder := next((remote for remote in remotes if _pushed_ancestors(top, commit, remote) == [commit]), None):
            return _link(holder.site, target)
    else:
        file = _FileOnDisk(top, inner, commit, first, last)
        for remote, pushed in _pushed_commits(top, commit, remotes):
            if found := file.at(pushed):
                return _link(remote.site, found)
        if not (found := file.at(commit)):
            raise UserError(file.why_not_committed(path))
        target = found
    caveat = f"Commit {revisions.short_hash(top, commit)} is not pushed to {remotes[0].name} yet."
    return _link(remotes[0].site, target._replace(caveat=f"{caveat} {target.caveat}"))


def _link(site: _Site, target: _Target) -> Permalink:
    forge, path = site.forge, target.path or ""
    form = forge.folder if forge.folder and path[-1:] in ("", "/") else forge.file
    form = forge.commit if target.path is None else form
    page = form.format(commit=target.commit, path=quote(os.fsencode(path.rstrip("/")))).rstrip("/")
    if target.first:
        page += f"{forge.as_source if re.search(RENDERED, path) else ''}{forge.line}{target.first}"
        page += f"{forge.to_line}{target.last}" if target.last > target.first else ""
    return Permalink(f"{site.address}/{page}", f"{target.caveat.strip()} {site.caveat}".strip())


class _FileOnDisk:
    """Finds lines of a file on disk, the whole file or a folder in `HEAD` and its ancestors."""

    def __init__(self, top: Path, path: str, head: str, first: int, last: int) -> None:
        self._top, self._path, self._head, self._first, self._last = top, path, head, first, last
        self._is_folder = path[-1:] in ("", "/")
        self._obstacle = "" if self._is_folder else self._why_not_comparable()
        if first and self._obstacle:
            raise UserError(f"There is no link to lines of {path}. {self._obstacle}.")
        self._name_in_head = path
        if not self._is_folder and not git.object_id(top, f"{head}:{path}") and git.index_entry(top, path).files:
            self._name_in_head = git.rename_source(git.GitReader(), top, path, head) or path

    def at(self, commit: str) -> _Target | None:
        for name in self._names(commit):
            if not (blob := git.object_id(self._top, f"{commit}:{name}")):
                continue
            if self._is_folder or self._obstacle:
                return _Target(commit, name)
            changes = self._changes_from(blob)
            if not self._first:
                differs = any(each.body or each.is_binary for each in changes)
                return _Target(commit, name, caveat="The file on disk differs from the linked one." * differs)
            hunks = [hunk for each in changes for hunk in each.hunks()]
            if any(hunk.new and hunk.new.start <= self._last and self._first < hunk.new.stop for hunk in hunks):
                continue
            first, last = (differences.old_lines(hunks, line).start for line in (self._first, self._last))
            has_more = last - first > self._last - self._first
            return _Target(commit, name, first, last, "The link also shows lines that were since deleted." * has_more)
        return None

    def why_not_committed(self, shown: str) -> str:
        if git.object_id(self._top, f"{self._head}:{self._name_in_head}"):
            lines = f"Line {self._first} is" if self._first == self._last else "Some of these lines are"
            return f"{lines} not committed, so there is no link."
        is_tracked = git.index_entry(self._top, self._path).files
        return f"{shown} is {'not committed' if is_tracked else 'untracked'}, so there is no link."

    def _why_not_comparable(self) -> str:
        if not os.path.lexists(self._top / self._path):
            return "It is not on disk"
        return content_filters.why_not_comparable(self._top, self._path)

    def _names(self, commit: str) -> Iterator[str]:
        """Yields the names that the file has had since a commit, newest first."""
        yield self._name_in_head
        if commit != self._head and not self._is_folder:
            options = ("--follow", "--diff-filter=R", "--name-status", "--format=", "-z")
            renames = runner.run(self._top, "log", *options, f"{commit}..{self._head}", "--", self._name_in_head)
            yield from git.split_at_nul(renames.stdout)[1::3]

    def _changes_from(self, blob: str) -> list[patches.FilePatch]:
        # Attributes can call any file binary, and a patch without hunks would pass for no change.
        options = (*patches.FORMAT_OPTIONS, "--unified=0", "--ignore-cr-at-eol", *(["--text"] if self._first else []))
        return patches.parse(runner.run(self._top, "diff", *options, blob, "--", self._path).stdout)


def _pushed_commits(top: Path, head: str, remotes: list[_Remote]) -> Iterator[tuple[_Remote, str]]:
    """Yields the commits to try: `HEAD` if any remote holds it, and else each remote's newest ancestors of it."""
    ancestors = []
    for remote in remotes:
        if (pushed := _pushed_ancestors(top, head, remote)) == [head]:
            yield remote, head
            return
        ancestors += [(remote, commit) for commit in pushed]
    yield from ancestors


def _pushed_ancestors(top: Path, commit: str, remote: _Remote) -> list[str]:
    """Lists the commit alone if the remote holds it, and else the last of its ancestors that do, newest first."""
    if not remote.tips:
        return []
    walk = "\n".join([commit, *(f"^{tip}" for tip in remote.tips)])
    listed = runner.run(top, "rev-list", "--boundary", "--timestamp", "--stdin", stdin=walk.encode()).stdout.decode()
    if not listed:
        return [commit]
    by_time = sorted(re.findall(r"(\d+) -(\w+)", listed), key=lambda each: -int(each[0]))
    edge = [name for _, name in by_time[:MAX_ANCESTORS]]
    last = git.answer(top, "merge-base", "--independent", *edge).split() if len(edge) > 1 else edge
    return [name for name in edge if name in last]


def _remotes(top: Path) -> list[_Remote]:
    """Lists the remotes that have a web page, the likeliest first. No message here may quote an address."""
    settings = git.settings(top, r"^(remote\..*\.url|branch\..*\.remote|url\..*\.insteadof)$")
    urls = {key[len("remote.") : -len(".url")]: url for key, url in reversed(settings) if key.startswith("remote.")}
    if not urls:
        raise UserError("There is no link, because this repository has no remote.")
    rewrites = {start: key[len("url.") : -len(".insteadof")] for key, start in settings if key.startswith("url.")}
    tips: dict[str, set[str]] = {name: set() for name in urls}
    upstream = ""
    refs = git.answer(top, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads", "refs/remotes")
    for mark, tip, ref in re.findall(r"(?m)^(.)(\w+) (.*)", refs):
        if mark == "*":
            upstream = dict(settings).get(f"branch.{ref.removeprefix('refs/heads/')}.remote", "")
        elif owners := [name for name in urls if ref.startswith(f"refs/remotes/{name}/")]:
            tips[max(owners, key=len)].add(tip)

    names = [name for name in dict.fromkeys((upstream, *revisions.MAIN_REMOTES, *sorted(urls))) if name in urls]
    remotes = []
    for name in names:
        # `insteadOf` may spell out a short name, but it may as well lead from a forge to its mirror.
        sites = [site for url in (_rewritten(urls[name], rewrites), urls[name]) if (site := _site(url))]
        if sites:
            remotes.append(_Remote(name, min(sites, key=lambda site: bool(site.caveat)), tips[name]))
    if remotes:
        return remotes
    is_local = re.match(LOCAL_PATH, _rewritten(urls[names[0]], rewrites))
    raise UserError(f"There is no link, because {names[0]} is {'a local path' if is_local else 'not on a web site'}.")


def _rewritten(url: str, rewrites: dict[str, str]) -> str:
    start = max(filter(url.startswith, rewrites), key=len, default="")
    return rewrites.get(start, "") + url.removeprefix(start)


def _site(url: str) -> _Site | None:
    """Finds a repository's page. Only the host, a web port and the path are taken from its URL."""
    if not (found := re.fullmatch(URL, url.strip()) or re.fullmatch(SCP_LIKE, url.strip())):
        return None
    scheme, host, port = found["scheme"].lower(), found["host"].lower(), found["port"]
    path = quote(unquote(found["path"]).strip("/").removesuffix(".git").rstrip("/"), errors="replace")
    is_web = scheme in ("http", "https")
    if public := re.fullmatch(PUBLIC_HOST, host):
        host = public[1]
    origin = f"{scheme}://{host}{f':{port}' if port else ''}" if is_web and not public else f"https://{host}"
    forge = next((forge for pattern, forge in FORGE_HOSTS.items() if re.search(pattern, host)), None)
    caveat = "" if is_web or "." in host else f"{host} may be only an SSH alias of the real host."

    on_server = re.fullmatch(r"(.*/|)scm/([^/]+)/([^/]+)" if is_web else r"()([^/]+)/([^/]+)", path)
    if on_server and (forge is BITBUCKET_SERVER or (not forge and (is_web or port == BITBUCKET_SERVER_SSH_PORT))):
        context, owner, name = on_server.groups()
        owner = f"users/{owner[1:]}" if owner.startswith("~") else f"projects/{owner.upper()}"
        return _Site(f"{origin}/{context}{owner}/repos/{name}", BITBUCKET_SERVER, caveat)
    unknown = "" if forge else f"{host} is not a known forge, so the link has GitHub's form."
    return _Site(f"{origin}/{path}", forge or GITHUB, unknown or caveat)
