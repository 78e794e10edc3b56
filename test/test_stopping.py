"""Closing the terminal."""

import os
import pty
import signal
import subprocess
import sys

import pytest

WORK = """
import sys, time
from pathlib import Path
from gwr_ros.stopping import Stop

stop = Stop()
stop.defer()
print("working", flush=True)
while not stop.requested:
    time.sleep(0.01)
print("saving", flush=True)
Path(sys.argv[1]).touch()
"""


def test_the_work_is_saved_although_nothing_can_be_printed_any_more(tmp_path):
    window, terminal = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", WORK, tmp_path / "saved"], stdout=terminal, stderr=terminal) as child:
        os.close(terminal)
        assert os.read(window, 100).startswith(b"working")
        os.close(window)
        child.send_signal(signal.SIGHUP)
    assert child.returncode == 0
    assert (tmp_path / "saved").exists()


def test_nohup_keeps_the_work_going(tmp_path):
    command = ["nohup", sys.executable, "-c", WORK, tmp_path / "saved"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.3)
        child.terminate()
        assert child.stdout.read() == b"saving\n"
