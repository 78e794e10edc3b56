import numpy as np
import pytest
from recordings import raw, shade

from gwr_ros.errors import InputError
from gwr_ros.sources.frame_sampler import FrameSampler, Shot
from gwr_ros.sources.pictures import DeferredPicture
from gwr_ros.sources.stamps import clip_frame_id, split_seconds
from gwr_ros.teaching.schedule import MAX_PENDING_SPANS, LabelSchedule, Span


def feed(sampler, stamps, rate=10, arrival=500.0, **options):
    shots = (Shot.from_message(shade(0, stamp, **options), arrival + i / rate) for i, stamp in enumerate(stamps))
    return [step for shot in shots if (step := sampler.admit(shot))]


def restarts(steps):
    return [index for index, step in enumerate(steps) if step.frame.restart]


def test_images_that_ten_fps_skips_are_never_decoded():
    decoded = []
    picture = DeferredPicture(lambda: decoded.append(1) or np.zeros((4, 4), np.uint8))
    sampler = FrameSampler("camera")
    steps = [sampler.admit(Shot(index / 30, picture)) for index in range(90)]
    assert len(decoded) == sum(step is not None for step in steps) == 30


@pytest.mark.parametrize("stamp", [0.0, 77.0])
def test_arrival_stands_in_for_missing_or_stuck_stamps(stamp):
    sampler = FrameSampler("camera")
    sampler.schedule.set_label("wave")
    steps = feed(sampler, [stamp] * 150, rate=30)
    assert restarts(steps) == [0]
    assert [step.label for step in steps] == ["wave"] * 30 + [None] * 20


def test_one_missing_stamp_is_filled_in():
    sampler = FrameSampler("camera")
    sampler.schedule.set_label("wave")
    steps = feed(sampler, [1.0, 1.1, 0, 1.3])
    assert [step.frame.stamp for step in steps] == pytest.approx([1.0, 1.1, 1.2, 1.3])
    assert restarts(steps) == [0]
    assert {step.label for step in steps} == {"wave"}


def test_stamps_that_count_from_zero_keep_their_label():
    sampler = FrameSampler("camera")
    sampler.schedule.set_label("wave")
    assert [step.label for step in feed(sampler, np.arange(10) / 10)] == ["wave"] * 10


def test_a_loop_restarts_and_clears_pending_labels():
    sampler = FrameSampler("camera")
    sampler.schedule.set_label("wave")
    sampler.schedule.add_span("bow", 10.5, 12.0)
    steps = feed(sampler, [10 + i / 10 for i in range(10)] * 2)
    assert restarts(steps) == [0, 10]
    assert [step.label for step in steps] == ["wave"] * 5 + ["bow"] * 5 + [None] * 10


def test_a_label_sent_between_two_passes_teaches_the_second():
    sampler = FrameSampler("camera")
    feed(sampler, [10.0, 10.1, 10.2])
    sampler.schedule.set_label("wave")
    assert [step.label for step in feed(sampler, [10.0, 10.1])] == ["wave", "wave"]


def test_a_new_size_restarts():
    sampler = FrameSampler("camera")
    assert restarts(feed(sampler, [1.0, 1.1]) + feed(sampler, [1.2, 1.3], size=(32, 24))) == [0, 2]


def test_only_marked_frame_ids_are_clip_boundaries():
    sampler = FrameSampler("camera")
    ids = ["1", "2", clip_frame_id(0, "a:b.avi"), clip_frame_id(0, "a:b.avi"), clip_frame_id(1, "a:b.avi"), "3"]
    steps = [step for i, frame_id in enumerate(ids) for step in feed(sampler, [1 + i / 10], frame_id=frame_id)]
    assert restarts(steps) == [0, 2, 4, 5]
    assert [step.source for step in steps] == ["camera"] * 2 + ["a:b.avi"] * 3 + ["camera"]


def test_a_broken_first_image_does_not_join_two_clips():
    sampler = FrameSampler("camera")
    feed(sampler, [1.0, 1.1])
    with pytest.raises(InputError):
        sampler.admit(Shot.from_message(raw("mono8", 0, 0, 0, b"", stamp=5.0), 0.0))
    assert restarts(feed(sampler, [5.1, 5.2])) == [0]


def test_a_label_is_renewed_replaced_and_ended():
    schedule = LabelSchedule(timeout=1.0)
    seen = []
    for text, stamps in ((" wave ", [0, 0.9]), ("wave", [1.0, 1.9, 2.0]), ("bow", [2.1]), ("  ", [2.2])):
        schedule.set_label(text)
        seen += [schedule.label_at(stamp) for stamp in stamps]
    assert seen == ["wave"] * 4 + [None, "bow", None]


def test_a_refused_label_ends_the_one_before():
    schedule = LabelSchedule()
    schedule.set_label("wave")
    with pytest.raises(InputError, match="at most"):
        schedule.set_label("x" * 1000)
    assert schedule.label_at(0.0) is None


def test_a_span_splits_into_past_and_future():
    schedule = LabelSchedule()
    schedule.label_at(5.0)
    assert schedule.add_span("wave", 4.0, 5.2) == Span("wave", 4.0, 5.0)
    assert schedule.add_span("bow", 5.4, 5.4) is None
    assert [schedule.label_at(5 + i / 10) for i in range(1, 6)] == ["wave", "wave", None, "bow", None]


def test_bad_and_excess_spans_are_refused():
    schedule = LabelSchedule()
    for arguments in (("", 1, 2), ("wave", 2, 1), ("wave", float("nan"), 1)):
        with pytest.raises(InputError):
            schedule.add_span(*arguments)
    for _ in range(MAX_PENDING_SPANS):
        schedule.add_span("wave", 1, 2)
    with pytest.raises(InputError, match="at most"):
        schedule.add_span("wave", 1, 2)


def test_nanoseconds_carry_into_seconds():
    assert split_seconds(1.9999999999) == (2, 0)


def times(count=300, rate=30):
    return 1_700_000_000.4 + np.arange(count) / rate


@pytest.mark.parametrize(
    ("stamps", "cause"),
    [
        (times() // 1 + times() % 1 / 1000, "stand still"),
        (times() // 1, "stand still"),
        (times() * 0, "are zero"),
        (times() + 4.4 * (np.arange(300) // 20 % 2), "hop"),
        (times() - 4.4 * (np.arange(300) // 90 % 2), "hop"),
        (times() + 0.3 * (np.arange(300) // 20 % 2), "hop"),
        (times() + np.repeat(np.random.default_rng(1).choice([-4.4, 4.4], 15).cumsum(), 20), "hop"),
    ],
    ids=["microseconds", "whole seconds", "zero", "hops", "slow hops", "small hops", "random hops"],
)
def test_arrival_stands_in_for_unusable_stamps_with_a_warning(stamps, cause):
    sampler = FrameSampler("camera")
    steps = feed(sampler, stamps, rate=30)
    assert len(restarts(steps)) <= 2
    assert len(steps) == pytest.approx(100, abs=2)
    assert cause in sampler.problems["stamps"]


def test_stamps_are_trusted_again_once_they_are_sound():
    sampler = FrameSampler("camera")
    stamps = times(600) + 4.4 * np.isin(np.arange(600) // 20, (1, 3))
    assert feed(sampler, stamps, rate=30)[-1].frame.stamp in stamps
    assert not sampler.problems


@pytest.mark.parametrize("speed", [0.1, 1, 50])
def test_a_replay_keeps_its_stamps_through_gaps_and_loops(speed):
    sampler = FrameSampler("camera")
    stamps = [10 + i / 10 + 5 * (i >= 20) for i in range(40)] * 3
    assert [step.frame.stamp for step in feed(sampler, stamps, rate=10 * speed)] == pytest.approx(stamps)
    assert not sampler.problems


@pytest.mark.parametrize("cameras", [[{"frame_id": "left"}, {"frame_id": "right"}], [{}, {"size": (32, 24)}]])
def test_two_cameras_on_one_topic_are_named(cameras):
    sampler = FrameSampler("camera")
    for index in range(40):
        feed(sampler, [1 + index / 10], **cameras[index % 2])
    assert any(names in sampler.problems["cameras"] for names in ("left and right", "16x12 and 32x24"))
    feed(sampler, 5 + np.arange(110) / 10, **cameras[1])
    assert not sampler.problems


def walker(place):
    return DeferredPicture(lambda: np.uint8(200 * (abs(np.arange(160) - 3 * place) < 10)) * np.ones((60, 1), np.uint8))


@pytest.mark.parametrize("copies", [1, 5, 6])
def test_a_slow_stream_gives_its_real_rate_and_no_copies(copies):
    sampler = FrameSampler("camera")
    steps = [sampler.admit(Shot(index / 5 / copies, walker(index // copies))) for index in range(30 * copies)]
    assert 30 <= sum(step is not None for step in steps) <= 31
    assert "the real rate is 5 new images a second" in sampler.problems["rate"]


def test_somebody_who_stops_loses_no_frame():
    sampler = FrameSampler("camera")
    places = [0] * 10 + list(range(10)) + [9] * 3 + list(range(10, 20)) + [19] * 20
    assert all(sampler.admit(Shot(index / 10, walker(place))) for index, place in enumerate(places))
    assert not sampler.problems
