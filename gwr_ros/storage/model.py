"""A model folder, and the recognizer that is kept in it."""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeAlias

from gwr_ros.arrays import State, nest, unnest
from gwr_ros.errors import GwrError, ModelError
from gwr_ros.storage.array_store import ArrayStore
from gwr_ros.storage.autosave import Autosave
from gwr_ros.storage.files import UnwritableError

if TYPE_CHECKING:
    from gwr_ros.recognition.features import FeatureRecognizer
    from gwr_ros.recognition.recognizer import ActionRecognizer

Recognizer: TypeAlias = "ActionRecognizer | FeatureRecognizer"
_IMAGES, _FEATURES = "images", "features"


def recognizer_folder(model: Path | str) -> Path:
    return Path(model).expanduser() / "recognizer"


def memory_folder(model: Path | str) -> Path:
    return Path(model).expanduser() / "memory"


def load_recognizer(model: Path | str, **overrides: Any) -> Recognizer:
    """The recognizer as last saved. Changes nothing, and works while another process writes."""
    store = ArrayStore(recognizer_folder(model), read_only=True)
    state = store.load()
    if state is None:
        raise ModelError(f"there is no model in {model}; `gwr learn` or `gwr run` makes one")
    return _restore(store.folder, state, overrides)


class StoredRecognizer:
    """The one writer of a model's recognizer, which it continues or creates.

    `overrides` are the settings that the user gave. Without `must_write`, a read-only folder or a
    full disk is no obstacle to starting: `autosave.error` names it.
    """

    def __init__(self, model: Path | str, *, features: bool = False, must_write: bool = True, **overrides: Any) -> None:
        self._kind = _FEATURES if features else _IMAGES
        self._refusal: str | None = None
        self._saving = Lock()
        self._closed = False
        try:
            self._store = ArrayStore(recognizer_folder(model))
        except UnwritableError as error:
            if must_write:
                raise
            self._store, self._refusal = ArrayStore(recognizer_folder(model), read_only=True), str(error)
        try:
            self._open(must_write, overrides)
        except BaseException:
            self._store.close()
            raise

    def __enter__(self) -> "StoredRecognizer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def notice(self) -> str:
        """What damage was found and which save is used; empty if there was none."""
        return self._store.notice

    def save(self) -> None:
        self.autosave.save()

    def close(self) -> None:
        """Save to both files, so that damage to one of them later loses nothing, and let the next writer in."""
        if not self._closed:
            self._closed = True
            with self._store:
                self.save()

    def _open(self, must_write: bool, overrides: dict[str, Any]) -> None:
        state = self._store.load()
        if state is None:
            self.recognizer = _class_of(self._kind)(**overrides)
        elif _kind_of(state) != self._kind:
            raise ModelError(f"{self._store.folder} has learnt from {_kind_of(state)}, so it cannot take {self._kind}")
        else:
            self.recognizer = _restore(self._store.folder, state, overrides)
        self._saved_labels = set(self.recognizer.labels)
        self.autosave = Autosave(self.recognizer, self._write)
        if state is None or self.notice or self._refusal:
            with suppress(*(() if must_write else (UnwritableError,))):
                self.save()

    def _write(self) -> None:
        if self._refusal:
            raise UnwritableError(self._refusal)
        with self._saving:
            labels = set(self.recognizer.labels)
            forgot = not self._saved_labels <= labels
            self._store.save(nest(self._kind, self.recognizer.state()), both=self._closed or forgot)
            self._saved_labels = labels


def _kind_of(state: State) -> str:
    return _FEATURES if unnest(_FEATURES, state) else _IMAGES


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
