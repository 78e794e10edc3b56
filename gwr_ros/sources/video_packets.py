"""H.264 and H.265 in CompressedImage messages, where each picture builds on the ones before."""

import re
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from gwr_ros.errors import InputError
from gwr_ros.sources.shots import Shot
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.sources.video import DECODER_LIMITS, VideoPicture

# A stream can be joined at its parameter sets, which come with each key frame and tell the codec.
_OPENINGS = {"hevc": re.compile(b"\0\0\1\x40\1"), "h264": re.compile(b"\0\0\1[\x27\x47\x67]")}
_OPENING_BYTES = 4096
_MAX_DELAY = 32


class PacketDecoder:
    """Must see every message of its topic, also those that 10 fps skips."""

    def __init__(self) -> None:
        self._codec: Any = None
        self._converter = VideoReformatter()
        self._origins: dict[int, tuple[float, str, float]] = {}
        self._count = 0

    def decode(self, message: Any, arrival: float) -> list[Shot]:
        """The pictures that this message completes. With B-frames, they are those of earlier messages."""
        data = bytes(memoryview(message.data))
        name = next((name for name, opening in _OPENINGS.items() if opening.search(data, 0, _OPENING_BYTES)), None)
        if name and (self._codec is None or self._codec.name != name):
            self._codec = av.CodecContext.create(name, "r")
            self._codec.thread_count, self._codec.options = 1, dict(DECODER_LIMITS)
        if self._codec is None:
            raise InputError("this H.264 or H.265 stream cannot be decoded before its next key frame")
        packet = av.Packet(data)
        packet.pts = self._count = self._count + 1
        self._origins[self._count] = to_seconds(message.header.stamp), message.header.frame_id, arrival
        self._origins.pop(self._count - _MAX_DELAY, None)
        return self._shots(packet)

    def flush(self) -> list[Shot]:
        """At the end of a recording: the pictures still held back."""
        return [] if self._codec is None else self._shots(None)

    def _shots(self, packet: Any) -> list[Shot]:
        try:
            images = [image for image in self._codec.decode(packet) if image.pts in self._origins]
        except av.FFmpegError as error:
            raise InputError(f"an {self._codec.long_name.split(' /')[0]} image is damaged ({error.strerror})") from None
        shots = []
        for image in images:
            stamp, frame_id, arrival = self._origins[image.pts]
            shots.append(Shot(stamp, VideoPicture(image, self._converter), frame_id, arrival))
        return shots
