"""The table of actions, against what carries them out and what documents them."""

import asyncio
from pathlib import Path

from fff_tui.config.actions import Action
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


def test_no_key_has_two_actions():
    keys = [key for action in Action for key in action.keys]
    assert len(keys) == len(set(keys))


def test_the_manual_lists_every_action_with_its_keys():
    rows = (Path(__file__).parents[1] / "docs/keys.md").read_text().splitlines()
    keymap = Settings().keymap
    for action in Action:
        (row,) = [row for row in rows if row.endswith(f"| `{action}` |")]
        assert row.split(" |")[0].removeprefix("|").strip() == ", ".join(keymap.labels(action))
