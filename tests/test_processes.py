"""A child is ended and waited for, however its end or start is interrupted."""

import asyncio
import os
import threading

import psutil
import pytest

from fff_tui.match.symbol_names import SymbolQuery
from fff_tui.model.history import History
from fff_tui.repo.root import find_root
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.locations import history_file
from fff_tui.runtime.processes import end_service, start_service
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.project import Project
from fff_tui.syntax import parsers
from fff_tui.syntax.outline import Unparsed
from tests.support.repos import write


def pipes_and_children():
    return {*os.listdir("/dev/fd"), *psutil.Process().children()}


async def cancel_without_end(task):
    while task.cancel():
        await asyncio.sleep(0)


@pytest.mark.parametrize("steps", range(1, 12))
def test_cancelling_at_any_step_leaves_no_pipe_and_no_child(steps):
    async def start_and_end():
        await end_service(await start_service(["cat"]))

    async def scenario():
        before, task = pipes_and_children(), asyncio.create_task(start_and_end())
        for _ in range(steps):
            await asyncio.sleep(0)
        await cancel_without_end(task)
        assert pipes_and_children() <= before

    asyncio.run(scenario())


def test_closing_a_project_waits_for_the_server_and_the_file_check(project, monkeypatch):
    started, start = [], asyncio.create_subprocess_exec

    async def start_and_freeze_the_file_check(*command, **options):
        started.append(process := await start(*command, **options))
        if "fff_tui.engine.file_check" in " ".join(command):
            psutil.Process(process.pid).suspend()
        return process

    async def watch(opened):
        async for _ in opened.engine.changes():
            pass

    async def scenario():
        opened = Project(
            find_root(project, any_dir=False),
            "bundled",
            Tasks(),
            Clock(),
            lambda: None,
            History(history_file(), recording=False),
        )
        opened.tasks.spawn(watch(opened))
        opened.engine.session.start()
        while len(started) < 2:
            await asyncio.sleep(0.002)
        await opened.close()
        assert all(process.returncode is not None and process.stdout.at_eof() for process in started)

    monkeypatch.setattr(asyncio, "create_subprocess_exec", start_and_freeze_the_file_check)
    asyncio.run(scenario())


def test_a_worker_that_ended_itself_is_left_for_asyncio_to_reap(tmp_path, monkeypatch, caplog):
    """As at its time limit, on a machine so busy that asyncio hears of it late."""
    is_ending, waitpid = threading.Event(), os.waitpid

    def late_waitpid(pid, options):
        if threading.current_thread() is not threading.main_thread():
            is_ending.wait()
        return waitpid(pid, options)

    async def end_when_dead(process):
        if process.returncode is None:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        asyncio.get_running_loop().call_soon(is_ending.set)
        await end_service(process)
        assert process.returncode == 1

    async def scenario():
        with pytest.raises(Unparsed):
            await parsers.Parsers(Tasks()).outline(tmp_path / "a.py")

    monkeypatch.setattr(os, "waitpid", late_waitpid)
    monkeypatch.setattr(parsers, "end_service", end_when_dead)
    monkeypatch.setattr(parsers, "COMMAND", ("sh", "-c", "exit 1"))
    asyncio.run(scenario())
    assert not caplog.records


class Stuck:
    """A query at which the worker waits for a FIFO."""

    def __init__(self, fifo):
        self.fifo = fifo

    def score(self, name, container, path):
        self.fifo.read_bytes()


def test_a_worker_that_is_stuck_on_a_file_holds_up_no_other_search(tmp_path, monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    monkeypatch.setattr(parsers, "STUCK_SECONDS", 0.01)
    os.mkfifo(fifo := tmp_path / "fifo")
    write(tmp_path, {"a.py": "a = 1"})

    async def scenario():
        before, shared = pipes_and_children(), parsers.Parsers(Tasks(), seconds=60)
        stuck = asyncio.create_task(shared.definitions([tmp_path / "a.py"], Stuck(fifo)))
        with await asyncio.to_thread(fifo.open, "wb"):
            ((found,),) = await shared.definitions([tmp_path / "a.py"], SymbolQuery("a"))
            assert (found.name, stuck.done()) == ("a", False)
            await shared.close()
        assert pipes_and_children() <= before

    asyncio.run(scenario())
