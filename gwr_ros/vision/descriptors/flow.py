"""The optical flow within a crop."""

import cv2
import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.vision.descriptors.crop import SIDE, Crop

DESCENT_ITERATIONS = 8


class FlowEstimator:
    """Not for two threads at once."""

    def __init__(self) -> None:
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dis.setFinestScale(0)
        self._dis.setGradientDescentIterations(DESCENT_ITERATIONS)

    def flow(self, crop: Crop) -> Floats:
        """As (rows, columns, 2), in the crop's pixels a frame period."""
        followed = crop.before
        if crop.speed:
            # A runner moves too far for the flow to find, so it is left only the limbs' own motion.
            shift = np.array([[1, 0, crop.speed * crop.steps], [0, 1, 0]])
            followed = cv2.warpAffine(followed, shift, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
        flow = np.asarray(self._dis.calc(crop.picture, followed, None)) * np.float32(-1 / crop.steps)  # type: ignore[call-overload]
        flow[..., 0] += crop.speed
        return flow
