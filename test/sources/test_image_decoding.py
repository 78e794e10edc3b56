import array
import struct
import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import compressed, encode, huge_png, of_array, raw, write_bag

from gwr_ros.errors import InputError
from gwr_ros.frames import MAX_PIXELS
from gwr_ros.sources import open_clips
from gwr_ros.sources.frame_sampler import FrameSampler, Shot
from gwr_ros.sources.images import decode_compressed, decode_image, image_values, message_picture
from gwr_ros.sources.synthetic import draw_scene

SCENE = draw_scene("wave", "average", 0.0, (64, 48))
GREY = cv2.cvtColor(SCENE, cv2.COLOR_BGR2GRAY)
BAYER = [f"bayer_{pattern}" for pattern in ("rggb", "bggr", "gbrg", "grbg")]
PIXEL_BYTES = {
    **{f"{name}{8 * size}": size for name in ("mono", *BAYER) for size in (1, 2)},
    **{f"{name}{8 * size}": len(name) * size for name in ("rgb", "bgr", "rgba", "bgra") for size in (1, 2)},
    **dict.fromkeys(("yuv422", "yuv422_yuy2", "uyvy", "yuyv"), 2),
    **dict.fromkeys(("nv12", "nv21", "nv24"), 1),
    **{
        f"{kind}C{n}": int(kind[:-1]) // 8 * n
        for kind in ("8U", "8S", "16U", "16S", "32S", "32F", "64F")
        for n in (1, 3, 4)
    },
}


@pytest.fixture(params=["topic", "bag"])
def grey_of(request, tmp_path_factory):
    """What the recognizer sees of a message."""

    def through_topic(message):
        return FrameSampler("camera").admit(Shot.from_message(message, 0.0)).frame.grey

    def through_bag(message):
        bag = write_bag(tmp_path_factory.mktemp("bags") / "bag", [(1.0, "/image", message)])
        (frame,) = open_clips([bag])[0].frames()
        return frame.grey

    return through_topic if request.param == "topic" else through_bag


def correlation(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


@pytest.mark.parametrize(
    ("encoding", "pattern"),
    [("yuv422_yuy2", [16, 128, 235, 128]), ("yuyv", [16, 128, 235, 128])]
    + [(name, [128, 16, 128, 235]) for name in ("uyvy", "yuv422")],
)
def test_packed_yuv_gives_its_brightness(grey_of, encoding, pattern):
    assert grey_of(raw(encoding, 4, 2, 8, pattern * 4)).tolist() == [[16, 235, 16, 235]] * 2


@pytest.mark.parametrize("step", [64, 96])
def test_nv21_keeps_brightness_and_colour(grey_of, step):
    planes = cv2.cvtColor(SCENE, cv2.COLOR_BGR2YUV_I420)
    u, v = planes[48:].reshape(2, -1)
    message = raw("nv21", 64, 48, step, planes[:48].tobytes() + np.column_stack([v, u]).tobytes())
    assert (grey_of(message) == planes[:48]).all()
    assert np.abs(decode_image(message).astype(int) - SCENE).mean() < 6


@pytest.mark.parametrize(
    ("encoding", "values"),
    [
        ("8UC1", GREY),
        ("8UC3", SCENE),
        ("BGR8", SCENE),
        ("rgb8", cv2.cvtColor(SCENE, cv2.COLOR_BGR2RGB)),
        ("rgba8", cv2.cvtColor(SCENE, cv2.COLOR_BGR2RGBA)),
        ("bgra8", cv2.cvtColor(SCENE, cv2.COLOR_BGR2BGRA)),
    ],
)
def test_eight_bit_layouts_give_the_same_grey(grey_of, encoding, values):
    assert (grey_of(of_array(encoding, values)) == GREY).all()


@pytest.mark.parametrize(
    ("encoding", "dtype", "unit", "hole"),
    [("16UC1", np.uint16, 1000, 0), ("32FC1", np.float32, 1, np.nan), ("32FC1", np.float32, 1, np.inf)],
)
def test_depth_is_bright_when_near_and_black_in_holes(grey_of, encoding, dtype, unit, hole):
    depth = np.tile(np.linspace(1.0, 1.5, 64) * unit, (48, 1)).astype(dtype)
    depth[:8] = hole
    grey = grey_of(of_array(encoding, depth))
    assert not grey[:8].any()
    assert grey[20, 0] == 255
    assert grey[20, -1] < 32
    assert correlation(grey[8:], depth[8:]) < -0.99


@pytest.mark.parametrize(("low", "high"), [(0, 65535), (0, 1000), (29000, 29300)])
def test_sixteen_bit_ramps_keep_their_contrast(grey_of, low, high):
    ramp = np.linspace(low, high, 64 * 48).astype(np.uint16).reshape(48, 64)
    grey = grey_of(of_array("mono16", ramp))
    assert (grey.min(), grey.max()) == (0, 255)
    assert correlation(grey, ramp) > 0.999


def test_a_hot_pixel_does_not_darken_the_picture():
    values = GREY.astype(np.uint16) * 4
    before = decode_image(of_array("mono16", values))
    values[0, 0] = 65535
    assert np.abs(decode_image(of_array("mono16", values)).astype(int) - before).mean() < 2


def test_an_opaque_alpha_channel_does_not_darken_a_dim_picture():
    values = np.dstack([SCENE.astype(np.uint16) * 4, np.full((48, 64), 65535, np.uint16)])
    assert np.ptp(decode_image(of_array("bgra16", values))) > 240


@pytest.mark.parametrize("encoding", BAYER)
@pytest.mark.parametrize(("colour", "expected"), [("r", 76), ("b", 29)])
def test_bayer_patterns_have_their_ros_meaning(grey_of, encoding, colour, expected):
    row, column = divmod(encoding[-4:].index(colour), 2)
    mosaic = np.zeros((8, 8), np.uint8)
    mosaic[row::2, column::2] = 255
    assert (grey_of(of_array(f"{encoding}8", mosaic)) == expected).all()


def test_row_padding_is_dropped(grey_of):
    assert grey_of(raw("mono8", 3, 2, 4, [1, 2, 3, 255, 4, 5, 6, 255])).tolist() == [[1, 2, 3], [4, 5, 6]]


def test_big_endian_values(grey_of):
    assert image_values(raw("mono16", 1, 1, 2, [3, 232], big_endian=1)).tolist() == [[1000]]
    values = GREY.astype(np.uint16) * 5
    assert (
        grey_of(of_array("mono16", values.astype(">u2"), big_endian=1)) == grey_of(of_array("mono16", values))
    ).all()


@pytest.mark.parametrize("described", ["yuv422_yuy2; jpeg compressed mono8", "jpg", "rgb8; png compressed", ""])
def test_compressed_images_are_decoded_by_content(grey_of, described):
    assert np.abs(grey_of(compressed(encode(GREY, ".jpg"), described)).astype(int) - GREY).mean() < 3


def test_compressed_colour_is_bgr():
    assert (decode_compressed(compressed(encode(SCENE), "rgb8; png compressed bgr8")) == SCENE).all()


def test_a_large_jpeg_gives_a_small_frame_that_knows_its_source():
    scene = draw_scene("wave", "tall", 0.0, (1920, 1080))
    frame = message_picture(compressed(encode(scene, ".jpg"))).frame(0.0, True)
    exact = message_picture(of_array("bgr8", scene)).frame(0.0, True)
    assert frame.source_size == (1920, 1080)
    assert np.abs(frame.grey.astype(int) - exact.grey).mean() < 2


def test_compressed_depth_equals_raw_depth(grey_of):
    millimetres = 1000 + GREY.astype(np.uint16) * 10
    expected = grey_of(of_array("16UC1", millimetres))
    assert (grey_of(compressed(bytes(12) + encode(millimetres), "16UC1; compressedDepth")) == expected).all()
    a, b = 10100.0, -1009.0
    inverse = (a / (millimetres / 1000) + b).round().astype(np.uint16)
    grey = grey_of(compressed(struct.pack("<iff", 0, a, b) + encode(inverse), "32FC1; compressedDepth png"))
    assert np.abs(grey.astype(int) - expected).max() <= 1


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (raw("mono8", 3, 2, 0, bytes(6)), "step"),
        (raw("bgr8", 3, 2, 9, bytes(17)), "18 bytes of data, not 17"),
        (raw("mono8", 0, 0, 0, b""), "0x0"),
        (raw("h264", 3, 2, 3, bytes(6)), "unknown image encoding 'h264'"),
        (raw("yuyv", 3, 2, 6, bytes(12)), "odd size"),
        (compressed(b""), "empty"),
        (compressed(encode(SCENE, ".jpg")[:-400]), "truncated"),
        (compressed(encode(SCENE)[:-400]), "cannot be decoded"),
        (compressed(bytes(40), "16UC1; compressedDepth rvl"), "rvl"),
    ],
)
def test_a_broken_image_names_its_cause(grey_of, message, cause, capfd):
    with pytest.raises(InputError, match=cause):
        grey_of(message)
    assert not capfd.readouterr().err


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [6000, 10000, 14000])
def test_an_oversized_image_is_refused_before_it_is_decoded(side):
    messages = compressed(huge_png(side)), raw("mono8", side, side, side, bytes(8))
    tracemalloc.start()
    for message in messages:
        with pytest.raises(InputError, match=str(MAX_PIXELS)):
            message_picture(message).frame(0.0, True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22


def test_rclpy_style_buffers_are_accepted():
    message = of_array("bgr8", SCENE)
    message.data = array.array("B", SCENE.tobytes())
    assert (decode_image(message) == SCENE).all()


@pytest.mark.filterwarnings("error")
@settings(max_examples=600)
@given(st.sampled_from(sorted(PIXEL_BYTES)), st.integers(0, 6), st.integers(0, 6), st.integers(-2, 3), st.data())
def test_any_image_is_decoded_or_refused(encoding, width, height, padding, data):
    step = max(width * PIXEL_BYTES[encoding] + padding, 0)
    size = max(step * height * data.draw(st.sampled_from([1, 2])) - data.draw(st.sampled_from([0, 0, 0, 5])), 0)
    content = data.draw(st.binary(min_size=size, max_size=size))
    picture = message_picture(raw(encoding, width, height, step, content, big_endian=data.draw(st.booleans())))
    try:
        image, frame = picture.pixels(), picture.frame(0.0, False)
    except InputError:
        return
    assert image.dtype == frame.grey.dtype == np.uint8
    assert image.shape in ((height, width), (height, width, 3))
    assert frame.grey.shape == (height, width)


@given(st.sampled_from(sorted(name for name in PIXEL_BYTES if "nv" not in name)), st.integers(1, 9), st.data())
def test_padding_never_changes_a_picture(encoding, padding, data):
    row = 4 * PIXEL_BYTES[encoding]
    rows = data.draw(st.lists(st.binary(min_size=row, max_size=row), min_size=4, max_size=4))
    padded = b"".join(each + b"\xff" * padding for each in rows)
    tight = decode_image(raw(encoding, 4, 4, row, b"".join(rows)))
    assert (decode_image(raw(encoding, 4, 4, row + padding, padded)) == tight).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300)
@given(st.sampled_from([".jpg", ".png", ".bmp", ".tiff", ".webp"]), st.data())
def test_a_damaged_file_is_decoded_or_refused(suffix, data):
    content = bytearray(encode(SCENE[:16, :16], suffix))
    for position, value in data.draw(st.lists(st.tuples(st.integers(0, len(content) - 1), st.integers(0, 255)))):
        content[position] = value
    try:
        frame = message_picture(compressed(content)).frame(0.0, False)
    except InputError:
        return
    assert frame.grey.dtype == np.uint8


# The cv_bridge on PyPI cannot convert bayer_grbg8.
@pytest.mark.parametrize("encoding", ["mono8", "bgr8", "rgb8", "bgra8", "rgba8", *(f"{name}8" for name in BAYER[:3])])
def test_cv_bridge_agrees(encoding):
    if not cv2.__version__.startswith("4"):
        pytest.skip("cv_bridge needs OpenCV 4")
    bridge = pytest.importorskip("cv_bridge").CvBridge()
    values = np.random.default_rng(0).integers(0, 256, (6, 8, PIXEL_BYTES[encoding]), np.uint8)
    message = of_array(encoding, values)
    expected = bridge.imgmsg_to_cv2(message, "mono8" if encoding == "mono8" else "bgr8")
    assert (decode_image(message) == expected).all()
