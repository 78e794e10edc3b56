"""Trials of the episodic memory that are too long for the tests. docs/memory.md has their results. Linux only."""

import gc
import itertools
import multiprocessing
import resource
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle, islice, permutations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import cv2
import numpy as np
import psutil  # type: ignore[import-untyped]

from gwr_ros import ActionRecognizer
from gwr_ros.arrays import Pixels
from gwr_ros.frames import Doing, Frame, make_frame
from gwr_ros.memory.episodic_memory import EpisodicMemory, warm_up
from gwr_ros.memory.recall import FITS
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources import open_clips
from gwr_ros.storage.autosave import Autosave
from gwr_ros.threads import limit_threads

HOUR, CLIP_FRAMES = 36_000, 12
MONDAY = 1.8e9
RNG = np.random.default_rng(0)
Shots = Iterator[tuple[Pixels, list[Doing]]]
ALTERATIONS: dict[str, Callable[[Pixels], Pixels]] = {
    "as filmed": lambda image: image,
    "half as bright": lambda image: image // 2,
    "1.5 times as bright": lambda image: cv2.convertScaleAbs(image, alpha=1.5),
    "shifted by 5 %": lambda image: np.pad(image, ((6, 0), (8, 0), (0, 0)))[:-6, :-8],
    "at 1280x720": lambda image: cv2.resize(image, (1280, 720)),
    "grey": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
}


def images_of(path: Path) -> list[Pixels]:
    return [frame.image for clip in open_clips([path]) for frame in clip.frames()]


def remember(images: Iterable[Pixels], preset: str = "default") -> EpisodicMemory:
    memory = EpisodicMemory(memory_preset=preset)
    for index, image in enumerate(images):
        memory.observe(make_frame(image, index / 10), "video")
    memory.close()
    return memory


def microseconds(images: Sequence[Pixels]) -> float:
    memory, frames = EpisodicMemory(), [make_frame(image, index / 10) for index, image in enumerate(images)]
    start = time.process_time()
    for frame in frames:
        memory.observe(frame, "video")
    return (time.process_time() - start) / len(frames) * 1e6


def recalled_frames(memory: EpisodicMemory, cues: Iterable[Pixels]) -> list[int]:
    return [round(memory.recall(cue, max_episodes=1)[0].at * 10) for cue in cues]


def places(scenes: Path) -> None:
    ref, query, loop = (images_of(scenes / name) for name in ("corridor/ref", "corridor/query", "rtabmap_loop"))
    truth = np.asarray(cv2.imread(str(scenes / "rtabmap_loop_GT.bmp"), cv2.IMREAD_GRAYSCALE), bool)
    half = len(loop) // 2
    for preset in ("default", "paper"):
        memory = remember(ref, preset)
        for name, alter in ALTERATIONS.items():
            errors = np.subtract(recalled_frames(memory, map(alter, query)), range(len(query)))
            print(f"{preset}: corridor within 5 frames, cue {name}: {np.mean(abs(errors) <= 5):.0%}")
            if name == "as filmed":
                print(f"{preset}: corridor within 15 frames: {np.mean(abs(errors) <= 15):.0%}")
        errors = np.subtract(recalled_frames(remember(query, preset), ref), range(len(ref)))
        print(f"{preset}: corridor with the two walks swapped: {np.mean(abs(errors) <= 5):.0%}")
        found = recalled_frames(remember(loop[:half], preset), loop[half:])
        right = sum(truth[half + index, frame] for index, frame in enumerate(found))
        print(f"{preset}: rtabmap_loop, second round against first: {right} of {len(found)}")
        print(f"{preset}: corridor: {memory.summary().episodes} episode(s), {memory.summary().moments} key frames")
        for name, cues in (("the same corridor", query), ("another building's corridors", loop)):
            fitting = np.mean([memory.recall(cue)[0].score >= FITS for cue in cues])
            print(f"{preset}: cues of {name} that score {FITS} or more: {fitting:.0%}")
    for name, images in (("corridor/ref", ref), ("corridor/query", query), ("rtabmap_loop", loop)):
        print(f"{name}: {remember(images).summary().episodes} episode(s), {microseconds(images):.0f} us a frame")
    for name, first, second in (
        ("within one walk down a corridor", ref, ref),
        ("between two walks down it", ref, query),
        ("between two buildings' corridors", ref, loop),
    ):
        cuts(name, first, second)


def cuts(name: str, first: Sequence[Pixels], second: Sequence[Pixels]) -> None:
    starts = product(range(0, len(first) - 30, 7), range(0, len(second) - 30, 7))
    joins = [[*first[a : a + 30], *second[b : b + 30]] for a, b in starts if abs(a + 30 - b) >= 15]
    found = [[round(episode.start * 10) for episode in remember(images).recall()] for images in joins]
    exact, near = sum(30 in each for each in found), sum(any(abs(at - 30) <= 5 for at in each) for each in found)
    false = sum(at > 0 and abs(at - 30) > 5 for each in found for at in each)
    print(f"hard cuts {name}: of {len(joins)}, {exact} at the frame, {near} within 5 frames; {false} other boundaries")


def dissolves(data: Path) -> None:
    names = ("corridor/ref", "rtabmap_loop", "one-by-one-person-detection.mp4", "../weizmann/daria_bend.avi")
    scenes = [[cv2.resize(image, (320, 240)) for image in images_of(data / "scenes" / name)[:80]] for name in names]
    right = 0
    for first, second in permutations(scenes, 2):
        first, second = (list(islice(cycle(images + images[::-1]), 80)) for images in (first, second))
        fade = [cv2.addWeighted(first[50 + i], 1 - i / 30, second[i], i / 30, 0) for i in range(30)]
        starts = [episode.start for episode in remember(first[:50] + fade + second[30:]).recall()]
        right += len(starts) == 2 and 5 <= starts[0] <= 8.5
    print(f"3 s dissolves between places: {right} of {len(scenes) * (len(scenes) - 1)} give one boundary, during it")


@click.group(help=__doc__)
def main() -> None:
    limit_threads()
    warm_up()


@main.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def recall(data: Path) -> None:
    """Recall by image, and the boundaries of episodes. DATA holds scenes/ and weizmann/."""
    places(data / "scenes")
    dissolves(data)


@main.command()
@click.argument("video")
def visits(video: str) -> None:
    """The visits in a fixed camera's VIDEO, beside the runs of frames that differ from its first."""
    (clip,), memory = open_clips([video]), EpisodicMemory()
    outcomes = Pipeline(ActionRecognizer(), memory, learn=False).run(clip)
    images = [outcome.step.frame.image for outcome in outcomes if outcome.step]
    busy = np.array([np.mean(cv2.absdiff(image, images[0]).max(axis=2) > 60) > 0.02 for image in images])
    runs = np.flatnonzero(np.diff(busy, prepend=False, append=False)).reshape(-1, 2) / 10
    print("differs:", ", ".join(f"{start:.1f}-{end:.1f}" for start, end in runs if end - start > 1))
    episodes = memory.recall(max_episodes=1000)[::-1]
    print("visits: ", ", ".join(f"{each.start:.1f}-{each.end:.1f}" for each in episodes if each.people))
    print(f"{len(episodes)} episodes, {memory.summary().moments} key frames, {microseconds(images):.0f} us a frame")


def place(width: int) -> Pixels:
    shades = RNG.uniform(40, 200, 3) * RNG.uniform(0.4, 1.3, (10, width // 24, 1))
    blocks = cv2.resize(shades.astype(np.uint8), (width, 240), interpolation=cv2.INTER_NEAREST)
    return cv2.add(blocks, cv2.resize(RNG.integers(0, 30, (60, width // 4, 3), np.uint8), (width, 240)))


ROOM = place(320)
NOISY_ROOM = [cv2.add(ROOM, RNG.integers(0, 10, ROOM.shape, np.uint8)) for _ in range(37)]


def still() -> Shots:
    return ((image, []) for image in cycle(NOISY_ROOM))


def visited() -> Shots:
    for track in itertools.count(1):
        coat, label = RNG.uniform(0, 255, 3).tolist(), f"action {RNG.integers(10)}"
        for step in range(50):
            image = cv2.ellipse(NOISY_ROOM[step % 37].copy(), (step * 7, 140), (20, 65), 0, 0, 360, coat, -1)
            yield image, [Doing(track, (step * 7 - 20, 75, 40, 130), label if step > 9 else None, taught=False)]
        yield from islice(still(), 550)


def driving() -> Shots:
    while True:
        wide = place(320 + 3 * 600)
        yield from ((wide[:, 3 * step :][:, :320].copy(), []) for step in range(600))


def time_recalls(memory: EpisodicMemory, now: float) -> None:
    (action,) = memory.occurrences("action 3", max_actions=1).actions
    cues: dict[str, Callable[[], object]] = {
        "recall by image": lambda: memory.recall(ROOM),
        "recall by label": lambda: memory.recall(label="action 3"),
        "recall by time": lambda: memory.recall(since=now - 86400, until=now - 3600),
        "recall by image, label and time": lambda: memory.recall(ROOM, "action 3", now - 3 * 86400),
        "recall by image and time": lambda: memory.recall(ROOM, since=now - 86400),
        "occurrences of a label": lambda: memory.occurrences("action 3"),
        "occurrences of all": memory.occurrences,
        "a day's timeline": lambda: memory.timeline(now - 86400, now),
        "replay of an episode": lambda: memory.replay(action.episode_id),
        "replay of an action": lambda: memory.replay_action(action.id),
        "dry run of forgetting a label": lambda: memory.forget("action 3", dry_run=True),
    }
    print(memory.summary())
    for name, ask in cues.items():
        spent = []
        for _ in range(15):
            start = time.thread_time()
            ask()
            spent.append((time.thread_time() - start) * 1e3)
        print(f"{name}: median {np.median(spent):.1f} ms, worst {max(spent):.1f} ms")


@main.command()
@click.option("--days", default=7)
@click.option("--hours", default=(8.0, 12.0, 4.0), type=(float, float, float), help="Of each part of a day.")
def week(days: int, hours: tuple[float, float, float]) -> None:
    """Drawn days at 10 fps, saved as a node does: a still room, a passer-by each minute, and driving."""
    gc.freeze()  # As the nodes do; a full collection would otherwise walk all of numba.
    now, numbers = MONDAY, itertools.count()
    with TemporaryDirectory() as folder, EpisodicMemory(folder) as memory:
        autosave = Autosave(memory, memory.save_routinely, lambda: now)
        print("day part     us/frame  p99.9  worst  MB written/h  key frames  actions  disk MB  peak RSS MB")
        for day, (part, length) in product(range(days), zip((still, visited, driving), hours, strict=True)):
            spent, written = np.empty(round(length * HOUR)), psutil.Process().io_counters().write_bytes
            for index, (image, doings) in enumerate(islice(part(), len(spent))):
                now = MONDAY + next(numbers) / 10
                frame = Frame(now, image, image[..., 0], (320, 240))
                start = time.thread_time()
                memory.observe(frame, "camera", doings, arrival=now)
                spent[index] = (time.thread_time() - start) * 1e6
                autosave.poll()
            held, peak = memory.summary(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            written = psutil.Process().io_counters().write_bytes - written
            print(
                f"{day + 1:3} {part.__name__:8} {spent.mean():8.0f} {np.percentile(spent, 99.9):6.0f}"
                f" {spent.max():6.0f} {written / length / 1e6:13.1f} {held.moments:11}"
                f" {held.actions:8} {held.disk_bytes / 1e6:8.0f} {peak / 1e3:12.0f}",
                flush=True,
            )
        time_recalls(memory, now)


@main.command()
@click.option("--preset", default="default")
def full(preset: str) -> None:
    """Recall from a memory at its budgets: eight people who change their actions, in ever new places."""
    gc.freeze()
    with TemporaryDirectory() as folder:
        with EpisodicMemory(folder, memory_preset=preset) as memory:
            fill(memory)
            time_recalls(memory, MONDAY + memory.summary().seconds)
            start = time.process_time()
            print(f"forgot {memory.forget('action 3')} in {time.process_time() - start:.2f} s")
        for role, read_only in (("reader", True), ("writer", False)):
            start = time.process_time()
            EpisodicMemory(folder, read_only=read_only).close()
            print(f"opening as a {role}: {time.process_time() - start:.2f} s")


def fill(memory: EpisodicMemory) -> None:
    """Clips of 1.2 s, each of which leaves key frames, footage and eight actions."""
    for clip in itertools.count():
        wall = cv2.resize(RNG.integers(0, 256, (6, 16, 3), np.uint8), (320, 120))
        doings = [Doing(track, (0, 0, 9, 9), f"action {RNG.integers(10)}", False) for track in range(1, 9)]
        for index in range(CLIP_FRAMES):
            stamp = MONDAY + (clip * CLIP_FRAMES + index) / 10
            frame = make_frame(wall[:, 4 * index :][:, :160], stamp, restart=index == 0)
            memory.observe(frame, "camera", doings if index == CLIP_FRAMES - 1 else (), arrival=stamp)
        if clip % 200 == 0:
            memory.save()
            summary = memory.summary()
            if summary.dropped_old and (
                summary.actions > 0.95 * memory.settings.max_actions or summary.dropped_old > 10_000
            ):
                return


def write_for_ever(folder: Path, saved: Any) -> None:
    """Each save adds one labelled clip and, with so small a budget, drops another."""
    with EpisodicMemory(folder, max_moments=60) as memory:
        for clip in itertools.count(saved.value + 1):
            rng = np.random.default_rng(clip)
            wall = cv2.resize(rng.integers(0, 256, (8, 20, 3), np.uint8), (300, 120))
            for index in range(CLIP_FRAMES):
                frame = make_frame(wall[:, 10 * index :][:, :160], index / 10)
                memory.observe(frame, str(clip), [Doing(1, (0, 0, 9, 9), "wave", taught=True)])
            memory.save()
            saved.value = clip
            if clip % 3 == 0:
                memory.forget(source=str(clip - 1))


def check(memory: EpisodicMemory, saved: int) -> None:
    episodes = memory.recall(max_episodes=1000)
    assert not saved or int(episodes[0].source) >= saved, "a save was lost"
    assert "damaged" not in memory.summary().notice
    for episode in episodes:
        (action,) = episode.actions
        assert (action.start, action.end) == (0, (CLIP_FRAMES - 1) / 10)
        assert all(moment.picture for moment in memory.replay(episode.id).moments)
        assert len(memory.replay_action(action.id).moments) == CLIP_FRAMES // 2


@main.command()
@click.option("--kills", "count", default=200)
def kills(count: int) -> None:
    """SIGKILL a process that does little but save and forget, and check after each kill that no save was lost."""
    context, rng = multiprocessing.get_context("fork"), np.random.default_rng(0)
    saved, in_transaction = context.RawValue("q", 0), 0
    with TemporaryDirectory() as name:
        folder = Path(name, "memory")
        for kill in range(count):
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
        f"{count} of {count} kills left a whole memory; {in_transaction} struck in a transaction; {saved.value} saves"
    )


if __name__ == "__main__":
    main()
