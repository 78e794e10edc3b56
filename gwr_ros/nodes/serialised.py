"""Read a serialised Image or CompressedImage in place: rclpy's deserialiser would copy the pixels twice."""

import struct
from types import SimpleNamespace

from builtin_interfaces.msg import Time
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from gwr_ros.errors import InputError

MAX_TEXT = 4096


def read_header(data: bytes) -> tuple[float, str]:
    """The stamp and the frame_id of any message that begins with a header."""
    cursor = _Cursor(data)
    return cursor.number("i") + cursor.number("I") / 1e9, cursor.text()


def read_image(data: bytes, kind: type) -> SimpleNamespace:
    """The message's fields. Its `data` is a view of the argument."""
    cursor = _Cursor(data)
    stamp = Time(sec=cursor.number("i"), nanosec=cursor.number("I"))
    header = Header(stamp=stamp, frame_id=cursor.text())
    if kind is not Image:
        return SimpleNamespace(header=header, format=cursor.text(), data=cursor.octets())
    return SimpleNamespace(
        header=header,
        height=cursor.number("I"),
        width=cursor.number("I"),
        encoding=cursor.text(),
        is_bigendian=cursor.number("B"),
        step=cursor.number("I"),
        data=cursor.octets(),
    )


class _Cursor:
    """CDR: four bytes that give the byte order, then each number aligned to its size."""

    def __init__(self, data: bytes) -> None:
        self._order = "><"[data[1] & 1]
        self._view, self._at = memoryview(data), 4

    def number(self, code: str) -> int:
        size = struct.calcsize(code)
        start = self._at + -self._at % size
        self._at = start + size
        return int(struct.unpack_from(self._order + code, self._view, start)[0])

    def octets(self) -> memoryview:
        length = self.number("I")
        self._at += length
        return self._view[self._at - length : self._at]

    def text(self) -> str:
        octets = self.octets()
        if len(octets) > MAX_TEXT:
            raise InputError(f"an image's frame_id, encoding and format have at most {MAX_TEXT} bytes each")
        return str(octets[:-1], errors="replace")
