"""Ctrl+Z stops the whole job, whatever its threads are doing."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.driving import PATIENCE_SECONDS

STARTS_CHILDREN_AND_STOPS = """
import asyncio, os, pathlib, signal, sys, threading, time
from fff_tui.repo import runner
from fff_tui.runtime.processes import end_service, start_service

def start_git():
    while True:
        runner.discover(pathlib.Path.cwd(), "--git-dir")

def start_services():
    with asyncio.Runner() as loop:
        while True:
            loop.run(end_service(loop.run(start_service(["cat"]))))

threading.Thread(target=globals()[sys.argv[1]], daemon=True).start()
while True:
    time.sleep(0.0003)
    os.killpg(0, signal.SIGTSTP)
"""


@pytest.mark.parametrize("starter", ["start_git", "start_services"])
def test_a_job_stops_even_while_it_starts_a_child(project, starter):
    job = subprocess.Popen([sys.executable, "-c", STARTS_CHILDREN_AND_STOPS, starter], cwd=project, process_group=0)
    try:
        for _ in range(300):
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WNOHANG):
                assert time.monotonic() < deadline, "The shell would never get the terminal back."
                time.sleep(0.001)
            os.killpg(job.pid, signal.SIGCONT)
    finally:
        os.killpg(job.pid, signal.SIGKILL)
        job.wait()
