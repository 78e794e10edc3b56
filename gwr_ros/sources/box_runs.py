"""A boxes file as the runs of a detector that watches the source from beginning to end."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from gwr_ros.errors import InputError
from gwr_ros.frames import Detection, Detections
from gwr_ros.sources.boxes import read_boxes
from gwr_ros.sources.pictures import BrokenPicture
from gwr_ros.sources.shots import Shot

Other = TypeVar("Other")
_EMPTY_RUN_SECONDS = 0.55
"""A file has no line for a run that found nobody. Without such runs, its detector would seem to have died."""


def load_boxes(path: Path) -> Mapping[int, tuple[Detection, ...]]:
    """Parsed once, however many clips in a row are cut from its source."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"cannot read the boxes file {path}: {error.strerror}") from None
    return _load(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=8)
def _load(path: Path, size: int, modified: int) -> Mapping[int, tuple[Detection, ...]]:
    return read_boxes(path)


def with_boxes(
    events: Iterable[Shot | Detections | Other], path: Path, images_before: int, to_the_end: bool
) -> Iterator[Shot | Detections | Other]:
    """Each run comes just before its image, and takes the place of any that the source holds itself."""
    boxes, number, latest = load_boxes(path), images_before, -math.inf
    for event in events:
        if isinstance(event, Shot):
            number += 1
            time = event.stamp if event.arrival is None else event.arrival
            is_due = number in boxes or time - latest >= _EMPTY_RUN_SECONDS
            if is_due and not isinstance(event.picture, BrokenPicture):
                latest = time
                yield Detections(event.stamp, boxes.get(number, ()))
        if not isinstance(event, Detections):
            yield event
    if to_the_end and (last := max(boxes, default=0)) > number:
        logging.getLogger(__name__).warning(
            "%s has boxes for image %d, but its source has only %d: is it the right file?", path, last, number
        )
