"""Messages, videos and bags for the tests."""

import io
import math
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2

from gwr_ros.sources.bag_files import COMPRESSED_IMAGE, IMAGE, LABEL_SPAN, STRING, typestore
from gwr_ros.sources.frame_sampler import Step
from gwr_ros.sources.stamps import split_seconds


def time(seconds, ros1=False):
    return typestore(ros1).types["builtin_interfaces/msg/Time"](*split_seconds(seconds))


def header(stamp, frame_id="camera", ros1=False):
    sequence = [0] if ros1 else []
    return typestore(ros1).types["std_msgs/msg/Header"](*sequence, time(stamp, ros1), frame_id)


def raw(encoding, width, height, step, data, *, big_endian=0, stamp=1.0, frame_id="camera", ros1=False):
    data = np.frombuffer(bytes(data), np.uint8)
    return typestore(ros1).types[IMAGE](header(stamp, frame_id, ros1), height, width, encoding, big_endian, step, data)


def of_array(encoding, values, **options):
    return raw(encoding, values.shape[1], values.shape[0], values[0].nbytes, values.tobytes(), **options)


def shade(level, stamp, size=(16, 12), **options):
    """A plain grey image, which a test can tell from the others by its level."""
    return of_array("mono8", np.full(size[::-1], level, np.uint8), stamp=stamp, **options)


def compressed(data, described="jpeg", stamp=1.0):
    return typestore().types[COMPRESSED_IMAGE](header(stamp), described, np.frombuffer(bytes(data), np.uint8))


def encode(image, suffix=".png"):
    return cv2.imencode(suffix, image)[1].tobytes()


def huge_png(side):
    """A few kilobytes that would decode to `side` squared pixels."""
    file = io.BytesIO()
    Image.new("1", (side, side)).save(file, "PNG")
    return file.getvalue()


def label(text, ros1=False):
    return typestore(ros1).types[STRING](text)


def span(text, start, end):
    return typestore().types[LABEL_SPAN](text, time(start), time(end))


def detections(stamp, *found):
    """A Detection2DArray of (class, left, top, width, height)."""

    def make(name, *fields):
        return typestore().types[name.replace("/", "/msg/")](*fields)

    origin = make(
        "geometry_msgs/Pose", make("geometry_msgs/Point", 0, 0, 0), make("geometry_msgs/Quaternion", 0, 0, 0, 1)
    )
    pose, boxes = make("geometry_msgs/PoseWithCovariance", origin, np.zeros(36)), []
    for name, left, top, width, height in found:
        result = make("vision_msgs/ObjectHypothesisWithPose", make("vision_msgs/ObjectHypothesis", name, 0.5), pose)
        centre = make("vision_msgs/Pose2D", make("vision_msgs/Point2D", left + width / 2, top + height / 2), 0)
        box = make("vision_msgs/BoundingBox2D", centre, width, height)
        boxes.append(make("vision_msgs/Detection2D", header(stamp), [result], box, "7"))
    return make("vision_msgs/Detection2DArray", header(stamp), boxes)


def camera(count, topic="/image_raw", start=10.0, ros1=False):
    """Records of a 10 Hz camera whose levels count up from 0."""
    return [(start + i / 10, topic, shade(i, start + i / 10, ros1=ros1)) for i in range(count)]


def write_bag(path, records, storage="SQLITE3", compression=None):
    """`records` are (seconds, topic, message or raw bytes of an Image)."""
    ros1 = path.suffix == ".bag"
    if ros1:
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    store, connections = typestore(ros1), {}
    serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
    with writer:
        for seconds, topic, message in sorted(records, key=lambda record: record[0]):
            kind = getattr(message, "__msgtype__", IMAGE)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            data = message if isinstance(message, bytes) else serialize(message, kind)
            writer.write(connections[topic], round(seconds * 1e9), data)
    return path


def write_video(path, images, fps=25, stamps=None, codec="mpeg4", **options):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, fps, {"b": "4M", **options})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        if stamps:
            stream.codec_context.time_base = Fraction(1, 1000)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, format="gray" if image.ndim == 2 else "bgr24")
            if stamps:
                frame.pts, frame.time_base = round(1000 * stamps[index]), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def tag_rotation(path, clockwise, mirrored=False):
    """Set the track header's matrix, as a phone does. The mirror comes after the turn."""
    cos, sin = (round(65536 * function(math.radians(clockwise))) for function in (math.cos, math.sin))
    across = -1 if mirrored else 1
    content = bytearray(path.read_bytes())
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, across * cos, sin, 0, across * -sin, cos)
    path.write_bytes(content)
    return path


def video_packets(images, codec, **options):
    """Pairs of an image's number and a packet, as a camera's encoder sends them."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.height, encoder.width = images[0].shape
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 10), 1
    encoder.options = options if "264" in codec else {"x265-params": "log-level=none:pools=none", **options}
    packets = []
    for index, image in enumerate(images):
        frame = av.VideoFrame.from_ndarray(image, format="gray")
        frame.pts = index
        packets += encoder.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in packets + encoder.encode()]


def counting_video(path, count, fps=25, **options):
    """Image i has the level 4 i."""
    return write_video(path, [np.full((32, 48), 4 * i % 256, np.uint8) for i in range(count)], fps, **options)


def levels(clip):
    return [round(float(frame.grey.mean())) for frame in clip.frames()]


def labels(clip):
    return [step.label for step in clip.steps() if isinstance(step, Step)]
