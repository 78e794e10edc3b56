import pytest
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros.errors import InputError
from gwr_ros.evaluation import splits
from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.evaluation.splits import subjects_of
from gwr_ros.sources import Clip


def clips(subjects, takes=1):
    return [
        Clip(f"{label} {subject} {take}", None, label, subject)
        for label in "ab"
        for subject in subjects
        for take in range(takes)
    ]


KTH = clips([f"person{number:02}" for number in range(1, 26)])


@given(st.integers(2, 12), st.none() | st.integers(2, 20))
def test_every_clip_is_tested_once_and_never_by_a_model_that_saw_its_subject(count, folds):
    dataset = clips([f"s{number}" for number in range(count)])
    made = splits.cross_validation(dataset, folds)
    assert sorted(clip.name for fold in made for clip in fold.test) == sorted(clip.name for clip in dataset)
    for fold in made:
        assert set(subjects_of(fold.teach)).isdisjoint(subjects_of(fold.test))
        assert len(fold.teach) + len(fold.test) == len(dataset)


@given(st.lists(st.integers(2, 9), min_size=1, max_size=7), st.integers(2, 5))
def test_subjects_who_each_show_one_class_are_dealt_evenly(sizes, folds):
    dataset = [Clip("", None, f"c{n}", f"c{n} g{one}") for n, size in enumerate(sizes) for one in range(size)]
    made = splits.cross_validation(dataset, folds)
    assert not any(fold.untaught for fold in made)
    for label in {clip.label for clip in dataset}:
        counts = [sum(clip.label == label for clip in fold.test) for fold in made]
        assert max(counts) - min(counts) <= 1


@given(st.integers(1, 3), st.integers(1, 5))
def test_few_clips_teach_and_their_subjects_do_not_test(takes, count):
    folds = splits.few_clips(clips("uvwxyz", takes), count)
    assert len(folds) == 6
    for fold in folds:
        assert [clip.label for clip in fold.teach] == ["a"] * count + ["b"] * count
        assert set(subjects_of(fold.teach)).isdisjoint(subjects_of(fold.test))


def test_odd_goes_by_the_number_in_the_name():
    [fold] = splits.odd_teach(clips(["s2", "s3", "s10", "s11"]))
    assert subjects_of(fold.teach) == ["s3", "s11"]


def test_kth_is_split_sixteen_to_nine():
    folds = [*splits.kth_official(KTH), *splits.random_splits(KTH)]
    assert {(len(subjects_of(fold.teach)), len(subjects_of(fold.test))) for fold in folds} == {(16, 9)}
    assert len({tuple(subjects_of(fold.test)) for fold in folds}) == 6


def test_the_official_split_is_the_published_one(data):
    lines = (data / "kth_sample/00sequences.txt").read_text().splitlines()
    published = next(line for line in lines if line.startswith("Test:")).split("person")[1].split(",")
    assert subjects_of(splits.kth_official(KTH)[0].test) == sorted(f"person{number.strip()}" for number in published)


def test_impossible_splits_name_the_subjects():
    with pytest.raises(InputError, match="no subject 'z'; the subjects are x, y"):
        splits.hold_out(clips("xy"), ["z"])
    with pytest.raises(InputError, match="one who tests"):
        splits.cross_validation(clips("x"))


def test_utkinect_is_read_as_published(data):
    dataset = open_dataset(data / "utkinect")
    assert (len(dataset), len({clip.label for clip in dataset}), len(subjects_of(dataset))) == (199, 10, 10)
    assert dataset[0].vectors()[1].shape[1] == 19 * 3
