import signal
import subprocess
import sys
import time

import pytest
from commands import film, records

from gwr_ros.errors import ModelError
from gwr_ros.storage.model import load_recognizer


def saved_labels(model):
    try:
        return load_recognizer(model).labels
    except ModelError:
        return {}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_learning_with_the_model_saved(tmp_path, number):
    film(tmp_path / "a.avi", "wave")
    (tmp_path / "long.csv").write_text("file,label\n" + "a.avi,wave\n" * 2000)
    model = tmp_path / "model"
    command = [sys.executable, "-m", "gwr_ros", "learn", tmp_path / "long.csv", "--model", model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            deadline = time.monotonic() + 180
            while not saved_labels(model):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
            process.send_signal(number)
            process.send_signal(number)
            report, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    assert "Traceback" not in errors
    assert "Stopped in a.avi" in errors
    assert f"{saved_labels(model)['wave']:.1f} s  wave" in report
    assert records("recall", "--label", "wave", "--model", model)
