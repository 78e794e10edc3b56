"""Write the small model that the tests keep of the current format. A released format's file must never be replaced."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.features import FeatureFrame
from gwr_ros.sources.synthetic import actor_clip
from gwr_ros.storage.database import FORMAT_VERSION
from gwr_ros.storage.model import StoredRecognizer, memory_folder

FIXTURE = Path(__file__).parents[1] / "test" / "storage" / f"models_v{FORMAT_VERSION}"


def teach_images(model: Path) -> None:
    with StoredRecognizer(model) as stored, EpisodicMemory(memory_folder(model)) as memory:
        for action in ("wave", "squat"):
            list(Pipeline(stored.recognizer, memory).run(actor_clip(action, seconds=3, size=(320, 240))))


def teach_features(model: Path) -> None:
    with StoredRecognizer(model, features=True) as stored:
        for label, speed in (("slow", 0.3), ("fast", 0.7)):
            for step in range(50):
                vector = [np.sin(speed * step), np.cos(speed * step)]
                stored.recognizer.step(FeatureFrame(step / 10, vector, restart=step == 0), label)  # type: ignore[arg-type]


def main() -> None:
    with TemporaryDirectory() as folder:
        teach_images(Path(folder, "images"))
        teach_features(Path(folder, "features"))
        # xz stores a store's two equal files in the room of one.
        archive = Path(shutil.make_archive(str(FIXTURE), "xztar", folder, owner="root", group="root"))
    print(f"{archive}: {archive.stat().st_size >> 10} kB")


if __name__ == "__main__":
    main()
