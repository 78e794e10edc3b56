"""Learns and recognises actions in a stream of images."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from gwr_ros.arrays import Pixels, State
from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD, Admission, Frame, FrameClock, make_frame
from gwr_ros.labels import clean_label
from gwr_ros.recognition.ablations import ABLATIONS
from gwr_ros.recognition.contract import Hierarchy
from gwr_ros.recognition.hierarchy import RobotHierarchy
from gwr_ros.recognition.online import OnlineRecognizer
from gwr_ros.recognition.results import Result
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.vision.front_end import FrontEnd
from gwr_ros.vision.percept import Percept


class ActionRecognizer(OnlineRecognizer[Percept]):
    """The whole way from an image to a label, for Python programs, commands and nodes alike.

    With `deferred`, the caller runs `consolidate` whenever `consolidation_due`, such as on a worker thread.
    """

    def __init__(
        self,
        settings: RecognizerSettings | None = None,
        *,
        deferred: bool = False,
        ablation: str | None = None,
        **overrides: Any,
    ) -> None:
        self.settings = (settings or RecognizerSettings()).overridden(overrides)
        if ablation is not None and ablation not in ABLATIONS:
            raise InputError(f"ablation must be one of {', '.join(ABLATIONS)}, not {ablation!r}")
        self._ablation = ablation
        super().__init__(self._build(), self.settings.stride, self.settings.novelty_threshold, deferred)
        self.percept = Percept(0.0)
        """What the front end made of the latest frame."""
        self.result: Result | None = None
        """The latest result of this stream."""
        self._front_end, self._clock = FrontEnd(), FrameClock()
        self._next_stamp = 0.0

    def learn_one(self, image: Pixels, label: str | None = None, stamp: float | None = None) -> str | None:
        """Learn from an 8-bit grey or BGR image. Returns the label that is recognised now, or None.

        With stamps in seconds, images may come at any rate; without, they are taken to be 0.1 s apart.
        """
        return self._take(image, clean_label(label), stamp, learn=True)

    def predict_one(self, image: Pixels, stamp: float | None = None) -> str | None:
        """As `learn_one`, but it only advances the context."""
        return self._take(image, None, stamp, learn=False)

    def step(self, frame: Frame, label: str | None = None, learn: bool = True) -> Result | None:
        """Take in one frame of the 10 fps stream. Returns the result of the window that it ends, if it ends one."""
        label = clean_label(label)
        self.percept = self._front_end.see(frame)
        result = self.step_percept(self.percept, label, learn)
        if result is not None or self.percept.restart:
            self.result = result
        return result

    def reset_context(self) -> None:
        super().reset_context()
        self._front_end.reset()
        self._clock.reset()
        self.result = None

    def state(self) -> State:
        header = {"settings": asdict(self.settings), "ablation": self._ablation}
        return {"header": np.array(json.dumps(header)), **super().state()}

    @classmethod
    def from_state(cls, state: State, *, deferred: bool = False, **overrides: Any) -> "ActionRecognizer":
        """Continue where `state` was taken, with a new stream."""
        header = json.loads(str(state["header"]))
        settings = RecognizerSettings(**header["settings"]).continued(overrides)
        recognizer = cls(settings, deferred=deferred, ablation=header["ablation"])
        recognizer._restore(state)
        return recognizer

    def _build(self) -> Hierarchy[Percept]:
        if self.settings.preset == "paper":
            from gwr_ros.recognition.paper_hierarchy import PaperHierarchy

            return PaperHierarchy(self.settings)
        return RobotHierarchy(self.settings, self._ablation)

    def _take(self, image: Pixels, label: str | None, stamp: float | None, learn: bool) -> str | None:
        stamp = self._next_stamp if stamp is None else stamp
        admission = self._clock.admit(stamp)
        self._next_stamp = stamp + FRAME_PERIOD
        if admission is not Admission.SKIP:
            self.step(make_frame(image, stamp, admission is Admission.RESTART), label, learn)
        return self.result.label if self.result else None


def warm_up() -> None:
    """Compile every kernel that a recognizer uses, or load it from the cache, by teaching a moving bar."""
    recognizer = ActionRecognizer(g2_neurons=16, sts_neurons=8, deferred=True)
    for position in range(4):
        image = np.zeros((48, 64), np.uint8)
        image[8:40, 8 + 4 * position : 16 + 4 * position] = 200
        recognizer.learn_one(image, "bar")
    recognizer.hierarchy.judge()
    recognizer.forget("bar")
