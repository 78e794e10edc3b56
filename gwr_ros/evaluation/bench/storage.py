"""Saving, loading and recall, for the mature model and for a memory ten times as long."""

from functools import partial

from gwr_ros.evaluation.bench.material import Material
from gwr_ros.evaluation.bench.pipeline import feed
from gwr_ros.evaluation.bench.timing import Figures, best_seconds, cpu_seconds
from gwr_ros.evaluation.staging import Staging, staged_frames
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, memory_folder, recognizer_folder

LESSON_FRAMES = 20


def measure(material: Material) -> Figures:
    model = material.copy_of(material.model)
    figures: Figures = {
        "recognizer on disk, MB": sum(path.stat().st_size for path in recognizer_folder(model).iterdir()) / 1e6,
        "load the recognizer, ms": 1000 * best_seconds(partial(load_recognizer, model)),
    }
    with StoredRecognizer(model) as stored, EpisodicMemory(memory_folder(model)) as memory:
        pipeline = Pipeline(stored.recognizer, memory)
        for numbered in enumerate(material.stills[:LESSON_FRAMES]):
            feed(pipeline, *numbered)
        figures["save the recognizer after a 2 s lesson, ms"] = 1000 * cpu_seconds(stored.save)
        figures["save the memory after a 2 s lesson, ms"] = 1000 * cpu_seconds(memory.save)
        figures |= _recall(material, memory)
        for seed in range(material.amount(9)):
            for clip in material.dataset:
                for frame in staged_frames(clip, Staging("pan", seed)):
                    memory.observe(frame, f"{clip.name} {seed}", clip.label, taught=True)
            memory.save()
        figures |= _recall(material, memory)
    return figures


def _recall(material: Material, memory: EpisodicMemory) -> Figures:
    size = f"{memory.summary().episodes} episodes"
    image, label = next(material.dataset[0].frames()).image, material.dataset[0].label
    return {
        f"recall by image, {size}, ms": 1000 * best_seconds(partial(memory.recall, image)),
        f"recall by label, {size}, ms": 1000 * best_seconds(partial(memory.recall, label=label)),
    }
