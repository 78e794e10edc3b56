import numpy as np

from gwr_ros.recognition.paper_hierarchy import PaperHierarchy
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.vision.percept import Percept


def square(top, left):
    picture = np.zeros((30, 30), np.uint8)
    picture[top : top + 8, left : left + 8] = 255
    return Percept(0, pose=picture, flow=np.zeros((30, 30, 2), np.float32))


def test_layers_have_the_shapes_and_thresholds_of_the_paper():
    hierarchy = PaperHierarchy(RecognizerSettings(preset="paper"))
    hierarchy.learn(hierarchy.perceive(hierarchy.new_context(), square(0, 0), learn=True), Lesson("corner"))
    state = hierarchy.state()
    for layer, width, threshold in [("g1_pose", 2 * 9, 0.6), ("g2_motion", 4 * 16, 0.9), ("sts", 6 * 98, 0.7)]:
        assert state[f"{layer}/weights"].shape[1] == width
        np.testing.assert_allclose(np.exp(-state[f"{layer}/growth_distance"]), threshold, rtol=1e-6)


def test_pooling_keeps_a_shape_in_its_place_and_pathway():
    hierarchy = PaperHierarchy(RecognizerSettings(preset="paper"))
    context = hierarchy.new_context()
    for _ in range(10):
        pose, motion = hierarchy.pathways(context, square(2, 20), learn=True).reshape(2, 7, 7)
    assert pose[1, 5] > 0.5
    assert pose[3:].max() < 0.3
    assert not motion.any()
