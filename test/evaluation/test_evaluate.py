import json
import os
from functools import partial

import cv2
import numpy as np
import pytest
from measuring_cli import gwr, write_videos

from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.evaluation.protocols import PROTOCOLS, Need, ablation, lifetime

CLASSES = ("circle", "line", "$\\nope$ | 8")


def figures(*arguments):
    result = gwr("evaluate", "--json", "-j", 1, *arguments)
    assert result.exit_code == 0, result.output
    return {record["protocol"]: record["figures"] for record in map(json.loads, result.stdout.splitlines())}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def curves(tmp_path):
    """Three subjects trace three shapes."""
    rng, angle = np.random.default_rng(0), np.arange(40) * 0.4
    shapes = [(np.cos(angle), np.sin(angle)), (np.sin(angle) + 4, 0 * angle), (np.sin(angle), np.sin(2 * angle) + 4)]
    lines = ["file,label,subject"]
    for subject in (1, 2, 3):
        for number, (label, shape) in enumerate(zip(CLASSES, shapes, strict=True)):
            np.save(tmp_path / f"{subject}{number}.npy", np.transpose(shape) + rng.normal(0, 0.02, (40, 2)))
            lines.append(f"{subject}{number}.npy,{label},s{subject}")
    (tmp_path / "curves.csv").write_text("\n".join(lines))
    return tmp_path / "curves.csv"


def test_it_prints_a_table_and_writes_json_and_plots(curves, tmp_path):
    result = gwr("evaluate", curves, "-j", 1, "-p", "accuracy", "-p", "incremental")
    [folder] = tmp_path.glob("evaluation-*")
    record = json.loads((folder / "results.json").read_text())
    assert result.stdout.splitlines()[2].startswith("| published and right, %")
    assert [fold["test"] for fold in record["folds"]] == [["s1"], ["s2"], ["s3"]]
    found = record["protocols"]["accuracy"]["figures"]
    assert (found["clips right, %"], found["windows tested"]) == (100, 9 * (40 - 9))
    assert all(cv2.imread(str(folder / name)).std() > 0 for name in ("accuracy.png", "incremental.png"))


def test_a_second_run_keeps_the_results_of_the_first(curves, tmp_path):
    assert figures(curves) == figures(curves)
    assert len(list(tmp_path.glob("evaluation-*/results.json"))) == 2


def test_all_runs_what_feature_files_allow(curves):
    found = figures(curves, "-p", "all", "--other", "10.npy", "--other-minutes", 1)
    assert list(found) == [name for name, protocol in PROTOCOLS.items() if Need.VIDEO not in protocol.needs]
    assert found["lifelong"]["minutes watched without labels"] == pytest.approx(1)
    assert found["lifelong"]["of them not repeated"] == pytest.approx(4 / 60)
    assert found["untaught"]["2 taught: novelty AUROC"] > 0.8
    assert found["labels"] == figures(curves, "-p", "labels")["labels"]


def test_a_test_subject_never_teaches(curves):
    swapped = curves.read_text().replace("circle,s3", "X,s3").replace("line,s3", "circle,s3").replace("X,s3", "line,s3")
    curves.write_text(swapped)
    assert figures(curves, "--test-subject", "S3")["accuracy"]["clips right, %"] == pytest.approx(100 / 3)


def test_another_dataset_tests_under_its_own_names(curves, tmp_path):
    (tmp_path / "other.csv").write_text("file,label\n10.npy,ring\n11.npy,LINE\n12.npy,eight")
    options = ["--test", "other.csv", "--rename", "Ring", "circle", "--class", "circle", "--class", "line"]
    found = figures(curves, *options)["accuracy"]
    assert (found["clips tested"], found["clips right, %"]) == (2, 100)


def test_a_list_without_subjects_is_split_by_clip(curves, caplog):
    curves.write_text("\n".join(line.rpartition(",")[0] for line in curves.read_text().splitlines()))
    assert figures(curves)["accuracy"]["clips tested"] == 9
    assert "names no subjects" in caplog.text


def test_a_tested_class_that_nobody_teaches_is_named(curves, caplog):
    curves.write_text(curves.read_text().replace("line,s3", "dash,s3"))
    figures(curves, "--folds", 2)
    assert "nobody teaches dash" in caplog.text


def test_a_feature_clip_under_ten_rows_gives_one_window(curves):
    np.save("30.npy", np.load("30.npy")[:5])
    assert figures(curves, "--test-subject", "s3", "--class", "circle")["accuracy"]["windows tested"] == 1


def test_processes_give_the_figures_of_one(curves):
    assert figures(curves, "-j", 2) == figures(curves)


def test_a_dask_cluster_does_the_work_and_gives_the_same_figures(curves):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        assert figures(curves, "--dask", cluster.scheduler_address) == figures(curves)
        [(pid, tasks)] = client.run(lambda dask_worker: (os.getpid(), dask_worker.state.executed_count)).values()
    assert pid != os.getpid()
    assert tasks > 0


def test_every_protocol_runs_on_video(tmp_path, monkeypatch):
    videos = write_videos(tmp_path, subjects=3)
    monkeypatch.setattr(lifetime, "CAPACITY_SECONDS", 3)
    monkeypatch.setattr(ablation, "see_movements", partial(ablation.see_movements, 30))
    other = ["--other", videos / "bob_walk.avi", "--other-minutes", 1]
    found = figures(videos, "-p", "all", "--test-subject", "bob", "--sampled", *other)
    assert list(found) == list(PROTOCOLS)
    assert found["accuracy"]["windows right, %"] > 80
    assert found["views"]["clutter: windows right, %"] is None
    assert found["capacity"]["labels taught"] == 6
    assert found["events"]["actions"] == 2
    assert found["questions"]["answers given"] <= 4


def test_an_existing_model_is_scored_as_it_is(curves, tmp_path, caplog):
    (tmp_path / "two.csv").write_text("file,label\n10.npy,CIRCLE\n11.npy,line")
    assert gwr("learn", "two.csv", "--model", "model").exit_code == 0
    found = figures(curves, "--model", "model", "-p", "all")
    assert list(found) == ["accuracy", "stream"]
    assert found["accuracy"]["clips right, %"] == pytest.approx(200 / 3)
    assert f"nobody teaches {CLASSES[2]} when" in caplog.text
    assert "takes no --model" in gwr("evaluate", curves, "--model", "model", "-p", "few").stderr
    assert "feature vectors" in gwr("evaluate", write_videos(tmp_path), "--model", "model").stderr


def test_an_exported_bag_is_cut_into_its_labelled_clips(tmp_path):
    videos = write_videos(tmp_path)
    assert gwr("export", videos, "-o", "bag.mcap").exit_code == 0
    cut, whole = open_dataset(tmp_path / "bag.mcap"), open_dataset(videos)
    assert [(clip.label, len(list(clip.frames()))) for clip in cut] == [(clip.label, 20) for clip in whole]
    assert figures("bag.mcap")["accuracy"]["clips right, %"] == 100


def test_a_calibration_fitted_without_a_dataset_changes_the_scores_and_is_refused_for_another(tmp_path):
    videos = write_videos(tmp_path)
    shipped, held_out = (
        figures(videos, "-p", "openset", *more)["openset"] for more in ([], ["--fitted-without", "weizmann"])
    )
    assert shipped["the novelty threshold for that"] != held_out["the novelty threshold for that"]
    assert "was fitted on" in gwr("evaluate", videos, "--fitted-without", "weizman").stderr


def test_own_boxes_reach_the_front_end(tmp_path, caplog):
    videos = write_videos(tmp_path)
    (videos / "boxes").mkdir()
    for action in ("wave1", "walk"):
        (videos / f"boxes/bob_{action}.txt").touch()
    found = figures(videos, "--own-boxes", "--test-subject", "bob")["accuracy"]
    assert found["windows idle, %"] == 100, "the detector found nobody"
    assert "2 of 4 clips have no file" in caplog.text


def test_the_cache_gives_the_same_figures_and_notices_a_changed_file(curves, tmp_path):
    assert figures(curves, "--cache", "cache") == figures(curves, "--cache", "cache") == figures(curves)
    assert len(list((tmp_path / "cache").iterdir())) == 9
    np.save("30.npy", np.load("30.npy")[:20])
    assert figures(curves, "--cache", "cache")["accuracy"]["windows tested"] == 9 * (40 - 9) - 20


def test_the_moved_threshold_gives_what_that_setting_would(tmp_path):
    videos = write_videos(tmp_path)
    moved = figures(videos, "-p", "openset")["openset"]
    real = figures(videos, "-p", "openset", "--set", f"novelty_threshold={moved['the novelty threshold for that']!r}")
    assert real["openset"]["untaught windows named, %"] <= 15
    assert real["openset"]["published and right, %"] == moved["naming at most 15 % of untaught: published and right, %"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-p", "views"], "needs video"),
        (["-p", "lifelong"], "--other"),
        (["--folds", 2, "--split", "odd"], "only one of"),
        (["--class", "square"], "the labels are circle, line"),
        (["--test-subject", "s9"], "the subjects are s1, s2, s3"),
        (["--split", "kth"], "KTH's test subjects"),
        (["--set", "stride=2"], "every window"),
        (["--test", "10.npy"], "no labelled clips"),
        (["--fitted-without", "weizmann"], "default preset, on video"),
        (["--boxes", "curves.csv", "--own-boxes"], "either --boxes"),
        (["-p", "few", "--model", ".", "--folds", 2], "only one of"),
        (["--rooms", "."], "no pictures"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_before_any_work(curves, tmp_path, options, cause):
    result = gwr("evaluate", curves, *options)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not list(tmp_path.glob("evaluation-*"))


def test_a_missing_subject_is_named(curves):
    curves.write_text(curves.read_text().replace("line,s2", "line,"))
    assert "no subject for 21.npy" in gwr("evaluate", curves).stderr
