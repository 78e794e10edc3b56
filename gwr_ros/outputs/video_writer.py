"""Write pictures of any size into one video at 10 fps."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

from gwr_ros.arrays import Pixels
from gwr_ros.errors import GwrError
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.outputs.staging import staged

_H264 = ("libx264", {"preset": "veryfast", "crf": "22"})
CODECS = {
    ".mp4": _H264,
    ".mkv": _H264,
    ".mov": _H264,
    ".avi": ("mpeg4", {"b": "4M"}),
    ".webm": ("libvpx", {"b": "2M", "deadline": "realtime"}),
}
_LONGEST_SIDE = 1280


class VideoWriter:
    """The first picture sets the video's size; later ones are fitted into it."""

    def __init__(self, container: OutputContainer, suffix: str) -> None:
        self._container = container
        self._codec, self._options = CODECS[suffix]
        self._stream: av.VideoStream | None = None
        self._index = -1

    def write(self, image: Pixels, seconds: float) -> None:
        """A BGR picture, shown from `seconds` on."""
        stream = self._stream or self._start(image)
        encoder = stream.codec_context
        frame = av.VideoFrame.from_ndarray(_fitted(image, encoder.width, encoder.height), format="bgr24")
        frame.pts = self._index = max(round(seconds / FRAME_PERIOD), self._index + 1)
        self._container.mux(stream.encode(frame))

    def finish(self) -> None:
        if self._stream is None:
            raise GwrError("there is no picture to put in the video")
        self._container.mux(self._stream.encode())

    def _start(self, image: Pixels) -> av.VideoStream:
        stream = self._container.add_stream(self._codec, round(1 / FRAME_PERIOD), self._options)
        assert isinstance(stream, av.VideoStream)
        encoder, scale = stream.codec_context, min(_LONGEST_SIDE / max(image.shape[:2]), 1)
        # 4:2:0 colour, which every player takes, needs even sides.
        encoder.height, encoder.width = (max(2 * round(side * scale / 2), 2) for side in image.shape[:2])
        encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
        self._stream = stream
        return stream


@contextmanager
def write_video(path: Path, overwrite: bool = False) -> Iterator[VideoWriter]:
    try:
        with staged(path, overwrite) as target, av.open(str(target.absolute()), "w") as container:
            writer = VideoWriter(container, path.suffix.lower())
            yield writer
            writer.finish()
    except av.FFmpegError as error:
        raise GwrError(f"cannot write {path}: {error.strerror}") from None


def _fitted(image: Pixels, width: int, height: int) -> Pixels:
    if image.shape[:2] == (height, width):
        return image
    scale = min(width / image.shape[1], height / image.shape[0])
    rows, columns = (max(round(side * scale), 1) for side in image.shape[:2])
    canvas = np.zeros((height, width, 3), np.uint8)
    top, left = (height - rows) // 2, (width - columns) // 2
    canvas[top : top + rows, left : left + columns] = cv2.resize(image, (columns, rows))
    return canvas
