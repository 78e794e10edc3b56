"""The black bars of a letterboxed or rectified picture, whose edges do not move with the scene."""

import math

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.vision.bounds import Bounds

_BLACK = 24


class BlackBorders:
    def __init__(self, width: int, height: int) -> None:
        self._view = Bounds(0, 0, width, height)
        self._lit = Bounds.around(width / 2, height / 2, 0, 0)
        self._bars: list[Bounds] = []

    def find(self, picture: Pixels) -> list[Bounds]:
        """The sides of the view that have been black in every picture so far."""
        if self._lit != self._view:
            left, top, width, height = cv2.boundingRect(cv2.threshold(picture, _BLACK, 1, cv2.THRESH_BINARY)[1])
            lit = self._lit.union(Bounds(left, top, left + width, top + height)) if width else self._lit
            if lit != self._lit:
                self._lit, view = lit, self._view
                bars = (
                    view._replace(right=lit.left),
                    view._replace(bottom=lit.top),
                    view._replace(left=lit.right),
                    view._replace(top=lit.bottom),
                )
                self._bars = [bar.grown(2) for bar in bars if bar.area and lit.area > view.area / 4]
        return self._bars

    def cover(self, aligned: Pixels, unchanged: Pixels, warp: Array) -> None:
        """Take away the edges that the warp dragged into the picture."""
        corners = ((0, self._view.right), (0, self._view.bottom), (1, 1))
        for bar in self._bars:
            window = bar.grown(1 + math.ceil(np.abs((warp - np.eye(2, 3)) @ corners).max())).slices()
            aligned[window] = unchanged[window]
