"""The node that tells in the terminal what the demo recognises."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from gwr_ros.errors import GwrError
from gwr_ros.msg import ActionLabel, Actors
from gwr_ros.sources.stamps import clip_name, to_seconds
from gwr_ros.srv import RecallActions
from gwr_ros.viewer.drawn_demo import PARTS_SEPARATOR, SIZE, TAUGHT

_STEADY_WINDOWS = 5


class DemoNode(Node):
    """With the drawn actors, prints each scene's outcome and one recall; otherwise each change of the result.

    `prepare` runs once the nodes added before this one have started, if no others use their topics.
    """

    def __init__(self, drawn: bool, prepare: Callable[[], None], say: Callable[[str], None], **options: Any) -> None:
        super().__init__("demo", **options)
        self._prepare, self._say = prepare, say
        self._clip_id = self._said = self._latest = ""
        self._repeats = 0
        self._sides: tuple[Counter[str], Counter[str]] = (Counter(), Counter())
        self._has_recalled = False
        self._recall = self.create_client(RecallActions, "recall_actions")
        if drawn:
            self.create_subscription(Actors, "actors", self._tally, 100)
        else:
            self.create_subscription(ActionLabel, "action_label", self._follow, 100)

    def start(self, finish: Callable[..., None]) -> None:
        for topic in ("action_label", "image_raw"):
            if self.count_publishers(name := self.resolve_topic_name(topic)) > 1:
                raise GwrError(
                    f"{name} is in use on this machine, and the demo must not teach another's model: "
                    "add --ros-args -r __ns:=/demo"
                )
        self._prepare()

    def _follow(self, result: ActionLabel) -> None:
        outcome = _outcome(result)
        self._latest, self._repeats = outcome, self._repeats + 1 if outcome == self._latest else 1
        if self._repeats == _STEADY_WINDOWS and outcome != self._said:
            self._said = outcome
            self._say(outcome)

    def _tally(self, window: Actors) -> None:
        if window.header.frame_id != self._clip_id:
            self._conclude()
            self._clip_id = window.header.frame_id
        for actor in window.actors:
            self._sides[actor.roi.x_offset + actor.roi.width / 2 > SIZE[0] / 2][_outcome(actor)] += 1

    def _conclude(self) -> None:
        if (name := clip_name(self._clip_id)) is None:
            return
        for part, outcomes in zip(name.split(PARTS_SEPARATOR), self._sides, strict=False):
            commonest = [f"{text} in {count} of {outcomes.total()} windows" for text, count in outcomes.most_common(1)]
            self._say(f"{part}: {commonest[0] if commonest else 'nobody seen'}")
        self._sides = (Counter(), Counter())
        if not self._has_recalled:
            self._has_recalled = True
            request = RecallActions.Request(label=TAUGHT[0], max_actions=1)
            self._recall.call_async(request).add_done_callback(self._tell_recall)

    def _tell_recall(self, future: Any) -> None:
        answer = future.result()
        self._say(f"recall {TAUGHT[0]!r}: {answer.message}")
        for action in answer.actions:
            seconds = to_seconds(action.end) - to_seconds(action.start)
            self._say(f"  episode {action.episode_id}, track {action.track}, {seconds:.1f} s: {action.source}")


def _outcome(result: Any) -> str:
    return f"recognized {result.label!r}" if result.label else str(result.state)
