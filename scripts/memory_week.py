"""Give the episodic memory a simulated week at 10 fps and 320x240, saved as a node saves it. Linux only.

A day is 8 hours of a still room, 12 of the same room with a passer-by each minute, and 4 of driving through new places.
"""

import gc
import itertools
import resource
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.frames import Frame
from gwr_ros.memory.episodic_memory import EpisodicMemory, warm_up
from gwr_ros.storage.autosave import Autosave
from gwr_ros.threads import limit_threads

HOUR = 36_000
MONDAY = 1.8e9
RNG = np.random.default_rng(0)
Shots = Iterator[tuple[Pixels, str | None]]


def place(width: int) -> Pixels:
    shades = RNG.uniform(40, 200, 3) * RNG.uniform(0.4, 1.3, (10, width // 24, 1))
    blocks = cv2.resize(shades.astype(np.uint8), (width, 240), interpolation=cv2.INTER_NEAREST)
    return cv2.add(blocks, cv2.resize(RNG.integers(0, 30, (60, width // 4, 3), np.uint8), (width, 240)))


ROOM = place(320)
NOISY_ROOM = [cv2.add(ROOM, RNG.integers(0, 10, ROOM.shape, np.uint8)) for _ in range(37)]


def still() -> Shots:
    return ((image, None) for image in itertools.cycle(NOISY_ROOM))


def visited() -> Shots:
    while True:
        coat, label = RNG.uniform(0, 255, 3).tolist(), f"action {RNG.integers(10)}"
        for step in range(50):
            yield cv2.ellipse(NOISY_ROOM[step % 37].copy(), (step * 7, 140), (20, 65), 0, 0, 360, coat, -1), label
        yield from itertools.islice(still(), 550)


def driving() -> Shots:
    while True:
        wide = place(320 + 3 * 600)
        yield from ((wide[:, 3 * step :][:, :320].copy(), None) for step in range(600))


def bytes_written() -> int:
    """What reaches the block device, in whole pages; the file system's own journal is not counted."""
    return int(dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())["write_bytes"])


def time_recalls(memory: EpisodicMemory, now: float) -> None:
    cues: dict[str, Callable[[], object]] = {
        "image": lambda: memory.recall(ROOM),
        "label": lambda: memory.recall(label="action 3"),
        "time": lambda: memory.recall(since=now - 86400, until=now - 3600),
        "image, label and time": lambda: memory.recall(ROOM, "action 3", now - 3 * 86400),
        "image and time": lambda: memory.recall(ROOM, since=now - 86400),
        "replay": lambda: memory.replay(memory.recall(label="action 3", max_episodes=1)[0].id),
    }
    for name, recall in cues.items():
        spent = []
        for _ in range(30):
            start = time.thread_time()
            recall()
            spent.append((time.thread_time() - start) * 1e3)
        print(f"recall by {name}: median {np.median(spent):.1f} ms, worst {max(spent):.1f} ms")


@click.command(help=__doc__)
@click.option("--days", default=7)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the memory in this folder.")
def main(days: int, keep: Path | None) -> None:
    limit_threads()
    warm_up()
    gc.freeze()  # As the nodes do; a full collection would otherwise walk all of numba.
    now = MONDAY
    with TemporaryDirectory() as scratch:
        with EpisodicMemory(keep or scratch) as memory:
            autosave, numbers = Autosave(memory, memory.save, lambda: now), itertools.count()
            print("day part     us/frame  p99.9  worst  MB written/h  key frames  actions  disk MB  peak RSS MB")
            for day, (part, hours) in itertools.product(range(days), ((still, 8), (visited, 12), (driving, 4))):
                spent, written = np.empty(hours * HOUR), bytes_written()
                for index, (image, label) in enumerate(itertools.islice(part(), len(spent))):
                    now = MONDAY + next(numbers) / 10
                    frame = Frame(now, image, image[..., 0], (320, 240))
                    start = time.thread_time()
                    memory.observe(frame, "camera", label)
                    spent[index] = (time.thread_time() - start) * 1e6
                    autosave.poll()
                held, peak = memory.summary(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
                print(
                    f"{day + 1:3} {part.__name__:8} {spent.mean():8.0f} {np.percentile(spent, 99.9):6.0f}"
                    f" {spent.max():6.0f} {(bytes_written() - written) / hours / 1e6:13.1f} {held.moments:11}"
                    f" {held.actions:8} {held.disk_bytes / 1e6:8.0f} {peak / 1e3:12.0f}",
                    flush=True,
                )
            print(held.notice)
            time_recalls(memory, now)
        for role, read_only in (("reader", True), ("writer", False)):
            start = time.process_time()
            EpisodicMemory(keep or scratch, read_only=read_only).close()
            print(f"opening as a {role}: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
