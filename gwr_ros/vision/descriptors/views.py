"""From the crops of a track to its cells."""

from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.vision.descriptors.cells import describe
from gwr_ros.vision.descriptors.crop import Crop
from gwr_ros.vision.descriptors.flow import optical_flow


class Description(NamedTuple):
    """Each field but `cells` has one array for each view."""

    cells: Floats
    flows: tuple[Floats, ...]
    figures: tuple[Floats, ...]
    """From 0 to 1 a pixel: whether something moved there."""


def describe_views(crops: tuple[Crop, Crop]) -> Description:
    flows = tuple(map(optical_flow, crops))
    cells, figures = zip(*(describe(crop, flow) for crop, flow in zip(crops, flows, strict=True)), strict=True)
    return Description(np.array(cells), flows, figures)
