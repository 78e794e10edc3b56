"""Follows the stream of frames and labels, and writes it into the catalogue."""

from collections import deque
from collections.abc import Sequence
from statistics import mode

import numpy as np

from gwr_ros.arrays import Floats, State, nest, unnest
from gwr_ros.frames import FRAME_PERIOD, MAX_GAP, WINDOW_FRAMES, Doing, Frame
from gwr_ros.memory.actions import SLIVER, note_action
from gwr_ros.memory.catalogue import Catalogue, Worth
from gwr_ros.memory.clusters import Clusters
from gwr_ros.memory.footage import Filming
from gwr_ros.memory.key_frames import KeyFrames
from gwr_ros.memory.snapshots import Snapshot
from gwr_ros.memory.stillness import Stillness
from gwr_ros.memory.view_kernels import change, is_grainy
from gwr_ros.memory.views import planes_of, view_of
from gwr_ros.memory.visits import Visits

WINDOW = (WINDOW_FRAMES - 1) * FRAME_PERIOD
LATE = 60.0
"""Seconds for which a frame can still be labelled."""
_SNAPSHOT_PERIOD = 0.2
_NEAR_ENOUGH = 0.5
"""Seconds by which a key frame that exists may miss the best moment to show an action."""
_CLOCK_STEP = 30.0
"""If the time of day jumps by more between two frames, the clock was set or the machine slept."""
_BOILING = 0.005


class Recorder:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.key_frames = Clusters(catalogue) if catalogue.preset.walks_edges else KeyFrames(catalogue)
        self.filming = Filming(catalogue)
        self._stillness = Stillness()
        self._visits: Visits | None = None
        self._recent: deque[int] = deque(maxlen=round(LATE / FRAME_PERIOD))
        """The episodes since time last ran backwards; the last one is open."""
        self._snapshots: deque[Snapshot] = deque(maxlen=round(LATE / _SNAPSHOT_PERIOD))
        self._latest: Snapshot | None = None
        self._previous_view: Floats | None = None
        self._stamp = -np.inf

    def observe(self, frame: Frame, source: str, doings: Sequence[Doing], learnt: float, live: bool) -> None:
        row = self._extend_episode(frame, source, learnt, live)
        if not (self._stillness.may_skip(frame.grey, not doings) and self.key_frames.is_camera_still()):
            self._look(frame, doings, self._catalogue.episodes["stream"].item(row), learnt)
        for doing in doings:
            if doing.action is not None:
                start = frame.stamp - (0 if doing.taught else WINDOW)
                self._label(doing.action, doing.track, start, frame.stamp, doing.taught, growing=True)
        self.filming.close_if_due(frame.stamp)

    def annotate(self, label: str, start: float, end: float, track: int | None, taught: bool) -> None:
        """Label a recent span. Without a track, the label is for whoever was the main actor then."""
        if not track:
            during = (snapshot for snapshot in self._snapshots if start <= snapshot.stamp <= end)
            track = mode([snapshot.main_track for snapshot in during if snapshot.main_track] or [0])
        self._label(label, track, start, end, taught, growing=False)
        self.filming.close()

    def finish(self) -> None:
        """Put into the catalogue what was waiting for later frames."""
        self.filming.close()
        for began in self.key_frames.finish():
            self._divide(began)

    def drop_impressions(self) -> None:
        """Let go of all that is held of the latest frames outside the catalogue."""
        self._begin_afresh()
        self._snapshots.clear()
        self.filming.discard()

    def follow(self, episode: int, heir: int) -> None:
        """Go on in `heir`, which has taken over the end of `episode`."""
        if episode in self._recent:
            if len(self._recent) == self._recent.maxlen:
                self._recent.popleft()
            self._recent.insert(self._recent.index(episode) + 1 if episode in self._recent else 0, heir)

    def state(self) -> State:
        return {
            "recent": np.array(self._recent, np.int64),
            "stamp": np.array(self._stamp),
            "view": np.empty(0, np.float32) if self._previous_view is None else self._previous_view,
            **nest("key_frames", self.key_frames.state()),
        }

    def restore(self, state: State) -> None:
        self._recent.extend(state["recent"].tolist())
        self._stamp = state["stamp"].item()
        self._previous_view = state["view"] if len(state["view"]) else None
        self.key_frames.restore(unnest("key_frames", state))

    def _open_row(self) -> int | None:
        return self._catalogue.episodes.find(self._recent[-1]) if self._recent else None

    def _extend_episode(self, frame: Frame, source: str, learnt: float, live: bool) -> int:
        """Returns the row of the episode that the frame continues or begins."""
        episodes, stamp, row = self._catalogue.episodes, frame.stamp, self._open_row()
        before, self._stamp = self._stamp, stamp
        if (
            row is not None
            and not frame.restart
            and 0 <= stamp - before <= MAX_GAP + FRAME_PERIOD / 2
            and episodes["end"].item(row) == before
            and episodes["source"][row] == source
            and -MAX_GAP <= (waited := learnt - episodes["learnt_end"].item(row)) <= _CLOCK_STEP
        ):
            episodes.set(row, end=stamp, learnt_end=learnt - min(waited, 0))
            return row
        self.finish()
        if stamp <= before:
            self._recent.clear()
            self._snapshots.clear()
        self._begin_afresh()
        self._recent.append(self._catalogue.add_episode(source, stamp, learnt, live))
        return len(episodes) - 1

    def _begin_afresh(self) -> None:
        self.key_frames.reset()
        self._stillness = Stillness()
        self._visits = self._latest = self._previous_view = None

    def _look(self, frame: Frame, doings: Sequence[Doing], stream: int, learnt: float) -> None:
        planes = planes_of(frame.image)
        view, previous = view_of(planes), self._previous_view
        self._previous_view = view
        if previous is not None and is_grainy(planes[0]) and change(view, previous) > _BOILING:
            # Pure noise shows no place, and would never stop looking new.
            return
        sample = self._catalogue.preset.sample(frame.image, view)
        self._latest = Snapshot(frame.stamp, frame.image, sample, stream, learnt, doings[0].track if doings else 0)
        for began in self.key_frames.learn(self._latest, self._recent[-1]):
            self._divide(began)
            self._visits = None
        if not self._snapshots or frame.stamp - self._snapshots[-1].stamp > _SNAPSHOT_PERIOD - FRAME_PERIOD / 2:
            self._snapshots.append(self._latest.shrunk())
            self._follow_visits(frame, planes[0], doings)

    def _follow_visits(self, frame: Frame, grey: Floats, doings: Sequence[Doing]) -> None:
        visits = self._visits = self._visits or Visits(frame.stamp)
        turn = visits.push(frame, grey, doings)
        if turn is not None and self.key_frames.is_camera_still():
            self._divide(turn)
        episodes, row = self._catalogue.episodes, self._open_row()
        if row is not None and visits.people > episodes["people"].item(row):
            episodes.set(row, people=visits.people)

    def _divide(self, began: float) -> None:
        """Let a new episode have begun at this stamp of the open one."""
        catalogue, row = self._catalogue, self._open_row()
        episodes, moments, actions = catalogue.episodes, catalogue.moments, catalogue.actions
        if row is None or not episodes["start"][row] < began <= episodes["end"][row]:
            return
        ended = max(began - FRAME_PERIOD, episodes["start"].item(row))
        crossing = (actions["episode"] == self._recent[-1]) & (actions["start"] < began) & (actions["end"] > ended)
        rows = np.flatnonzero(crossing)
        catalogue.carve(rows, ended, began, np.where(actions["taught"][rows], SLIVER[True], SLIVER[False]))
        heir = catalogue.divide(row, ended, began)
        episodes.set(len(episodes) - 1, people=0)
        self._recent.append(heir)
        inherited = np.flatnonzero(moments["episode"] == heir)
        if len(inherited):
            moments.set(inherited[0], worth=max(moments["worth"][inherited[0]], int(Worth.OPENS_EPISODE)))
        elif self._latest:
            self.key_frames.keep(self._latest, heir)

    def _label(self, label: str, track: int, start: float, end: float, taught: bool, growing: bool) -> None:
        """A `growing` span is the latest window of an action, which gets its key frame once it is under way."""
        episodes, parts = self._catalogue.episodes, []
        for episode in reversed(self._recent):
            row = episodes.find(episode)
            if row is None:
                continue
            first, last = max(episodes["start"].item(row), self._stamp - LATE), episodes["end"].item(row)
            if last < max(start, first):
                break
            if first <= end:
                parts.append((episode, max(start, first), min(end, last)))
        enough = SLIVER[taught] if len(parts) > 1 else 0
        for episode, first, last in reversed(parts):
            if last - first >= enough:
                row = note_action(self._catalogue, episode, track, label, first, last, taught, growing)
                if row is not None:
                    self._illustrate(row, growing)
                    if self.key_frames.store_pictures:
                        # From further back, to fill the pauses that the action has bridged.
                        began = max(self._catalogue.actions["start"].item(row), first - MAX_GAP)
                        self.filming.take(self._snapshots, began, last)

    def _illustrate(self, row: int, growing: bool) -> None:
        """Give an action a key frame from about a second into it, which outlasts the uneventful ones."""
        actions, moments = self._catalogue.actions, self._catalogue.moments
        if actions["moment"].item(row):
            return
        action = actions.get(row)
        start, end, episode = action["start"], action["end"], action["episode"]
        if growing and end - start < WINDOW - FRAME_PERIOD / 2:
            return
        wanted = min(start + WINDOW, end)
        seen = [each for each in (self._latest, *self._snapshots) if each and start <= each.stamp <= end]
        snapshot = min(seen, key=lambda each: abs(each.stamp - wanted), default=None)
        stamps = moments["stamp"]
        within = np.flatnonzero((moments["episode"] == episode) & (stamps >= start) & (stamps <= end)).tolist()
        chosen = min(within, key=lambda moment: abs(stamps[moment] - wanted), default=None)
        if snapshot and (chosen is None or abs(stamps[chosen] - wanted) > _NEAR_ENOUGH):
            self.key_frames.keep(snapshot, episode)
            chosen = len(moments) - 1
        if chosen is not None:
            worth = Worth.TAUGHT if action["taught"] else Worth.RECOGNISED
            moments.set(chosen, worth=max(moments["worth"][chosen], int(worth)))
            actions.set(row, moment=moments["id"][chosen])
