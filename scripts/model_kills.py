"""SIGKILL `gwr learn` or `gwr run` while it learns, every other time within a save, and then open the model."""

import math
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.sources.synthetic import ACTIONS, draw_scene
from gwr_ros.storage.array_store import ArrayStore
from gwr_ros.storage.model import load_recognizer, memory_folder, recognizer_folder
from gwr_ros.threads import limit_threads

SAVE_SECONDS, LIFE_SECONDS = 0.02, 4.0
PATIENCE = 300.0
LESSONS_TIMED = 20


class Victim:
    """A model folder whose writers are killed. `meanwhile` keeps the writer supplied with input."""

    def __init__(self, model: Path, meanwhile: Callable[[], None] = lambda: None) -> None:
        self.model, self._meanwhile = model, meanwhile
        self._seconds = 0.0
        self._kills = self._within_saves = self._opened = 0

    def wait(self, condition: Callable[[], object], seconds: float = math.inf) -> None:
        start = time.monotonic()
        while not condition() and (waited := time.monotonic() - start) < seconds:
            assert waited < PATIENCE, "the writer does not save"
            self._meanwhile()
            time.sleep(0.002)

    def kill(self, writer: "subprocess.Popen[str]") -> None:
        born = time.time()
        try:
            # One kill in four may strike while the writer starts; the others wait for it to begin a save.
            if self._kills % 4:
                store = random.choice([recognizer_folder, recognizer_folder, memory_folder])(self.model)
                self.wait(lambda: writer.poll() is not None or _saving(store, born))
            self.wait(
                lambda: writer.poll() is not None, random.uniform(0, SAVE_SECONDS if self._kills % 2 else LIFE_SECONDS)
            )
        finally:
            writer.kill()
        assert writer.wait() == -9, "the writer ended by itself"
        self._kills += 1
        self._within_saves += any(_saving(store, born) for store in self.model.iterdir())
        self._check()
        self._opened += 1

    def report(self, command: str) -> None:
        print(
            f"gwr {command}: the model opened whole after {self._opened} of {self._kills} kills, {self._within_saves} "
            f"of them within a transaction; {self._seconds:.0f} s of lessons were kept"
        )

    def _check(self) -> None:
        store = ArrayStore(recognizer_folder(self.model), read_only=True)
        store.load()
        assert not store.notice, store.notice
        seconds = sum(load_recognizer(self.model).labels.values())
        assert seconds >= self._seconds, "a save was lost"
        self._seconds = seconds
        with EpisodicMemory(memory_folder(self.model), read_only=True) as memory:
            assert memory.recall()
            assert "damaged" not in memory.summary().notice
        assert not any(self.model.glob("*/*damaged*"))


def _saving(store: Path, since: float) -> bool:
    """Whether there is a journal, other than one that an earlier kill left."""
    try:
        return any(journal.stat().st_mtime > since for journal in store.glob("*-journal"))
    except FileNotFoundError:
        return False


@click.group(help=__doc__)
def main() -> None:
    limit_threads()
    random.seed(0)


@main.command()
@click.argument("dataset", type=click.Path(exists=True))
@click.option("--kills", default=100)
def learn(dataset: str, kills: int) -> None:
    """DATASET is any labelled source."""
    with TemporaryDirectory() as folder:
        victim = Victim(Path(folder))
        command = [sys.executable, "-m", "gwr_ros", "learn", "--model", folder]
        subprocess.run([*command, dataset], check=True, capture_output=True)
        for _ in range(kills):
            victim.kill(subprocess.Popen([*command, *[dataset] * 3], stdout=subprocess.DEVNULL, text=True))
        victim.report("learn")


@main.command()
@click.option("--kills", default=100)
def run(kills: int) -> None:
    """Needs ROS. First times how long a new label takes to reach the disk."""
    sys.path.append(str(Path(__file__).parents[1] / "test"))
    from ros_harness import Ros, ros_arguments, stamped  # type: ignore[import-not-found]
    from sensor_msgs.msg import Image
    from std_msgs.msg import String

    scenes = [draw_scene(action, "average", step / 10, (320, 240)) for action in ACTIONS for step in range(40)]
    with TemporaryDirectory() as home, Ros(home) as ros:
        camera, labels = (ros.node.create_publisher(*topic, 10) for topic in ((Image, "image_raw"), (String, "label")))
        label, shown = "first", 0

        def film() -> None:
            nonlocal shown
            if (number := int(time.time() * 10)) != shown:
                shown = number
                labels.publish(String(data=label))
                camera.publish(stamped(scenes[number % len(scenes)], number / 10))

        victim, writer, delays = Victim(Path(home, "gwr_ros"), film), ros.run(max_age=60), []
        for lesson in range(LESSONS_TIMED):
            victim.wait(lambda: False, random.uniform(0, 2))
            label, start = f"lesson {lesson}", time.monotonic()
            while label not in load_recognizer(victim.model).labels:
                victim.wait(lambda: False, 0.1)
            delays.append(time.monotonic() - start)
        print(f"from a new label's first message to the disk: at most {max(delays):.1f} s in {len(delays)} lessons")
        try:
            for kill in range(kills):
                label = f"lesson {kill % LESSONS_TIMED}"
                victim.kill(writer)
                writer = ros.gwr("run", *ros_arguments(max_age=60))
        except AssertionError:
            print(writer.log)
            raise
        finally:
            victim.report("run")


if __name__ == "__main__":
    main()
