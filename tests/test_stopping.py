"""Ctrl+Z stops the whole job, whatever its threads are doing."""

import os
import signal
import subprocess
import sys
import time

from tests.support.driving import PATIENCE_SECONDS

STARTS_GIT_AND_STOPS = """
import os, pathlib, signal, threading, time
from fff_tui.repo import runner

def ask():
    while True:
        runner.discover(pathlib.Path.cwd(), "--git-dir")

threading.Thread(target=ask, daemon=True).start()
while True:
    time.sleep(0.0003)
    os.killpg(0, signal.SIGTSTP)
"""


def test_a_job_stops_even_while_a_thread_starts_git(project):
    job = subprocess.Popen([sys.executable, "-c", STARTS_GIT_AND_STOPS], cwd=project, process_group=0)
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
