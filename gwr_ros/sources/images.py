"""Decode Image and CompressedImage messages, whether rclpy or rosbags made them."""

import struct
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.errors import InputError
from gwr_ros.frames import Frame, check_size, make_frame
from gwr_ros.sources.contrast import depth_to_grey, stretch
from gwr_ros.sources.encodings import ImageEncoding, find_encoding
from gwr_ros.sources.image_files import EncodedPicture
from gwr_ros.sources.pictures import Picture

_DEPTH_HEADER = struct.Struct("<iff")
_PNG_START = b"\x89PNG"


def message_picture(message: Any) -> Picture:
    """An Image or a CompressedImage, not yet decoded."""
    return RawPicture(message) if hasattr(message, "encoding") else CompressedPicture(message)


def decode_image(message: Any) -> Pixels:
    """An Image as 8-bit grey or BGR, which may share the message's memory."""
    encoding = find_encoding(message.encoding)
    values = image_values(message)
    if encoding.depth:
        return depth_to_grey(values)
    if values.dtype != np.uint8:
        # An opaque alpha channel would pass for the brightest value.
        values = stretch(values[..., :3] if encoding.channels == 4 else values)
    if encoding.conversion is None:
        return values
    if encoding.luma is not None and (message.width % 2 or (encoding.rows > 1 and message.height % 2)):
        raise InputError(f"a {message.encoding} image cannot have the odd size {message.width}x{message.height}")
    return _converted(values, encoding.conversion)


def _converted(values: Pixels, conversion: int) -> Pixels:
    if values.shape == (1, 1, 3):  # OpenCV 4.5 takes that for a scalar.
        return cv2.cvtColor(values.repeat(2, axis=0), conversion)[:1]
    return cv2.cvtColor(values, conversion)


def decode_compressed(message: Any) -> Pixels:
    """A CompressedImage as 8-bit grey or BGR. Its content decides how: drivers fill in `format` freely."""
    return CompressedPicture(message).pixels()


def image_values(message: Any) -> Array:
    """The numbers in an Image, without row padding and in this machine's byte order."""
    encoding = find_encoding(message.encoding)
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_size(width, height)
    dtype = np.dtype(encoding.dtype).newbyteorder(">" if message.is_bigendian else "<")
    pixel_bytes = dtype.itemsize * encoding.channels
    row_bytes, rows = width * pixel_bytes, int(height * encoding.rows)
    data = memoryview(message.data)
    described = f"a {width}x{height} {message.encoding} image"
    if step < row_bytes:
        raise InputError(f"{described} needs a step of at least {row_bytes}, not {step}")
    if encoding.rows > 1 and step * rows > data.nbytes >= step * height and step == row_bytes * encoding.rows:
        step = row_bytes  # Some drivers count the colour planes into the step.
    if data.nbytes < (needed := step * (rows - 1) + row_bytes):
        raise InputError(f"{described} with step {step} needs {needed} bytes of data, not {data.nbytes}")
    values: Array = np.ndarray(
        (rows, width, encoding.channels), dtype, data, strides=(step, pixel_bytes, dtype.itemsize)
    )
    return np.require(values[..., 0] if encoding.channels == 1 else values, encoding.dtype, ("C", "A"))


@dataclass(frozen=True)
class RawPicture(Picture):
    message: Any

    def pixels(self) -> Pixels:
        return decode_image(self.message)

    def frame(self, stamp: float, restart: bool) -> Frame:
        encoding = find_encoding(self.message.encoding)
        if encoding.dtype == "u1" and encoding.conversion == cv2.COLOR_RGB2BGR:
            # Swapping channels costs less after shrinking.
            swapped = make_frame(image_values(self.message), stamp)
            frame = make_frame(_converted(swapped.image, cv2.COLOR_RGB2BGR), stamp, restart)
            return replace(frame, source_size=swapped.source_size)
        frame = super().frame(stamp, restart)
        return frame if encoding.luma is None else replace(frame, grey=self._brightness(encoding))

    def _brightness(self, encoding: ImageEncoding) -> Pixels:
        """The camera's own brightness channel, which a round trip through BGR would clip."""
        values = image_values(self.message)
        plane = values[: self.message.height] if values.ndim == 2 else cv2.extractChannel(values, encoding.luma or 0)
        return make_frame(plane, 0.0).grey


@dataclass(frozen=True)
class CompressedPicture(Picture):
    message: Any

    def pixels(self) -> Pixels:
        return self._content().pixels()

    def frame(self, stamp: float, restart: bool) -> Frame:
        return self._content().frame(stamp, restart)

    def _content(self) -> Picture:
        data, described = bytes(memoryview(self.message.data)), self.message.format.lower()
        is_depth = described.startswith(("16uc1", "32fc1"))
        if data.startswith(_PNG_START, _DEPTH_HEADER.size):
            # compressedDepth. A float image is stored as a / depth + b.
            _, a, b = _DEPTH_HEADER.unpack_from(data)
            inverse = (a, b) if described.startswith("32fc1") else None
            return EncodedPicture(data[_DEPTH_HEADER.size :], depth=True, inverse_depth=inverse)
        if "rvl" in described:
            raise InputError("compressedDepth in the rvl format is not supported; set the publisher's format to png")
        return EncodedPicture(data, depth=is_depth)
