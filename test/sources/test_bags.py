import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import zstandard
from recordings import (
    camera,
    compressed,
    encode,
    label,
    labels,
    levels,
    of_array,
    raw,
    shade,
    span,
    video_packets,
    write_bag,
)
from ruamel.yaml import YAML

from gwr_ros.errors import InputError
from gwr_ros.sources import open_clips
from gwr_ros.teaching.schedule import Span


def clip_of(path, **options):
    (clip,) = open_clips([path], **options)
    return clip


def jpegs(count, topic="/image_raw/compressed"):
    data = encode(np.full((12, 16), 200, np.uint8), ".jpg")
    return [(10 + i / 10, topic, compressed(data, stamp=10 + i / 10)) for i in range(count)]


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize(
    ("storage", "compression"),
    [(storage, mode) for storage in ("SQLITE3", "MCAP") for mode in (None, "FILE", "MESSAGE")] + [("MCAP", "STORAGE")],
)
def test_every_form_of_ros2_bag(tmp_path, storage, compression, bare):
    bag = write_bag(tmp_path / "bag", camera(12), storage, compression)
    clip = clip_of(next(bag.glob("bag.*")) if bare else bag)
    assert levels(clip) == list(range(12))
    assert next(clip.frames()).stamp == 10.0


@pytest.mark.parametrize("compression", [None, "BZ2", "LZ4"])
def test_ros1_bags_with_labels(tmp_path, compression):
    records = [*camera(4, ros1=True), (10.15, "/label", label("wave", ros1=True))]
    clip = clip_of(write_bag(tmp_path / "a.bag", records, compression=compression))
    assert levels(clip) == [0, 1, 2, 3]
    assert labels(clip) == [None, None, "wave", "wave"]


@pytest.mark.parametrize("name", ["50% of #2?", "a b", "é"])
def test_any_folder_name(tmp_path, name):
    bag = write_bag(tmp_path / "bag", camera(3)).rename(tmp_path / name)
    assert levels(clip_of(bag)) == [0, 1, 2]


@pytest.fixture
def split_bag(tmp_path):
    folder, records = tmp_path / "split", camera(24)
    folder.mkdir()
    for index in range(12):
        part = write_bag(tmp_path / f"split_{index}", records[2 * index : 2 * index + 2], "MCAP")
        shutil.copy(next(part.glob("*.mcap")), folder)
    metadata = YAML().load(part / "metadata.yaml")
    metadata["rosbag2_bagfile_information"]["relative_file_paths"] = [f"split_{index}.mcap" for index in range(12)]
    YAML().dump(metadata, folder / "metadata.yaml")
    return folder


def test_a_split_bag_is_one_clip_with_or_without_metadata(split_bag):
    assert levels(clip_of(split_bag)) == list(range(24))
    (split_bag / "metadata.yaml").unlink()
    assert levels(clip_of(split_bag)) == list(range(24))


def test_a_missing_part_is_named(split_bag):
    (split_bag / "split_3.mcap").unlink()
    with pytest.raises(InputError, match=r"lacks split_3\.mcap"):
        clip_of(split_bag)


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_a_bag_that_is_cut_before_its_first_image_is_named(tmp_path, storage):
    file = next(write_bag(tmp_path / "bag", camera(200), storage).glob("bag.*"))
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(InputError, match=f"the bag .*{file.name}"):
        clip_of(file)


def noisy_camera(count, start=10.0):
    """Like `camera`, with images that do not compress."""
    noise = np.random.default_rng(0).integers(0, 256, (count, 60, 80), np.uint8)
    noise[:, 0, 0] = np.arange(count)
    return [(start + i / 10, "/image_raw", of_array("mono8", noise[i], stamp=start + i / 10)) for i in range(count)]


@pytest.mark.parametrize(("storage", "compression"), [("SQLITE3", None), ("MCAP", None), ("MCAP", "STORAGE")])
def test_a_cut_bag_is_read_up_to_the_cut(tmp_path, caplog, storage, compression):
    bag = write_bag(tmp_path / "bag", noisy_camera(250), storage, compression)
    file = next(bag.glob("bag.*"))
    file.write_bytes(content := file.read_bytes()[: file.stat().st_size * 8 // 10])
    (bag / "metadata.yaml").unlink()
    numbers = [frame.grey[0, 0] for frame in clip_of(bag).frames()]
    assert numbers == list(range(len(numbers)))
    assert len(numbers) > 170
    assert [record.message for record in caplog.records] == [f"{file} is cut short; it is read up to the cut"]
    assert file.read_bytes() == content


@pytest.mark.parametrize(("kept", "least"), [(0.5, 28), (0.0, 20)])
def test_a_split_bag_outlasts_a_cut_in_its_last_part(tmp_path, caplog, kept, least):
    (tmp_path / "split").mkdir()
    for index in range(2):
        content = (
            write_bag(tmp_path / str(index), noisy_camera(20, 10 + 2 * index), "MCAP") / f"{index}.mcap"
        ).read_bytes()
        (tmp_path / f"split/part_{index}.mcap").write_bytes(content[: int(kept * len(content))] if index else content)
    assert least <= len(levels(clip_of(tmp_path / "split"))) <= 30
    assert "part_1.mcap" in caplog.text


@pytest.mark.parametrize(
    ("codec", "options"), [("libx264", {"tune": "zerolatency"}), ("libx264", {"bf": "2"}), ("libx265", {"bf": "0"})]
)
def test_a_video_stream_in_compressed_images_is_decoded(tmp_path, codec, options):
    packets = video_packets([np.full((64, 64), 8 * i, np.uint8) for i in range(30)], codec, **options)
    records = [
        (10 + i / 10, "/image_raw/compressed", compressed(data, "", 10 + number / 10))
        for i, (number, data) in enumerate(packets)
    ]
    clip = clip_of(write_bag(tmp_path / "bag", records))
    assert levels(clip) == pytest.approx(range(0, 240, 8), abs=3)
    assert levels(replace(clip, start=2.0))[-5:] == pytest.approx(range(200, 240, 8), abs=3)
    with pytest.raises(InputError, match="265 stream cannot be decoded before its next key frame"):
        levels(clip_of(write_bag(tmp_path / "joined late", records[1:4])))


def test_a_bag_with_messages_left_in_its_journal_is_refused(tmp_path):
    bag = write_bag(tmp_path / "bag", camera(3))
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute(
            "INSERT INTO messages (topic_id, timestamp, data) SELECT 1, timestamp + 1e9, data FROM messages"
        )
        with pytest.raises(InputError, match="has not ended"):
            clip_of(bag)
    assert len(list(clip_of(bag).events())) == 6


def test_raw_and_compressed_are_one_camera(tmp_path):
    bag = write_bag(tmp_path / "bag", camera(3) + jpegs(3) + camera(3, "/debug_image"))
    assert levels(clip_of(bag)) == [0, 1, 2]
    assert levels(clip_of(bag, topic="image_raw/compressed")) == [200] * 3
    assert levels(clip_of(write_bag(tmp_path / "lossy", camera(1) + jpegs(3)), topic="/image_raw")) == [200] * 3


def test_several_cameras_are_listed(tmp_path):
    bag = write_bag(tmp_path / "bag", camera(3, "/left/image") + jpegs(2, "/right/image/compressed"))
    with pytest.raises(InputError, match="--topic: /left/image, /right/image"):
        clip_of(bag)
    with pytest.raises(InputError, match="no images on /up; its image topics: /left/image, /right/image/compressed"):
        clip_of(bag, topic="/up")
    assert levels(clip_of(bag, topic="/right/image")) == [200] * 2


def test_a_bag_without_images_lists_its_topics(tmp_path):
    with pytest.raises(InputError, match=r"no images.*/chatter \(std_msgs/msg/String, 1\)"):
        clip_of(write_bag(tmp_path / "bag", [(1.0, "/chatter", label("hello"))]))


def test_recorded_labels_teach_as_they_would_live(tmp_path):
    teaching = [
        (10.15, "/label", label("wave")),
        (10.25, "/chatter", label("hello")),
        (13.55, "/label", label("bow")),
        (13.75, "/label", label("")),
        (13.85, "/label_span", span("squat", 13.3, 14.0)),
    ]
    bag = write_bag(tmp_path / "bag", camera(42) + teaching)
    expected = [None] * 2 + ["wave"] * 30 + [None] * 4 + ["bow"] * 2 + [None] + ["squat"] * 2 + [None]
    assert labels(clip_of(bag)) == expected
    assert [step for step in clip_of(bag).steps() if isinstance(step, Span)] == [Span("squat", 13.3, 13.8)]
    assert [step.label for step in clip_of(bag, label="walk").steps()] == ["walk"] * 42


def test_labels_stay_with_their_camera(tmp_path):
    records = [*camera(2, "/left/image"), *camera(2, "/right/image"), (9.0, "/left/label", label("wave"))]
    bag = write_bag(tmp_path / "two", records)
    assert labels(clip_of(bag, topic="/left/image")) == ["wave"] * 2
    assert labels(clip_of(bag, topic="/right/image")) == [None] * 2
    remapped = write_bag(tmp_path / "one", [*camera(2, "/camera/image"), (9.0, "/robot/label", label("bow"))])
    assert labels(clip_of(remapped)) == ["bow"] * 2


def test_recording_time_stands_in_for_zero_stamps(tmp_path):
    records = [(50 + i / 30, "/image", shade(i, 0.0)) for i in range(30)]
    assert levels(clip_of(write_bag(tmp_path / "bag", records))) == list(range(0, 30, 3))


def test_a_recorded_loop_is_read_twice(tmp_path):
    records = camera(10) + [(seconds + 1, topic, image) for seconds, topic, image in camera(10)]
    clip = clip_of(write_bag(tmp_path / "bag", [*records, (9.0, "/label", label("wave"))]))
    assert [index for index, frame in enumerate(clip.frames()) if frame.restart] == [0, 10]
    assert labels(clip) == ["wave"] * 10 + [None] * 10


def test_broken_images_are_skipped_and_reported_once(tmp_path, caplog):
    records = camera(6)
    records[1] = (10.1, "/image_raw", raw("mono8", 4, 4, 0, bytes(16), stamp=10.1))
    records[3] = (10.3, "/image_raw", b"\x00\x01\x00\x00cut")
    assert levels(clip_of(write_bag(tmp_path / "bag", records))) == [0, 2, 4, 5]
    (message,) = caplog.messages
    assert "skipped 2" in message
    assert "step" in message


def test_a_message_that_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("gwr_ros.sources.bag_files.MAX_MESSAGE_BYTES", 1000)
    bag = write_bag(tmp_path / "bag", [(1.0, "/image", zstandard.compress(bytes(2000)))])
    with pytest.raises(InputError, match="more than 1000 bytes"):
        levels(clip_of(bag))


def test_one_bag_can_be_read_twice_at_once_and_again_after_it_changed(tmp_path):
    clip = clip_of(write_bag(tmp_path / "bag", camera(5), "MCAP"))
    assert [(a.stamp, b.stamp) for a, b in zip(clip.frames(), clip.frames(), strict=True)][-1] == (10.4, 10.4)
    shutil.rmtree(tmp_path / "bag")
    assert levels(clip_of(write_bag(tmp_path / "bag", camera(2), "MCAP"))) == [0, 1]


def test_a_clip_list_cuts_a_bag_by_seconds_from_its_start(tmp_path):
    write_bag(tmp_path / "bag", camera(30))
    (tmp_path / "list.csv").write_text("file,label,start,end\nbag,wave,1,1.5\n")
    assert levels(clip_of(tmp_path / "list.csv")) == [10, 11, 12, 13, 14]


@pytest.mark.parametrize(
    "camera_name", ["camera/frontleft", "camera/hand_color", "camera/hand_mono", "depth/frontleft"]
)
def test_real_raw_and_compressed_images_agree(data, camera_name):
    bags = ["raw.bag", "compressed.bag"] + ["compressedDepth.bag"] * camera_name.startswith("depth")
    topic = f"/spot/{camera_name}/image"
    first, *others = (next(clip_of(data / "bags/ros1_ctu" / bag, topic=topic).frames()) for bag in bags)
    assert first.grey.std() > 5
    for frame in others:
        assert np.abs(frame.image.astype(int) - first.image).mean() < 6


@pytest.mark.parametrize(
    ("name", "count"),
    [("ros1_fiducials/aruco_images.bag", 1), ("ros2_sqlite3_images", 3), ("ros2_sqlite3_images/images.bag_0.db3", 3)],
)
def test_real_bags(data, name, count):
    assert len(levels(clip_of(data / "bags" / name))) == count


@pytest.mark.parametrize("name", ["", "talker.mcap"])
def test_a_real_bag_without_images_is_an_error(data, name):
    with pytest.raises(InputError, match=r"no images.*/rosout.*/topic"):
        clip_of(data / "bags/ros2_mcap_talker_no_images" / name)
