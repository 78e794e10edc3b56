import csv

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros.outputs.overlay import draw_overlay
from gwr_ros.outputs.text import WINDOW_COLUMNS, record_line, result_record, write_csv
from gwr_ros.outputs.video_writer import CODECS, write_video
from gwr_ros.recognition.results import Hypothesis, Result


def recognised(label, roi=None, track=1):
    return Result(0.0, 0.9, "recognized", label, 0.8, 0.1, (Hypothesis(label, 0.8), Hypothesis("bow", 0.2)), roi, track)


def test_each_track_is_boxed_and_named_where_it_is_in_a_shrunk_frame():
    image = np.zeros((240, 320), np.uint8)
    actors = [recognised("wave", (480, 360, 240, 240)), recognised("bow", (40, 360, 240, 240), track=2)]
    drawn = draw_overlay(image, actors[0], actors, source_size=(960, 720))[150:, :, 1] > 100
    for part, left in ((drawn[:, 200:], 40), (drawn[:, :200], 20)):
        rows, columns = np.nonzero(part[:153])
        assert [columns.min(), rows.min(), columns.max(), rows.max()] == pytest.approx(
            [left, 30, left + 120, 150], abs=3
        )
        assert part[154:].any()
    assert not image.any()


def test_labels_beyond_ascii_are_told_apart():
    image = np.zeros((360, 480, 3), np.uint8)
    assert (draw_overlay(image, recognised("ж")) != draw_overlay(image, recognised("ш"))).any()
    assert draw_overlay(image, None, taught="wave").any()
    assert not draw_overlay(image, None).any()


@given(st.integers(1, 900), st.integers(1, 900), st.text(min_size=1, max_size=200))
def test_any_label_fits_any_picture(width, height, label):
    result = recognised(label, (0, 0, width, height))
    drawn = draw_overlay(np.zeros((height, width), np.uint8), result, [result], label)
    assert (drawn.dtype, drawn.shape[2]) == (np.uint8, 3)


def test_users_text_stays_text(tmp_path):
    result = recognised('=cmd|"x",\n')
    with write_csv(tmp_path / "a.csv", WINDOW_COLUMNS) as write:
        write([result_record("@a.avi", result)])
    with (tmp_path / "a.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["source"], row["label"]) == ("'@a.avi", "'" + result.label)
    assert "\n" not in record_line(result_record("a.avi", result), with_track=True)


@pytest.mark.parametrize("suffix", CODECS)
def test_a_video_takes_pictures_of_any_size(tmp_path, suffix):
    with write_video(tmp_path / f"a{suffix}") as video:
        for index, shape in enumerate([(47, 63, 3), (200, 100, 3), (1, 1, 3)]):
            video.write(np.full(shape, 200, np.uint8), index / 10)
    with av.open(tmp_path / f"a{suffix}") as container:
        images = [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
    assert [int(image[24, 32]) for image in images] == pytest.approx([200] * 3, abs=6)
