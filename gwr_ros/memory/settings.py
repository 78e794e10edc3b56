"""What a user may choose about the episodic memory."""

from dataclasses import dataclass

from gwr_ros.settings import Settings, setting


@dataclass(frozen=True)
class MemorySettings(Settings):
    memory_preset: str = setting(
        "default",
        "What the memory compares: edges and colours, or the blurred 64x36 picture of the paper",
        choices=("default", "paper"),
        stored=True,
    )
    store_pictures: bool = setting(True, "Keep a small picture of each key frame")
    max_moments: int = setting(20_000, "Budget of key frames", 50, 200_000)
    max_actions: int = setting(50_000, "Budget of remembered actions", 50, 1_000_000)
    max_disk_mb: int = setting(512, "Budget for the memory's folder, in megabytes", 2, 8192)
