"""Upright rectangles."""

from typing import NamedTuple

from gwr_ros.arrays import Array


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> "Bounds":
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> float:
        """The longer side: a body's length, standing or lying."""
        return max(self.right - self.left, self.bottom - self.top)

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def gaps(self, other: "Bounds") -> tuple[float, float]:
        """The free space to the other, sideways and vertically; negative where they overlap."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )

    def shared_area(self, other: "Bounds") -> float:
        across, down = self.gaps(other)
        return min(across, 0.0) * min(down, 0.0)

    def iou(self, other: "Bounds") -> float:
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared + 1e-9)

    def cover(self, other: "Bounds") -> float:
        """The share of the smaller of the two that lies in the other."""
        return self.shared_area(other) / (min(self.area, other.area) + 1e-9)

    def union(self, other: "Bounds") -> "Bounds":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Bounds(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def beside(self, other: "Bounds", way: float) -> "Bounds":
        """The part that lies to the right of the other if `way` is positive, or else to its left."""
        return (
            self._replace(left=max(self.left, other.right))
            if way > 0
            else self._replace(right=min(self.right, other.left))
        )

    def grown(self, margin: float) -> "Bounds":
        return Bounds(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def shifted(self, across: float, down: float = 0.0) -> "Bounds":
        return Bounds(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def scaled(self, across: float, down: float | None = None) -> "Bounds":
        down = across if down is None else down
        return Bounds(self.left * across, self.top * down, self.right * across, self.bottom * down)

    def slices(self) -> tuple[slice, slice]:
        """The rows and columns of a picture that it touches."""
        return slice(max(int(self.top), 0), max(int(self.bottom + 1), 0)), slice(
            max(int(self.left), 0), max(int(self.right + 1), 0)
        )

    def warped(self, warp: Array) -> "Bounds":
        (a, b, across), (c, d, down) = warp.tolist()
        x, y = self.x, self.y
        return Bounds.around(a * x + b * y + across, c * x + d * y + down, a * self.width, d * self.height)
