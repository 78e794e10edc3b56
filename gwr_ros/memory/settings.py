"""What a user may choose about the episodic memory."""

from dataclasses import dataclass
from pathlib import Path

from gwr_ros.privacy import PrivacySettings
from gwr_ros.settings import setting


@dataclass(frozen=True)
class MemorySettings(PrivacySettings):
    memory_preset: str = setting(
        "default",
        "Edges and colours with episodes by place and visit, or the paper's blurred picture and its network's clusters",
        choices=("default", "paper"),
        stored=True,
    )
    max_moments: int = setting(20_000, "Budget of key frames", 50, 200_000)
    max_actions: int = setting(50_000, "Budget of remembered actions", 50, 1_000_000)
    max_disk_mb: int = setting(512, "Budget for the memory's folder, in megabytes", 2, 8192)

    def describe_pictures(self, folder: Path) -> str:
        if not self.store_pictures:
            return "the memory stores no pictures, until `store_pictures` is set to true"
        kept = f"for {self.picture_days:g} days" if self.picture_days else "until they are forgotten or room is needed"
        return f"the memory stores pictures of what the camera sees in {folder}, {kept}"
