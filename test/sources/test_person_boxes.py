"""Boxes from a file or a bag reach the frames that they are about."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from recordings import camera, counting_video, detections, shade, write_bag

from gwr_ros.errors import InputError
from gwr_ros.frames import Detection, Detections
from gwr_ros.sources import open_clips
from gwr_ros.sources.replay import timeline
from gwr_ros.sources.shots import Shot


def write_boxes(path, numbers):
    """Each box has its image's number for its left edge."""
    path.write_text("".join(f"{number},-1,{number},2,5,9,0.9,-1,-1,-1\n" for number in numbers))
    return path


def seen(clip):
    """The stamp of each box, by its left edge."""
    runs = [run for frame in clip.frames() for run in frame.detections]
    return {round(person.box[0]): round(run.stamp, 3) for run in runs for person in run.people}


def uneven_video(folder):
    stamps = [i / 20 if i < 20 else 1 + (i - 20) / 10 for i in range(50)]
    return counting_video(folder / "a.mkv", 50, stamps=stamps), stamps


def reordered_video(folder):
    return counting_video(folder / "a.mp4", 50, 10, codec="libx264", bf="2"), np.arange(50) / 10


def reordered_avi(folder):
    return counting_video(folder / "a.avi", 50, 10, bf="2"), np.arange(50) / 10


def image_folder(folder):
    (folder / "a").mkdir()
    for index in range(50):
        cv2.imwrite(str(folder / "a" / f"{index}.png"), np.zeros((8, 8), np.uint8))
    return folder / "a", np.arange(50) / 10


def bag(folder):
    return write_bag(folder / "a", camera(50)), 10 + np.arange(50) / 10


@pytest.mark.parametrize("make", [uneven_video, reordered_video, reordered_avi, image_folder, bag])
def test_frames_count_from_the_sources_first_image_also_in_a_cut(tmp_path, make):
    source, stamps = make(tmp_path)
    numbers = (1, 6, 33, 38)
    (clip,) = open_clips([source], boxes=write_boxes(tmp_path / "a.txt", numbers))
    expected = {number: round(stamps[number - 1], 3) for number in numbers}
    assert seen(clip) == expected
    assert seen(replace(clip, start=1.55, label="wave")) == {33: expected[33], 38: expected[38]}


def test_an_empty_file_is_a_detector_that_sees_nobody(tmp_path):
    (clip,) = open_clips([counting_video(tmp_path / "a.avi", 20, 10)], boxes=write_boxes(tmp_path / "a.txt", ()))
    runs = [run for frame in clip.frames() for run in frame.detections]
    assert runs == [Detections(stamp, ()) for stamp in (0.0, 0.6, 1.2, 1.8)]


def test_a_list_or_a_folder_gives_each_source_its_own_file(tmp_path, caplog):
    (tmp_path / "boxes").mkdir()
    for name, number in (("a", 2), ("b", 3)):
        counting_video(tmp_path / f"{name}.avi", 5, 10)
        write_boxes(tmp_path / "boxes" / f"{name}.txt", [number])
    listed = tmp_path / "list.csv"
    listed.write_text("file,label,Boxes\na.avi,wave,boxes\\a.txt\nb.avi,bow,\n")
    assert [seen(clip) for clip in open_clips([listed])] == [{2: 0.1}, {}]
    assert [seen(clip) for clip in open_clips([listed], boxes=tmp_path / "boxes")] == [{2: 0.1}, {3: 0.2}]
    with pytest.raises(InputError, match="cannot hold the boxes of both"):
        open_clips([listed], boxes=tmp_path / "boxes/a.txt")
    with pytest.raises(InputError, match=r"line 2: cannot read the boxes file .*a\.txt"):
        open_clips([listed], boxes=tmp_path)
    seen(*open_clips([tmp_path / "a.avi"], boxes=write_boxes(tmp_path / "other.txt", [90])))
    assert "has boxes for image 90, but its source has only 5" in caplog.text


def test_a_bag_gives_the_people_that_its_detector_found(tmp_path):
    found = detections(10.2, ("Person", 1, 2, 4, 8), ("chair", 9, 2, 4, 4), ("human", 5, 2, 4, 8))
    own = detections(10.2, ("person", 3, 3, 3, 3))
    path = write_bag(tmp_path / "a", [*camera(9), (10.45, "/yolo/out", found), (10.46, "/action_detections", own)])
    (clip,) = open_clips([path])
    late = (Detections(10.2, (Detection((1, 2, 4, 8), 0.5, "7"),)),)
    assert [frame.detections for frame in clip.frames()] == [()] * 5 + [late] + [()] * 3
    assert seen(*open_clips([path], person_classes=["human"])) == {5: 10.2}
    assert seen(*open_clips([path], boxes=write_boxes(tmp_path / "a.txt", [2]))) == {2: 10.1}


def test_a_detector_of_other_things_hides_nobody(tmp_path, caplog):
    path = write_bag(tmp_path / "a", [*camera(9), (10.45, "/cups", detections(10.2, ("cup", 1, 2, 4, 8)))])
    assert not any(frame.detections for frame in open_clips([path])[0].frames())
    assert "their classes (cup) are not person or 0" in caplog.text


def test_boxes_follow_repaired_stamps_and_a_replays_clock(tmp_path):
    records = [(10 + i / 10, "/image_raw", shade(i, 5 + i / 10_000)) for i in range(9)]
    path = write_bag(tmp_path / "a", [*records, (10.55, "/detections", detections(5.0004, ("0", 1, 2, 4, 8)))])
    (clip,) = open_clips([path])
    assert seen(clip) == {1: 5.4}
    events = list(timeline([clip], 100.0))
    (run,) = (event for event in events if isinstance(event, Detections))
    assert run.stamp == pytest.approx([event.stamp for event in events if isinstance(event, Shot)][4])
