import json

import cv2
import pytest
from measuring_cli import gwr, write_videos


@pytest.fixture
def reproduce(tmp_path):
    def run(name, data=None, *options):
        data = data or write_videos(tmp_path)
        result = gwr("reproduce", name, data, "--quick", "-j", 1, "-o", tmp_path / "out", *options)
        assert result.exit_code == 0, result.output
        assert (tmp_path / f"out/{name}.md").read_text() == result.stdout
        assert cv2.imread(str(tmp_path / f"out/{name}.png")).std() > 0
        record = json.loads((tmp_path / f"out/{name}.json").read_text())
        return {row["measure"]: row for row in record["rows"]}, " ".join(record["notes"])

    return run


def test_a_sample_of_kth_is_not_passed_off_as_kth(reproduce, data):
    rows, notes = reproduce("kth", data / "kth_sample")
    assert rows["sequences right, %"]["published"] == 94.91
    assert rows["sequences right, %"]["default"] > 0
    assert "unmeasured" in notes


def test_without_right_labels_nothing_is_named_rightly(reproduce):
    rows, _ = reproduce("label-noise")
    assert rows["0 % missing: windows right, %"]["default"] > 80
    assert rows["100 % missing: windows right, %"]["default"] == rows["100 % wrong: windows right, %"]["default"] == 0


def test_growth_counts_the_neurons_after_each_epoch(reproduce):
    rows, _ = reproduce("growth", None, "--epochs", 3)
    first, last = (rows[f"epoch {epoch}: neurons in g2_motion"] for epoch in (1, 3))
    assert 0 < first["paper_preset"] < last["paper_preset"]


def test_classes_are_added_one_by_one(reproduce):
    rows, _ = reproduce("added-classes")
    assert list(rows) == ["1 taught: windows right, %", "2 taught: windows right, %"]
    assert rows["1 taught: windows right, %"]["default"] == 100


def test_every_reading_of_the_equations_is_scored(reproduce, data):
    rows, _ = reproduce("readings", data / "weizmann")
    assert rows["the preset: snippets right, %"]["paper_preset"] == 100
    assert "Eq. 14 as printed: sequences right, %" in rows


def test_the_help_lists_the_experiments_and_missing_data_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "label-noise" in gwr("reproduce", "--help").stdout
    assert "needs DATA" in gwr("reproduce", "kth").stderr
    assert not list(tmp_path.iterdir())
