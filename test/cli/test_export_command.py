import pytest
from commands import gwr, refusal
from recordings import camera, counting_video, label, labels, levels, shade, span, write_bag
from rosbags.highlevel import AnyReader

from gwr_ros.sources import open_clips
from gwr_ros.sources.frame_sampler import Step


@pytest.fixture
def listing(tmp_path):
    counting_video(tmp_path / "a.avi", 60, 20)
    (tmp_path / "list.csv").write_text("file,label,start,end\na.avi,wave,,\na.avi,,1,2\na.avi,bow,2,\n")
    return tmp_path / "list.csv"


@pytest.mark.parametrize("name", ["bag", "50% #1", "bag.db3", "bag.mcap"])
@pytest.mark.parametrize("options", [[], ["--compressed"]])
def test_a_bag_gives_back_the_frames_labels_and_boundaries_of_its_sources(listing, tmp_path, name, options):
    assert "Wrote 100 images" in gwr("export", listing, "-o", tmp_path / name, *options)
    expected = [step for clip in open_clips([listing]) for step in clip.steps()]
    steps = list(open_clips([tmp_path / name])[0].steps())
    assert all(isinstance(step, Step) for step in steps)
    assert [(step.source, step.label, step.frame.restart) for step in steps] == [
        (step.source, step.label, step.frame.restart) for step in expected
    ]
    assert [step.frame.grey.mean() for step in steps] == pytest.approx([s.frame.grey.mean() for s in expected], abs=1)


def test_the_bag_describes_its_own_types(listing, tmp_path):
    gwr("export", listing, "-o", tmp_path / "bag")
    with AnyReader([tmp_path / "bag"]) as bag:
        assert {topic: info.msgtype for topic, info in bag.topics.items()} == {
            "/image_raw": "sensor_msgs/msg/Image",
            "/label_span": "gwr_ros/msg/LabelSpan",
        }
        connection, _, data = next(bag.messages())
        assert bag.deserialize(data, connection.msgtype).label == "wave"


def test_recorded_labels_stay_with_their_frames_and_leave_the_next_source_alone(tmp_path):
    teaching = [(9.0, "/label_span", span("bow", 10.05, 10.25)), (10.35, "/label", label("wave"))]
    first = write_bag(tmp_path / "first", camera(6) + teaching)
    second = write_bag(tmp_path / "second", [(70 + i / 10, "/image", shade(9, 0.0)) for i in range(3)])
    gwr("export", first, second, "-o", tmp_path / "both")
    (clip,) = open_clips([tmp_path / "both"])
    assert levels(clip) == [0, 1, 2, 3, 4, 5, 9, 9, 9]
    assert labels(clip) == [None, "bow", "bow", None, "wave", "wave", None, None, None]


def test_a_refused_export_leaves_nothing_behind(listing, tmp_path):
    (tmp_path / "features.csv").write_text("1,2\n3,4\n")
    before = sorted(tmp_path.iterdir())
    assert "exists already" in refusal("export", listing, "-o", tmp_path, "--overwrite")
    assert "ROS 1" in refusal("export", listing, "-o", tmp_path / "old.bag")
    assert "feature file" in refusal("export", tmp_path / "features.csv", "-o", tmp_path / "bag")
    assert sorted(tmp_path.iterdir()) == before
