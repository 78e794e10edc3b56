"""The main job on real video, with the camera, the teacher and the nodes in separate processes."""

import json
import signal
import time
from collections import defaultdict

import cv2
import pytest

pytest.importorskip("rclpy")

from node_clips import Stage, verdict
from ros_harness import Ros, ros_arguments, stamped, wait_for
from sensor_msgs.msg import Image
from std_msgs.msg import String

from gwr_ros.msg import ActionLabel
from gwr_ros.sources import open_clips
from gwr_ros.sources.stamps import clip_name
from gwr_ros.srv import EditLessons, ListLessons, Recall, ReplayEpisode

ACTIONS = ("bend", "jack", "walk")
TEACHERS = ("daria", "denis")


def clip_list(path, data, subjects, actions=ACTIONS, labelled=True):
    rows = [f"{data}/weizmann/{who}_{action}.avi,{action * labelled}" for action in actions for who in subjects]
    path.write_text("\n".join(["file,label", *rows]))
    return path


def action_of(name):
    return name.removesuffix(".avi").rpartition("_")[2]


def recognise(ros, results, clips):
    """The results of each action's clip, once every window that the clips hold has come back."""
    windows = sum(sum(1 for _ in clip.frames()) - 9 for clip in open_clips([clips]))
    results.clear()
    ros.play(clips, "--rate", 0)
    wait_for(lambda: len(results) >= windows, f"{windows} results")
    assert len(results) == windows
    by_action = defaultdict(list)
    for result in results:
        by_action[action_of(clip_name(result.header.frame_id))].append(result)
    return by_action


def test_a_vga_camera_and_the_label_topic_teach_a_model_that_survives_a_restart(ros, data, tmp_path):
    nodes = ros.run(model=tmp_path / "model", max_age=60)
    results = ros.listen(ActionLabel, "action_label")
    # VGA images overflow their sender's shared memory, and a label lost there is sent again only seconds later.
    labels, camera = ros.publisher(String, "label", node=ros.participant("teacher")), ros.publisher(Image, "image_raw")
    stamp = time.time() - 1000
    for clip in open_clips([clip_list(tmp_path / "teach.csv", data, TEACHERS)]):
        stamp += 2
        shots = list(clip.events())
        for index in range(int(len(shots) * 30 / 25)):
            if index % 30 == 0:
                labels.publish(String(data=clip.label))
            stamp += 1 / 30
            camera.publish(stamped(cv2.resize(shots[index * 25 // 30].picture.pixels(), (640, 480)), stamp))
            time.sleep(1 / 30)
    labels.publish(String(data=""))

    unseen = clip_list(tmp_path / "test.csv", data, ["ido"], labelled=False)
    report = ros.await_report(lambda report: report["input rate"] == "0.0")
    assert int(report["frames"]) > int(report["received"]) / 3.1
    assert {action: verdict(seen) for action, seen in recognise(ros, results, unseen).items()} == {
        action: action for action in ACTIONS
    }
    before = ros.call(Recall, "recall", label="JACK")
    assert before.success
    assert all("jack" in [action.label for action in episode.actions] for episode in before.episodes)
    assert len(before.episodes) >= len(TEACHERS)
    nodes.stop(signal.SIGTERM)

    ros.run(model=tmp_path / "model")
    after = ros.call(Recall, "recall", label="jack")
    assert [episode.id for episode in after.episodes] == [episode.id for episode in before.episodes]
    replay = ros.call(ReplayEpisode, "replay_episode", id=after.episodes[0].id)
    assert replay.success
    assert bytes(replay.frames[0].data[:2]) == b"\xff\xd8"
    assert all(verdict(seen) == action for action, seen in recognise(ros, results, unseen).items())


def test_a_client_teaches_undoes_a_mistake_and_merges_another_robot_for_good(ros, data, tmp_path):
    def pictures(who, action):
        return [frame.image for frame in open_clips([data / "weizmann" / f"{who}_{action}.avi"])[0].frames()]

    def teach(who, action, label):
        shown = pictures(who, action)
        goal = ros.teach(label=label, seconds=len(shown) / 10)
        stage.play(shown)
        return goal.result()

    def edit(**fields):
        answer = ros.call(EditLessons, "edit_lessons", **fields)
        assert answer.success, answer.message
        return answer.lessons

    other = ros.gwr("learn", clip_list(tmp_path / "a.csv", data, TEACHERS, ["walk"]), "--model", tmp_path / "other")
    nodes, stage = ros.run(max_age=60), Stage(ros)
    lessons = [teach(who, action, action).lesson for action in ("bend", "jack") for who in TEACHERS]
    mistake = teach("ido", "jack", "bend")
    assert mistake.seconds > 1
    assert edit(operation="unteach", last=True) == [mistake.lesson]
    assert other.finish() == 0
    lessons += edit(operation="merge", models=[str(tmp_path / "other")])
    assert edit(operation="merge", models=[str(tmp_path / "other")]) == []
    nodes.kill()
    wait_for(lambda: nodes.poll() is not None)

    with Ros(ros.home) as restarted:
        restarted.run(max_age=60)
        listed = restarted.call(ListLessons, "list_lessons").lessons
        assert sorted(lesson.id for lesson in listed if lesson.teacher == "person") == sorted(lessons)
        restarted.await_report(lambda report: report["rebuilding"] == "False")
        stage = Stage(restarted)
        assert [verdict(stage.play(pictures("ido", action))) for action in ACTIONS] == list(ACTIONS)


def test_a_bag_learnt_over_topics_is_as_good_as_learnt_offline(ros, data, tmp_path):
    actions = ("bend", "jack", "pjump", "side", "walk", "wave1", "wave2")
    bag = tmp_path / "bag"
    assert ros.gwr("export", clip_list(tmp_path / "a.csv", data, TEACHERS, actions), "--output", bag).finish() == 0
    offline = ros.gwr("learn", bag, "--model", tmp_path / "offline")
    nodes = ros.gwr("run", *ros_arguments(model=tmp_path / "topics"))
    ros.play(bag, "--rate", 0)
    nodes.stop()
    assert offline.finish() == 0

    def accuracy(model):
        unseen = clip_list(tmp_path / "b.csv", data, ["ido", "ira", "lyova"], actions)
        recognize = ros.gwr("recognize", unseen, "--model", tmp_path / model, "--json")
        assert recognize.finish() == 0
        windows = [json.loads(line) for line in recognize.log.splitlines() if line.startswith("{")]
        best = [window["hypotheses"][0]["label"] == action_of(window["source"]) for window in windows]
        recognize.log = ""
        return sum(best) / len(best)

    over_topics = accuracy("topics")
    assert over_topics > 0.8
    assert over_topics == pytest.approx(accuracy("offline"), abs=0.01)
