"""Fritzke's Growing Neural Gas (1995) with his parameters: the baseline that the papers compare GWR with."""

import numpy as np

from gwr_ros.arrays import Array

INSERTION_PERIOD = 100
_EPSILON_BEST, _EPSILON_NEIGHBOUR = 0.2, 0.006
_MAX_AGE = 50
_SPLIT_DECAY, _STEP_DECAY = 0.5, 0.995
_NO_EDGE = -1


class GrowingNeuralGas:
    def __init__(self, first_two: Array) -> None:
        self.weights = np.array(first_two, float)
        self._errors = np.zeros(2)
        self._ages = np.full((2, 2), _NO_EDGE)
        self._steps = 0

    def learn_one(self, x: Array) -> None:
        distances = ((self.weights - x) ** 2).sum(axis=1)
        best, second = np.argsort(distances)[:2]
        neighbours = np.flatnonzero(self._ages[best] != _NO_EDGE)
        self._errors[best] += distances[best]
        self.weights[best] += _EPSILON_BEST * (x - self.weights[best])
        self.weights[neighbours] += _EPSILON_NEIGHBOUR * (x - self.weights[neighbours])
        self._set_age(best, neighbours, self._ages[best, neighbours] + 1)
        self._set_age(best, second, 0)
        self._ages[self._ages > _MAX_AGE] = _NO_EDGE
        kept = (self._ages != _NO_EDGE).any(axis=1)
        self.weights, self._errors, self._ages = self.weights[kept], self._errors[kept], self._ages[np.ix_(kept, kept)]
        self._steps += 1
        if self._steps % INSERTION_PERIOD == 0:
            self._insert()
        self._errors *= _STEP_DECAY

    def _insert(self) -> None:
        """Halfway between the neuron with the most error and its neighbour with the most."""
        worst = int(self._errors.argmax())
        ends = [worst, int(np.where(self._ages[worst] != _NO_EDGE, self._errors, -1).argmax())]
        self._errors[ends] *= _SPLIT_DECAY
        self._errors = np.append(self._errors, self._errors[worst])
        self.weights = np.vstack([self.weights, self.weights[ends].mean(axis=0)])
        self._ages = np.pad(self._ages, (0, 1), constant_values=_NO_EDGE)
        self._set_age(worst, ends[1], _NO_EDGE)
        self._set_age(-1, np.array(ends), 0)

    def _set_age(self, one: int, others: Array | int, age: Array | int) -> None:
        self._ages[one, others] = self._ages[others, one] = age
