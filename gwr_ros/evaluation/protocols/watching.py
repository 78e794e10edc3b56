"""What unlabelled video adds. The subjects are in three groups, which take turns to teach, be watched and test."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import ScoredClip, of_classes, published_accuracy, share, state_share, window_accuracy
from gwr_ros.evaluation.splits import thirds
from gwr_ros.evaluation.study import Study, pooled, run
from gwr_ros.evaluation.takes import Take
from gwr_ros.evaluation.trials import Exam, Teaching, Trial, Watching
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.sources import Clip

ANSWERS_A_CLASS = 2


def watching(study: Study) -> Finding:
    """One showing of each action, then of only every second action; the watched people do all of them."""
    rotations = thirds(study.clips)
    trials = [_trial(study, _one_showing(a, study.classes), b, c) for a, b, c in rotations]
    before, after = map(pooled, zip(*run(trials, "watching"), strict=True))
    figures = _change("", before, after)
    halves = [study.classes[turn % 2 :: 2] for turn in range(len(rotations))]
    trials = [_trial(study, _one_showing(a, half), b, c) for half, (a, b, c) in zip(halves, rotations, strict=True)]
    for moment, marks in zip(("before", "after"), zip(*run(trials, "half untaught"), strict=True), strict=True):
        pairs = [(one, one.truth in half) for half, each in zip(halves, marks, strict=True) for one in each.scored]
        figures[f"half untaught, {moment}: untaught windows named, %"] = state_share(
            o for o, known in pairs if not known
        )
        figures[f"half untaught, {moment}: published and right, %"] = published_accuracy(
            o for o, known in pairs if known
        )
    return Finding(figures)


def newcomer(study: Study) -> Finding:
    """Each class in turn is shown once beside the others, which one group teaches well. Then another is watched."""
    turns = list(zip(study.classes, cycle(thirds(study.clips))))
    trials = [
        _trial(study, [*(clip for clip in a if clip.label != label), *_one_showing(a, [label])], b, c)
        for label, (a, b, c) in turns
    ]
    new: tuple[list[ScoredClip], ...] = [], []
    old: tuple[list[ScoredClip], ...] = [], []
    for (label, _), exams in zip(turns, run(trials, "one class added"), strict=True):
        for moment, marks in enumerate(exams):
            new[moment].extend(of_classes(marks.scored, label))
            old[moment].extend(one for one in marks.scored if one.truth != label)
    return Finding(_change("new class, ", *new) | _change("old classes, ", *old))


def questions(study: Study) -> Finding:
    """A model that knows nothing watches two groups. Its questions are answered, and the third group tests."""
    trials = []
    for a, b, c in thirds(study.clips)[: 1 if study.sampled else None]:
        watched = _numbered(study.takes(study.shuffled([*a, *b])))
        answering = Answering({take.source: take.label for take in watched}, ANSWERS_A_CLASS * len(study.classes))
        trials.append(study.trial(Watching(watched), answering, Exam(study.takes(c)), watching=True))
    answers, marks = zip(*run(trials, "questions"), strict=True)
    groups = [group for answered in answers for group in answered]
    return Finding(
        {
            "published and right, %": published_accuracy(pooled(marks)),
            "windows right, %": window_accuracy(pooled(marks)),
            "examples that show their group's action, %": share(
                label == _commonest(group) for group in groups for label in group
            ),
            "answers given": len(groups) / len(trials),
            "classes named": sum(len(set(map(_commonest, answered))) for answered in answers) / len(trials),
        }
    )


@dataclass(frozen=True)
class Answering:
    """A user names the first question by what most of its examples show, again and again."""

    truth: Mapping[str, str | None]
    """By source."""
    answers: int

    def run(self, pipeline: Pipeline) -> list[list[str | None]]:
        """The true labels of each answered question's examples."""
        assert isinstance(pipeline.recognizer, ActionRecognizer)
        groups: list[list[str | None]] = []
        while len(groups) < self.answers and (asked := pipeline.recognizer.questions()):
            groups.append([self.truth[example.source] for example in asked[0].examples])
            pipeline.recognizer.answer(asked[0].id, _commonest(groups[-1]))
        return groups


def _trial(study: Study, taught: Sequence[Clip], watched: Sequence[Clip], tested: Sequence[Clip]) -> Trial:
    exam = Exam(study.takes(tested))
    unlabelled = Watching(study.takes(study.shuffled(watched)))
    return study.trial(Teaching(study.takes(taught)), exam, unlabelled, exam, watching=True)


def _one_showing(clips: Sequence[Clip], classes: Sequence[str]) -> list[Clip]:
    return [clip for label in classes for clip in [clip for clip in clips if clip.label == label][:1]]


def _numbered(takes: Sequence[Take]) -> list[Take]:
    """Clips that are cut from one file share its name."""
    return [Take(take.label, take.steps, f"{number} {take.source}") for number, take in enumerate(takes)]


def _commonest(labels: Sequence[str | None]) -> str | None:
    return Counter(labels).most_common(1)[0][0]


def _change(prefix: str, before: Sequence[ScoredClip], after: Sequence[ScoredClip]) -> dict[str, Cell]:
    measures = {"published and right": published_accuracy, "windows right": window_accuracy}
    moments = {"before": before, "after": after}
    return {
        f"{prefix}{moment}: {name}, %": measure(scored)
        for name, measure in measures.items()
        for moment, scored in moments.items()
    }
