"""What was drawn is let go of, without a full garbage collection in the middle of typing."""

import asyncio
import gc

import pytest
from textual.app import App
from textual.strip import Strip

from fff_tui.ui.dialogs import Dialog, Sheet


@pytest.fixture(autouse=True)
def no_automatic_collection():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def strips_that_show(text):
    return sum(type(each) is Strip and text in each.text for each in gc.get_objects())


def with_sheet(check):
    async def run():
        sheet = Sheet("", "", {"": [(f"label{number}", "text") for number in range(100)]})
        sheet.styles.height = 10
        async with App().run_test() as pilot:
            await pilot.app.push_screen(Dialog(sheet))
            await pilot.pause()
            assert strips_that_show("label1 ")
            await check(pilot, sheet)

    asyncio.run(run())


def test_old_frames_need_no_collection():
    async def check(pilot, sheet):
        for _ in range(2):
            sheet.move(20)
            await pilot.pause()
        assert strips_that_show("label41 ")
        assert not strips_that_show("label1 ")

    with_sheet(check)


def test_a_closed_dialog_is_not_kept():
    async def check(pilot, sheet):
        await pilot.app.pop_screen()

    with_sheet(check)
    gc.collect()
    assert not strips_that_show("label1 ")
