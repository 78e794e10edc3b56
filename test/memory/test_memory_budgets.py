"""What the memory gives up: to stay within its budgets, and when it is told to forget."""

import pytest
from drawn_places import contents, pan, room, show, timeline, with_person
from hypothesis import given, settings
from hypothesis import strategies as st

from gwr_ros.errors import InputError
from gwr_ros.memory.episodic_memory import EpisodicMemory


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def visit(memory, seeds, **label):
    for seed in seeds:
        show(memory, [room(seed)] * 12, f"room {seed}", **label)


def test_the_redundant_goes_first():
    memory = EpisodicMemory(max_moments=60)
    visit(memory, range(10))
    for _ in range(8):
        show(memory, pan(50, 60), "the same file")
    summary = memory.summary()
    assert summary.moments <= 60 and summary.dropped_redundant > 30 and summary.dropped_old == 0
    assert summary.episodes == 18
    assert "budget" in summary.notice


def test_then_the_old_and_uneventful():
    memory = EpisodicMemory(max_moments=50)
    visit(memory, [0], action="wave")
    visit(memory, range(1, 90))
    sources = [episode.source for episode in memory.recall(max_episodes=100)]
    assert sources == [f"room {seed}" for seed in (*range(89, 90 - len(sources), -1), 0)]
    assert len(sources) >= 45 and memory.recall(label="wave")[0].picture


def test_old_episodes_fade_before_they_vanish():
    memory = EpisodicMemory(max_moments=60)
    for seed in range(8):
        show(memory, pan(seed, 30, 15), f"room {seed}")
    counts = [len(replay.moments) for replay in contents(memory)]
    assert len(counts) == 8 and counts[0] > 3 * counts[-1] > 0


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_folder_stays_within_the_disk_budget(tmp_path, preset):
    with EpisodicMemory(tmp_path, max_disk_mb=4, memory_preset=preset) as memory:
        for seed in range(16):
            show(memory, pan(seed, 60, 15), f"room {seed}")
            memory.save()
            assert len(on_disk(tmp_path)) <= 4e6
        assert memory.summary().dropped_old > 0
        assert memory.recall()[0].source == "room 15"


def test_actions_have_a_budget_too():
    memory, now = EpisodicMemory(max_actions=50, max_moments=50), 0.0
    for index in range(80):
        now = show(memory, [room(1)] * 11, start=now, action=f"label {index}")
    assert 45 <= memory.summary().actions == len(memory.summary().labels) <= 50
    assert memory.recall(label="label 79") and not memory.recall(label="label 0")


@pytest.mark.parametrize(
    "what", [{"label": "SECRET"}, {"episode_id": 2}, {"since": 102.95, "until": 105.95}, {"source": "b"}]
)
def test_what_is_forgotten_is_gone_from_the_disk(tmp_path, what):
    with EpisodicMemory(tmp_path) as memory:
        show(memory, pan(1, 30), "a", action="walk")
        now = show(memory, [room(2)] * 30, "b", 100.0)
        now = show(memory, [with_person(room(2), 5 * x) for x in range(30)], "b", now, "secret")
        show(memory, [room(2)] * 30, "b", now)
        memory.save()
        kept = memory.replay(1)
        moments = memory.replay(2).moments
        pieces = [each.picture[at : at + 40] for each in moments if each.action for at in range(500, 1400, 100)]
        others = b"".join(each.picture for each in moments if not each.action)
        traces = [piece for piece in (*pieces, b"secret") if piece in on_disk(tmp_path) and piece not in others]
        assert len(traces) > 20
        assert memory.forget(**what).actions == 1
        assert not any(trace in on_disk(tmp_path) for trace in traces)
        assert not memory.forget(**what)
    reopened = EpisodicMemory(tmp_path, read_only=True)
    assert reopened.summary().labels == ("walk",) and reopened.replay(1) == kept


def test_a_label_takes_with_it_the_frames_just_before_it_was_taught():
    memory, images = EpisodicMemory(), pan(1, 30, 10)
    show(memory, images[3:], start=show(memory, images[:3]), action="wave")
    assert memory.forget("wave").episodes == 1
    assert memory.summary().moments == 0


def test_a_picture_does_not_stand_for_a_time_whose_own_key_frame_is_gone():
    memory = EpisodicMemory()
    now = show(memory, [with_person(room(1), 80)] * 30)
    now = show(memory, [room(1)] * 10, start=now, action="leave")
    show(memory, [room(1)] * 100, start=now)
    assert memory.recall(since=10)[0].picture
    memory.forget("leave")
    assert memory.recall(since=10)[0].picture is None


def test_a_forgotten_stretch_leaves_a_hole_and_the_stream_goes_on():
    memory = EpisodicMemory()
    now = show(memory, [room(1)] * 100, action="sit")
    assert memory.forget(since=3, until=5).seconds == 2
    assert memory.recall(since=3, until=5) == []
    show(memory, [room(1)] * 10, start=now)
    assert timeline(memory) == [(0, 3), (5, 10.9)]
    assert [len(episode.actions) for episode in memory.recall()] == [1, 1]


def test_a_late_label_does_not_bring_a_forgotten_picture_back():
    memory = EpisodicMemory()
    now = show(memory, pan(1, 50))
    memory.forget(episode_id=1)
    show(memory, [room(2)] * 5, start=now)
    memory.annotate("wave", 1, 3)
    assert [(episode.id, episode.actions) for episode in memory.recall()] == [(2, ())]


def test_forgetting_needs_to_be_told_what():
    with pytest.raises(InputError, match="say what"):
        EpisodicMemory().forget(label=" ")


LABELS = st.sampled_from([None, "a", "b"])
SECONDS = st.integers(0, 120).map(lambda tenths: tenths / 10)
STEPS = st.one_of(
    st.tuples(
        st.just("show"), st.integers(0, 3), st.integers(1, 40), LABELS, st.booleans(), st.sampled_from([0, 0, 5, -3])
    ),
    st.tuples(st.just("annotate"), st.sampled_from("ab"), SECONDS, SECONDS, st.booleans()),
    st.tuples(st.just("forget"), LABELS, SECONDS, SECONDS),
    st.tuples(st.just("save")),
)


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=4, max_size=20))
def test_any_history_leaves_a_sound_memory_that_reopens_as_it_was(tmp_path_factory, steps):
    folder, now = tmp_path_factory.mktemp("memory"), 0.0
    with EpisodicMemory(folder, max_moments=50) as memory:
        for kind, *given_ in steps:
            if kind == "show":
                seed, frames, label, taught, jump = given_
                now = show(memory, pan(seed, 40, 8)[:frames], "camera", now + jump, label, taught)
            elif kind == "annotate":
                memory.annotate(given_[0], *sorted(given_[1:3]), taught=given_[3])
            elif kind == "forget":
                memory.forget(given_[0], None, *sorted(given_[1:]))
                assert memory.recall(None, given_[0], *sorted(given_[1:])) == []
            else:
                memory.save()
        replays, summary = contents(memory), memory.summary()
    assert contents(EpisodicMemory(folder, read_only=True)) == replays
    assert sum(len(replay.moments) for replay in replays) == summary.moments <= 50
    assert sum(len(replay.episode.actions) for replay in replays) == summary.actions
    for replay in replays:
        start, end = replay.episode.start - 1e-6, replay.episode.end + 1e-6
        assert all(start <= moment.stamp <= end and moment.picture for moment in replay.moments)
        assert all(start <= action.start <= action.end <= end for action in replay.episode.actions)
