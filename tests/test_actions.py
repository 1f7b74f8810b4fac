"""The table of actions, against what carries them out and what documents them."""

import asyncio
from pathlib import Path

import pytest

from fff_tui.config.actions import Action, OwnAction, ReaderAction
from fff_tui.config.settings import Settings, SettingsLoader
from fff_tui.model.history import History
from fff_tui.model.visits import Visits
from fff_tui.ui.app import PickerApp
from fff_tui.ui.keyboard import EDITS
from tests.support.driving import Driver


def test_every_action_has_one_handler(project, tmp_path):
    with Driver(project, "bundled") as driver:
        history = History(tmp_path / "history", recording=False)
        visits = Visits(driver.picker, Settings(), SettingsLoader(), history, driver.tasks, print, print)

        async def handlers():
            return PickerApp(driver.picker, visits, driver.tasks).handlers

        assert sorted([*asyncio.run(handlers()), *EDITS]) == sorted(Action)


@pytest.mark.parametrize("actions", [Action, ReaderAction])
def test_no_key_has_two_actions(actions):
    keys = [key for action in actions for key in action.keys]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize(("actions", "page"), [(Action, "keys"), (ReaderAction, "reading")])
def test_the_manual_lists_every_action_with_its_keys(actions, page):
    rows = (Path(__file__).parents[1] / f"docs/{page}.md").read_text().splitlines()
    keymap = Settings().keymap
    for action in actions:
        (row,) = [row for row in rows if row.endswith(f"| `{action.value}` |")]
        assert row.split(" |")[0].strip("| ").replace("`", "") == ", ".join(keymap.labels(action))


def test_a_users_own_key_beats_a_default_in_both_places(configure):
    configure(
        "[keys]\nhelp = 'ctrl+d'\nmark = 'alt+e'\nquit = ['escape', 'f9']\nfollow = 'f6'\n"
        "[reader_keys]\nuses = ['K', 'gd', 'jk']\n[actions.Mine]\nkey = 'ctrl+u'\ncommand = 'true'"
    )
    keymap = SettingsLoader().load(None).keymap
    assert keymap.action_for("alt+e") is Action.MARK
    expected = {
        "ctrl+d": ReaderAction.HELP, "escape": ReaderAction.CLOSE, "f9": ReaderAction.QUIT, "f6": ReaderAction.FOLLOW,
        "gd": ReaderAction.USES, "K": ReaderAction.USES, "gr": None, "j": None,
        "alt+u": None, "ctrl+u": OwnAction("Mine"),
    }  # fmt: skip
    assert {key: keymap.reader_action_for(key) for key in expected} == expected
