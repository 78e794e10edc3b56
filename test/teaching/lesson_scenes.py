"""Scenes of the drawn actor that have been through the front end once, for tests that teach them many times."""

from dataclasses import replace
from functools import cache

from gwr_ros import ActionRecognizer
from gwr_ros.sources.synthetic import Actor, actors_clip
from gwr_ros.vision.front_end import FrontEnd

ACTIONS = ("wave", "squat", "jumping jacks")


@cache
def scenes_of(*actors, seconds=3, boxes=False):
    clip = actors_clip(list(actors), seconds, size=(320, 240), **({"detect_every": 5} if boxes else {}))
    front_end = FrontEnd()
    return tuple(front_end.see(frame) for frame in clip.frames())


def scenes(action, build="average", seconds=3):
    return scenes_of(Actor(action, build), seconds=seconds)


def later(stream, seconds):
    return [
        replace(
            scene,
            stamp=scene.stamp + seconds,
            percepts=tuple(replace(one, stamp=one.stamp + seconds) for one in scene.percepts),
        )
        for scene in stream
    ]


def show(recognizer, stream, label=None, source="", **options):
    for scene in stream:
        recognizer.step_scene(scene, label, source=source, **options)
    return recognizer


def give(recognizer, action, label=None, build="average", source=None):
    """One whole lesson; returns it."""
    show(recognizer, scenes(action, build), label or action, f"{action} {build}" if source is None else source)
    recognizer.reset_context()
    return recognizer.lessons()[-1]


def taught(actions=ACTIONS, **settings):
    recognizer = ActionRecognizer(**settings)
    for action in actions:
        give(recognizer, action)
    return recognizer


def published(recognizer, actions=(*ACTIONS, "bow"), build="tall"):
    """The label of each window of each action."""
    results = [recognizer.step_scene(scene, learn=False) for action in actions for scene in scenes(action, build)]
    recognizer.reset_context()
    return [result.label for result in results if result]


def usual(recognizer, action, build="tall"):
    labels = published(recognizer, [action], build)
    return max(labels, key=labels.count)


def agreement(one, other):
    return sum(a == b for a, b in zip(published(one), published(other), strict=True)) / len(published(one))
