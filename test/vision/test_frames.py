import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_AREA, Admission, FrameClock, make_frame


def admitted(stamps):
    clock = FrameClock()
    return [stamp for stamp in stamps if clock.admit(stamp) is not Admission.SKIP]


@given(rate=st.floats(10, 240), start=st.floats(0, 2e9))
def test_any_faster_rate_becomes_ten_frames_a_second(rate, start):
    assert abs(len(admitted(start + np.arange(int(10 * rate)) / rate)) - 100) <= 1


@given(rate=st.floats(1, 10))
def test_a_slower_camera_loses_no_image(rate):
    assert len(admitted(np.arange(30) / rate)) == 30


def test_a_ten_hertz_camera_with_jitter_loses_no_image():
    stamps = np.arange(200) / 10 + np.random.default_rng(0).uniform(-0.01, 0.01, 200)
    assert len(admitted(stamps)) == 200


@pytest.mark.parametrize("stamp", [0.0, 12.0])
def test_a_jump_in_time_starts_a_new_stream(stamp):
    clock = FrameClock()
    admissions = [clock.admit(one) for one in (10.0, 10.1, stamp)]
    assert admissions == [Admission.RESTART, Admission.CONTINUE, Admission.RESTART]


@given(width=st.integers(1, 2000), height=st.integers(1, 1200), channels=st.sampled_from([(), (1,), (3,)]))
def test_a_frame_is_small_grey_and_a_copy(width, height, channels):
    image = np.full((height, width, *channels), 90, np.uint8)
    frame = make_frame(image, 0.0)
    image[:] = 0
    assert frame.grey.ndim == 2
    assert frame.grey.size <= 1.02 * FRAME_AREA
    assert frame.source_size == (width, height)
    assert (frame.grey == 90).all()


@pytest.mark.parametrize("image", [None, np.zeros((0, 0), np.uint8), np.zeros((4, 4)), np.zeros((4, 4, 5), np.uint8)])
def test_what_is_no_image_is_refused(image):
    with pytest.raises(InputError, match="image"):
        make_frame(image, 0.0)
