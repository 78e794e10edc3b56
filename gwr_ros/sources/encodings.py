"""The raw encodings of sensor_msgs/Image."""

import re
from dataclasses import dataclass
from functools import lru_cache

import cv2

from gwr_ros.errors import InputError


@dataclass(frozen=True)
class ImageEncoding:
    dtype: str
    channels: int
    conversion: int | None = None
    """OpenCV's conversion to BGR."""
    luma: int | None = None
    """For YUV: which of a pixel's channels holds its brightness."""
    rows: float = 1
    """Stored rows for each row of the image; colour planes follow the brightness."""
    depth: bool = False


_YUY2 = ImageEncoding("u1", 2, cv2.COLOR_YUV2BGR_YUY2, luma=0)
_UYVY = ImageEncoding("u1", 2, cv2.COLOR_YUV2BGR_UYVY, luma=1)
_COLOURS = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # ROS names a pattern by its first pixels, OpenCV by those at row 1, column 1.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_NAMED = {
    **{f"{name}{8 * size}": ImageEncoding(f"u{size}", *layout) for name, layout in _COLOURS.items() for size in (1, 2)},
    "yuv422_yuy2": _YUY2,
    "yuyv": _YUY2,
    "yuv422": _UYVY,
    "uyvy": _UYVY,
    "nv12": ImageEncoding("u1", 1, cv2.COLOR_YUV2BGR_NV12, luma=0, rows=1.5),
    "nv21": ImageEncoding("u1", 1, cv2.COLOR_YUV2BGR_NV21, luma=0, rows=1.5),
    "nv24": ImageEncoding("u1", 1, luma=0),
}
_GENERIC = re.compile(r"(8u|8s|16u|16s|32s|32f|64f)c([134]?)")
_DTYPES = {"8u": "u1", "8s": "i1", "16u": "u2", "16s": "i2", "32s": "i4", "32f": "f4", "64f": "f8"}


@lru_cache(maxsize=64)
def find_encoding(name: str) -> ImageEncoding:
    key = name.strip().lower()
    if key in _NAMED:
        return _NAMED[key]
    if generic := _GENERIC.fullmatch(key):
        dtype, channels = _DTYPES[generic[1]], int(generic[2] or 1)
        conversion = cv2.COLOR_BGRA2BGR if channels == 4 else None
        return ImageEncoding(dtype, channels, conversion, depth=channels == 1 and dtype in ("u2", "f4", "f8"))
    raise InputError(f"unknown image encoding {name[:40]!r}")
