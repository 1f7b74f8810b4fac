"""What was found or drawn is let go of, without a full garbage collection in the middle of typing."""

import asyncio
import gc

import pytest
from textual.app import App
from textual.strip import Strip

from fff_tui.engine.git_grep import GrepPass
from fff_tui.preview.colours import Highlighter
from fff_tui.repo.disk import Document
from fff_tui.sources.listing import Search
from fff_tui.ui.dialogs import Dialog, Sheet


@pytest.fixture(autouse=True)
def no_automatic_collection():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def strips_that_show(text):
    return sum(type(each) is Strip and text in each.text for each in gc.get_objects())


def living(kind):
    return sum(issubclass(type(each), kind) for each in gc.get_objects())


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


@pytest.mark.parametrize("mode", ["files", "symbols", "text", "commits", "smart", "about"])
def test_searches_that_a_key_cut_short_need_no_collection(drive, repo, mode):
    before = living(Search | GrepPass)
    driver = drive(repo({f"src/profile_{number}.py": "def profile():\n    pass\n" for number in range(300)}))
    for text in ("", "profile", "pass", "def", "pro") * 3:
        driver.first_rows(text, mode)
    driver.search("", "text")
    driver.until(lambda: living(Search | GrepPass) <= before + 2)


def test_a_half_coloured_text_needs_no_collection():
    before = living(Document)
    Highlighter("a.py", Document(b"x = 1\n" * 100)).advance(1, 2)
    assert living(Document) == before


def test_old_borders_need_no_collection():
    async def check(pilot, sheet):
        sheet.styles.padding = 1
        await pilot.pause()
        sheet.notify_style_update()
        for number in range(3):
            sheet.titles = (f"title{number}", "")
            sheet.refresh()
            await pilot.pause()
        assert (bool(strips_that_show("title2")), strips_that_show("title0")) == (True, 0)

    with_sheet(check)
