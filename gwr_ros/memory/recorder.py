"""Follows the stream of frames and labels, and writes it into the catalogue."""

from collections import deque

import numpy as np

from gwr_ros.arrays import Floats, State, nest, unnest
from gwr_ros.frames import FRAME_PERIOD, MAX_GAP, WINDOW_FRAMES, Frame
from gwr_ros.memory.actions import note_action
from gwr_ros.memory.boundaries import Boundaries
from gwr_ros.memory.catalogue import Catalogue, Worth
from gwr_ros.memory.key_frames import Glimpse, KeyFrames
from gwr_ros.memory.view_kernels import change, is_grainy
from gwr_ros.memory.views import Preset, planes_of, view_of

WINDOW = (WINDOW_FRAMES - 1) * FRAME_PERIOD
LATE = 60.0
"""Seconds for which a frame can still be labelled."""
_GLIMPSE_PERIOD = 0.5
_SLIVER = {True: 0.25, False: 0.75}
"""So little of an action beyond an episode's boundary is an error of timing if taught, and a mixed window if not."""
_BOILING = 0.005


class Recorder:
    def __init__(self, catalogue: Catalogue, preset: Preset, store_pictures: bool) -> None:
        self._catalogue, self._preset = catalogue, preset
        self._key_frames = KeyFrames(catalogue, preset, store_pictures)
        self._boundaries = Boundaries()
        self._recent: deque[int] = deque(maxlen=round(LATE / FRAME_PERIOD))
        """The episodes since time last ran backwards; the last one is open."""
        self._glimpses: deque[Glimpse] = deque(maxlen=round(LATE / _GLIMPSE_PERIOD))
        self._latest: Glimpse | None = None
        self._previous_view: Floats | None = None
        self._stamp = -np.inf

    def observe(self, frame: Frame, source: str) -> None:
        episode = self._episode_for(frame, source)
        planes = planes_of(frame.image)
        view, previous = view_of(planes), self._previous_view
        self._previous_view = view
        if previous is not None and is_grainy(planes[0]) and change(view, previous) > _BOILING:
            # Pure noise shows no place, and would never stop looking new.
            return
        self._latest = glimpse = Glimpse(frame.stamp, frame.image, self._preset.sample(frame.image, view))
        if not self._glimpses or frame.stamp - self._glimpses[-1].stamp > _GLIMPSE_PERIOD - FRAME_PERIOD / 2:
            self._glimpses.append(glimpse.shrunk())
        self._key_frames.learn(glimpse, episode, self._boundaries.unrest)
        began = self._boundaries.push(frame.stamp, view)
        if began is not None:
            self._split(episode, began, glimpse)

    def annotate(self, label: str, start: float, end: float, taught: bool, growing: bool = False) -> None:
        """Label a recent span. A `growing` one gets its key frame only once the action is under way."""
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
        enough = _SLIVER[taught] if len(parts) > 1 else 0
        for episode, first, last in reversed(parts):
            if last - first >= enough:
                row = note_action(self._catalogue, episode, label, first, last, taught)
                if row is not None:
                    self._illustrate(row, growing)

    def drop_impressions(self) -> None:
        """Let go of all that is held of the latest frames outside the catalogue."""
        self._begin_afresh()
        self._glimpses.clear()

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
            **nest("boundaries", self._boundaries.state()),
            **nest("key_frames", self._key_frames.state()),
        }

    def restore(self, state: State) -> None:
        self._recent.extend(state["recent"].tolist())
        self._stamp = state["stamp"].item()
        self._previous_view = state["view"] if len(state["view"]) else None
        self._boundaries.restore(unnest("boundaries", state))
        self._key_frames.restore(unnest("key_frames", state))

    def _episode_for(self, frame: Frame, source: str) -> int:
        episodes, stamp = self._catalogue.episodes, frame.stamp
        row = episodes.find(self._recent[-1]) if self._recent else None
        before, self._stamp = self._stamp, stamp
        if (
            row is not None
            and not frame.restart
            and 0 <= stamp - before <= MAX_GAP + FRAME_PERIOD / 2
            and episodes["end"].item(row) == before
            and episodes["source"][row] == source
        ):
            episodes.set(row, end=stamp)
            return self._recent[-1]
        if stamp <= before:
            self._recent.clear()
            self._glimpses.clear()
        self._begin_afresh()
        self._recent.append(self._catalogue.add_episode(source, stamp, stamp))
        return self._recent[-1]

    def _begin_afresh(self) -> None:
        self._boundaries = Boundaries()
        self._key_frames.reset()
        self._latest = self._previous_view = None

    def _split(self, episode: int, began: float, glimpse: Glimpse) -> None:
        catalogue = self._catalogue
        episodes, moments, actions = catalogue.episodes, catalogue.moments, catalogue.actions
        row = episodes.find(episode)
        if row is None or began <= episodes["start"][row]:
            return
        ended = max(began - FRAME_PERIOD, episodes["start"].item(row))
        heir = catalogue.add_episode(episodes["source"][row], began, glimpse.stamp)
        episodes.set(row, end=ended)
        self._recent.append(heir)
        crossing = (actions["episode"] == episode) & (actions["start"] < began) & (actions["end"] > ended)
        rows = np.flatnonzero(crossing)
        catalogue.carve(rows, ended, began, np.where(actions["taught"][rows], _SLIVER[True], _SLIVER[False]))
        catalogue.hand_over(episode, heir, began)
        inherited = np.flatnonzero(moments["episode"] == heir)
        if len(inherited):
            moments.set(inherited[0], worth=max(moments["worth"][inherited[0]], int(Worth.OPENS_EPISODE)))
        else:
            self._key_frames.keep(glimpse, heir)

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
        seen = [glimpse for glimpse in (self._latest, *self._glimpses) if glimpse and start <= glimpse.stamp <= end]
        glimpse = min(seen, key=lambda glimpse: abs(glimpse.stamp - wanted), default=None)
        stamps = moments["stamp"]
        within = np.flatnonzero((moments["episode"] == episode) & (stamps >= start) & (stamps <= end)).tolist()
        chosen = min(within, key=lambda moment: abs(stamps[moment] - wanted), default=None)
        if glimpse and (chosen is None or abs(stamps[chosen] - wanted) > _GLIMPSE_PERIOD):
            self._key_frames.keep(glimpse, episode)
            chosen = len(moments) - 1
        if chosen is not None:
            worth = Worth.TAUGHT if action["taught"] else Worth.RECOGNISED
            moments.set(chosen, worth=max(moments["worth"][chosen], int(worth)))
            actions.set(row, moment=moments["id"][chosen])
