"""Recognition through each way in, reading and decoding included, at a usual size and at ten times that."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2

from gwr_ros.arrays import Pixels
from gwr_ros.evaluation.bench.material import VGA, Material
from gwr_ros.evaluation.bench.timing import Figures, cpu_seconds, exhaust
from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.evaluation.protocols.accuracy import accuracy
from gwr_ros.evaluation.splits import cross_validation
from gwr_ros.evaluation.study import Study
from gwr_ros.outputs.bag_writer import write_bag
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.sources import open_clips
from gwr_ros.storage.model import load_recognizer

SIZES = {"QVGA": (320, 240), "VGA": VGA, "720p": (1280, 720), "1080p": (1920, 1080)}
RATE = 30
SECONDS = 2
CLIPS = 20


def measure(material: Material) -> Figures:
    recognizer = load_recognizer(material.model)
    pipeline = Pipeline(recognizer, learn=False)
    cases = [(name, SECONDS) for name in SIZES] + [("QVGA", 10 * SECONDS)]
    writers: dict[str, Callable[[Material, tuple[int, int], int], Path]] = {
        "MPEG-4 file": write_video,
        "raw bag": _write_bag,
        "JPEG bag": partial(_write_bag, compressed=True),
    }
    figures: Figures = {}
    for kind, write in writers.items():
        for name, seconds in cases[:1] if material.quick else cases:
            path = write(material, SIZES[name], seconds)
            figures[f"{kind}, {name}, {RATE} Hz, {seconds} s: ms a frame"] = _recognize(pipeline, path)
            path.unlink()
    for seconds in (SECONDS, material.amount(10 * SECONDS)):
        assert isinstance(recognizer, ActionRecognizer)
        images = enumerate(_images(material, VGA, seconds))
        spent = sum(cpu_seconds(partial(recognizer.predict_one, image, index / RATE)) for index, image in images)
        figures[f"predict_one, VGA, {RATE} Hz, {seconds} s: ms a frame"] = 1000 * spent / (10 * seconds)
    for count in (material.amount(CLIPS), material.amount(10 * CLIPS)):
        listing = _write_clip_list(material, count)
        figures[f"{count} clips of {SECONDS} s, QVGA: ms a frame"] = _recognize(pipeline, listing)
        figures[f"evaluate, {count} clips, 2 folds: ms a clip"] = (
            1000 * cpu_seconds(partial(_evaluate, listing)) / count
        )
    return figures


def write_video(material: Material, size: tuple[int, int] = VGA, seconds: int = SECONDS) -> Path:
    path = material.fresh_folder() / "video.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE, size)
    for image in _images(material, size, seconds):
        writer.write(image)
    writer.release()
    return path


def _write_bag(material: Material, size: tuple[int, int], seconds: int, compressed: bool = False) -> Path:
    path = material.fresh_folder() / "bag.mcap"
    with write_bag(path) as bag:
        for index, image in enumerate(_images(material, size, seconds)):
            bag.image(image, 1 + index / RATE, "camera", compressed)
    return path


def _write_clip_list(material: Material, count: int) -> Path:
    video = write_video(material, SIZES["QVGA"])
    lines = ["file,label,subject"]
    for index in range(count):
        video.with_name(f"{index}.mp4").write_bytes(video.read_bytes())
        lines.append(f"{index}.mp4,class {index // 2 % 5},{index % 2}")
    listing = video.with_name("clips.csv")
    listing.write_text("\n".join(lines))
    return listing


def _images(material: Material, size: tuple[int, int], seconds: int) -> Iterator[Pixels]:
    for still in islice(cycle(material.stills), 10 * seconds):
        yield from [cv2.resize(still.image, size)] * (RATE // 10)


def _recognize(pipeline: Pipeline, source: Path) -> float:
    counts: list[int] = []
    seconds = cpu_seconds(lambda: counts.extend(exhaust(pipeline.run(clip)) for clip in open_clips([source])))
    return 1000 * seconds / sum(counts)


def _evaluate(listing: Path) -> None:
    clips = open_dataset(listing)
    accuracy(Study(clips, cross_validation(clips)))
