"""Video files, as a player shows them, and timed by their own timestamps."""

import logging
import struct
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.frames import MAX_PIXELS, check_size
from gwr_ros.sources.pictures import BrokenPicture, Picture
from gwr_ros.sources.shots import Shot

Decoded = av.VideoFrame | BrokenPicture
_LOG = logging.getLogger(__name__)
_ROUNDING = 1e-6
_USUAL_FPS = 25
_MISSING_SECONDS = 1.0
_SEEK_LEAD = 0.5
DECODER_LIMITS = {"max_pixels": str(MAX_PIXELS)}
# A playlist in a file must not make FFmpeg reach for the network.
_OPTIONS = {"protocol_whitelist": "file", **DECODER_LIMITS}
# PyAV 17, the last for Humble's Python, otherwise refuses a file whose tags are not UTF-8.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}


@dataclass(frozen=True)
class Display:
    """What a player does to the stored pixels, in this order."""

    pixel_aspect: float = 1.0
    transposed: bool = False
    flip: int | None = None
    """A code for `cv2.flip`."""

    @classmethod
    def of(cls, image: av.VideoFrame, pixel_aspect: float) -> "Display":
        matrix = image.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(pixel_aspect)
        # It takes (x, y) to (a x + c y, b x + d y).
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        transposed = abs(b) > abs(a)
        across, down = (c, b) if transposed else (a, d)
        flips = {(True, False): 1, (False, True): 0, (True, True): -1}
        return cls(pixel_aspect, transposed, flips.get((across < 0, down < 0)))


@dataclass(frozen=True)
class VideoPicture(Picture):
    decoded: av.VideoFrame
    converter: VideoReformatter
    """Shared by a video's pictures: setting one up costs more than using it."""
    display: Display = Display()

    def pixels(self) -> Pixels:
        width = max(round(self.decoded.width * self.display.pixel_aspect), 1)
        check_size(width, self.decoded.height)
        image: Pixels = self.converter.reformat(self.decoded, width=width, format="bgr24", threads=1).to_ndarray()
        if self.display.transposed:
            image = cv2.transpose(image)
        return np.ascontiguousarray(image) if self.display.flip is None else cv2.flip(image, self.display.flip)


@dataclass(frozen=True)
class VideoFile:
    path: Path
    duration: float | None

    @classmethod
    def check(cls, path: Path) -> "VideoFile":
        with _opened(path) as video:
            return cls(path, video.duration)

    def images_before(self, start: float) -> int:
        return bisect_left(self._stamps, start - _ROUNDING)

    @cached_property
    def _stamps(self) -> list[float]:
        with _opened(self.path) as video:
            origin = video.origin()
        with _opened(self.path) as video:
            return video.stamps(origin)

    def read(self, start: float, end: float) -> Iterator[Shot]:
        stamp = start
        with _opened(self.path) as video:
            for shot in video.shots(start):
                stamp = shot.stamp
                if stamp >= end - _ROUNDING:
                    return
                if stamp >= start - _ROUNDING:
                    yield shot
        if self.duration and stamp + video.period < min(self.duration, end) - _MISSING_SECONDS:
            _LOG.warning("%s ends after %.1f of its %.1f s: it may be cut short", self.path, stamp, self.duration)


class _OpenVideo:
    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container, self._stream = container, stream
        self._tick = float(stream.time_base or 1)
        self._is_avi = container.format.name == "avi"
        self.period = 1 / float(stream.guessed_rate or stream.average_rate or _USUAL_FPS)

    @property
    def duration(self) -> float | None:
        if self._stream.duration:
            return self._stream.duration * self._tick
        return self._container.duration / av.time_base if self._container.duration else None

    def origin(self) -> float | None:
        return self._peek()[0]

    def stamps(self, origin: float | None) -> list[float]:
        """Those that `shots` gives, without decoding anything."""
        times = [self._time(packet) for packet in self._container.demux(self._stream) if packet.size]
        if origin is None:
            return [index * self.period for index in range(len(times))]
        return sorted(time - origin for time in times if time is not None and time >= origin - _ROUNDING)

    def shots(self, start: float) -> Iterator[Shot]:
        """Every image from some time before `start` on, stamped with the seconds since the video's first."""
        origin, images = self._peek()
        if start > 2 * _SEEK_LEAD and origin is not None:
            images = self._seek(origin, origin + start)
        converter, stamp, display = VideoReformatter(), -self.period, None
        for image in images:
            if isinstance(image, BrokenPicture):
                yield Shot(max(stamp, 0.0), image)
            else:
                display = display or Display.of(image, float(self._stream.sample_aspect_ratio or 1))
                time = self._time(image)
                stamp = stamp + self.period if time is None or origin is None else round(time - origin, 9)
                yield Shot(stamp, VideoPicture(image, converter, display))

    def _time(self, image: "av.VideoFrame | av.Packet[Any]") -> float | None:
        """None in a bare stream, such as a Raspberry Pi's .h264."""
        # AVI stores no presentation times, and FFmpeg's guesses are out of order where frames are reordered.
        ticks = image.dts if self._is_avi else image.pts
        return None if ticks is None else ticks * self._tick

    def _seek(self, origin: float, target: float) -> Iterator[Decoded]:
        """Backs off until it lands before the target: a container without an index lands on the next key frame."""
        lead = _SEEK_LEAD
        while True:
            self._container.seek(int(max(target - lead, min(origin, 0)) / self._tick), stream=self._stream)
            landed, images = self._peek()
            if (landed is not None and landed <= target) or target - lead < min(origin, 0):
                return images
            lead *= 4

    def _peek(self) -> tuple[float | None, Iterator[Decoded]]:
        """The time of the next image, and all images from here on."""
        images, seen = self._decoded(), []
        for image in images:
            seen.append(image)
            if isinstance(image, av.VideoFrame):
                return self._time(image), chain(seen, images)
        return None, iter(seen)

    def _decoded(self) -> Iterator[Decoded]:
        for packet in self._container.demux(self._stream):
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError as error:
                yield BrokenPicture(f"the video is damaged ({error.strerror})")


@contextmanager
def _opened(path: Path) -> Iterator[_OpenVideo]:
    try:
        with av.open(f"file:{path}", options=_OPTIONS, **_LENIENT_TAGS) as container:
            stream = container.streams.best("video")
            # FFmpeg would render a text file as a video of a terminal.
            if not isinstance(stream, av.VideoStream) or not stream.codec_context or container.format.name == "tty":
                raise InputError("it holds no video that can be decoded")
            width, height = stream.codec_context.width, stream.codec_context.height
            if not width * height:
                raise InputError(f"its images are damaged, or above the limit of {MAX_PIXELS} pixels")
            check_size(width, height)
            stream.codec_context.thread_count = 1
            stream.codec_context.options = dict(DECODER_LIMITS)
            yield _OpenVideo(container, stream)
    except (av.FFmpegError, InputError) as error:
        raise InputError(f"cannot read {path} as a video: {getattr(error, 'strerror', error)}") from None
