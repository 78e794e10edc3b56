"""The images in one topic's Image or CompressedImage messages."""

from typing import TYPE_CHECKING, Any

from gwr_ros.sources.shots import Shot

if TYPE_CHECKING:
    from gwr_ros.sources.video_packets import PacketDecoder

_START_CODES = (b"\0\0\1", b"\0\0\0\1")


def is_video_packet(message: Any) -> bool:
    """Whether a message holds H.264 or H.265. A compressedDepth header may begin with the same bytes."""
    if hasattr(message, "encoding") or "compressedDepth" in message.format:
        return False
    return bytes(memoryview(message.data)[:4]).startswith(_START_CODES)


class ImageMessages:
    def __init__(self) -> None:
        self._video: PacketDecoder | None = None

    def shots(self, message: Any, arrival: float) -> list[Shot]:
        """One, except in a video stream. Raises `InputError` for a packet that cannot be decoded."""
        if not is_video_packet(message):
            return [Shot.from_message(message, arrival)]
        if self._video is None:
            from gwr_ros.sources.video_packets import PacketDecoder  # FFmpeg is slow to load, and large.

            self._video = PacketDecoder()
        return self._video.decode(message, arrival)

    def flush(self) -> list[Shot]:
        return [] if self._video is None else self._video.flush()
