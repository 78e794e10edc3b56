"""The pipeline once 50 labels of 30 s each have filled its layers."""

from itertools import cycle, islice
from pathlib import Path

from tqdm import tqdm

from gwr_ros.evaluation.bench.material import Material
from gwr_ros.evaluation.bench.pipeline import LEARNING, RECOGNISING, as_step, quickest
from gwr_ros.evaluation.bench.timing import Figures, cpu_seconds
from gwr_ros.evaluation.protocols.lifetime import CAPACITY_LABELS, CAPACITY_SECONDS
from gwr_ros.evaluation.staging import Staging, staged_frames
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, memory_folder

VIEWS = ("upside_down", "sideways", "moving", "dim", "small")
"""A class under each of these counts as another label, since a dataset has too few."""


def measure(material: Material) -> Figures:
    full = fill(material)
    figures: Figures = {}
    for name in (LEARNING, RECOGNISING):
        mature, at_budget = (float(quickest(material, model, name).mean()) for model in (material.model, full))
        figures[name] = at_budget
        figures[f"{name.partition(',')[0]}, times the mature model's"] = at_budget / mature
    recognizer = load_recognizer(full)
    figures["a full rebuild, s"] = cpu_seconds(recognizer.rebuild)
    figures["labels"] = len(recognizer.labels)
    budgets = recognizer.layer_budgets
    return figures | {f"neurons in {name}, of {budgets[name]}": size for name, size in recognizer.layer_sizes.items()}


def fill(material: Material) -> Path:
    """A copy of the mature model that has been taught the further labels."""
    model = material.copy_of(material.model)
    classes = list(dict.fromkeys(clip.label for clip in material.dataset))
    lessons = islice(cycle((view, label) for view in VIEWS for label in classes), material.amount(CAPACITY_LABELS))
    length = material.amount(round(CAPACITY_SECONDS / FRAME_PERIOD))
    with StoredRecognizer(model) as stored, EpisodicMemory(memory_folder(model)) as memory:
        pipeline = Pipeline(stored.recognizer, memory)
        for number, (view, label) in enumerate(tqdm(list(lessons), "filling", leave=False, disable=None)):
            clips = cycle(clip for clip in material.dataset if clip.label == label)
            frames = (frame for clip in clips for frame in staged_frames(clip, Staging(view, number)))
            for frame in islice(frames, length):
                pipeline.step(as_step(frame, f"label {number}"))
        pipeline.finish()
        stored.recognizer.settle()
    return model
