import cv2
import numpy as np
import pytest
from acting import acting, frames_of, grainy, mirrored, shaken
from hypothesis import given
from hypothesis import strategies as st
from seeing import ROOM, detector, middle, seen

from gwr_ros.errors import ModelError
from gwr_ros.vision import patches
from gwr_ros.vision.camera_motion.estimate import Pyramid, estimate_camera_motion
from gwr_ros.vision.descriptors.cells import MIRROR
from gwr_ros.vision.front_end import FrontEnd

EMPTY_ROOM = [ROOM] * 30


def main_actor(pictures, **more):
    return [scene.percepts[0] for scene in seen(pictures, **more)[5:]]


def mean_cells(percepts):
    return np.mean([percept.cells for percept in percepts], axis=0)


def pyramid(image):
    return Pyramid(cv2.GaussianBlur(cv2.resize(image, (160, 120), interpolation=cv2.INTER_AREA), (3, 3), 0))


@given(x=st.floats(-12, 12), y=st.floats(-8, 8), degrees=st.floats(-2, 2), zoom=st.floats(0.97, 1.03))
def test_the_cameras_motion_is_found(x, y, degrees, zoom):
    warp = cv2.getRotationMatrix2D((160, 120), degrees, zoom) + np.outer((x, y), (0, 0, 1))
    moved = cv2.warpAffine(ROOM, warp, (320, 240), borderMode=cv2.BORDER_REPLICATE)
    found = estimate_camera_motion(pyramid(ROOM), pyramid(moved), np.zeros((0, 4)), 1.0, 1.0).warp
    for corner in ((20, 20), (140, 100)):
        expected = warp @ (2 * corner[0], 2 * corner[1], 2) / 2 - warp[:, 2] / 2
        assert found @ (*corner, 1) == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize(
    "pictures",
    [
        EMPTY_ROOM,
        grainy(EMPTY_ROOM, 0.3, 5),
        grainy(shaken(EMPTY_ROOM)),
        [np.pad(one[30:-30], ((30, 30), (0, 0))) for one in shaken(EMPTY_ROOM)],
        [cv2.convertScaleAbs(ROOM, alpha=0.9 + 0.3 * np.sin(index / 2)) for index in range(30)],
        list(np.random.default_rng(0).integers(0, 256, (30, 240, 320), np.uint8)),
        [np.zeros((240, 320), np.uint8)] * 30,
    ],
    ids=["frozen", "dim", "shaken", "letterboxed", "exposure", "noise", "black"],
)
def test_an_empty_view_has_no_track(pictures):
    assert not any(scene.percepts for scene in seen(pictures))


@pytest.mark.parametrize(
    "view", [list, shaken, lambda pictures: grainy(pictures, 0.3, 5)], ids=["clean", "shaken", "dim"]
)
def test_the_actor_is_attended(view):
    assert all(one.attended and abs(middle(one) - 160) < 25 for one in main_actor(view(acting("jumping jacks"))))


def test_somebody_who_fills_the_view_is_not_taken_for_the_cameras_motion():
    near = [cv2.resize(one[20:150, 75:245], (320, 240)) for one in acting("squat")]
    assert np.mean([bool(scene.percepts) for scene in seen(near)[5:]]) > 0.9


def test_moving_ends_with_the_movement():
    moves = acting("jumping jacks", frames=15)
    percepts = main_actor(grainy(moves + [moves[-1]] * 10))
    assert all(percept.moving for percept in percepts[:10])
    assert not any(percept.moving or percept.activity for percept in percepts[13:])


def test_a_sway_is_not_moving():
    sways = [np.float32([[1, 0.01 * np.sin(n / 5), -2.2 * np.sin(n / 5)], [0, 1, 0]]) for n in range(40)]
    standing = acting("stand", frames=1)[0]
    pictures = [ROOM.copy() for _ in sways]
    for one, sway in zip(pictures, sways, strict=True):
        one[:, 120:200] = cv2.warpAffine(standing, sway, (320, 240))[:, 120:200]
    percepts = main_actor(pictures, runs=detector(lambda _: [(130, 40, 60, 180)], 40))
    assert not any(percept.moving for percept in percepts)


@pytest.mark.parametrize(
    "change", [lambda one: one // 2, lambda one: np.pad(one, ((60, 60), (80, 80)), "edge")], ids=["dark", "far"]
)
def test_activity_is_the_same_whatever_the_size_and_light(change):
    pictures = acting("jumping jacks")
    plain, changed = (np.mean([one.activity for one in main_actor(view)]) for view in (pictures, map(change, pictures)))
    assert changed == pytest.approx(plain, rel=0.25)


def test_a_mirrored_scene_gives_mirrored_cells():
    one, other = (mean_cells(main_actor(pictures)) for pictures in (acting("wave"), mirrored(acting("wave"))))
    assert np.linalg.norm(one - other[..., ::-1, MIRROR]) < 0.3 * np.linalg.norm(one - other)


def test_a_new_size_starts_a_new_stream_with_new_numbers():
    pictures = acting("jumping jacks", frames=6)
    scenes = seen(pictures + [cv2.resize(one, (640, 480)) for one in pictures])
    assert [scene.restart for scene in scenes] == 2 * [True, False, False, False, False, False]
    [before], [after] = scenes[5].percepts, scenes[-1].percepts
    assert after.track > before.track
    assert after.roi == pytest.approx([2 * side for side in after.box], abs=2)


def test_five_images_a_second_give_much_the_same_cells():
    front_end, frames = FrontEnd(), frames_of(acting("squat", frames=50))
    slow = mean_cells([scene.percepts[0] for scene in list(map(front_end.see, frames[::2]))[3:]])
    same, other = (mean_cells(main_actor(acting(action, frames=50))) for action in ("squat", "bow"))
    assert np.linalg.norm(slow - same) < 0.5 * np.linalg.norm(slow - other)


@given(
    width=st.integers(1, 700),
    height=st.integers(1, 70),
    upright=st.booleans(),
    boxed=st.booleans(),
    shaking=st.booleans(),
)
def test_any_shape_of_picture_gives_finite_cells_and_a_box_in_view(width, height, upright, boxed, shaking):
    size, pictures = (height, width) if upright else (width, height), acting("jumping jacks", frames=6)
    runs = detector(lambda _: [(0, 0, *size)], 6, period=2) if boxed else None
    for scene in seen([cv2.resize(one, size) for one in (shaken(pictures) if shaking else pictures)], runs):
        for percept in scene.percepts:
            left, top, box_width, box_height = percept.roi
            assert 0 <= left < left + box_width <= size[0]
            assert 0 <= top < top + box_height <= size[1]
            assert not percept.attended or np.isfinite(percept.cells).all()


@pytest.fixture(scope="module")
def squat():
    percepts = main_actor(grainy(acting("squat")))
    return percepts, patches.pack([percept.patch for percept in percepts])


def test_stored_patches_are_small_and_describe_the_same_again(squat):
    live, state = squat
    again = patches.redescribe(state)
    assert sum(array.nbytes for array in state.values()) < 3000 * len(live)
    assert [one.moving for one in again] == [one.moving for one in live]
    assert np.linalg.norm(mean_cells(again) - mean_cells(live)) < 0.12 * np.linalg.norm(mean_cells(live))


def test_stored_patches_can_be_cut(squat):
    _, state = squat
    assert patches.previews(patches.select(state, [3, 7])) == [patches.previews(state)[n] for n in (3, 7)]
    assert patches.redescribe(patches.pack([])) == []


def test_a_damaged_patch_is_named(squat):
    with pytest.raises(ModelError, match="stored picture is damaged"):
        patches.previews({**squat[1], "jpeg": np.zeros_like(squat[1]["jpeg"])})
