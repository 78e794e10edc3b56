"""Decode JPEG, PNG and other picture files by their content."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.frames import MAX_PIXELS, Frame, check_size, frame_size, make_frame
from gwr_ros.sources.contrast import depth_to_grey, stretch
from gwr_ros.sources.pictures import Picture

_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")
_ORIENTATION_TAG = 0x0112
_QUARTER_TURNS = (5, 6, 7, 8)

# Pillow warns of damaged metadata, which does no harm, and of sizes that we refuse anyway.
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_image(path: Path | str) -> Pixels:
    """A picture file, upright, as 8-bit grey or BGR."""
    return EncodedPicture(Path(path)).pixels()


@dataclass(frozen=True)
class EncodedPicture(Picture):
    """Uses Pillow, which unlike OpenCV tells the size before it decodes, and reports a cut file."""

    content: bytes | Path
    depth: bool = False
    inverse_depth: tuple[float, float] | None = None

    def pixels(self) -> Pixels:
        with self._opened() as image:
            return self._decode(image)

    def frame(self, stamp: float, restart: bool) -> Frame:
        with self._opened() as image:
            width, height = image.size
            image.draft(None, frame_size(width, height))
            turned = self._orientation(image) in _QUARTER_TURNS
            frame = make_frame(self._decode(image), stamp, restart)
        return replace(frame, source_size=(height, width) if turned else (width, height))

    def check(self) -> None:
        """Read the header only."""
        with self._opened():
            pass

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        content = self.content
        name = str(content) if isinstance(content, Path) else "the compressed image"
        try:
            with Image.open(content if isinstance(content, Path) else io.BytesIO(content), formats=_FORMATS) as image:
                check_size(*image.size)
                yield image
        except InputError as error:
            raise InputError(f"{name}: {error}" if isinstance(content, Path) else str(error)) from None
        except UnidentifiedImageError:
            raise InputError(f"{name} is empty or not a picture ({', '.join(_FORMATS)})") from None
        except Image.DecompressionBombError:
            raise InputError(f"{name} is above the limit of {MAX_PIXELS} pixels") from None
        except Exception as error:  # Pillow's parsers raise many types on damaged files.
            raise InputError(f"{name} cannot be decoded: {getattr(error, 'strerror', None) or error}") from None

    def _orientation(self, image: Image.Image) -> int:
        # As in image_transport, a message's pixels are taken as they are.
        return int(image.getexif().get(_ORIENTATION_TAG, 1)) if isinstance(self.content, Path) else 1

    def _decode(self, image: Image.Image) -> Pixels:
        if self._orientation(image) != 1:
            image = ImageOps.exif_transpose(image)
        if image.mode.startswith(("I", "F")):
            values = np.asarray(image)
            if self.inverse_depth:
                a, b = self.inverse_depth
                with np.errstate(all="ignore"):
                    values = np.where(values > 0, a / (values.astype(np.float32) - b), 0)
            return depth_to_grey(values) if self.depth else stretch(values)
        if image.mode == "L":
            return np.asarray(image)
        return cv2.cvtColor(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), cv2.COLOR_RGB2BGR)
