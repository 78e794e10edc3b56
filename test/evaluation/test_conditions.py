import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gwr_ros.errors import InputError
from gwr_ros.evaluation.conditions import CONDITIONS, EMPTY_VIEWS, stage
from gwr_ros.evaluation.footage import Footage, boxes_of_masks

RED, BLUE = (0, 0, 255), (255, 0, 0)


def view(*arguments, **named):
    return stage(*arguments, **named).images


def footage(left=6, step=0, colour=RED, count=20, **more):
    """A coloured bar, 10 by 30 pixels, before a grey texture."""
    wall = np.repeat(np.random.default_rng(0).integers(90, 160, (60, 80, 1), np.uint8), 3, axis=2)
    masks = [np.zeros((60, 80), np.uint8) for _ in range(count)]
    for index, mask in enumerate(masks):
        mask[15:45, left + step * index : left + step * index + 10] = 1
    images = [np.where(mask[..., None], np.uint8(colour), wall) for mask in masks]
    return Footage(images, [index / 10 for index in range(count)], masks, boxes=boxes_of_masks(masks, count), **more)


def actors(image, channel=2):
    """Width and height of each red blob, or blue with channel 0."""
    coloured = image[..., channel].astype(int) - image[..., 1] > 150
    return cv2.connectedComponentsWithStats(coloured.astype(np.uint8))[2][1:, 2:4].tolist()


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_repeats_with_its_seed_and_leaves_its_input_alone(condition):
    given_footage = footage(passer=footage(0, 3, BLUE))
    first, second = (view(condition, given_footage, "a", seed=1) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.array_equal(given_footage.images, footage().images)
    assert np.array_equal(first, given_footage.images) == (condition == "clean")


def test_seeds_and_clips_get_different_shakes():
    shakes = [view("shake", footage(), name, seed)[0].tobytes() for name in "ab" for seed in (0, 1)]
    assert len(set(shakes)) == 4


@settings(max_examples=20)
@given(st.sampled_from(["pan", "zoom", "moving", "small", "clutter"]), st.integers(0, 70), st.integers(0, 1000))
def test_the_actor_stays_in_view_and_is_never_cloned(condition, left, seed):
    assert all(len(actors(image)) == 1 for image in view(condition, footage(left), "a", seed))


def test_without_masks_an_actor_in_the_middle_is_not_cloned_either():
    unmasked = Footage(footage(35).images, footage().stamps)
    assert all(len(actors(image)) == 1 for image in view("small", unmasked, "a"))


@pytest.mark.parametrize("condition", ["moving", "small", "mirror", "sideways", "drive_at", "drive_past", "fan"])
def test_the_true_boxes_go_where_the_actor_goes(condition):
    staged = stage(condition, footage(20, step=1), "a")
    for image, [box] in zip(staged.images, staged.boxes, strict=True):
        rows, columns = np.nonzero(image[..., 2].astype(int) - image[..., 1] > 150)
        assert box == pytest.approx((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), abs=2.5)


def test_small_halves_the_actor():
    [(_, height)] = actors(view("small", footage(), "a")[0])
    assert abs(height - 15) <= 1


@pytest.mark.parametrize("condition", EMPTY_VIEWS)
@pytest.mark.parametrize("seed", range(4))
def test_nobody_is_left(condition, seed):
    assert not any(actors(image) for image in view(condition, footage(), "a", seed))


def test_a_passer_comes_later_and_goes_behind_the_actor():
    images = view("passer", footage(30, passer=footage(0, 5, BLUE, 12)), "a")
    assert not actors(images[0], channel=0)
    assert actors(images[10], channel=0)
    assert all(image[30, 35].tolist() == list(RED) for image in images)


def test_light_is_dim_and_noisy_or_swings():
    dim = np.array(view("dim", footage(), "a"), float)
    assert dim.mean() < 0.35 * np.mean(footage().images)
    assert dim[:, :10].std(axis=0).mean() > 4
    brightness = np.mean(view("exposure", footage(count=30), "a"), axis=(1, 2, 3))
    assert brightness.max() > 2 * brightness.min()


def test_clutter_uses_the_rooms_given_and_needs_masks(tmp_path):
    cv2.imwrite(str(tmp_path / "room.png"), np.full((9, 9, 3), (0, 200, 0), np.uint8))
    assert view("clutter", footage(rooms=[tmp_path / "room.png"]), "a")[0][0, -1, 1] > 180
    with pytest.raises(InputError, match="masks"):
        view("clutter", Footage(footage().images, footage().stamps), "a")
