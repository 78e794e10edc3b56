"""CPU time of reading each kind of source into frames, without recognition, at a usual size and at ten times that.

python scripts/time_sources.py
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.outputs.bag_writer import write_bag
from gwr_ros.sources import open_clips
from gwr_ros.sources.synthetic import draw_scene
from gwr_ros.threads import limit_threads

RATE = 30
SECONDS = 20
SIZE = (320, 240)
FILM = [draw_scene("walk", "tall", index / RATE, SIZE) for index in range(4 * RATE)]
Maker = Callable[[Path, int], Path]


def images(seconds: int) -> Iterator[Pixels]:
    return (FILM[index % len(FILM)] for index in range(seconds * RATE))


def video(folder: Path, seconds: int, name: str = "a.mp4") -> Path:
    writer = cv2.VideoWriter(str(folder / name), cv2.VideoWriter.fourcc(*"mp4v"), RATE, SIZE)
    for image in images(seconds):
        writer.write(image)
    writer.release()
    return folder / name


def bag(folder: Path, seconds: int, name: str, compressed: bool = False) -> Path:
    with write_bag(folder / name) as writer:
        for index, image in enumerate(images(seconds)):
            writer.image(image, 1 + index / RATE, "camera", compressed)
    return folder / name


def jpegs(folder: Path, seconds: int) -> Path:
    for index, image in enumerate(images(seconds)):
        cv2.imwrite(str(folder / f"{index}.jpg"), image)
    return folder


def clip_list(folder: Path, rows: list[str]) -> Path:
    (folder / "list.csv").write_text("\n".join(["file,label,start,end", *rows]))
    return folder / "list.csv"


def short_files(folder: Path, seconds: int) -> Path:
    return clip_list(folder, [f"{video(folder, 1, f'{index}.mp4').name},walk" for index in range(seconds)])


def short_cuts(folder: Path, seconds: int, make: Maker) -> Path:
    name = make(folder, seconds).name
    return clip_list(folder, [f"{name},walk,{start},{start + 1}" for start in range(seconds)])


def features(folder: Path, seconds: int) -> Path:
    np.savetxt(folder / "a.csv", np.random.default_rng(0).normal(size=(seconds * RATE, 60)), "%.5f", ",")
    return folder / "a.csv"


def milliseconds_a_frame(make: Maker, seconds: int) -> float:
    with TemporaryDirectory() as folder:
        source = make(Path(folder), seconds)
        began = time.process_time()
        clips = open_clips([source], fps=RATE)
        frames = sum(len(clip.vectors()[0]) if clip.has_features else sum(1 for _ in clip.frames()) for clip in clips)
        return 1000 * (time.process_time() - began) / frames


KINDS: dict[str, Maker] = {
    "MPEG-4 file": video,
    "Folder of JPEGs": jpegs,
    "sqlite3 bag, raw": partial(bag, name="bag"),
    "mcap bag, raw": partial(bag, name="a.mcap"),
    "mcap bag, JPEG": partial(bag, name="a.mcap", compressed=True),
    "List of 1 s files": short_files,
    "List of 1 s cuts from one video": partial(short_cuts, make=video),
    "List of 1 s cuts from one sqlite3 bag": partial(short_cuts, make=partial(bag, name="bag")),
    "List of 1 s cuts from one mcap bag": partial(short_cuts, make=partial(bag, name="a.mcap")),
    "Feature CSV, 60 columns, a row": features,
}

if __name__ == "__main__":
    limit_threads()
    print(f"| ms a frame, {SIZE[0]}x{SIZE[1]} at {RATE} Hz | {SECONDS} s | {10 * SECONDS} s |\n|---|---|---|")
    for kind, maker in KINDS.items():
        milliseconds_a_frame(maker, 1)  # Imports are not the subject.
        usual, large = (milliseconds_a_frame(maker, seconds) for seconds in (SECONDS, 10 * SECONDS))
        print(f"| {kind} | {usual:.2f} | {large:.2f} |", flush=True)
