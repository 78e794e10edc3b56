"""What `gwr recognize` makes a line of: each window, each track in each window, or each event."""

from gwr_ros.outputs.text import EVENT_COLUMNS, WINDOW_COLUMNS, Record, event_record, result_record
from gwr_ros.pipeline import Outcome


class WindowRows:
    columns: tuple[str, ...] = WINDOW_COLUMNS

    def of(self, outcome: Outcome) -> list[Record]:
        return [result_record(outcome.source, outcome.result)] if outcome.result else []


class TrackRows(WindowRows):
    def of(self, outcome: Outcome) -> list[Record]:
        return [result_record(outcome.source, actor) for actor in outcome.actors] if outcome.result else []


class EventRows:
    columns: tuple[str, ...] = EVENT_COLUMNS

    def __init__(self) -> None:
        self._sources: dict[int, str] = {}
        """Where each open event began: the frame that ends it may be the next clip's."""

    def of(self, outcome: Outcome) -> list[Record]:
        self._sources |= {event.id: outcome.source for event in outcome.events if event.end is None}
        ended = [event for event in outcome.events if event.end is not None]
        return [event_record(self._sources.pop(event.id, outcome.source), event) for event in ended]


Rows = WindowRows | EventRows
