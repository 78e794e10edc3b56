"""Many stretches of time, each on the clock of its own episode or stream."""

from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Array


@dataclass(frozen=True)
class Spans:
    owners: Array
    """The ids of their episodes or streams."""
    starts: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.owners)

    def holding(self, owners: Array, stamps: Array) -> Array:
        """Which of these moments lie in a span."""
        return self.overlapping(Spans(owners, stamps, stamps))

    def overlapping(self, others: "Spans") -> Array:
        """Which of the others share some time with one of these."""
        if not len(self):
            return np.zeros(len(others), bool)
        # Complex numbers compare by their real part first: here by owner, then by time.
        starts = self.owners + 1j * self.starts
        order = np.argsort(starts, kind="stable")
        reach = np.maximum.accumulate((self.owners + 1j * self.ends)[order])
        before = starts[order].searchsorted(others.owners + 1j * others.ends, "right") - 1
        return np.asarray((before >= 0) & (reach[before] >= others.owners + 1j * others.starts))
