"""Algorithm 1 of Parisi et al. (2017) in plain NumPy, sharing no code with the package.

Errata: the context is computed before matching, and the weights of Table 2 fall.
The first two samples stand in for the two random neurons.
"""

import itertools

import numpy as np


class ReferenceGwr:
    def __init__(self, depth, activation_threshold=0.7, max_age=200):
        self.depth, self.activation_threshold, self.max_age = depth, activation_threshold, max_age
        alphas = np.array([1 / (depth + 1) + np.exp(-(i + 2)) for i in range(depth + 1)])
        self.alphas = alphas / alphas.sum()
        self.weights, self.firing, self.votes, self.edges = {}, {}, {}, {}
        self.labels = []
        self.previous = None

    def reset_context(self):
        self.previous = None

    def learn_one(self, x, label=None):
        if label is not None and label not in self.labels:
            self.labels.append(label)
        sample = np.zeros((self.depth + 1, len(x)))
        sample[0] = x
        if self.previous is not None:  # step 7
            winner = self.weights[self.previous]
            sample[1:] = 0.7 * winner[1:] + 0.3 * winner[:-1]
        if len(self.weights) < 2:  # step 1
            self.previous = self.add(sample, label)
            return
        names = sorted(self.weights)  # step 6
        distances = ((np.array([self.weights[i] for i in names]) - sample) ** 2).sum(axis=2) @ self.alphas
        b, s = (names[i] for i in np.argsort(distances, kind="stable")[:2])
        self.edges[frozenset((b, s))] = 0  # step 8
        if np.exp(-distances.min()) < self.activation_threshold and self.firing[b] < 0.1:  # step 9
            r = self.add(0.5 * (sample + self.weights[b]), label)
            self.edges[frozenset((r, b))] = self.edges[frozenset((r, s))] = 0
            del self.edges[frozenset((b, s))]
        else:  # step 10
            for i, epsilon in [(b, 0.1)] + [(i, 0.001) for i in self.neighbours(b)]:
                self.weights[i] = self.weights[i] + epsilon * self.firing[i] * (sample - self.weights[i])
            for known in self.labels if label is not None else ():
                self.votes[b][known] = self.votes[b].get(known, 0) + (1 if known == label else -0.1)
        for i in self.neighbours(b):  # step 11
            self.edges[frozenset((b, i))] += 1
        for i, tau in [(b, 0.3)] + [(i, 0.1) for i in self.neighbours(b)]:  # step 12
            self.firing[i] += tau * 1.05 * (1 - self.firing[i]) - tau
        self.edges = {edge: age for edge, age in self.edges.items() if age <= self.max_age}  # step 13
        for i in set(self.weights).difference(*self.edges):
            del self.weights[i], self.firing[i], self.votes[i]
        self.previous = b

    def add(self, weights, label):
        r = next(i for i in itertools.count() if i not in self.weights)
        self.weights[r], self.firing[r], self.votes[r] = weights, 1.0, {} if label is None else {label: 1}
        return r

    def neighbours(self, b):
        return [i for edge in self.edges if b in edge for i in edge if i != b]
