"""Video files, upright and timed by their own timestamps."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.sources.intake import Shot
from gwr_ros.sources.pictures import BrokenPicture, Picture, check_size
from gwr_ros.vision.frames import MAX_PIXELS

_ROUNDING = 1e-6
_SEEK_MARGIN = 1.0
_LIMITS = {"max_pixels": str(MAX_PIXELS)}
# A playlist in a file must not make FFmpeg reach for the network.
_OPTIONS = {"protocol_whitelist": "file", **_LIMITS}


@dataclass(frozen=True)
class VideoPicture(Picture):
    decoded: av.VideoFrame
    converter: VideoReformatter
    """Shared by a video's pictures: setting one up costs more than using it."""

    def pixels(self) -> Pixels:
        image = self.converter.reformat(self.decoded, format="bgr24").to_ndarray()
        return np.ascontiguousarray(np.rot90(image, round(self.decoded.rotation / 90)))


@dataclass(frozen=True)
class VideoFile:
    path: Path
    duration: float | None

    @classmethod
    def check(cls, path: Path) -> "VideoFile":
        with _opened(path) as (container, stream):
            if stream.duration and stream.time_base:
                return cls(path, float(stream.duration * stream.time_base))
            return cls(path, container.duration / av.time_base if container.duration else None)

    def read(self, start: float, end: float) -> Iterator[Shot]:
        with _opened(self.path) as (container, stream):
            if start > _SEEK_MARGIN and stream.start_time is not None and stream.time_base:
                container.seek(stream.start_time + int((start - _SEEK_MARGIN) / stream.time_base), stream=stream)
            for shot in _shots(container, stream):
                if shot.stamp >= end - _ROUNDING:
                    return
                if shot.stamp >= start - _ROUNDING:
                    yield shot


def _shots(container: InputContainer, stream: av.VideoStream) -> Iterator[Shot]:
    converter = VideoReformatter()
    period = 1 / float(stream.guessed_rate or stream.average_rate or 25)
    origin, tick = stream.start_time or 0, stream.time_base or 0
    stamp = -period
    for packet in container.demux(stream):
        try:
            images = packet.decode()
        except av.FFmpegError as error:
            stamp += period
            yield Shot(stamp, BrokenPicture(f"the video is damaged ({error.strerror})"))
            continue
        for image in images:
            # A bare stream, such as a Raspberry Pi's .h264, has no timestamps.
            stamp = stamp + period if image.pts is None else float((image.pts - origin) * tick)
            yield Shot(stamp, VideoPicture(image, converter))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    try:
        with av.open(f"file:{path}", options=_OPTIONS, metadata_errors="ignore") as container:
            stream = container.streams.best("video")
            # FFmpeg would render a text file as a video of a terminal.
            if not isinstance(stream, av.VideoStream) or not stream.codec_context or container.format.name == "tty":
                raise InputError("it holds no video that can be decoded")
            check_size(stream.codec_context.width, stream.codec_context.height)
            stream.codec_context.thread_count = 1
            stream.codec_context.options = dict(_LIMITS)
            yield container, stream
    except (av.FFmpegError, InputError) as error:
        raise InputError(f"cannot read {path} as a video: {getattr(error, 'strerror', error)}") from None
