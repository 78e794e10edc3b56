"""SIGKILL a process that does little but save its memory, and check after each kill that no save was lost."""

import itertools
import multiprocessing
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import cv2
import numpy as np

from gwr_ros.frames import make_frame
from gwr_ros.memory.episodic_memory import EpisodicMemory, warm_up
from gwr_ros.threads import limit_threads

FRAMES = 12


def write_for_ever(folder: Path, saved: Any) -> None:
    """Each save adds one labelled clip and, with so small a budget, drops another."""
    with EpisodicMemory(folder, max_moments=60) as memory:
        for clip in itertools.count(saved.value + 1):
            rng = np.random.default_rng(clip)
            wall = cv2.resize(rng.integers(0, 256, (8, 20, 3), np.uint8), (300, 120))
            for index in range(FRAMES):
                memory.observe(make_frame(wall[:, 10 * index :][:, :160], index / 10), str(clip), "wave", taught=True)
            memory.save()
            saved.value = clip


def check(memory: EpisodicMemory, saved: int) -> None:
    episodes = memory.recall(max_episodes=1000)
    assert not saved or int(episodes[0].source) >= saved, "a save was lost"
    assert "damaged" not in memory.summary().notice
    for episode in episodes:
        assert [(action.start, action.end) for action in episode.actions] == [(0, (FRAMES - 1) / 10)]
        assert all(moment.picture for moment in memory.replay(episode.id).moments)


@click.command(help=__doc__)
@click.option("--kills", default=200)
def main(kills: int) -> None:
    limit_threads()
    warm_up()
    context, rng = multiprocessing.get_context("fork"), np.random.default_rng(0)
    saved, in_transaction = context.RawValue("q", 0), 0
    with TemporaryDirectory() as name:
        folder = Path(name)
        for kill in range(kills):
            writer, before = context.Process(target=write_for_ever, args=(folder, saved)), saved.value
            writer.start()
            try:
                # Every other kill may strike while the writer is still opening or repairing the store.
                while kill % 2 and saved.value == before and writer.is_alive():
                    time.sleep(0.002)
                time.sleep(rng.uniform(0, 0.15))
            finally:
                writer.kill()
                writer.join()
            assert writer.exitcode == -9, "the writer could not go on"
            in_transaction += any(folder.glob("*-journal"))
            check(EpisodicMemory(folder, read_only=True), saved.value)
        with EpisodicMemory(folder) as memory:
            check(memory, saved.value)
    print(
        f"{kills} of {kills} kills left a whole memory; {in_transaction} struck in a transaction; {saved.value} saves"
    )


if __name__ == "__main__":
    main()
