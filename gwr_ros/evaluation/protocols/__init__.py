"""The protocols of `gwr evaluate`. This module imports none of them, so that the command's help is quick."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gwr_ros.evaluation.results import Finding
    from gwr_ros.evaluation.study import Study


@dataclass(frozen=True)
class Protocol:
    """The function `name` in one of this package's modules."""

    name: str
    module: str
    summary: str
    needs_video: bool = False

    def run(self, study: "Study") -> "Finding":
        finding: Finding = getattr(import_module(f"{__package__}.{self.module}"), self.name)(study)
        return finding


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("accuracy", "accuracy", "one pass, class after class; states, calibration, confusion"),
        Protocol("few", "accuracy", "each subject in turn teaches --clips-a-class; the rest test"),
        Protocol("views", "viewing", "tested under camera motion, bad light, clutter and more", needs_video=True),
        Protocol("stream", "viewing", "the test clips run together without resets"),
        Protocol("nobody", "viewing", "nobody in view, the camera still or moving; also --empty", needs_video=True),
        Protocol("mirror", "viewing", "taught going left, tested going right", needs_video=True),
        Protocol("order", "teaching", "class after class against shuffled"),
        Protocol("incremental", "teaching", "a test after each new class: the forgetting curve"),
        Protocol("added", "teaching", "a class taught by one clip to a model that knows the others well"),
        Protocol("labels", "teaching", "missing and wrong frame labels"),
        Protocol("untaught", "untaught", "actions that nobody taught: false recognitions, novelty"),
        Protocol("ablation", "accuracy", "each pathway and layer bypassed or frozen", needs_video=True),
        Protocol("lifelong", "lifetime", "before and after --other-minutes of unlabelled --other video"),
        Protocol("capacity", "lifetime", "up to 50 labels of 30 s each", needs_video=True),
    )
}
