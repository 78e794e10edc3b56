"""The demo's script for the synthetic actor, and the node that tells in the terminal what is recognised."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from rclpy.node import Node

from gwr_ros.errors import GwrError
from gwr_ros.msg import ActionLabel
from gwr_ros.sources import Clip
from gwr_ros.sources.stamps import clip_name, to_seconds
from gwr_ros.sources.synthetic import BUILDS, EMPTY, actor_clip
from gwr_ros.srv import Recall

TAUGHT = ("wave", "jumping jacks", "squat")
TEACHER = "average"
LESSON_RATE = 3.0
_ROUND = {"wave": 3, "bow": 6, "jumping jacks": 3, "punch": 6, "squat": 3, EMPTY: 2}
"""Seconds of each action. The untaught ones last long enough to be taught from the page."""
_LESSON = "teaching "
_STEADY_WINDOWS = 5


def synthetic_clips(set_rate: Callable[[float], object]) -> Iterator[Clip]:
    """One actor teaches, in fast motion. Then others take turns for ever."""
    set_rate(LESSON_RATE)
    for action in TAUGHT:
        yield replace(actor_clip(action, TEACHER, seconds=6), name=f"{_LESSON}{action!r} with the {TEACHER} actor")
    set_rate(1.0)
    others = list(enumerate(build for build in BUILDS if build != TEACHER))
    # The first acts twice, so that what a visitor teaches from the page is soon shown again.
    for room, build in itertools.chain(others[:1], itertools.cycle(others)):
        for action, seconds in _ROUND.items():
            shown = "an empty room" if action == EMPTY else f"the {build} actor shows {action!r}"
            yield replace(actor_clip(action, build, seconds, room=room, labelled=False), name=shown)


class DemoNode(Node):
    """With the synthetic actor, prints each clip's outcome and one recall; otherwise each change of the result."""

    def __init__(self, synthetic: bool, say: Callable[[str], None], **options: Any) -> None:
        super().__init__("demo", **options)
        self._say = say
        self._clip_id = self._said = ""
        self._outcomes: Counter[str] = Counter()
        self._clips_shown = 0
        self._recall = self.create_client(Recall, "recall")
        self.create_subscription(ActionLabel, "action_label", self._tally if synthetic else self._follow, 100)

    def start(self, finish: Callable[..., None]) -> None:
        for topic in ("action_label", "image_raw"):
            if self.count_publishers(name := self.resolve_topic_name(topic)) > 1:
                raise GwrError(
                    f"{name} is in use on this machine, and the demo must not teach another's model: "
                    "add --ros-args -r __ns:=/demo"
                )

    def _follow(self, result: ActionLabel) -> None:
        outcome = result.label or result.state
        self._outcomes = Counter({outcome: self._outcomes[outcome] + 1})
        if self._outcomes[outcome] == _STEADY_WINDOWS and outcome != self._said:
            self._said = outcome
            self._say(f"recognized {outcome!r}" if result.label else outcome)

    def _tally(self, result: ActionLabel) -> None:
        if result.header.frame_id != self._clip_id:
            self._conclude()
            self._clip_id = result.header.frame_id
            if (name := clip_name(self._clip_id) or "").startswith(_LESSON):
                self._say(name)
        self._outcomes[f"recognized {result.label!r}" if result.label else result.state] += 1

    def _conclude(self) -> None:
        name = clip_name(self._clip_id)
        if name and not name.startswith(_LESSON):
            outcome, count = self._outcomes.most_common(1)[0]
            self._say(f"{name}: {outcome} in {count} of {self._outcomes.total()} windows")
            self._clips_shown += 1
            if self._clips_shown == 1:
                self._recall.call_async(Recall.Request(label=TAUGHT[0])).add_done_callback(self._tell_recall)
        self._outcomes.clear()

    def _tell_recall(self, future: Any) -> None:
        answer = future.result()
        self._say(f"recall {TAUGHT[0]!r}: {answer.message}")
        for episode in answer.episodes:
            self._say(
                f"  episode {episode.id}, {to_seconds(episode.end) - to_seconds(episode.start):.1f} s: {episode.source}"
            )
