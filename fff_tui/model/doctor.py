"""Describes the set-up, for `--doctor` and the status screen. It starts no index and downloads nothing."""

import os
import platform
import shlex
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from fff_tui import __version__
from fff_tui.config.settings import Settings, SettingsLoader
from fff_tui.engine.servers import choose_server
from fff_tui.errors import UserError
from fff_tui.model.history import History
from fff_tui.open.editor import Editor
from fff_tui.repo import git
from fff_tui.repo.root import Root
from fff_tui.runtime import locations
from fff_tui.sources.listing import Gaps
from fff_tui.sources.project import Project
from fff_tui.text import counted

SKIPPED_SHOWN = 20


class Finding(NamedTuple):
    topic: str
    text: str
    is_problem: bool = False

    @property
    def sentence(self) -> str:
        return f"problem: {self.text}" if self.is_problem else self.text


def examine(
    root: Root | UserError, settings: Settings, loader: SettingsLoader, project: Project | None = None
) -> list[Finding]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("textual", "mcp"))
    findings = [
        Finding("fff-tui", f"{__version__} on Python {platform.python_version()}, {libraries}"),
        _attempt("git", git.version),
        Finding("root", str(root), True) if isinstance(root, UserError) else Finding("root", str(root.path)),
        _attempt("server", lambda: _server(settings.server, project)),
        *_session(project),
        _attempt("editor", lambda: _editor(settings.editor)),
        Finding("config", _file(loader.user_file) if loader.use_files else "not read (--no-config)"),
    ]
    if isinstance(root, Root) and loader.use_files:
        findings.append(Finding("repo config", _file(root.path / locations.REPO_CONFIG_NAME)))
    history = History(locations.history_file(), recording=settings.history)
    history.roots()
    recording = "" if settings.history else "; recording is off"
    child = project and project.engine.session.child
    return [
        *findings,
        Finding("history", history.warning or _file(history.file) + recording, bool(history.warning)),
        Finding("cache", _file(locations.cache_folder())),
        Finding("log", _file(child.log if child else locations.log_folder())),
    ]


def _attempt(topic: str, describe: Callable[[], str]) -> Finding:
    try:
        return Finding(topic, describe())
    except UserError as error:
        return Finding(topic, str(error), True)


def _file(path: Path) -> str:
    return str(path) if os.path.exists(path) else f"{path} (not there)"


def _server(choice: str, project: Project | None) -> str:
    server = (project and project.engine.session.server) or choose_server(choice)
    remark = " (the first search downloads it)" if server.is_download and not os.path.exists(server.location) else ""
    return f"{server.label}, because {server.reason}\n{server.location}{remark}"


def _editor(setting: str) -> str:
    editor = Editor(setting)
    return f"{shlex.join(editor.words)} (from {editor.source})"


def _session(project: Project | None) -> list[Finding]:
    if project is None:
        return [Finding("index", "not started; the first search builds it"), Finding("watcher", "not started")]
    workspace, session, status = project.workspace, project.engine.session, project.engine.status
    details = [str(status.state)]
    if session.child:
        details.append(f"process {session.child.process.pid}")
    if workspace.latest:
        details.append(counted(len(workspace.latest.files.paths), "file"))
    if status.watch_fault:
        watcher = f"polling Git, because the system is {status.watch_fault}"
    elif status.watching:
        watcher = "the server pushes changes"
    else:
        watcher = "polling the server and Git" if session.is_connected else "polling Git"
    findings = [Finding("index", ", ".join(details)), Finding("watcher", watcher)]
    return findings + ([Finding("last fault", status.cause, True)] if status.cause else [])


def skipped_files(gaps: Gaps) -> list[Finding]:
    skipped = {"older commits": gaps.older_commits, **gaps.skipped} if gaps.older_commits else gaps.skipped
    lines = [f"{path}: {reason}" for path, reason in list(skipped.items())[:SKIPPED_SHOWN]]
    if len(skipped) > SKIPPED_SHOWN:
        lines.append(f"and {len(skipped) - SKIPPED_SHOWN:,} more")
    return [Finding("skipped", "\n".join(lines), True)] if lines else []
