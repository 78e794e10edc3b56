"""The attended square, cut from two frames at one size, and the optical flow between them."""

from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.vision.finder import Sighting

SIDE = 48
_CONTRAST = 45
_NOISE_SMOOTHING = 0.1


@dataclass(frozen=True)
class Crop:
    """Pictures are scaled to one mean and contrast, whatever the light."""

    picture: Pixels
    before: Pixels
    """The same place in the previous frame."""
    flow: Floats
    noise: float
    """In the pictures' grey levels."""
    zoom: float
    """These pictures' pixels to one of the frame's."""


class Cropper:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)
        self._flow.setGradientDescentIterations(8)

    def look(self, previous: Pixels, current: Pixels, sighting: Sighting) -> Crop:
        side, zoom = sighting.side, SIDE / sighting.side
        here = np.array([[0.5 / zoom, 0, sighting.x - side / 2], [0, 0.5 / zoom, sighting.y - side / 2], [0, 0, 1]])
        back = cv2.invertAffineTransform(sighting.warp)
        picture = _cut(current, here[:2])
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(picture))
        gain = _CONTRAST / (deviation + 2)
        offset = 128 - gain * mean
        blur = _NOISE_SMOOTHING * sighting.noise * gain * zoom
        picture = _relight(picture, gain, offset, blur)
        earlier_light = gain * sighting.gain, gain * sighting.offset + offset, blur
        before = followed = _relight(_cut(previous, back @ here), *earlier_light)
        if sighting.speed:
            # A runner moves too far for the flow to find, so it is left only the limbs' own motion.
            here[0, 2] -= sighting.speed * sighting.steps
            followed = _relight(_cut(previous, back @ here), *earlier_light)
        flow = np.asarray(self._flow.calc(picture, followed, None)) * np.float32(-1 / sighting.steps)  # type: ignore[call-overload]
        flow[..., 0] += sighting.speed * zoom
        return Crop(picture, before, flow, max(sighting.noise, 0.6) * gain, zoom)


def _cut(grey: Pixels, square: Array) -> Pixels:
    """Sampled at twice the size and averaged, which keeps aliasing and noise down."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    doubled = cv2.warpAffine(grey, square, (2 * SIDE, 2 * SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(doubled, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _relight(picture: Pixels, gain: float, offset: float, blur: float) -> Pixels:
    lit = cv2.addWeighted(picture, gain, picture, 0, offset)
    return cv2.GaussianBlur(lit, (5, 5), blur) if blur > 0.3 else lit
