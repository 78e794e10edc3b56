"""That the benchmark times real work. How long that takes is for the benchmark to say."""

import json

import numpy as np
from measuring_cli import gwr, write_videos

from gwr_ros.evaluation.bench import SECTIONS, networks


def test_every_section_reports(tmp_path):
    videos = write_videos(tmp_path)
    result = gwr("bench", videos, "--video", videos, "-s", "all", "--quick", "--json")
    assert result.exit_code == 0, result.output
    sections = {record["section"]: record["figures"] for record in map(json.loads, result.stdout.splitlines())}
    assert list(sections) == list(SECTIONS)
    assert all(value > 0 for figures in sections.values() for value in figures.values())
    assert sections["pipeline"]["of them with an actor attended"] > 0.7 * sections["pipeline"]["frames timed"]
    assert all(networks.gwr_measure(*size) in sections["networks"] for size in networks.GWR_SIZES)


def test_both_bare_scans_find_the_nearest_neuron():
    weights = np.random.default_rng(0).random((50, 18), np.float32)
    samples = weights[[7, 0, 49]] + np.float32(0.01)
    assert networks.scan_rows(weights, samples).tolist() == [7, 0, 49]
    assert networks.scan_columns(weights.T.copy(), samples).tolist() == [7, 0, 49]
