"""What `gwr demo` shows without a source: one drawn actor's three lessons, then two others who take turns for ever."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.sources import Clip
from gwr_ros.sources.synthetic import BUILDS, EMPTY, Actor, actor_clip, actors_clip

TAUGHT = ("wave", "jumping jacks", "squat")
TEACHER = "average"
SIZE = (640, 480)
PARTS_SEPARATOR = ", "
"""A scene's name has a part for each actor, from left to right."""
_ROUND = (
    ("wave", "squat", 4),
    ("bow", "jumping jacks", 6),
    ("squat", "punch", 6),
    ("wave", "bow", 6),
    ("punch", "jumping jacks", 6),
    (EMPTY, EMPTY, 2),
)
"""The left actor's action, the right one's, and seconds. The bow and the punch are left for a visitor to name."""
_PLACES = (0.27, 0.73)
_SCALE = 0.85


def teach_first_lessons(recognizer: ActionRecognizer, say: Callable[[str], object]) -> None:
    """They go straight in: played faster than life, they would leave the stream's clock ahead for good."""
    pipeline = Pipeline(recognizer)
    for action in TAUGHT:
        say(f"teaching {action!r} with the {TEACHER} actor")
        deque(pipeline.run(actor_clip(action, TEACHER, seconds=6)), maxlen=0)
    pipeline.finish()
    recognizer.settle()


def scenes() -> Iterator[Clip]:
    casts = list(enumerate(itertools.permutations((build for build in BUILDS if build != TEACHER), 2)))
    # The first two act twice, so that what a visitor teaches from the page is soon shown again.
    for room, builds in itertools.chain(casts[:1], itertools.cycle(casts)):
        for *actions, seconds in _ROUND:
            parts = list(zip(actions, builds, _PLACES, strict=True))
            name = PARTS_SEPARATOR.join(f"the {build} actor shows {action!r}" for action, build, _ in parts)
            clip = actors_clip([Actor(*part, scale=_SCALE) for part in parts], seconds, size=SIZE, room=room)
            yield replace(clip, name="an empty room" if EMPTY in actions else name)
