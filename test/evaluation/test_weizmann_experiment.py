import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.io import savemat

from gwr_ros.errors import InputError
from gwr_ros.evaluation.experiment import Setup
from gwr_ros.evaluation.experiments import weizmann
from gwr_ros.evaluation.silhouettes import FRAMES, SIDE, read_silhouettes


def passing_block():
    masks = np.zeros((60, 90, 40), np.uint8)
    for frame in range(40):
        masks[10:50, 5 + frame : 15 + frame, frame] = 1
    return masks


def columns(clip):
    return [np.argwhere(picture > 127)[:, 1].mean() for picture in clip.pictures]


def test_original_masks_are_aligned_and_official_ones_taken_as_they_are(tmp_path):
    masks = dict.fromkeys(["ann_walk1", "ann_walk2", "bo_wave2"], passing_block())
    savemat(tmp_path / "original_masks.mat", {"original_masks": masks})
    clips = read_silhouettes(tmp_path)
    assert [(clip.subject, clip.label, len(clip.pictures)) for clip in clips] == [
        ("ann", "walk", FRAMES),
        ("bo", "wave2", FRAMES),
    ]
    np.testing.assert_allclose(columns(clips[0]), SIDE / 2, atol=1)
    savemat(tmp_path / "classification_masks.mat", {"original_masks": masks, "aligned_masks": masks})
    assert np.ptp(columns(read_silhouettes(tmp_path)[0])) > 15


def test_a_folder_without_masks_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"classification_masks\.mat"):
        read_silhouettes(tmp_path)


def test_both_presets_beat_chance_on_real_silhouettes(data):
    report = weizmann.run(Setup(data / "weizmann", quick=True, epochs=3))
    assert min(report.rows[0].paper_preset, report.rows[0].default) > 50
    report.draw(Figure())
