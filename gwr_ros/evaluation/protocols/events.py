"""What a robot acts on: events in unbroken streams, and false ones while people do other things."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from gwr_ros.evaluation.event_scores import Matching, hourly
from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import share
from gwr_ros.evaluation.splits import few_clips, subjects_of
from gwr_ros.evaluation.streams import observe_timed, observe_untrimmed, observe_with_pauses
from gwr_ros.evaluation.study import Study, run
from gwr_ros.evaluation.takes import Take
from gwr_ros.evaluation.trials import Exam, Teaching
from gwr_ros.sources import Clip

GESTURE_COUNTS = (1, 3, 10)
MIN_TURNS = 3
SAMPLED_STRANGERS = 2


def events(study: Study) -> Finding:
    """With each fold's model; also on the `--other` video, where every event is false."""
    streams = [_streams(study, fold.test, fold.teach) for fold in study.folds]
    matching = Matching()
    for takes, marks in zip(streams, study.examine(streams, "streams"), strict=True):
        matching.add(takes, marks.scored)
    figures = matching.figures()
    if other := study.takes(study.other_clips):
        parts = [study.share_of(other, turn, len(study.folds)) for turn in range(len(study.folds))]
        count = sum(len(one.events) for marks in study.examine(parts, "other video") for one in marks.scored)
        figures["other video: false events an hour"] = hourly(count, sum(t.seconds for part in parts for t in part))
        figures["other video: minutes"] = sum(take.seconds for take in other) / 60
    return Finding(figures)


def alarms(study: Study) -> Finding:
    """1, 3 and 10 gestures, each from one untrimmed lesson. Gestures and teachers take turns."""
    other = study.takes(study.other_clips)
    streams = _streams(study, [clip for clip in study.clips if clip.label])
    figures: dict[str, Cell] = {"other video: minutes": sum(take.seconds for take in other) / 60}
    for count in sorted({min(count, len(study.classes)) for count in GESTURE_COUNTS}):
        figures |= {f"{count} taught: {name}": value for name, value in _alarms(study, count, streams, other).items()}
    return Finding(figures)


def _alarms(study: Study, count: int, streams: Sequence[Take], other: Sequence[Take]) -> dict[str, Cell]:
    showings, classes = few_clips(study.clips, 1), study.classes
    turns = max(math.ceil(len(classes) / count), MIN_TURNS)
    plans, trials = [], []
    for turn in range(turns):
        taught = {classes[(turn * count + index) % len(classes)] for index in range(count)}
        shown = [clip for clip in showings[turn % len(showings)].teach if clip.label in taught]
        lessons = study.see([partial(observe_untrimmed, clip, study.staging()) for clip in shown], "seeing, lessons")
        tested, elsewhere = _audience(study, shown, streams, turn), study.share_of(other, turn, turns)
        plans.append((shown, tested, elsewhere))
        trials.append(study.trial(Teaching(lessons), Exam(tested), Exam(elsewhere)))
    by_teacher: list[bool] = []
    by_others: list[bool] = []
    false, seconds = 0, 0.0
    for (shown, tested, elsewhere), (found, alarmed) in zip(plans, run(trials, f"{count} taught"), strict=True):
        teachers = {clip.label: clip.subject for clip in shown}
        for truth, matches in Matching().add(tested, found.scored).matched:
            if truth.clip.label in teachers and truth.clip not in shown:
                (by_teacher if truth.clip.subject == teachers[truth.clip.label] else by_others).append(
                    len(matches) == 1
                )
        false += sum(len(one.events) for one in alarmed.scored)
        seconds += sum(take.seconds for take in elsewhere)
    return {
        "false events an hour": hourly(false, seconds),
        "the teacher's repeats found, %": share(by_teacher),
        "other people's found, %": share(by_others),
    }


def _audience(study: Study, shown: Sequence[Clip], streams: Sequence[Take], turn: int) -> list[Take]:
    """The streams that hold a taught gesture; if `sampled`, only the teachers' and a few others for each gesture."""
    chosen: set[int] = set()
    for lesson in shown:
        holding = [n for n, take in enumerate(streams) if any(o.clip.label == lesson.label for o in take.occurrences)]
        own = [n for n in holding if any(o.clip.subject == lesson.subject for o in streams[n].occurrences)]
        others = [n for n in holding if n not in own]
        first = turn * SAMPLED_STRANGERS % max(len(others), 1)
        chosen.update(own, (others * 2)[first : first + SAMPLED_STRANGERS] if study.sampled else others)
    return [streams[index] for index in sorted(chosen)]


def _streams(study: Study, clips: Sequence[Clip], taught: Sequence[Clip] = ()) -> list[Take]:
    """A file with timed spans is played whole, unless part of it taught. Each subject's other clips make a stream."""
    cut = {clip.path for clip in clips if clip.start > 0 or clip.end < math.inf} - {clip.path for clip in taught}
    files = defaultdict(list)
    for clip in clips:
        if clip.path in cut:
            files[clip.path].append(clip)
    trimmed = [clip for clip in clips if clip.path not in cut]
    jobs = [partial(observe_timed, spans, study.staging()) for spans in files.values()]
    for subject in subjects_of(trimmed):
        own = [clip for clip in trimmed if clip.subject == subject]
        jobs.append(partial(observe_with_pauses, study.shuffled(own), study.staging()))
    return study.see(jobs, "seeing, streams")
