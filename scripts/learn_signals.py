"""Stop `gwr learn` with SIGINT or SIGTERM at random moments, and count the clean exits with the model saved.

python scripts/learn_signals.py [RUNS]
"""

import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.outputs.video_writer import write_video
from gwr_ros.sources.synthetic import draw_scene
from gwr_ros.storage.model import load_recognizer, memory_folder, recognizer_folder

LATEST_SIGNAL = 2.5
"""Seconds after the model is opened: loading, learning and the first autosave all fall within it."""


def stops_cleanly(lessons: Path, model: Path, number: int, delay: float) -> bool:
    command = [sys.executable, "-m", "gwr_ros", "learn", str(lessons), "--model", str(model)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not recognizer_folder(model).exists():
            time.sleep(0.02)
        time.sleep(delay)
        process.send_signal(number)
        report, errors = process.communicate()
    if process.returncode or "Traceback" in errors:
        print(f"exit status {process.returncode}: {errors}", file=sys.stderr)
        return False
    reported = {label: float(seconds) for seconds, label in re.findall(r"([\d.]+) s  (.+)", report)}
    with EpisodicMemory(memory_folder(model), read_only=True) as memory:
        return load_recognizer(model).labels == reported and memory.summary().episodes >= len(reported)


def main(runs: int) -> None:
    chance = random.Random(0)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with write_video(folder / "wave.mp4") as video:
            for index in range(100):
                video.write(draw_scene("wave", "tall", index / 10, (320, 240)), index / 10)
        lessons = folder / "lessons.csv"
        lessons.write_text("file,label\n" + "wave.mp4,wave\n" * 200)
        signals = [signal.SIGINT, signal.SIGTERM]
        clean = sum(
            stops_cleanly(lessons, folder / str(run), signals[run % 2], chance.uniform(0, LATEST_SIGNAL))
            for run in range(runs)
        )
    print(f"{clean} of {runs} exits were clean, with everything learnt saved")
    sys.exit(clean != runs)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
