import cv2
import numpy as np
import pytest
from acting import acting, frames_of, grainy, mirrored, picture, shaken
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros.sources.synthetic import EMPTY
from gwr_ros.vision.camera_motion.estimate import LEVELS, estimate_camera_motion
from gwr_ros.vision.descriptors.cells import MOTION_MIRROR, POSE_MIRROR
from gwr_ros.vision.front_end import FrontEnd

ROOM = [picture(EMPTY)] * 30


def seen(pictures):
    front_end = FrontEnd()
    return [front_end.see(frame) for frame in frames_of(pictures)]


def middle(percept):
    return percept.box[0] + percept.box[2] / 2


def pyramid(image):
    levels = [cv2.GaussianBlur(cv2.resize(image, (160, 120), interpolation=cv2.INTER_AREA), (3, 3), 0)]
    while len(levels) < LEVELS:
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


@given(x=st.floats(-12, 12), y=st.floats(-8, 8), degrees=st.floats(-2, 2), zoom=st.floats(0.97, 1.03))
def test_the_cameras_motion_is_found(x, y, degrees, zoom):
    warp = cv2.getRotationMatrix2D((160, 120), degrees, zoom) + np.outer((x, y), (0, 0, 1))
    moved = cv2.warpAffine(ROOM[0], warp, (320, 240), borderMode=cv2.BORDER_REPLICATE)
    found = estimate_camera_motion(pyramid(ROOM[0]), pyramid(moved), np.zeros(4), 1.0, 1.0).warp
    for corner in ((20, 20), (140, 100)):
        assert found @ (*corner, 1) == pytest.approx(
            warp @ (2 * corner[0], 2 * corner[1], 2) / 2 - warp[:, 2] / 2, abs=0.5
        )


@pytest.mark.parametrize(
    "pictures",
    [
        ROOM,
        grainy(ROOM, 0.3, 5),
        grainy(shaken(ROOM)),
        [cv2.convertScaleAbs(one, alpha=0.9 + 0.3 * np.sin(index / 2)) for index, one in enumerate(ROOM)],
        list(np.random.default_rng(0).integers(0, 256, (30, 240, 320), np.uint8)),
        [np.zeros((240, 320), np.uint8)] * 30,
    ],
    ids=["frozen", "dim", "shaken", "exposure", "noise", "black"],
)
def test_nobody_is_attended_in_an_empty_view(pictures):
    assert not any(percept.attended for percept in seen(pictures))


@pytest.mark.parametrize(
    "view", [list, shaken, lambda pictures: grainy(pictures, 0.3, 5)], ids=["clean", "shaken", "dim"]
)
def test_the_actor_is_attended(view):
    percepts = seen(view(acting("jumping jacks")))[5:]
    assert all(percept.attended and abs(middle(percept) - 160) < 25 for percept in percepts)


def test_attention_stays_with_an_actor_who_stops():
    moves = acting("jumping jacks", frames=15)
    last = seen(moves + [moves[-1]] * 50)[-1]
    assert last.attended
    assert not last.moving


def test_attention_stays_with_the_actor_while_another_passes():
    pictures = []
    for index, one in enumerate(acting("jumping jacks", frames=60)):
        scene, x = one.copy(), 10 * (index - 15)
        cv2.ellipse(scene, (x, 130), (14, 70), 0, 0, 360, 30, -1)
        pictures.append(np.where(one == ROOM[0], scene, one))
    percepts = seen(pictures)[5:]
    assert all(abs(middle(percept) - 160) < 25 and not percept.fresh for percept in percepts)
    assert percepts[-1].attended


def test_attention_ends_when_the_actor_leaves():
    pictures = [cv2.ellipse(ROOM[0].copy(), (x, 130), (14, 70), 0, 0, 360, 30, -1) for x in range(160, 420, 10)]
    percepts = seen(pictures)
    assert percepts[8].attended
    assert percepts[-1].box is None


def test_a_mirrored_scene_gives_mirrored_cells():
    plain, flipped = (seen(pictures)[5:] for pictures in (acting("wave"), mirrored(acting("wave"))))
    for name, channels in (("pose_cells", POSE_MIRROR), ("motion_cells", MOTION_MIRROR)):
        one, other = (np.mean([getattr(percept, name) for percept in view], axis=0) for view in (plain, flipped))
        assert np.linalg.norm(one - other[:, ::-1, channels]) < 0.3 * np.linalg.norm(one - other)


def test_a_new_size_starts_a_new_stream():
    pictures = acting("wave", frames=6)
    percepts = seen(pictures + [cv2.resize(one, (640, 480)) for one in pictures])
    assert [percept.restart for percept in percepts] == 2 * [True, False, False, False, False, False]
    assert percepts[-1].roi == pytest.approx([2 * side for side in percepts[-1].box], abs=2)


@given(width=st.integers(1, 700), height=st.integers(1, 70), upright=st.booleans(), seed=st.integers(0, 99))
def test_any_shape_of_picture_gives_finite_cells_and_a_box_in_view(width, height, upright, seed):
    size = (height, width) if upright else (width, height)
    for percept in seen([cv2.resize(one, size) for one in acting("jumping jacks", frames=5, start=seed % 5)]):
        if percept.attended:
            left, top, box_width, box_height = percept.roi
            assert 0 <= left < left + box_width <= size[0]
            assert 0 <= top < top + box_height <= size[1]
            assert np.isfinite(percept.pose_cells).all()
            assert np.isfinite(percept.motion_cells).all()
