"""Describes the set-up, for `--doctor` and the status screen. It starts no index and downloads nothing."""

import os
import platform
import shlex
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from fff_tui import __version__
from fff_tui.config import locations
from fff_tui.config.loading import SettingsLoader
from fff_tui.config.settings import Settings
from fff_tui.engine.servers import choose_server
from fff_tui.errors import UserError
from fff_tui.model.history import History
from fff_tui.open.editor import Editor
from fff_tui.repo import git
from fff_tui.repo.root import Root
from fff_tui.text import counted
from fff_tui.workspace.workspace import Workspace

SKIPPED_SHOWN = 20


class Finding(NamedTuple):
    topic: str
    text: str
    is_problem: bool = False


def examine(
    root: Root | UserError, settings: Settings, loader: SettingsLoader, workspace: Workspace | None = None
) -> list[Finding]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("textual", "mcp"))
    findings = [
        Finding("fff-tui", f"{__version__} on Python {platform.python_version()}, {libraries}"),
        _attempt("git", git.version),
        Finding("root", str(root), True) if isinstance(root, UserError) else Finding("root", str(root.path)),
        _attempt("server", lambda: _server(settings.server, workspace)),
        *_session(workspace),
        _attempt("editor", lambda: _editor(settings.editor)),
        Finding("config", _file(loader.user_file) if loader.use_files else "not read (--no-config)"),
    ]
    if isinstance(root, Root) and loader.use_files:
        findings.append(Finding("repo config", _file(root.path / locations.REPO_CONFIG_NAME)))
    history = History(locations.history_file(), recording=settings.history)
    history.roots()
    recording = "" if settings.history else "; recording is off"
    child = workspace and workspace.session.child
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


def _server(choice: str, workspace: Workspace | None) -> str:
    server = (workspace and workspace.session.server) or choose_server(choice)
    is_missing = server.is_download and not os.path.exists(server.location)
    return (
        f"{server.label}, because {server.reason}\n{server.location}" + " (the first search downloads it)" * is_missing
    )


def _editor(setting: str) -> str:
    editor = Editor(setting)
    return f"{shlex.join(editor.words)} (from {editor.source})"


def _session(workspace: Workspace | None) -> list[Finding]:
    if workspace is None:
        return [Finding("index", "not started; the first search builds it"), Finding("watcher", "not started")]
    session, status = workspace.session, workspace.session.status
    details = [str(status.state)]
    if session.child:
        details.append(f"process {session.child.process.pid}")
    if workspace.latest:
        details.append(counted(len(workspace.latest.files.paths), "file"))
    if status.watching:
        watcher = "the server pushes changes"
    else:
        watcher = "polling the server and Git" if session.is_connected else "polling Git"
    findings = [Finding("index", ", ".join(details)), Finding("watcher", watcher)]
    return findings + ([Finding("last fault", status.cause, True)] if status.cause else [])


def skipped_files(skipped: dict[str, str]) -> list[Finding]:
    lines = [f"{path}: {reason}" for path, reason in list(skipped.items())[:SKIPPED_SHOWN]]
    if len(skipped) > SKIPPED_SHOWN:
        lines.append(f"and {len(skipped) - SKIPPED_SHOWN:,} more")
    return [Finding("skipped", "\n".join(lines), True)] if lines else []
