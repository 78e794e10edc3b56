"""Other nodes must be able to read the images that ours publish."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("rclpy")

from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from gwr_ros.nodes.messages import image_message, time_message
from gwr_ros.nodes.serialised import SerialisedPicture, read_header


@pytest.mark.parametrize(("shape", "dtype"), [((5, 7), np.uint8), ((5, 7, 3), np.uint8), ((5, 7, 2), np.float32)])
def test_cv_bridge_decodes_each_kind(shape, dtype):
    bridge = pytest.importorskip("cv_bridge", reason="cv_bridge needs OpenCV 4").CvBridge()
    pixels = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype)[:, ::-1]
    np.testing.assert_array_equal(bridge.imgmsg_to_cv2(image_message(pixels, Header())), pixels)


@given(st.floats(0, 2e9), st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.integers(1, 9))
def test_a_serialised_image_gives_its_header_and_its_pixels(stamp, frame_id, width):
    header = Header(stamp=time_message(stamp), frame_id=frame_id)
    pixels = np.arange(width * 6, dtype=np.uint8).reshape(2, width, 3)
    data = serialize_message(image_message(pixels, header))
    assert read_header(data) == header
    np.testing.assert_array_equal(SerialisedPicture(data, Image).pixels(), pixels)
