"""The protocols of `gwr evaluate`. This module imports none of them, so that the command's help is quick."""

from dataclasses import dataclass
from enum import Flag, auto
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gwr_ros.evaluation.results import Finding
    from gwr_ros.evaluation.study import Study


class Need(Flag):
    NOTHING = 0
    VIDEO = auto()
    OTHER_VIDEO = auto()
    THREE_SUBJECTS = auto()
    TEACHING = auto()
    """It teaches models of its own, and so cannot score an existing one."""


@dataclass(frozen=True)
class Protocol:
    """The function `name` in one of this package's modules."""

    name: str
    module: str
    summary: str
    needs: Need = Need.NOTHING

    def run(self, study: "Study") -> "Finding":
        finding: Finding = getattr(import_module(f"{__package__}.{self.module}"), self.name)(study)
        return finding


_WATCHING = Need.VIDEO | Need.TEACHING | Need.THREE_SUBJECTS
_PROTOCOLS = (
    Protocol("accuracy", "accuracy", "published and right; states, calibration, confusion"),
    Protocol("openset", "untaught", "each class untaught in turn: right, and named though untaught", Need.TEACHING),
    Protocol("few", "accuracy", "each subject in turn teaches --clips-a-class; the rest test", Need.TEACHING),
    Protocol("events", "events", "unbroken streams: found, delay, doubled, false", Need.VIDEO),
    Protocol(
        "alarms",
        "events",
        "false events on --other, 1 to 10 gestures shown once",
        Need.VIDEO | Need.TEACHING | Need.OTHER_VIDEO,
    ),
    Protocol("views", "viewing", "tested under camera motion, bad light, clutter and more", Need.VIDEO),
    Protocol("crowds", "tracking", "two and four side by side, and two who cross", Need.VIDEO),
    Protocol("distractions", "tracking", "a fan, a screen, a lamp's bands, a dot pattern", Need.VIDEO),
    Protocol("driving", "tracking", "a camera that drives at or past the actor", Need.VIDEO),
    Protocol("overlap", "tracking", "the body's box from motion, against the clips' own boxes", Need.VIDEO),
    Protocol("stream", "viewing", "the test clips run together without resets"),
    Protocol("nobody", "viewing", "nobody in view, the camera still or moving; also --empty", Need.VIDEO),
    Protocol("mirror", "viewing", "taught going left, tested going right", Need.VIDEO | Need.TEACHING),
    Protocol("ablation", "ablation", "the hierarchy with a part bypassed, or made random", Need.VIDEO | Need.TEACHING),
    Protocol("order", "teaching", "class after class against shuffled", Need.TEACHING),
    Protocol("incremental", "teaching", "a test after each new class: the forgetting curve", Need.TEACHING),
    Protocol("added", "teaching", "a class taught by one clip to a model that knows the others well", Need.TEACHING),
    Protocol("labels", "teaching", "missing and wrong frame labels", Need.TEACHING),
    Protocol("untaught", "untaught", "untaught actions beside one, two or many taught ones", Need.TEACHING),
    Protocol("watching", "watching", "one showing, before and after unlabelled people", _WATCHING),
    Protocol("newcomer", "watching", "the same for one new class beside well-taught ones", _WATCHING),
    Protocol("questions", "watching", "from nothing, taught only by answers to its questions", _WATCHING),
    Protocol(
        "lifelong",
        "lifetime",
        "before and after --other-minutes of unlabelled --other video",
        Need.TEACHING | Need.OTHER_VIDEO,
    ),
    Protocol("capacity", "lifetime", "up to 50 labels of 30 s each", Need.VIDEO | Need.TEACHING),
)
PROTOCOLS = {protocol.name: protocol for protocol in _PROTOCOLS}
