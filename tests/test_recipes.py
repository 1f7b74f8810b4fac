"""Runs the code blocks of docs/recipes.md in the programs that they are for."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.conftest import APP, needs

PAGE = Path(__file__).parents[1] / "docs/recipes.md"
FIRST_RECIPE = Path(__file__).with_name("first_recipe.vim")  # people still have it in their settings
PATH = f"{os.path.dirname(APP)}:{os.environ['PATH']}"


@pytest.fixture
def recipe(tmp_path):
    def save(language):
        (block,) = re.findall(f"```{language}\n(.*?)```", PAGE.read_text(), re.DOTALL)
        (file := tmp_path / f"recipe.{language}").write_text(block)
        return file

    return save


@pytest.fixture
def tmux(launch, recipe, cleanup):
    def start(folder, **environment):
        # A socket's path must be short.
        client = ["tmux", "-S", os.path.join(cleanup.enter_context(tempfile.TemporaryDirectory()), "socket")]
        command = [*client, "-u", "-f", recipe("tmux"), "new-session", "-c", folder, "echo ready; exec cat"]
        terminal = launch("/", command=command, env={"PATH": PATH, "SHELL": "/bin/sh", **environment})
        cleanup.callback(subprocess.run, [*client, "kill-server"], capture_output=True)
        terminal.see("ready")
        terminal.press("ctrl+b", "ctrl+f")
        return terminal

    return start


@needs("tmux")
def test_the_tmux_popup_opens_a_pick_and_closes(tmux, project, recorder):
    editor, arguments = recorder()
    terminal = tmux(project, EDITOR=editor)
    terminal.see("1 of 5", "F1 help")
    terminal.press("ctrl+c")
    terminal.lose("┌")  # the popup's border
    terminal.press("ctrl+b", "ctrl+f")
    terminal.see("1 of 5")
    terminal.send("app.js\r")
    terminal.until(lambda: arguments() == [f"{project}/web/app.js"])


@needs("tmux")
def test_the_tmux_popup_keeps_an_error_in_view(tmux, home):
    terminal = tmux(home)
    terminal.see("--any-dir")
    terminal.press("enter")
    terminal.lose("--any-dir")


@needs("vim", "nvim")
@pytest.mark.parametrize(("name", "language"), [("vim", "vim"), ("nvim", "lua"), ("nvim", None)])
def test_picks_open_in_the_surrounding_editor(launch, repo, recipe, name, language):
    settings = recipe(language) if language else FIRST_RECIPE
    root = repo({"a b%": "one\né needle\n\nneedle\n", "other": "\n" * 5 + "first window\n"})
    vim = launch(
        root, command=[name, "-nN", "-i", "NONE", "-u", settings, "other"], env={"PATH": PATH, "EDITOR": "false"}
    )
    where = ":echo 'at' expand('%:t') line('.') col('.') 'tabs' tabpagenr('$')\r"
    vim.see("first window")
    vim.send(":Fff\r")
    vim.see("1 of 2")
    vim.press("ctrl+c")
    vim.until(lambda: "first window" in vim.text and "F1 help" not in vim.text)
    vim.send(where)
    vim.see("at other 1 1 tabs 1")

    vim.send(":Fff --mode text needle typo\r")
    vim.see("❯ needle typo")
    vim.press("ctrl+w", "backspace")
    vim.see("1 of 2")
    vim.press("tab", "tab", "enter")
    vim.until(lambda: "Quickfix List" in vim.text and "fff-tui" not in vim.lines[0] + vim.lines[1], "the tab to close")
    vim.send(where)
    vim.see("at a b% 2 4 tabs 1")
    vim.send(":silent cnext\r" + where)
    vim.see("at a b% 4 1 tabs 1")

    vim.send(":Fff --nonesuch\r")
    vim.see("unrecognized arguments")
