"""Kill a model's writer at random moments, and check that all that it had acknowledged is there."""

import multiprocessing
import random
import shutil
import time
from collections import Counter
from pathlib import Path

from gwr_ros import ActionRecognizer
from gwr_ros.sources.synthetic import actor_clip
from gwr_ros.storage.model import StoredRecognizer, load_recognizer
from gwr_ros.vision.front_end import FrontEnd

FORMAT_1 = Path(__file__).with_name("models_v1.tar.xz")
_MOST_LESSONS = 12


def kill_writers(folder, kills):
    """Returns how many kills struck during each kind of work."""
    shutil.unpack_archive(FORMAT_1, folder / "released")
    front_end, chance = FrontEnd(), random.Random(0)
    scenes = [front_end.see(frame) for frame in actor_clip("bow", seconds=1.5, size=(160, 120)).frames()]
    _teach(ActionRecognizer(), scenes, "so that the writers need not compile")
    processes, model, struck, seconds = multiprocessing.get_context("fork"), folder / "model", Counter(), {}
    for kill in range(kills):
        if migrating := kill % 4 == 0:
            shutil.rmtree(model, ignore_errors=True)
            shutil.copytree(folder / "released" / "images", model)
        held = _lessons(model)
        hearing, telling = processes.Pipe(duplex=False)
        writer = processes.Process(target=_write, args=(model, scenes, chance.random(), telling))
        writer.start()
        telling.close()
        told = [hearing.recv()]
        # The first of each kind runs to its end, which says how long the kind takes on this machine.
        for _ in range(0 if migrating and seconds else 2 * chance.randint(1, 4)):
            told.append(hearing.recv())
            if told[-1][0] == "done":
                seconds[told[-2][0]] = told[-1][2]
        time.sleep(chance.uniform(0, seconds.get(told[-1][0], 0.05)))
        writer.kill()
        writer.join()
        assert writer.exitcode == -9
        told += _rest(hearing)
        acknowledged = [held, *(lessons for what, lessons, _ in told if what == "done")][-1]
        attempted = told[-1][1] if told[-1][0] != "done" else acknowledged
        found = _lessons(model)
        assert attempted is None or found in (acknowledged, attempted), (told[-1][0], found, acknowledged)
        assert attempted is not None or acknowledged.items() <= found.items()
        assert set(load_recognizer(model).hierarchy.vocabulary.names) >= set(found.values())
        assert not list(model.glob("*/*damaged*"))
        work = next(what for what, *_ in reversed(told) if what != "done")
        struck["migrating" if migrating and work == "opening" else work] += 1
    return struck


def _write(model, scenes, seed, telling):
    """Tells what it sets out to do, with the lessons that this will leave if it knows them, and when it is done."""
    chance, start = random.Random(seed), time.monotonic()
    telling.send(("opening", _lessons(model), 0))
    stored = StoredRecognizer(model, deferred=True)
    recognizer = stored.recognizer
    while True:
        held = {lesson.id: lesson.label for lesson in recognizer.lessons()}
        telling.send(("done", held, time.monotonic() - start))
        start, label, victim = time.monotonic(), f"label {chance.randrange(4)}", chance.choice(list(held))
        work = chance.choice(["teaching", "merging"] * (len(held) < _MOST_LESSONS) + ["editing"] * 2)
        if work == "teaching":
            telling.send((work, None, 0))
            _teach(recognizer, scenes, label, str(chance.random()))
        elif work == "merging":
            other = _teach(ActionRecognizer(deferred=True), scenes, label)
            telling.send((work, held | {other.lessons()[0].id: label}, 0))
            recognizer.merge(other)
        elif len(held) > 1 and chance.random() < 0.5:
            telling.send((work, {one: name for one, name in held.items() if one != victim}, 0))
            recognizer.unteach(victim)
        else:
            telling.send((work, held | {victim: label}, 0))
            recognizer.relabel(label, victim)
        stored.save()
        recognizer.settle()
        stored.save()


def _teach(recognizer, scenes, label, source=""):
    for scene in scenes:
        recognizer.step_scene(scene, label, source=source)
    recognizer.reset_context()
    return recognizer


def _lessons(model):
    return {lesson.id: lesson.label for lesson in load_recognizer(model, lessons_only=True).lessons()}


def _rest(hearing):
    told = []
    try:
        while True:
            told.append(hearing.recv())
    except EOFError:
        return told
