"""Several people, distractions and a driving camera, each without and with a detector's boxes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.evaluation.conditions import DISTRACTIONS, DRIVES, seeded
from gwr_ros.evaluation.crowds import AFTER_FRAMES, crossing, side_by_side
from gwr_ros.evaluation.distractions import LEAD_IN_FRAMES
from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.footage import Footage
from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import ScoredClip, published_accuracy, share, state_share, window_accuracy
from gwr_ros.evaluation.staging import Staging, filmed, footage_of, staged_frames
from gwr_ros.evaluation.study import Study, pooled
from gwr_ros.evaluation.takes import Take, see_all
from gwr_ros.evaluation.trials import play
from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.pipeline import Outcome, Pipeline
from gwr_ros.recognition.results import Result
from gwr_ros.sources import Clip
from gwr_ros.vision.bounds import Bounds

CROSSINGS_A_FOLD = 30
_MIN_COVER = 0.4


def distractions(study: Study) -> Finding:
    figures: dict[str, Cell] = {}
    for detector, way in _ways(study):
        for condition in ("undisturbed", *DISTRACTIONS):
            figures |= _accuracies(f"{condition}, {way}", _scored(study, condition, detector))
        for condition in DISTRACTIONS:
            empty = _scored(study, f"nobody_{condition}", detector, every=5)
            figures[f"{condition} in an empty room, {way}: windows idle, %"] = state_share(empty, "idle")
    return Finding(figures)


def driving(study: Study) -> Finding:
    figures: dict[str, Cell] = {}
    for detector, way in _ways(study) if study.has_masks else ():
        for name, condition in (("still camera", "clutter"), *zip(DRIVES, DRIVES, strict=True)):
            figures |= _accuracies(f"{name}, {way}", _scored(study, condition, detector))
    return Finding(figures or {"a drive needs masks: windows right, %": None})


def crowds(study: Study) -> Finding:
    figures: dict[str, Cell] = {}
    for detector, way in _ways(study):
        for size in (2, 4):
            together, alone = list[bool](), list[bool]()
            for pipeline, people in _test_people(study):
                for first in range(0, len(people) - size + 1, size):
                    labels, parts = zip(*people[first : first + size], strict=True)
                    count = min(len(part.masks or part.images) for part in parts)
                    parts = tuple(replace(part, images=part.images[:count]) for part in parts)
                    together += _right_in_panels(pipeline, parts, labels, detector, study.seed + first)
                    for part, label in zip(parts, labels, strict=True):
                        alone += _right_in_panels(pipeline, [part], [label], detector, study.seed + first)
            figures[f"{size} side by side, {way}: windows right, %"] = share(together)
            figures[f"those {size} alone, {way}: windows right, %"] = share(alone)
        kept, right = np.array(list(_crossings(study, detector))).reshape(-1, 2).T
        figures[f"crossing, {way}: people"] = len(kept)
        figures[f"crossing, {way}: id kept, %"] = share(kept)
        figures[f"crossing, {way}: id kept and action right a second later, %"] = share(kept * right)
    return Finding(figures)


def overlap(study: Study) -> Finding:
    """The main actor's box from motion alone, against each run of the clips' own detector that found somebody."""
    overlaps = []
    for clip in dict.fromkeys(clip for fold in study.folds for clip in fold.test):
        frames = list(clip.frames())
        scenes = see_all((replace(frame, detections=()) for frame in frames), Staging())
        for frame, scene in list(zip(frames, scenes, strict=True))[1:]:
            own = [_bounds(percept.roi) for percept in scene.percepts[:1]]
            for run in (run for run in frame.detections if run.people):
                overlaps.append(max((one.iou(_bounds(other.box)) for one in own for other in run.people), default=0.0))
    return Finding({"frames with a box": len(overlaps), "IoU over 0.5, %": share(iou > 0.5 for iou in overlaps)})


def _ways(study: Study) -> list[tuple[bool, str]]:
    """A detector can be simulated where masks or the clips' own boxes say where people are."""
    possible = study.has_masks or any(clip.has_boxes for clip in study.clips)
    return [(False, "without boxes"), (True, "with boxes")][: 1 + possible]


def _accuracies(name: str, scored: Sequence[ScoredClip]) -> dict[str, float | None]:
    return {
        f"{name}: windows right, %": window_accuracy(scored),
        f"{name}: published and right, %": published_accuracy(scored),
    }


def _scored(study: Study, condition: str, detector: bool, every: int = 1) -> list[ScoredClip]:
    def job(clip: Clip) -> partial[Take]:
        staging = study.staging("passer" if condition.endswith("screen") else condition, clip.subject)
        return partial(_observe, clip, replace(staging, condition=condition, detector=detector))

    takes = [study.see([job(clip) for clip in fold.test[::every]], f"seeing, {condition}") for fold in study.folds]
    return pooled(study.examine(takes, condition))


def _observe(clip: Clip, staging: Staging) -> Take:
    """Without the lead-in, and only as far as masks tell a simulated detector where the actor is."""
    scenes = see_all(staged_frames(clip, staging), staging)
    if staging.condition not in ("clutter", *DRIVES):
        scenes = [replace(scenes[LEAD_IN_FRAMES], restart=True), *scenes[LEAD_IN_FRAMES + 1 :]]
    return Take(clip.label, scenes[: len(footage_of(clip).masks or scenes)], Path(clip.name).stem)


def _test_people(study: Study) -> Iterator[tuple[Pipeline, list[tuple[str | None, Footage]]]]:
    for index, fold in enumerate(study.folds):
        yield study.pipeline(index), [(clip.label, footage_of(clip)) for clip in study.shuffled(fold.test)]


def _play(pipeline: Pipeline, footage: Footage, detector: bool, seed: int) -> list[Outcome]:
    frames = filmed(footage, seeded("detector", seed) if detector else None)
    return list(play(pipeline, Take(None, see_all(frames, Staging()))))


def _right_in_panels(
    pipeline: Pipeline, parts: Sequence[Footage], labels: Sequence[str | None], detector: bool, seed: int
) -> Iterator[bool]:
    """For each window and panel, whether the largest track there has the right action first."""
    width = parts[0].images[0].shape[1]
    for outcome in _play(pipeline, side_by_side(parts), detector, seed)[WINDOW_FRAMES - 1 :]:
        for panel, label in enumerate(labels if outcome.result else ()):
            there = [one for one in outcome.actors if one.roi and _bounds(one.roi).x // width == panel]
            yield _guess(max(there, key=lambda one: _bounds(one.roi).area, default=None)) == label


def _crossings(study: Study, detector: bool) -> Iterator[tuple[bool, bool]]:
    """For each of two people: whether their id is the same as before they met, and whether their action is right."""
    for pipeline, people in _test_people(study):
        found = 0
        for (label, footage), (other_label, other) in study.shuffled(list(permutations(people, 2))):
            if found == CROSSINGS_A_FOLD or (scene := crossing(footage, other)) is None:
                continue
            found, (footage, moment) = found + 1, scene
            outcomes, boxes = _play(pipeline, footage, detector, study.seed + found), np.asarray(footage.boxes)
            met = next(
                index
                for index, pair in enumerate(boxes)
                if Bounds(*pair[0]).gaps(Bounds(*pair[1]))[0] < 0 or index == moment
            )
            end = moment + AFTER_FRAMES
            for person, truth in enumerate((label, other_label)):
                before, after = (_track_at(outcomes[index], boxes[index, person]) for index in (max(met - 1, 0), end))
                result = next((one for one in outcomes[end].actors if one.track == after), None)
                yield before is not None and before == after, _guess(result) == truth


def _track_at(outcome: Outcome, box: Array) -> int | None:
    truth = Bounds(*box)
    near = (
        [one for one in outcome.scene.percepts if _bounds(one.roi).cover(truth) > _MIN_COVER] if outcome.scene else []
    )
    return max(near, key=lambda one: _bounds(one.roi).iou(truth)).track if near else None


def _guess(result: Result | None) -> str | None:
    return result.hypotheses[0].label if result and result.hypotheses else None


def _bounds(box: Sequence[float] | None) -> Bounds:
    left, top, width, height = box or (0, 0, 0, 0)
    return Bounds(left, top, left + width, top + height)
