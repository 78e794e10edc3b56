"""From the crops of a track to its percept."""

import numpy as np

from gwr_ros.vision.descriptors.cells import describe
from gwr_ros.vision.descriptors.flow import FlowEstimator
from gwr_ros.vision.percept import MOTION_CROP, Patch, Percept


def describe_patch(patch: Patch, estimator: FlowEstimator, stamp: float) -> Percept:
    flows = [estimator.flow(crop) for crop in patch.crops]
    return Percept(
        stamp,
        moving=patch.moving,
        activity=patch.activity,
        fresh=patch.fresh,
        cells=np.stack([describe(crop, flow) for crop, flow in zip(patch.crops, flows, strict=True)]),
        pose=patch.crops[MOTION_CROP].picture,
        flow=flows[MOTION_CROP],
        patch=patch,
    )
