"""Limits are refused within a cap on memory, a real full disk loses nothing, and bad frames poison no model."""

import os
import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from gwr_ros import ActionRecognizer
from gwr_ros.errors import InputError
from gwr_ros.sources.synthetic import draw_scene

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and namespaces")


def run_python(code, folder, wrapper=()):
    command = [*wrapper, sys.executable, "-c", textwrap.dedent(code), folder]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert finished.returncode == 0, finished.stderr


def test_limits_are_refused_by_name_within_100_mb(tmp_path):
    (tmp_path / "a.sqlite3").touch()
    os.truncate(tmp_path / "a.sqlite3", 3 * 2**30)
    code = """
        import resource, sys
        import numpy as np, pytest
        from gwr_ros import ActionRecognizer, GammaGWR, PredictiveHierarchy
        from gwr_ros.errors import GwrError
        from gwr_ros.storage.array_store import ArrayStore

        recognizer, network = ActionRecognizer(), GammaGWR()
        network.learn_many(np.arange(1000)[:, None], [str(number) for number in range(1000)])
        room = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 100 * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (room, room))

        def huge(*shape):
            return np.broadcast_to(np.uint8(1), shape)

        for cause, attempt in [
            ("pixels", lambda: recognizer.learn_one(huge(50_000, 50_000))),
            ("200 characters", lambda: recognizer.learn_one(huge(48, 64), "x" * 10**7)),
            ("1000 labels", lambda: network.learn_one([0], "one more")),
            ("65536 values", lambda: PredictiveHierarchy().learn_one(huge(10**9))),
            ("lower the neuron budget", lambda: PredictiveHierarchy().learn_one(huge(60_000))),
            ("1024 MiB", lambda: ArrayStore(sys.argv[1]).load()),
            ("1024 MiB", lambda: ArrayStore(sys.argv[1] + "/other").save({"weights": huge(2**31)})),
        ]:
            with pytest.raises(GwrError, match=cause):
                attempt()
    """
    run_python(code, tmp_path)


def test_a_disk_that_really_fills_keeps_the_last_save_until_it_has_room(tmp_path):
    mount = 'mount -t tmpfs -o size=3m none "$0" && exec "$@"'
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    if (
        not shutil.which("unshare")
        or subprocess.run([*small_disk, "true"], capture_output=True, check=False).returncode
    ):
        pytest.skip("this user cannot mount a small disk in a namespace of its own")
    code = """
        import pathlib, shutil, sys
        import numpy as np, pytest
        from gwr_ros.errors import ModelError
        from gwr_ros.storage.array_store import ArrayStore

        folder, filler = pathlib.Path(sys.argv[1], "store"), pathlib.Path(sys.argv[1], "filler")
        store = ArrayStore(folder)
        for number, room in enumerate([0, 5000, 100_000, 300_000]):
            store.save({"weights": np.full(50_000, number)})
            filler.write_bytes(bytes(shutil.disk_usage(folder).free - room))
            with pytest.raises(ModelError, match="full"):
                store.save({"weights": np.full(60_000, -1)})
            reader = ArrayStore(folder, read_only=True)
            assert set(reader.load()["weights"]) == {number}
            assert not reader.notice and not store.notice
            filler.unlink()
    """
    run_python(code, tmp_path, small_disk)


def test_nan_black_frozen_and_noise_frames_poison_nothing():
    def show(action, label=None, start=0):
        recognizer.reset_context()
        pictures = [draw_scene(action, "average", step / 10, (160, 120)) for step in range(start, start + 30)]
        return [recognizer.learn_one(picture, label) for picture in pictures][-1]

    recognizer, random = ActionRecognizer(), np.random.default_rng(0)
    for action in ("squat", "jumping jacks"):
        show(action, action)
    with pytest.raises(InputError):
        recognizer.learn_one(np.full((120, 160), np.nan), "squat")
    black, frozen = np.zeros((120, 160, 3), np.uint8), draw_scene("wave", "tall", 0, (160, 120))
    for pictures in ([black] * 100, [frozen] * 100, random.integers(0, 256, (200, 120, 160, 3), np.uint8)):
        recognizer.reset_context()
        for picture in pictures:
            recognizer.learn_one(picture, "squat")
    assert recognizer.labels["squat"] < 4
    assert all(np.isfinite(array).all() for name, array in recognizer.state().items() if "weights" in name)
    assert [show(action, start=7) for action in ("squat", "jumping jacks")] == ["squat", "jumping jacks"]
