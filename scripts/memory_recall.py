"""Measure the episodic memory's recall and boundaries on real video. DATA holds scenes/ and weizmann/."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice, permutations, product
from pathlib import Path

import click
import cv2
import numpy as np

from gwr_ros import ActionRecognizer
from gwr_ros.arrays import Pixels
from gwr_ros.frames import Frame, make_frame
from gwr_ros.memory.contact_sheet import draw_sheet, strip_of
from gwr_ros.memory.episodic_memory import EpisodicMemory, warm_up
from gwr_ros.memory.recall import FITS
from gwr_ros.memory.selection import Selection
from gwr_ros.sources import open_clips
from gwr_ros.threads import limit_threads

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
    return memory


def microseconds(images: Sequence[Pixels]) -> float:
    memory, frames = EpisodicMemory(), [make_frame(image, index / 10) for index, image in enumerate(images)]
    start = time.process_time()
    for frame in frames:
        memory.observe(frame, "video")
    return (time.process_time() - start) / len(frames) * 1e6


def recalled_frames(memory: EpisodicMemory, cues: Iterable[Pixels]) -> list[int]:
    return [round(memory.recall(cue, max_episodes=1)[0].at * 10) for cue in cues]


def write_sheet(path: Path | None, name: str, memory: EpisodicMemory, *selections: Selection) -> None:
    if path:
        path.mkdir(parents=True, exist_ok=True)
        found = [(each, memory.recall(None, each.label, each.since, each.until, 3)) for each in selections]
        strips = [strip_of(memory, episode, each, False) for each, episodes in found for episode in episodes]
        draw_sheet(strips).save(path / f"{name}.png")


def places(scenes: Path) -> None:
    ref, query, loop = (images_of(scenes / name) for name in ("corridor/ref", "corridor/query", "rtabmap_loop"))
    truth = cv2.imread(str(scenes / "rtabmap_loop_GT.bmp"), cv2.IMREAD_GRAYSCALE) > 0
    half = len(loop) // 2
    for preset in ("default", "paper"):
        memory = remember(ref, preset)
        for name, alter in ALTERATIONS.items():
            errors = np.subtract(recalled_frames(memory, map(alter, query)), range(len(query)))
            print(f"{preset}: corridor within 5 frames, cue {name}: {np.mean(abs(errors) <= 5):.0%}")
        errors = np.subtract(recalled_frames(remember(query, preset), ref), range(len(ref)))
        print(f"{preset}: corridor with the two walks swapped: {np.mean(abs(errors) <= 5):.0%}")
        found = recalled_frames(remember(loop[:half], preset), loop[half:])
        right = sum(truth[half + index, frame] for index, frame in enumerate(found))
        print(f"{preset}: rtabmap_loop, second round against first: {right} of {len(found)}")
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


def fixed_camera(scenes: Path, sheets: Path | None) -> None:
    """A visit is a run of frames that differ from the empty room; each is labelled ten seconds after its end."""
    images = images_of(scenes / "one-by-one-person-detection.mp4")
    busy = np.array([np.mean(cv2.absdiff(image, images[0]).max(axis=2) > 60) > 0.02 for image in images])
    edges = np.flatnonzero(np.diff(busy, prepend=False, append=False)).reshape(-1, 2)
    visits = {min(end + 100, len(images) - 1): (start / 10, (end - 1) / 10) for start, end in edges if end - start > 10}
    memory, frames = EpisodicMemory(), [make_frame(image, index / 10) for index, image in enumerate(images)]
    for index, frame in enumerate(frames):
        memory.observe(frame, "one-by-one")
        if index in visits:
            memory.annotate("visit", *visits[index])
    micros, summary = microseconds(images), memory.summary()
    print(f"one-by-one: {summary.episodes} episode(s), {summary.moments} key frames, {micros:.0f} us a frame")
    near = sum(abs(memory.recall(label="visit", until=end)[0].at - start) <= 2 for start, end in visits.values())
    print(f"one-by-one: by label, {near} of {len(visits)} visits found within 2 s of their start")
    seconds = range(0, len(images) - 20, 10)
    shown = [memory.replay(1, memory.recall(since=at / 10, until=at / 10 + 2)[0].at, 1).moments[0] for at in seconds]
    alike = [busy[round(moment.stamp * 10)] in busy[at : at + 21] for at, moment in zip(seconds, shown, strict=True)]
    print(f"one-by-one: by time, {sum(alike)} of {len(alike)} pictures rightly show a person or an empty room")
    cues = np.flatnonzero(busy)[::5]
    found = np.array(recalled_frames(memory, (images[index] for index in cues)))
    same = np.mean(edges[:, 0].searchsorted(found, "right") == edges[:, 0].searchsorted(cues, "right"))
    print(f"one-by-one: by image, {same:.0%} find their own visit, {np.mean(abs(found - cues) <= 20):.0%} within 2 s")
    write_sheet(
        sheets, "one-by-one", memory, Selection("visit"), *(Selection(None, at, at + 15) for at in (0, 45, 100))
    )


def unbroken_run(weizmann: Path, sheets: Path | None) -> None:
    """Six subjects teach. The other three's clips are shuffled and run together, with nothing to mark the joins."""
    clips, recognizer, memory = open_clips([weizmann]), ActionRecognizer(), EpisodicMemory()
    teachers = sorted({str(clip.subject) for clip in clips})[:6]
    for clip in clips:
        for frame in clip.frames() if clip.subject in teachers else ():
            recognizer.step(frame, clip.label)
    tested = [clip for clip in clips if clip.subject not in teachers]
    run: list[tuple[Frame, str | None]] = []
    for index in np.random.default_rng(0).permutation(len(tested)):
        run += [(frame, tested[index].label) for frame in tested[index].frames()]
    truth = np.array([label for _, label in run])
    for index, (frame, _) in enumerate(run):
        frame = replace(frame, stamp=index / 10, restart=index == 0)
        result = recognizer.step(frame, learn=False)
        memory.observe(frame, "run", result.label if result else None)
    starts = np.flatnonzero(np.append(True, truth[1:] != truth[:-1]))
    found = 0
    for start, end in zip(starts / 10, np.append(starts[1:], len(run)) / 10, strict=True):
        found += bool(memory.recall(label=truth[round(start * 10)], since=start + 0.2, until=end - 0.2))
    hits = [(label, each.at) for label in set(truth) for each in memory.recall(label=label, max_episodes=100)]
    right = sum(truth[round(at * 10)] == label for label, at in hits)
    print(
        f"Weizmann run: {memory.summary().episodes} episodes; {found} of {len(starts)} actions found by label and time"
    )
    print(f"Weizmann run: {right} of {len(hits)} moments recalled by label lie in a clip of that action")
    write_sheet(sheets, "weizmann", memory, *map(Selection, ("wave2", "bend", "run")), Selection(None, 20, 26))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--sheets", type=click.Path(file_okay=False, path_type=Path), help="Write contact sheets into it.")
def main(data: Path, sheets: Path | None) -> None:
    limit_threads()
    warm_up()
    places(data / "scenes")
    dissolves(data)
    fixed_camera(data / "scenes", sheets)
    unbroken_run(data / "weizmann", sheets)


if __name__ == "__main__":
    main()
