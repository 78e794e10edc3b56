"""Ways to divide clips, by subject, into those that teach and those that test."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from natsort import natsorted

from gwr_ros.errors import InputError
from gwr_ros.labels import label_key
from gwr_ros.sources import Clip

KTH_TEST_SUBJECTS = tuple(f"person{number:02}" for number in (2, 3, 5, 6, 7, 8, 9, 10, 22))
RANDOM_SPLITS = 5
RANDOM_TEST_SHARE = 9 / 25


@dataclass(frozen=True)
class Fold:
    teach: Sequence[Clip]
    """Class after class."""
    test: Sequence[Clip]

    @property
    def untaught(self) -> list[str]:
        """The classes that are tested although no clip teaches them."""
        taught = {clip.label for clip in self.teach}
        return list(dict.fromkeys(clip.label for clip in self.test if clip.label and clip.label not in taught))


def subjects_of(clips: Sequence[Clip]) -> list[str]:
    """Of the labelled clips, in natural order."""
    return natsorted({clip.subject for clip in clips if clip.subject and clip.label})


def hold_out(clips: Sequence[Clip], subjects: Collection[str]) -> Fold:
    """These subjects test, and the others teach."""
    known = subjects_of(clips)
    tested = {label_key(subject) for subject in subjects}
    if missing := tested - set(map(label_key, known)):
        raise InputError(f"there is no subject {min(missing)!r}; the subjects are {', '.join(known)}")
    if not 0 < len(tested) < len(known):
        hint = ". A list without subjects is split by clip, and needs two clips a class" if len(known) == 1 else ""
        raise InputError(
            f"a split needs a subject who teaches and one who tests; the subjects are {', '.join(known)}" + hint
        )
    return Fold(
        [clip for clip in clips if label_key(clip.subject or "") not in tested],
        [clip for clip in clips if label_key(clip.subject or "") in tested and clip.label],
    )


def cross_validation(clips: Sequence[Clip], folds: int | None = None) -> list[Fold]:
    """Every subject tests once: alone, or in one of `folds` groups."""
    return [hold_out(clips, group) for group in balanced_groups(clips, folds or len(clips))]


def balanced_groups(clips: Sequence[Clip], count: int) -> list[list[str]]:
    """The subjects in at most `count` groups, each with about an equal share of every class."""
    shown = {subject: Counter[str]() for subject in subjects_of(clips)}
    for clip in clips:
        if clip.subject and clip.label:
            shown[clip.subject][clip.label] += 1
    if count >= len(shown):
        return [[subject] for subject in shown]
    totals = Counter(clip.label for clip in clips)
    groups: list[list[str]] = [[] for _ in range(count)]
    held = [Counter[str]() for _ in groups]
    for subject, labels in sorted(shown.items(), key=lambda item: -item[1].total()):
        overlaps = [sum(has[label] * n / totals[label] ** 2 for label, n in labels.items()) for has in held]
        emptiest = min(range(count), key=lambda index: (overlaps[index], held[index].total()))
        groups[emptiest].append(subject)
        held[emptiest] += labels
    return groups


def odd_teach(clips: Sequence[Clip]) -> list[Fold]:
    """By the number in a subject's name, or by its place in the order where a name has no number."""
    subjects = subjects_of(clips)
    digits = [re.findall(r"[0-9]+", subject) for subject in subjects]
    numbers = [int(found[-1]) for found in digits] if all(digits) else range(1, len(subjects) + 1)
    return [hold_out(clips, [subject for subject, number in zip(subjects, numbers, strict=True) if number % 2 == 0])]


def kth_official(clips: Sequence[Clip]) -> list[Fold]:
    """The split of Schuldt et al. (2004): their training and validation subjects teach, and nine test."""
    tested = set(KTH_TEST_SUBJECTS).intersection(subjects_of(clips))
    if not tested:
        raise InputError(f"none of KTH's test subjects is here: {', '.join(KTH_TEST_SUBJECTS)}")
    return [hold_out(clips, tested)]


def random_splits(clips: Sequence[Clip], seed: int = 0) -> list[Fold]:
    """Five draws of 16 subjects against 9, or of those shares, as in Parisi et al. (2017)."""
    subjects, rng = subjects_of(clips), np.random.default_rng(seed)
    count = max(round(RANDOM_TEST_SHARE * len(subjects)), 1)
    return [hold_out(clips, rng.choice(subjects, count, replace=False).tolist()) for _ in range(RANDOM_SPLITS)]


def few_clips(clips: Sequence[Clip], count: int) -> list[Fold]:
    """Each class's subjects in turn teach `count` clips of it, helped by the next ones if need be. The rest test."""
    labelled = [clip for clip in clips if clip.label]
    classes = [[clip for clip in labelled if clip.label == label] for label in dict.fromkeys(c.label for c in labelled)]
    folds = []
    for turn in range(max(len(subjects_of(shown)) for shown in classes)):
        teach = [clip for shown in classes for clip in _from_subject(shown, turn)[:count]]
        teachers = {clip.subject for clip in teach}
        folds.append(Fold(teach, [clip for clip in labelled if clip.subject not in teachers]))
    return [fold for fold in folds if fold.test]


def thirds(clips: Sequence[Clip]) -> list[list[list[Clip]]]:
    """The labelled clips of three groups of subjects, in each of the three rotations."""
    groups = balanced_groups(clips, 3)
    if len(groups) < 3:
        raise InputError("this protocol needs three subjects: one who teaches, one who is watched and one who tests")
    parts = [[clip for clip in clips if clip.label and clip.subject in group] for group in groups]
    return [parts[first:] + parts[:first] for first in range(3)]


def _from_subject(clips: Sequence[Clip], turn: int) -> list[Clip]:
    subjects = subjects_of(clips)
    rank = {subject: (index - turn) % len(subjects) for index, subject in enumerate(subjects)}
    return sorted(clips, key=lambda clip: rank[clip.subject or ""])
