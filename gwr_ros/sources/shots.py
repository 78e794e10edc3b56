"""One image of a source, not yet decoded."""

from dataclasses import dataclass
from typing import Any

from gwr_ros.sources.images import message_picture
from gwr_ros.sources.pictures import Picture
from gwr_ros.sources.stamps import to_seconds


@dataclass(frozen=True)
class Shot:
    stamp: float
    picture: Picture
    frame_id: str = ""
    arrival: float | None = None
    """When it was received or recorded, if its stamp comes from a header and may be missing."""

    @classmethod
    def from_message(cls, message: Any, arrival: float) -> "Shot":
        """An Image, or a CompressedImage that stands alone."""
        return cls(to_seconds(message.header.stamp), message_picture(message), message.header.frame_id, arrival)
