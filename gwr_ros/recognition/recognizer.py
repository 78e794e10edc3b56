"""Learns and recognises actions in a stream of images."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gwr_ros.arrays import Pixels, State
from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD, Admission, Detection, Detections, Frame, FrameClock, make_frame
from gwr_ros.labels import clean_label
from gwr_ros.recognition.assessment import assess
from gwr_ros.recognition.contract import Hierarchy, Judgement
from gwr_ros.recognition.hierarchy import Context, RobotHierarchy
from gwr_ros.recognition.online import OnlineRecognizer
from gwr_ros.recognition.paper_hierarchy import PaperHierarchy
from gwr_ros.recognition.results import Result
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.teaching.codecs import CellCodec, PictureCodec
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.lesson_book import without_pictures
from gwr_ros.teaching.watching.questions import Question, answered, ask
from gwr_ros.teaching.watching.watcher import Watcher
from gwr_ros.vision import patches
from gwr_ros.vision import warm_up as vision
from gwr_ros.vision.front_end import FrontEnd
from gwr_ros.vision.percept import Scene

Boxes = Iterable[Sequence[float] | Detection]
"""People in one image, each as left, top, width and height in its pixels, and perhaps a score."""
_DAY = 86_400.0


class ActionRecognizer(OnlineRecognizer):
    """The whole way from an image to labels and events, for Python programs, commands and nodes alike."""

    settings: RecognizerSettings
    _codec: CellCodec

    def __init__(
        self,
        settings: RecognizerSettings | None = None,
        *,
        deferred: bool = False,
        hierarchy: Callable[[RecognizerSettings], Hierarchy] | None = None,
        **overrides: Any,
    ) -> None:
        self.settings = (settings or RecognizerSettings()).overridden(overrides)
        build, codec = (
            (PaperHierarchy, PictureCodec) if self.settings.preset == "paper" else (RobotHierarchy, CellCodec)
        )
        super().__init__(partial(hierarchy or build, self.settings), codec(self.settings.store_pictures), deferred)
        if self.settings.preset != "paper":
            self._watcher = Watcher(self._curriculum, self._codec, self._lock, lambda: self.settings, assess)
        self.scene = Scene(0.0)
        """What the front end made of the latest frame."""
        self._front_end, self._clock = FrontEnd(), FrameClock()
        self._next_stamp = 0.0
        self._asked: dict[str, Question] = {}
        self._detections: list[Detections] = []

    def learn_one(
        self,
        image: Pixels,
        label: str | None = None,
        stamp: float | None = None,
        *,
        boxes: Boxes | None = None,
        posture: bool = False,
    ) -> str | None:
        """Learn from an 8-bit grey or BGR image. Returns the main actor's label as it is recognised now, or None.

        With stamps in seconds, images may come at any rate; without, they are taken to be 0.1 s apart.
        `boxes` are what a person detector found in this image; None if it did not run.
        """
        return self._take(image, clean_label(label), stamp, boxes, learn=True, posture=posture)

    def predict_one(self, image: Pixels, stamp: float | None = None, *, boxes: Boxes | None = None) -> str | None:
        """As `learn_one`, but it only advances the context."""
        return self._take(image, None, stamp, boxes, learn=False, posture=False)

    def step(
        self, frame: Frame, label: str | None = None, learn: bool = True, source: str = "", posture: bool = False
    ) -> Result | None:
        """Take in one frame of the 10 fps stream. Returns the main actor's result, if the frame ends a window."""
        label = clean_label(label)
        self._front_end.focus = self._teacher.track
        return self.step_scene(self._front_end.see(frame), label, learn, source, posture)

    def step_scene(
        self, scene: Scene, label: str | None = None, learn: bool = True, source: str = "", posture: bool = False
    ) -> Result | None:
        self.scene = scene
        return self._advance(scene.stamp, scene.restart, scene.percepts, label, learn, source, posture)

    def reset_context(self) -> None:
        super().reset_context()
        self._front_end.reset()
        self._clock.reset()
        self._detections = []

    def configure(self, **changes: Any) -> None:
        super().configure(**changes)
        with self._lock:
            self._codec.store_pictures = self.settings.store_pictures
            if not self.settings.store_pictures:
                self._teacher.history.drop_pictures()
        self.expire()

    def reflect(self) -> None:
        """Learn from what was watched now, rather than in the next quiet moment."""
        if self._watcher is not None:
            with self._working:
                self._watcher.reconsider()
                while self._networks.behind or self._watcher.due:
                    self._work()

    def questions(self) -> list[Question]:
        """The recurring actions that nobody has named, most useful first."""
        if self._watcher is None:
            return []
        with self._working:
            judged = self._watcher.opinions(
                lambda: [one for one in self._book if one.teacher == "self" or not one.label]
            )
        questions = ask(judged, self.settings.novelty_threshold)
        self._asked = {question.id: question for question in questions}
        return questions

    def answer(
        self, question: str, label: str | None = None, ignore: bool = False, without: Sequence[str] = ()
    ) -> list[Lesson]:
        """Teach a question's examples as they were last listed, but for the ids in `without`; or ignore the action."""
        name = clean_label(label)
        if (name is None) != ignore:
            raise InputError("an answer either gives a label or ignores the action")
        if question not in self._asked:
            self.questions()
        if (asked := self._asked.get(question)) is None:
            raise InputError(f"there is no question {question!r}")
        with self._editing():
            self._require_thawed()
            examples, lessons = answered(asked, self._book, name and self._curriculum.spell([name])[0], without)
            # One that was left out would otherwise be self-taught under the very name that it was refused.
            self._book.drop(*examples, *(one for one in map(self._book.get, without) if one and one.teacher == "self"))
            self._curriculum.add(lessons)
            self._asked.pop(question, None)
        return lessons

    def preview(self, lesson_id: str) -> list[bytes]:
        """A small JPEG for each frame of a lesson or a question's example; none if it has no pictures."""
        with self._reading():
            lesson = self._book.get(lesson_id) or self._book.require(lesson_id)
        if lesson.recording is None or lesson.recording.pictures is None:
            return []
        stamps = lesson.recording.stamps
        shown = np.flatnonzero((lesson.start <= stamps) & (stamps <= lesson.end))
        return patches.previews(patches.select(lesson.recording.pictures, shown))

    def forget_seen(self, fits: Callable[[Lesson], bool], dry_run: bool = False) -> list[Lesson]:
        """Forget what was seen, but not what was taught: a person's lessons that fit lose only their pictures.

        What the model only watched goes whole. Returns the lessons and stretches concerned, as they were.
        """
        with self._reading() if dry_run else self._editing():
            concerned = [one for one in self._book if (one.teacher == "self" or one.has_pictures) and fits(one)]
            if not dry_run:
                self._end_if(fits)
                self._teacher.history.clear()
                self._asked = {}
                if self._watcher is not None:
                    self._watcher.cutter.clear()
                self._book.drop_pictures(fits)
                if watched := [lesson for lesson in concerned if lesson.teacher == "self"]:
                    self._curriculum.erase(watched)
        return concerned

    def expire(self) -> None:
        """Drop the pictures that are older than `picture_days`."""
        if self.settings.picture_days:
            with self._lock:
                oldest = time.time() - self.settings.picture_days * _DAY
                self._book.drop_pictures(lambda lesson: lesson.learnt_at < oldest)

    @classmethod
    def from_state(
        cls,
        state: State,
        *,
        deferred: bool = False,
        hierarchy: Callable[[RecognizerSettings], Hierarchy] | None = None,
        **overrides: Any,
    ) -> "ActionRecognizer":
        """Continue where `state` was taken, with a new stream."""
        stored = (
            json.loads(str(state["header"]))["settings"] if "header" in state else json.loads(str(state["settings"]))
        )
        recognizer = cls(RecognizerSettings(**stored).continued(overrides), deferred=deferred, hierarchy=hierarchy)
        recognizer._restore(state)
        recognizer.expire()
        return recognizer

    def _revise(self, context: Context, judgement: Judgement) -> Judgement:
        experience = self._watcher.experience if self._watcher else None
        if experience is None or context.latest is None or context.movement.resting or judgement.posture_novelty < 1:
            return judgement
        sample, names = context.latest.encoding.sts, self.hierarchy.vocabulary.names
        probabilities, novelty = experience.revise(sample, names, judgement.probabilities, judgement.novelty)
        return replace(judgement, probabilities=probabilities, novelty=novelty)

    def _admit(self, lesson: Lesson) -> Lesson:
        return lesson if self.settings.store_pictures else without_pictures(lesson)

    def _take(
        self, image: Pixels, label: str | None, stamp: float | None, boxes: Boxes | None, learn: bool, posture: bool
    ) -> str | None:
        stamp = self._next_stamp if stamp is None else stamp
        runs = [] if boxes is None else [Detections(stamp, tuple(map(_detection, boxes)))]
        admission = self._clock.admit(stamp)
        self._next_stamp = stamp + FRAME_PERIOD
        self._detections += runs
        if admission is not Admission.SKIP:
            frame = replace(
                make_frame(image, stamp, admission is Admission.RESTART), detections=tuple(self._detections)
            )
            self._detections = []
            self.step(frame, label, learn, posture=posture)
        return self.result.label if self.result else None


def _detection(box: Sequence[float] | Detection) -> Detection:
    if isinstance(box, Detection):
        return box
    try:
        left, top, width, height, *score = map(float, box)
    except (TypeError, ValueError):
        raise InputError(f"a box is left, top, width and height, and perhaps a score; not {box!r:.60}") from None
    return Detection((left, top, width, height), score[0] if score else 1.0)


def warm_up() -> None:
    """Compile every kernel that a recognizer uses, or load it from the cache, by teaching a moving bar."""
    vision.warm_up()
    recognizer = ActionRecognizer(g2_neurons=16, sts_neurons=8)
    for label in ("bar", None):
        for position in range(14):
            image = np.zeros((48, 96), np.uint8)
            image[8:40, 8 + 4 * position : 16 + 4 * position] = 200
            recognizer.learn_one(image, label)
        recognizer.reset_context()
    recognizer.hierarchy.forget("bar")
