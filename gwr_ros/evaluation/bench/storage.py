"""Saving, loading and recall, for the mature model and for a memory ten times as long."""

from functools import partial
from pathlib import Path

from gwr_ros.evaluation.bench.material import Material
from gwr_ros.evaluation.bench.pipeline import feed
from gwr_ros.evaluation.bench.timing import Figures, best_seconds, cpu_seconds
from gwr_ros.evaluation.staging import Staging, staged_frames
from gwr_ros.frames import Doing
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, memory_folder, networks_folder, recognizer_folder

LESSON_FRAMES = 20


def measure(material: Material) -> Figures:
    model = material.copy_of(material.model)
    figures: Figures = {
        "lessons on disk, MB": _megabytes(recognizer_folder(model)),
        "networks on disk, MB": _megabytes(networks_folder(model)),
        "load the recognizer, ms": 1000 * best_seconds(partial(load_recognizer, model)),
    }
    with StoredRecognizer(model) as stored, EpisodicMemory(memory_folder(model)) as memory:
        pipeline = Pipeline(stored.recognizer, memory)
        for numbered in enumerate(material.stills[:LESSON_FRAMES]):
            feed(pipeline, *numbered)
        pipeline.finish()
        figures["save the recognizer after a 2 s lesson, ms"] = 1000 * cpu_seconds(stored.save)
        figures["save the memory after a 2 s lesson, ms"] = 1000 * cpu_seconds(memory.save)
        figures |= _recall(material, memory)
        for seed in range(material.amount(9)):
            for clip in material.dataset:
                for frame in staged_frames(clip, Staging("pan", seed)):
                    doing = Doing(1, (0, 0, frame.grey.shape[1], frame.grey.shape[0]), clip.label, taught=True)
                    memory.observe(frame, f"{clip.name} {seed}", [doing])
            memory.save()
        figures |= _recall(material, memory)
    return figures


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


def _recall(material: Material, memory: EpisodicMemory) -> Figures:
    size = f"{memory.summary().episodes} episodes"
    image, label = next(material.dataset[0].frames()).image, material.dataset[0].label
    return {
        f"recall by image, {size}, ms": 1000 * best_seconds(partial(memory.recall, image)),
        f"recall by label, {size}, ms": 1000 * best_seconds(partial(memory.recall, label=label)),
    }
