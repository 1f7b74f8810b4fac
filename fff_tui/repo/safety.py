"""The arguments and variables that keep Git from running a program, writing or fetching."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import layout

# The user's own settings. Any other GIT_* variable could redirect Git or name a program.
KEPT_VARIABLES = ("GIT_CONFIG_", "GIT_EXEC_PATH")
VARIABLES = {
    "LC_ALL": "C",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_TRACE2": "0",
    "GIT_TRACE2_EVENT": "0",
    "GIT_TRACE2_PERF": "0",
}
SETTINGS = (
    "core.fsmonitor=",  # not `false`, which Git before 2.36 takes for a program's name
    "core.useBuiltinFSMonitor=false",
    f"core.hooksPath={os.devnull}",
    "diff.autoRefreshIndex=false",
    f"diff.orderFile={os.devnull}",
    "diff.submodule=short",
    "diff.suppressBlankEmpty=false",
    "fetch.prune=never-fetch",  # invalid on purpose: where GIT_NO_LAZY_FETCH is unknown, a fetch dies reading it
    "format.pretty=medium",  # a format can ask for signatures
    "gpg.program=",
    "gpg.ssh.program=",
    "gpg.x509.program=",
    "i18n.logOutputEncoding=UTF-8",
    "log.diffMerges=separate",  # `remerge` runs merge drivers
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "sparse.expectFilesOutsideOfPatterns=true",  # or such a file expands a sparse index, which writes trees
    "status.submoduleSummary=false",
    "submodule.recurse=false",
)
SIGNS_OF_REFUSED_FETCH = (b"never-fetch", b"lazy fetching disabled", b"from promisor remote")
# Some commands of a newer Git say no more than this, in a partial clone as in a damaged one.
SIGNS_OF_MISSING_OBJECT = (
    b"unable to read",
    b"bad file",
    b"could not get object info",
    b"no such path",
    b"Cannot read blob",
)
DRIVER_KEYS = r"^(filter\..*\.(clean|smudge|process|required)|diff\..*\.(textconv|command)|merge\..*\.driver)$"
# These are refused for every command.
UNSAFE_OPTIONS = (
    "--ext-diff", "--filters", "--ignore-submodules", "--open-files-in-pager", "--output", "--recurse-submodules",
    "--remerge-diff", "--show-signature", "--submodule", "--textconv", "--help",
)  # fmt: skip
SAFE_OPTIONS = ("--", "--text", "--filter")  # whole names, though they look like abbreviations of the above
TAKES_TEXT = ("-e", "-S", "-G", "-L", "--grep", "--author")


class CommandRules(NamedTuple):
    options: tuple[str, ...] = ()  # always given
    uses_drivers: bool = False  # may pass a file through a filter or another program that attributes choose
    uses_index: bool = True
    unsafe: str = "(?!)"  # matches further options that are refused


PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")
HISTORY = CommandRules(PLAIN_DIFF, uses_drivers=True, unsafe="--diff-merges=r")
# `--ignore-submodules=dirty` compares a submodule's commit, and runs nothing inside it.
# Git never takes one of its own commands for an alias.
ALLOWED_COMMANDS = {
    "blame": CommandRules(("--no-textconv",), uses_drivers=True),
    "cat-file": CommandRules(),
    "check-attr": CommandRules(),
    "check-ignore": CommandRules(),
    "config": CommandRules(("--null", "--get-regexp"), uses_index=False),  # a second action is an error
    "diff": CommandRules((*PLAIN_DIFF, "--ignore-submodules=dirty"), uses_drivers=True),
    "for-each-ref": CommandRules(uses_index=False),
    "grep": CommandRules(("--no-textconv", "--no-color"), unsafe=r"-[a-zA-Z]*O"),
    "hash-object": CommandRules(uses_drivers=True, unsafe=r"-[a-z]*w"),
    "log": HISTORY,
    "ls-files": CommandRules(unsafe=r"-[a-z]*m|--m"),  # `--modified` runs filters
    "ls-tree": CommandRules(),
    "merge-base": CommandRules(uses_index=False),
    "rev-list": CommandRules(),
    "rev-parse": CommandRules(uses_index=False),
    "show": HISTORY,
    "status": CommandRules(("--ignore-submodules=dirty",), uses_drivers=True, unsafe=r"-[a-z]*v|--v"),
    "version": CommandRules(uses_index=False),
}


def refused_argument(name: str, arguments: Sequence[str]) -> str | None:
    """Returns the first argument that could run a program or write. Patterns, and paths after `--`, cannot."""
    if name not in ALLOWED_COMMANDS:
        return name
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            break
        if argument in TAKES_TEXT and name in ("grep", "log", "rev-list"):
            next(remaining, None)
        elif re.match(ALLOWED_COMMANDS[name].unsafe, argument) or _is_unsafe_option(argument.partition("=")[0]):
            return argument
    return None


def _is_unsafe_option(option: str) -> bool:
    is_long = option.startswith("--") and option not in SAFE_OPTIONS
    return is_long and any(unsafe.startswith(option) for unsafe in UNSAFE_OPTIONS)  # Git accepts abbreviations


def is_refused_fetch(top: Path, stderr: bytes) -> bool:
    """Whether a command failed for want of an object that a partial clone lacks."""
    if any(sign in stderr for sign in SIGNS_OF_MISSING_OBJECT) and layout.is_partial_clone(top):
        return True
    return any(sign in stderr for sign in SIGNS_OF_REFUSED_FETCH)


def global_options(top: Path, driver_keys: Iterable[str], cleanup: ExitStack) -> list[str]:
    options = ["--no-pager", "--no-optional-locks", "--literal-pathspecs"]
    for setting in SETTINGS:
        options += ["-c", setting]
    # If the setting and the index disagree, Git converts the index as it reads it, which stores trees.
    options += ["-c", f"index.sparse={layout.has_sparse_index(top)}"]
    if not os.path.lexists(top / ".GIT"):
        # A repository that came from a disk that ignores case would hide a file that was renamed only in case.
        options += ["-c", "core.ignoreCase=false"]
    sections = []
    for key in driver_keys:
        if "=" in key:  # `-c` would cut the key there
            section, _, rest = key.partition(".")
            driver, _, name = rest.rpartition(".")
            quoted = driver.replace("\\", "\\\\").replace('"', '\\"')
            sections.append(f'[{section} "{quoted}"]\n{name} =\n')
        else:
            options += ["-c", f"{key}="]
    if sections:
        file = _temporary_folder(cleanup) / "config"
        file.write_bytes(os.fsencode("".join(sections)))
        options += ["-c", f"include.path={file}"]
    return options


def environment() -> dict[str, str]:
    # `os.environ.items()` would fail if another thread removed a variable meanwhile.
    names = (name for name in os.environ if not name.startswith("GIT_") or name.startswith(KEPT_VARIABLES))
    inherited = {name: value for name in names if (value := os.environ.get(name)) is not None}
    return inherited | VARIABLES | {"PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))}


def index_variables(top: Path, cleanup: ExitStack) -> dict[str, str]:
    """Returns variables that name the index, and that redirect what Git writes as it reads a split or sparse one."""
    folder, variables = layout.git_folder(top), {"GIT_INDEX_FILE": os.path.abspath(layout.index_file(top))}
    if shared := layout.shared_index_files(top):
        # Git touches the shared half of a split index, so it is given a copy, laid out as a linked worktree.
        copy = _temporary_folder(cleanup)
        (copy / "info").mkdir()
        (copy / "commondir").write_bytes(os.fsencode(layout.common_folder(top)))
        for name in ("HEAD", "config.worktree", "info/sparse-checkout", *(file.name for file in shared)):
            if (folder / name).is_file():
                with suppress(FileNotFoundError):
                    shutil.copy2(folder / name, copy / name)
        if (folder / "reftable").is_dir():
            shutil.copytree(folder / "reftable", copy / "reftable")
        variables["GIT_DIR"] = str(copy)
    if layout.has_sparse_index(top):
        # Some commands expand it, which stores trees.
        objects = _temporary_folder(cleanup)
        (objects / "info").mkdir()
        (objects / "info/alternates").write_bytes(os.fsencode(layout.common_folder(top) / "objects"))
        variables["GIT_OBJECT_DIRECTORY"] = str(objects)
    return variables


def temporary_index_variables(content: bytes | bytearray, cleanup: ExitStack) -> dict[str, str]:
    """Returns variables that make Git read this index, from a file that lasts as long as the command."""
    if not content:
        return {"GIT_INDEX_FILE": ""}  # to Git, a missing index is an empty one
    file = _temporary_folder(cleanup) / "index"
    file.write_bytes(content)
    return {"GIT_INDEX_FILE": str(file)}


def _temporary_folder(cleanup: ExitStack) -> Path:
    from tempfile import TemporaryDirectory  # slow to import, and most repositories never need it

    return Path(cleanup.enter_context(TemporaryDirectory(prefix="fff-tui-", ignore_cleanup_errors=True)))
