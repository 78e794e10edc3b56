"""The loops that turn a picture into a view, and compare views."""

import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.kernel import kernel

WIDTH, HEIGHT = 64, 48
GRID = 8
DIRECTIONS = 8
CHANNELS = DIRECTIONS + 2
EDGES = GRID * GRID * DIRECTIONS
LENGTH = GRID * GRID * CHANNELS
"""A view has `LENGTH` values: `EDGES` shares of edges, then the colours."""
_COLOUR_GAIN = 1.5


@kernel
def shrink(rows: Pixels, channels: int, planes: Floats) -> None:
    """Average a picture, given as rows of interleaved channels, into planes of grey, red - green and blue - green."""
    height, width = rows.shape[0], rows.shape[1] // channels
    tall, wide = min(max(round(height / HEIGHT), 1), 16), min(max(round(width / WIDTH), 1), 16)
    columns, boxes = np.empty(rows.shape[1], np.uint16), np.empty(rows.shape[1], np.uint16)
    lefts = np.empty(WIDTH, np.uint32)
    for x in range(WIDTH):
        lefts[x] = channels * ((x * (width - wide) + WIDTH // 2) // (WIDTH - 1))
    to_green, to_red = np.uint32(channels // 2), np.uint32(channels - 1)
    scale = np.float32(1 / (tall * wide))
    for y in range(HEIGHT):
        top = (y * (height - tall) + HEIGHT // 2) // (HEIGHT - 1)
        columns[:] = 0
        for line in range(top, top + tall):
            pixels = rows[line]
            for i in range(len(columns)):
                columns[i] += pixels[i]
        boxes[:] = 0
        for step in range(wide):
            shifted = columns[step * channels :]
            for i in range(len(shifted)):
                boxes[i] += shifted[i]
        for x in range(WIDTH):
            left = lefts[x]
            blue, green = np.float32(boxes[left]), np.float32(boxes[left + to_green])
            red = np.float32(boxes[left + to_red])
            planes[0, y, x] = (blue + green + green + red) * scale * np.float32(0.25)
            planes[1, y, x] = (red - green) * scale
            planes[2, y, x] = (blue - green) * scale


@kernel
def pool(planes: Floats, down: Floats, across: Floats, cells: Floats) -> None:
    """Sum edges of eight directions, the two colours and the grey into overlapping cells (column, row, channel).

    `down` and `across` hold each cell's weights for the rows and columns of the planes.
    """
    zero, diagonal = np.float32(0), np.float32(1.41)
    line = np.zeros((CHANNELS + 1, WIDTH), np.float32)
    bands = np.zeros((GRID, (CHANNELS + 1) * WIDTH), np.float32)
    flat, dxs = line.reshape(-1), np.zeros(WIDTH, np.float32)
    for y in range(HEIGHT):
        above, grey, below = planes[0, max(y - 1, 0)], planes[0, y], planes[0, min(y + 1, HEIGHT - 1)]
        for x in range(WIDTH - 2):
            dxs[x + 1] = grey[x + 2] - grey[x]
        for way in range(4):
            along, aslant = line[way], line[4 + way]
            sign_x, sign_y = np.float32(1 - 2 * (way % 2)), np.float32(1 - 2 * (way // 2))
            for x in range(WIDTH):
                dx, dy = dxs[x], below[x] - above[x]
                straight = sign_x * dx - abs(dy) if way < 2 else sign_x * dy - abs(dx)
                slanted = sign_x * dx if sign_x * dx < sign_y * dy else sign_y * dy
                along[x] = straight if straight > 0 else zero
                aslant[x] = diagonal * slanted if slanted > 0 else zero
        for plane in range(3):
            source, target = planes[(plane + 1) % 3, y], line[DIRECTIONS + plane]
            for x in range(WIDTH):
                target[x] = source[x]
        for row in range(GRID):
            share, band = down[row, y], bands[row]
            if share > 0:
                for i in range(len(flat)):
                    band[i] += share * flat[i]
    for column in range(GRID):
        shares = across[column]
        for row in range(GRID):
            for channel in range(CHANNELS + 1):
                band, total = bands[row, channel * WIDTH : (channel + 1) * WIDTH], zero
                for x in range(WIDTH):
                    total += shares[x] * band[x]
                cells[column, row, channel] = total


@kernel
def normalise(cells: Floats, view: Floats) -> None:
    """Make the cells independent of brightness and contrast: edges, then colours, each column by column."""
    count = GRID * GRID
    flat = cells.reshape(count, CHANNELS + 1)
    edges = grey = 0.0
    for cell in range(count):
        grey += flat[cell, CHANNELS] / count
        for direction in range(DIRECTIONS):
            edges += flat[cell, direction] / count
    for cell in range(count):
        # Counting the whole picture's edges, and a grey level more, keeps the noise of a bare wall small.
        strength = 1.5 * edges + 1
        for direction in range(DIRECTIONS):
            strength += flat[cell, direction]
        for direction in range(DIRECTIONS):
            view[cell * DIRECTIONS + direction] = np.sqrt(flat[cell, direction] / np.float32(strength))
        light = flat[cell, CHANNELS] + 0.1 * grey + 2
        for colour in range(2):
            tint = 0.5 + _COLOUR_GAIN * flat[cell, DIRECTIONS + colour] / light
            view[EDGES + 2 * cell + colour] = min(max(tint, 0.0), 1.0)


@kernel
def is_grainy(grey: Floats) -> bool:
    """Whether neighbouring pixels have next to nothing in common."""
    values = grey.reshape(-1)
    following = values[1:]
    total = squares = steps = np.float32(0)
    for i in range(len(following)):
        value, step = following[i] - values[0], following[i] - values[i]
        total += value
        squares += value * value
        steps += step * step
    return bool(steps > 1.5 * (squares - total * total / len(following)))


@kernel
def change(view: Floats, other: Floats) -> float:
    """The median difference between the cells of two views: what moves in less than half the picture does not count."""
    gaps = np.zeros(GRID * GRID, np.float32)
    for cell in range(len(gaps)):
        for i in range(cell * DIRECTIONS, (cell + 1) * DIRECTIONS):
            gaps[cell] += abs(view[i] - other[i])
        for i in range(EDGES + 2 * cell, EDGES + 2 * cell + 2):
            gaps[cell] += abs(view[i] - other[i])
    median = np.float32(0)
    for cell in range(len(gaps)):
        smaller = 0
        for rival in range(len(gaps)):
            smaller += gaps[rival] < gaps[cell]
        if smaller <= len(gaps) // 2 and gaps[cell] > median:
            median = gaps[cell]
    return float(median) / CHANNELS


@kernel
def drift(view: Floats, other: Floats) -> float:
    """The difference between two views once each row of cells is averaged, so that turning counts little."""
    total = 0.0
    for start, width in ((0, GRID * DIRECTIONS), (EDGES, GRID * 2)):
        for first in range(start, start + width):
            row = 0.0
            for column in range(GRID):
                row += view[first + column * width] - other[first + column * width]
            total += abs(row)
    return total / LENGTH


@kernel
def least_distances(centres: Array, rows: Array, used: Array, cues: Array, out: Floats) -> None:
    """For each of the rows, its mean difference from the nearest cue over the first `used` values. All are bytes."""
    for index in range(len(rows)):
        centre, least = centres[rows[index], : used[index]], 1 << 30
        for cue in range(len(cues)):
            point, total = cues[cue], np.uint32(0)
            for i in range(len(centre)):
                total = np.uint32(total + np.uint8(max(centre[i], point[i]) - min(centre[i], point[i])))
            least = min(least, int(total))
        out[index] = least / (255 * used[index])


@kernel
def box_distances(boxes: Array, rows: Array, used: Array, cues: Array, out: Floats) -> None:
    """The same for complement-coded boxes and one cue: 1 less TopoART's activation, so 0 anywhere inside the box."""
    point = cues[0]
    for index in range(len(rows)):
        box, total = boxes[rows[index], : used[index]], np.uint32(0)
        for i in range(len(box)):
            total = np.uint32(total + np.uint8(box[i] - min(box[i], point[i])))
        out[index] = 2 * total / (255 * used[index])
