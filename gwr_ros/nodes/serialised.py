"""Read an image message's header without converting its pixels."""

import struct
from dataclasses import dataclass

from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.sources.images import message_picture
from gwr_ros.sources.pictures import Picture
from gwr_ros.vision.frames import Frame

MAX_FRAME_ID = 4096
# After four bytes that give the byte order: seconds, nanoseconds, and the length of frame_id with its final zero.
_HEADERS = (struct.Struct(">4xiII"), struct.Struct("<4xiII"))


def read_header(data: bytes) -> Header:
    layout = _HEADERS[data[1] & 1]
    sec, nanosec, length = layout.unpack_from(data)
    if length > MAX_FRAME_ID:
        raise InputError(f"an image's frame_id has at most {MAX_FRAME_ID} bytes")
    frame_id = data[layout.size : layout.size + length - 1].decode(errors="replace")
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame_id)


@dataclass(frozen=True)
class SerialisedPicture(Picture):
    data: bytes
    kind: type

    def pixels(self) -> Pixels:
        return self._picture().pixels()

    def frame(self, stamp: float, restart: bool) -> Frame:
        return self._picture().frame(stamp, restart)

    def _picture(self) -> Picture:
        return message_picture(deserialize_message(self.data, self.kind))
