"""The open set of labels that a learner knows, each with a number."""

from collections.abc import Iterable, Sequence

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.labels import MAX_LABELS, clean_label, label_key

UNLABELLED = -1


class Vocabulary:
    """A label keeps its number until it is forgotten; the next new label then takes that number."""

    def __init__(self, names: Iterable[str] = (), limit: int = MAX_LABELS) -> None:
        self.names = [str(name) for name in names]
        """Each label as first spelt, by number; empty where one was forgotten."""
        self._numbers = {label_key(name): number for number, name in enumerate(self.names) if name}
        self._limit = min(limit, MAX_LABELS)

    def __len__(self) -> int:
        return len(self._numbers)

    def name(self, number: int) -> str | None:
        return None if number == UNLABELLED else self.names[number]

    def find(self, text: str | None) -> int:
        """The number of a known label, else `UNLABELLED`."""
        label = clean_label(text)
        return UNLABELLED if label is None else self._numbers.get(label_key(label), UNLABELLED)

    def add(self, text: str | None) -> int:
        """The number of a label, known or new; `UNLABELLED` for none."""
        label = clean_label(text)
        if label is None:
            return UNLABELLED
        key = label_key(label)
        if key not in self._numbers:
            self._require_room(1)
            if "" not in self.names:
                self.names.append("")
            self._numbers[key] = self.names.index("")
            self.names[self._numbers[key]] = label
        return self._numbers[key]

    def add_all(self, texts: Sequence[str | None]) -> Array:
        """The number of each label. If one is refused, none is added."""
        distinct = dict.fromkeys(texts)
        keys = {label_key(label) for label in map(clean_label, distinct) if label}
        self._require_room(len(keys - self._numbers.keys()))
        numbers = {text: self.add(text) for text in distinct}
        return np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))

    def rename(self, number: int, label: str) -> None:
        self.remove(number)
        self._numbers[label_key(label)], self.names[number] = number, label

    def remove(self, number: int) -> None:
        del self._numbers[label_key(self.names[number])]
        self.names[number] = ""

    def state(self) -> Array:
        """What the constructor takes back."""
        return np.array(self.names, dtype=np.str_)

    def _require_room(self, count: int) -> None:
        if len(self) + count > self._limit:
            raise InputError(f"this model holds at most {self._limit} labels; forget one first")
