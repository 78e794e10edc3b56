"""The people who act: their bodies, clothes and manner."""

from dataclasses import dataclass

Colour = tuple[int, int, int]
"""Blue, green, red."""


@dataclass(frozen=True)
class Build:
    height: float
    """As a share of the picture's height."""
    girth: float
    tempo: float
    reach: float
    """How fully movements are carried out; 1 is as scripted."""
    skin: Colour
    hair: Colour
    shirt: Colour
    trousers: Colour
    shoes: Colour
    long_sleeves: bool = False
    long_hair: bool = False


BUILDS = {
    "average": Build(
        0.70, 1.00, 1.00, 1.00, (140, 178, 226), (34, 50, 78), (62, 72, 200), (104, 66, 44), (235, 235, 235)
    ),
    "tall": Build(
        0.76, 0.88, 0.93, 1.03, (74, 102, 150), (24, 24, 28), (132, 120, 24), (58, 54, 52), (40, 60, 110), True
    ),
    "stocky": Build(0.67, 1.24, 1.05, 0.95, (112, 150, 204), (70, 70, 74), (150, 84, 46), (60, 84, 88), (38, 36, 36)),
    "slight": Build(
        0.64,
        0.90,
        1.09,
        1.00,
        (160, 194, 236),
        (30, 72, 150),
        (128, 62, 110),
        (66, 46, 38),
        (230, 230, 230),
        True,
        True,
    ),
}
