import itertools
import time

import numpy as np
import pytest

pytest.importorskip("rclpy")

from ros_harness import stamped, wait_for
from sensor_msgs.msg import Image


def examine(ros, stamp_of, *arguments, **environment):
    """The doctor's exit code and output, with a camera running on /cam."""
    camera, count = ros.publisher(Image, "/cam", subscribers=0), itertools.count()
    doctor = ros.gwr("doctor", "--seconds", 3, *arguments, **environment)

    def publish():
        camera.publish(stamped(np.zeros((48, 64), np.uint8), stamp_of(next(count))))

    wait_for(lambda: doctor.poll() is not None, meanwhile=publish)
    assert "Traceback" not in doctor.log
    return doctor.finish(), doctor.log


def test_a_sound_machine_and_camera_pass(ros):
    code, log = examine(ros, lambda _: time.time(), "--camera", "/cam")
    assert code == 0, log
    for text in ("ok   versions", "ok   kernels", "holds no model yet", "rmw_fastrtps_cpp", "/cam: 64x48 mono8 at"):
        assert text in log
    assert not (ros.home / "gwr_ros").exists()


def test_bad_stamps_and_a_damaged_model_are_named(ros, tmp_path):
    (tmp_path / "model/recognizer").mkdir(parents=True)
    (tmp_path / "model/recognizer/a.sqlite3").write_text("not a database")
    code, log = examine(ros, lambda count: 77 + count / 1e6, "--camera", "/cam", "--model", tmp_path / "model")
    assert code == 1
    for text in ("FAIL model", "the stamps stand still", "behind this machine's clock"):
        assert text in log


def test_a_broken_library_and_a_wrong_topic_are_named(ros, tmp_path):
    (tmp_path / "numba.py").write_text("raise SystemError('initialization failed')")
    path = f"{tmp_path}:{ros.environment.get('PYTHONPATH', '')}"
    code, log = examine(ros, lambda _: time.time(), "--camera", "/wrong", PYTHONPATH=path)
    assert code == 1
    assert "numba does not import (initialization failed): run the pip command" in log
    assert "nothing arrives on /wrong or /wrong/compressed; published topics of its type: /cam" in log
