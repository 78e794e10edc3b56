"""The page in real Chromium, against one set of real nodes and one unbroken stream."""

import re
from collections import deque
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin, urlsplit

import pytest

pytest.importorskip("rclpy", reason='needs ROS 2: pip install ".[ros]"')
pytest.importorskip("playwright", reason="needs Playwright: pip install playwright")

from browsing import CHROMIUM, PATIENCE_MS, PHONE, await_pictures, button, chromium, visit
from playwright.sync_api import expect
from ros_harness import Ros
from viewing import Webcam, start_viewer

from gwr_ros.pipeline import Pipeline
from gwr_ros.sources.stamps import clip_frame_id
from gwr_ros.sources.synthetic import EMPTY, actor_clip
from gwr_ros.srv import Forget, ListLessons
from gwr_ros.storage.model import StoredRecognizer
from gwr_ros.viewer.drawn_demo import teach_first_lessons

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH: apt install chromium")
MARKUP = "<img src=x onerror=alert(1)> Ü"
TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    """It knows six actions, and has watched bows and punches. Tests leave those six as they are."""
    home = tmp_path_factory.mktemp("robot")
    with StoredRecognizer(home / "gwr_ros") as stored:
        teach_first_lessons(stored.recognizer, print)
        clips = [replace(actor_clip("walk", build, 2), label=f"{build} walk") for build in ("tall", "stocky", "slight")]
        clips += [
            actor_clip(action, "average", 4, size=(320, 240), phase=phase, labelled=False)
            for phase in range(5)
            for action in ("bow", "punch")
        ]
        pipeline = Pipeline(stored.recognizer)
        for clip in clips:
            deque(pipeline.run(clip), maxlen=0)
        stored.recognizer.settle()
    with Ros(home) as ros, Webcam(ros) as ros.camera:
        ros.recognizer, ros.memory = (ros.executable(name) for name in ("recognizer", "episodic_memory"))
        ros.viewer, ros.url = start_viewer(ros, token=TOKEN)
        ros.await_active(ros.recognizer)
        yield ros


def lessons(robot, label):
    return robot.call(ListLessons, "list_lessons", label=label).lessons


def action(page, label):
    return page.locator(".action").filter(has=page.get_by_text(label, exact=True))


def confirm(page, verb):
    button(page.locator("#confirm"), verb).click()


def test_one_of_two_people_is_taught_and_the_lesson_is_seen_renamed_and_removed(robot, browser):
    robot.camera.action = ("wave", "jumping jacks")
    with visit(browser, robot.url) as page:
        guide, waver = page.locator("#guide"), page.locator("#boxes button", has_text="wave")
        expect(page.locator("#boxes b")).to_have_count(2)
        expect(page.locator("#stored")).to_contain_text(f"stored in {robot.home}")
        for view in ("#picture", "#pose", "#flow"):
            await_pictures(page.locator(view))
        page.locator("#name").fill("\u200b")
        button(page, "Count down and act").click()
        expect(guide).to_contain_text("needs a name")

        track = int(waver.locator("i").inner_text())
        waver.dispatch_event("click")  # the box never holds still
        expect(page.locator("#whom")).to_contain_text(f"Person {track}")
        page.locator("#name").fill(MARKUP)
        button(page, "Count down and act").dblclick()
        expect(page.locator("#cue")).to_contain_text("Keep going")
        expect(page.locator("#boxes [data-state=teaching] i")).to_have_text(str(track))
        button(page, "Stop").click()
        expect(guide).to_contain_text("Learnt")
        expect(page.locator(".action b").first).to_have_text(MARKUP)
        await_pictures(action(page, MARKUP).locator("canvas"), 3)
        assert page.locator("img[src=x]").count() == 0

        button(page, f"Rename {MARKUP}").click()
        page.get_by_label("The new name").fill("hello")
        button(page, "Rename").click()
        action(page, "hello").locator(".lesson").click()
        await_pictures(page.locator("#lesson canvas"), 3)
        button(page, "Remove lesson").click()
        confirm(page, "Remove")
        expect(page.locator("#lesson")).to_be_hidden()
        expect(action(page, "hello")).to_have_count(0)
        expect(guide).not_to_contain_text("Learnt")

        page.get_by_label("Held pose").check()
        page.locator("#name").fill("statue")
        button(page, "Hold to teach").focus()
        page.keyboard.down(" ")
        expect(page.locator("#cue")).to_contain_text(re.compile(r"[1-9]\.\d s learnt"))
        page.keyboard.up(" ")
        expect(guide).to_contain_text("statue")
        assert lessons(robot, "statue")[0].posture
        button(page, "Undo").dblclick()
        expect(action(page, "statue")).to_have_count(0)
        assert len(lessons(robot, "")) >= 6


def test_naming_afterwards_warns_and_obeys_the_learning_switch(robot, browser):
    robot.camera.action = EMPTY
    with visit(browser, robot.url) as page:
        guide, learning = page.locator("#guide"), page.get_by_role("switch", name="Learning")
        expect(page.locator("#verdict")).to_have_text("Idle")
        robot.camera.action = "squat"
        expect(page.locator("#events li", has_text="squat").first).to_be_visible()
        expect(page.locator("#lately")).to_contain_text("squat")
        button(page, "That was a…").click()
        page.locator("#hindsight-ribbon i", has_text="squat").last.click()
        page.get_by_label("What that was").fill("curtsy")
        expect(page.locator("#hindsight-warning")).to_contain_text("recognised as “squat”")
        button(page, "Teach it").dblclick()
        button(page, "Teach it anyway").dblclick()
        expect(guide).to_contain_text("Learnt")
        expect(page.locator("#hindsight-error")).to_be_empty()
        assert len(lessons(robot, "curtsy")) == 1
        button(page, "Undo last lesson").click()
        expect(page.locator("#confirm")).to_contain_text("curtsy")
        confirm(page, "Remove")
        expect(action(page, "curtsy")).to_have_count(0)

        learning.click()
        expect(guide).to_contain_text("Learning is off")
        expect(button(page, "That was a…")).to_be_disabled()
        expect(page.locator("#lately i")).to_have_count(0)
        learning.click()
        expect(learning).to_be_checked()

        robot.camera.action = EMPTY
        expect(page.locator("#verdict")).to_have_text("Idle")
        page.locator("#name").fill("nobody")
        button(page, "Hold to teach").focus()
        page.keyboard.down(" ")
        expect(page.locator("#cue")).to_contain_text(re.compile("Nobody|Nothing"))
        page.keyboard.up(" ")
        expect(guide).to_contain_text(re.compile("nobody (is in view|moved)"))

        button(page, "Count down and act").click()
        robot.camera.frame_id = clip_frame_id(1, "the next clip")
        expect(guide).to_contain_text("another clip began during the count")
        robot.camera.frame_id = "camera"


@pytest.fixture(scope="module")
def meant_stretch(robot, browser):
    with visit(browser, robot.url) as page:
        page.goto(urljoin(robot.url, "base.css"))  # the page's origin, without its stream
        yield partial(page.evaluate, "async (frames) => (await import('./stretches.js')).meantStretch(frames, null)")


@pytest.mark.parametrize(
    ("states", "meant"),
    [
        ("r" * 30 + "u" * 40 + "r" * 20, (30, 59)),
        ("r" * 30 + "u" * 40 + "i" * 20, (30, 69)),
        ("u" * 20 + "r" + "u" * 19 + "i" * 20 + "u" * 5 + "r" * 20, (0, 39)),
        ("u" * 30 + "i" * 100 + "r" * 20, (130, 149)),
    ],
    ids=["a known action follows", "rest follows", "flickers", "long ago"],
)
def test_the_unknown_stretch_is_what_is_meant(meant_stretch, states, meant):
    names = {"r": "recognized", "u": "unknown", "i": "idle"}
    bystander = {"track": 1, "state": "recognized", "label": "squat"}
    frames = [
        {"stamp": index / 10, "actors": [{"track": 2, "state": names[state], "label": None}]}
        for index, state in enumerate(states)
    ]
    for frame in frames[:100]:
        frame["actors"].insert(0, bystander)
    found = meant_stretch(frames)
    assert found["track"] == 2
    assert (found["first"], found["last"]) == pytest.approx(meant, abs=1)


def test_a_question_is_answered_without_one_example_and_another_is_ignored(robot, browser):
    robot.camera.action = EMPTY
    with visit(browser, robot.url) as page:
        questions = page.locator(".question")
        expect(questions.nth(1)).to_be_visible()
        count, first = questions.count(), questions.first
        seen = int(re.search(r"seen this (\d+) times", first.inner_text())[1])
        await_pictures(first.locator("canvas").first, 3)
        button(first, "Leave this example out").first.click()
        first.get_by_label("What this action is").fill("answered")
        button(first, "Teach").dblclick()
        expect(action(page, "answered")).to_be_visible()
        assert 0 < sum(lesson.teacher == "person" for lesson in lessons(robot, "answered")) < seen
        expect(questions).to_have_count(count - 1)
        button(questions.first, "Ignore").click()
        expect(questions).to_have_count(count - 2)
        button(page, "Forget answered").click()
        confirm(page, "Forget")
        expect(action(page, "answered")).to_have_count(0)


def test_what_is_forgotten_vanishes_from_every_page(robot, browser):
    robot.camera.action = "jumping jacks"
    with visit(browser, robot.url) as page, visit(browser, robot.url) as other:
        cards = page.locator(".remembered")
        page.locator("#recall-name").fill("JUMPING jacks")
        button(page, "Recall").click()
        expect(page.locator("#verdict")).to_have_text("jumping jacks")
        expect(page.locator("#lately")).to_contain_text("jumping jacks")
        expect(page.locator("#found")).to_contain_text(re.compile(r"\d+ actions? named"))
        expect(page.locator("#timeline .doing").first).to_be_visible()
        robot.camera.action = EMPTY
        expect(page.locator("#verdict")).to_have_text("Idle")
        cards.first.click()
        await_pictures(page.locator("#replay-picture"), 3)
        button(page, "Show its whole episode").click()
        episode = int(page.locator("#replay-title", has_text="Episode").inner_text().split()[1])
        button(page, "Forget episode").click()
        expect(page.locator("#confirm-detail")).to_contain_text(re.compile(r"\d+ (key frame|picture)"))
        confirm(page, "Cancel")
        assert robot.call(Forget, "forget", episode_id=episode).success
        expect(page.locator("#replay")).to_be_hidden()

        button(page, "Back to all").click()
        button(page, "Recall what looks like now").click()
        cards.filter(has_text="alike").first.click()
        await_pictures(page.locator("#replay-picture"))
        strip = other.locator("#timeline")
        expect(strip.locator(".quiet").first).to_be_visible()
        strip.click()
        expect(other.locator("#found")).to_contain_text("in this time")
        button(other, "Back to all").click()
        button(other, "Forget this day").click()
        confirm(other, "Forget")
        expect(page.locator("#replay")).to_be_hidden()
        expect(page.locator(".action canvas")).to_have_count(0)
        expect(other.locator("#found")).to_contain_text("No action is remembered")


def test_on_a_phone_it_takes_a_token_teaches_by_touch_and_outlives_its_nodes(robot, browser):
    address = robot.url.partition("?")[0]
    robot.camera.action = "jumping jacks"
    with visit(browser, f"{address}?token=nearly-{TOKEN}", PHONE) as page:
        expect(page.get_by_role("alert")).to_contain_text("token is wrong")
        assert page.url == address
        page.get_by_label("Token").fill(TOKEN)
        button(page, "Open").tap()
        expect(page.locator("#boxes button").first).to_be_visible()
        assert page.url == address

        name, outage, learning = "w" * 200, page.locator("#outage"), page.get_by_role("switch", name="Learning")
        page.locator("#name").fill(name)
        expect(page.locator("#verdict")).to_have_text("jumping jacks")  # its bars move the button
        expect(button(page, "Hold to teach")).to_be_enabled()
        button(page, "Hold to teach").scroll_into_view_if_needed()
        hold, touch = button(page, "Hold to teach").bounding_box(), page.context.new_cdp_session(page)
        finger = {"x": hold["x"] + 20, "y": hold["y"] + 20}
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
        expect(page.locator("#cue")).to_contain_text(re.compile(r"[1-9]\.\d s learnt"))
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(button(page, "Undo")).to_be_visible()
        expect(action(page, name)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

        robot.camera.action = None
        robot.memory.kill()
        expect(outage).to_contain_text("No picture from the camera")
        expect(button(page, "Hold to teach")).to_be_disabled()
        robot.recognizer.kill()
        expect(page.locator("#found")).to_contain_text("memory is not running")
        expect(outage).to_contain_text("The recognizer is not running")
        expect(page.locator(".action")).to_have_count(0)
        robot.camera.action = EMPTY
        robot.recognizer, robot.memory = (robot.executable(name) for name in ("recognizer", "episodic_memory"))
        expect(outage).to_be_hidden()
        expect(action(page, name)).to_be_visible()
        expect(page.locator("#found")).to_contain_text(re.compile("newest first|is remembered"))

        robot.viewer.stop()  # Killed amid a message, it may leave Fast DDS's shared memory unusable for its successor.
        expect(outage).to_contain_text("The viewer is gone")
        expect(learning).to_be_disabled()
        robot.viewer, _ = start_viewer(robot, port=urlsplit(address).port, token=TOKEN)
        expect(learning).to_be_checked()
        button(page, f"Forget {name}").tap()
        confirm(page, "Forget")
        expect(action(page, name)).to_have_count(0)
