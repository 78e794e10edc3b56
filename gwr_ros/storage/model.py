"""A model folder, and the recognizer that is kept in it."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeAlias

from gwr_ros.arrays import State, nest, unnest
from gwr_ros.errors import GwrError, ModelError
from gwr_ros.storage.array_store import ArrayStore
from gwr_ros.storage.autosave import Autosave
from gwr_ros.storage.database import FORMAT_VERSION
from gwr_ros.storage.files import UnwritableError
from gwr_ros.storage.network_cache import NetworkCache, read_networks

if TYPE_CHECKING:
    from gwr_ros.recognition.features import FeatureRecognizer
    from gwr_ros.recognition.recognizer import ActionRecognizer

Recognizer: TypeAlias = "ActionRecognizer | FeatureRecognizer"
_IMAGES, _FEATURES = "images", "features"
_CATCH_UP_FRAMES = 1200
"""Lessons that the saved networks may lack. Learning these again at a start is cheaper than rewriting the networks."""


def ros_home() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()


def default_model(namespace: str = "") -> Path:
    """Where the nodes keep their model."""
    return ros_home() / "gwr_ros" / namespace.strip("/")


def recognizer_folder(model: Path | str) -> Path:
    return Path(model).expanduser() / "recognizer"


def networks_folder(model: Path | str) -> Path:
    return Path(model).expanduser() / "networks"


def memory_folder(model: Path | str) -> Path:
    return Path(model).expanduser() / "memory"


def load_recognizer(model: Path | str, *, lessons_only: bool = False, **overrides: Any) -> Recognizer:
    """The recognizer as last saved. Changes nothing, and works while another process writes.

    With `lessons_only`, it is good for listing or merging its lessons, and no time goes into its networks.
    """
    store = ArrayStore(recognizer_folder(model), read_only=True)
    state = store.load()
    if state is None:
        raise ModelError(f"there is no model in {model}; `gwr learn` or `gwr run` makes one")
    if lessons_only:
        return _restore(store.folder, state, overrides | {"deferred": True})
    return _restore(store.folder, state | read_networks(networks_folder(model)), overrides)


class StoredRecognizer:
    """The one writer of a model's recognizer, which it continues or creates.

    `overrides` are the settings that the user gave. With `features=None`, the model must exist, and may be of either
    kind. Without `must_write`, a read-only folder or a full disk is no obstacle to starting: `autosave.error` names it.
    """

    def __init__(
        self, model: Path | str, *, features: bool | None = False, must_write: bool = True, **overrides: Any
    ) -> None:
        if features is None and not recognizer_folder(model).exists():
            raise ModelError(f"there is no model in {model}; `gwr learn` or `gwr run` makes one")
        self._saving = Lock()
        self._sparing = True
        self._refusal: str | None = None
        self._cache: NetworkCache | None = None
        with ExitStack() as opened:
            try:
                self._store = opened.enter_context(ArrayStore(recognizer_folder(model)))
                self._cache = NetworkCache(networks_folder(model))
                opened.callback(self._cache.close)
            except UnwritableError as error:
                if must_write:
                    raise
                self._store, self._refusal = ArrayStore(recognizer_folder(model), read_only=True), str(error)
            self._open(model, features, must_write, overrides)
            self._opened: ExitStack | None = opened.pop_all()

    def __enter__(self) -> "StoredRecognizer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        """Where the lessons are now, even if the model's folder was renamed."""
        return self._store.folder

    @property
    def notice(self) -> str:
        """What damage was found and which save is used; empty if there was none."""
        return self._store.notice

    @property
    def revision(self) -> int:
        """Rises with all that has to be saved soon."""
        return self.recognizer.edits + self.recognizer.erasures

    def save(self, sparing: bool = False) -> None:
        """With `sparing`, as the autosave does: without the latest watched stretches."""
        self._sparing &= sparing
        self.autosave.save()

    def close(self) -> None:
        """End the lesson that is being given, save, and let the next writer in."""
        opened, self._opened = self._opened, None
        if opened is not None:
            with opened:
                self.recognizer.end_lesson(reason="the recognizer was stopped")
                self.save()
                self._write_networks(least_frames=1)

    def _open(self, model: Path | str, features: bool | None, must_write: bool, overrides: dict[str, Any]) -> None:
        state = self._store.load()
        self._kind = _kind_of(state or {}) if features is None else _FEATURES if features else _IMAGES
        if state is None:
            self.recognizer = _class_of(self._kind)(**overrides)
        elif _kind_of(state) != self._kind:
            raise ModelError(f"{self._store.folder} has learnt from {_kind_of(state)}, so it cannot take {self._kind}")
        else:
            networks = self._cache.load() if self._cache else read_networks(networks_folder(model))
            self.recognizer = _restore(self._store.folder, state | networks, overrides)
        is_new = state is None or self._store.version < FORMAT_VERSION
        self._erased, self._networks_saved = -1 if is_new else 0, 0
        self.autosave = Autosave(self, self._write)
        if is_new or overrides.keys() - {"deferred"} or self.notice or self._refusal:
            with suppress(*(() if must_write else (UnwritableError,))):
                self.save()

    def _write(self) -> None:
        if self._refusal or self._cache is None:
            raise UnwritableError(self._refusal)
        with self._saving:
            self.recognizer.expire()
            erasures = self.recognizer.erasures
            if erases := erasures != self._erased:
                self._cache.erase()
                self._networks_saved = -_CATCH_UP_FRAMES
            state, self._sparing = self.recognizer.lessons_state(self._sparing), True
            self._store.save(nest(self._kind, state), both=erases)
            self._erased = erasures
        self._write_networks(1 if self.recognizer.hierarchy.learns_unlabelled else _CATCH_UP_FRAMES)

    def _write_networks(self, least_frames: int) -> None:
        with self._saving:
            frames = self.recognizer.frames_learnt
            if self._cache is None or frames - self._networks_saved < least_frames:
                return
            if (state := self.recognizer.networks_state()) is not None:
                with suppress(UnwritableError):  # the lessons are safe, and that is all that counts
                    self._cache.save(nest(self._kind, state))
                self._networks_saved = frames


def _kind_of(state: State) -> str:
    return _FEATURES if f"{_FEATURES}/settings" in state else _IMAGES


def _class_of(kind: str) -> type[Recognizer]:
    if kind == _FEATURES:
        from gwr_ros.recognition.features import FeatureRecognizer

        return FeatureRecognizer
    from gwr_ros.recognition.recognizer import ActionRecognizer

    return ActionRecognizer


def _restore(folder: Path, state: State, overrides: dict[str, Any]) -> Recognizer:
    kind = _kind_of(state)
    try:
        return _class_of(kind).from_state(unnest(kind, state), **overrides)
    except GwrError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise ModelError(f"{folder} does not hold a recognizer that this gwr_ros can use: {error!r}") from error
