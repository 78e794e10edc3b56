"""Other nodes must be able to read the images that ours publish."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("rclpy")

from rclpy.serialization import serialize_message
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from gwr_ros.nodes.messages import image_message, time_message
from gwr_ros.nodes.serialised import read_image


@pytest.mark.parametrize(("shape", "dtype"), [((5, 7), np.uint8), ((5, 7, 3), np.uint8), ((5, 7, 2), np.float32)])
def test_cv_bridge_decodes_each_kind(shape, dtype):
    bridge = pytest.importorskip("cv_bridge", reason="cv_bridge needs OpenCV 4").CvBridge()
    pixels = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype)[:, ::-1]
    np.testing.assert_array_equal(bridge.imgmsg_to_cv2(image_message(pixels, Header())), pixels)


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"))


@given(st.floats(0, 2e9), TEXT, TEXT, st.binary(), st.lists(st.integers(0, 2**32 - 1), min_size=3, max_size=3))
def test_a_serialised_image_reads_as_rclpy_wrote_it(stamp, frame_id, encoding, data, sizes):
    header, (height, width, step) = Header(stamp=time_message(stamp), frame_id=frame_id), sizes
    raw = Image(header=header, height=height, width=width, encoding=encoding, is_bigendian=1, step=step, data=data)
    for message in (raw, CompressedImage(header=header, format=encoding, data=data)):
        fields = vars(read_image(serialize_message(message), type(message)))
        assert fields == {name: getattr(message, name) for name in message.get_fields_and_field_types()}
