"""Notes of what a store has still to forget, so that a request outlasts a crash, a full disk or an absent node."""

import hashlib
import json
import os
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from gwr_ros.errors import ModelError
from gwr_ros.labels import label_key
from gwr_ros.memory.selection import Selection
from gwr_ros.storage.files import sync_folder

Store = Literal["recognizer", "memory"]
_FOLDER = "forgetting"


@dataclass(frozen=True)
class Reminder:
    """A selection with a digest in place of its label, which must be left in no file."""

    store: Store
    label_digest: str
    since: float | None
    until: float | None
    source: str | None
    episode_id: int | None
    time_of_day: bool
    learnt_since: float
    learnt_until: float
    """At the latest, the time of the request."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, store: Store, what: Selection) -> "Reminder":
        digest = "" if what.label is None else _digest(what.label)
        learnt = (what.learnt[0], min(what.learnt[1], time.time()))
        return cls(store, digest, what.since, what.until, what.source, what.episode_id, what.time_of_day, *learnt)

    def selection(self, labels: Iterable[str]) -> Selection | None:
        """What it asks of a store that has these labels; None if it is about another."""
        label = next((label for label in labels if _digest(label) == self.label_digest), None)
        if self.label_digest and label is None:
            return None
        learnt = (self.learnt_since, self.learnt_until)
        return Selection(label, self.since, self.until, self.source, self.episode_id, self.time_of_day, learnt)

    def write(self, model: Path) -> None:
        path = self._path(model)
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            path.touch(mode=0o600)
            with path.open("w") as file:
                json.dump(asdict(self), file)
                file.flush()
                os.fsync(file.fileno())
            sync_folder(path.parent)
            sync_folder(model)
        except OSError as error:
            self.discard(model)
            raise ModelError(f"cannot write to {model}: {error.strerror}") from error

    def discard(self, model: Path) -> None:
        with suppress(OSError):  # doing it again removes nothing more
            self._path(model).unlink()
            self._path(model).parent.rmdir()

    def _path(self, model: Path) -> Path:
        return model / _FOLDER / f"{self.store}-{self.id}.json"


def reminders(model: Path, store: Store) -> list[Reminder]:
    """Oldest first."""
    found = []
    for path in (model / _FOLDER).glob(f"{store}-*.json"):
        # One that was cut short belongs to a request that never began.
        with suppress(OSError, ValueError, TypeError):
            found.append(Reminder(**json.loads(path.read_text())))
    return sorted(found, key=lambda reminder: reminder.learnt_until)


def _digest(label: str) -> str:
    return hashlib.sha256(label_key(label).encode()).hexdigest()
