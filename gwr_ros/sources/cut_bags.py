"""What is left of a ROS 2 bag's file whose recording or copying broke off. The file itself is never changed."""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import lz4.frame
import zstandard
from rosbags import rosbag2
from rosbags.rosbag2.storage_mcap import McapReader

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")
_CHUNK_HEAD = struct.Struct("<28xI")
_CHUNK, _DATA_END = 0x06, 0x0F
_FOOTER = _RECORD.pack(0x02, 20) + bytes(20) + _MCAP_MAGIC
_MAX_CHUNK_BYTES = 2**29
_SQLITE_MAGIC = b"SQLite format 3\0"
_SQLITE_HEAD = struct.Struct(">16xH10xI")


def is_cut(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SQLITE_HEAD.size)
        file.seek(max(size - len(_MCAP_MAGIC), 0))
        if head.startswith(_SQLITE_MAGIC) and len(head) == _SQLITE_HEAD.size:
            page_size, pages = _SQLITE_HEAD.unpack(head)
            return bool(size < (65536 if page_size == 1 else page_size) * pages)
        return head.startswith(_MCAP_MAGIC) and file.read() != _MCAP_MAGIC


@contextmanager
def whole_part(path: Path) -> Iterator[rosbag2.Reader]:
    """A reader, not yet open, of the messages before the cut."""
    if path.suffix == ".mcap":
        reader = rosbag2.Reader(path)
        reader.storage = _CutMcapReader(path)
        yield reader
        return
    with TemporaryDirectory() as folder:
        _copy_rows(path, copy := Path(folder, "bag.db3"))
        yield rosbag2.Reader(copy)


class _CutMcapReader(McapReader):
    # Without an index, messages come as they were written. rosbags would refuse the slightest disorder.
    messages = McapReader.messages_scan

    def open(self) -> None:
        file: Any = self.path.open("rb")
        end = _skip_whole_records(file, len(_MCAP_MAGIC))
        self.bio = io.BufferedReader(_Mended(file, end, _cut_chunk_records(file, end) + _FOOTER))
        self._open()


class _Mended(io.RawIOBase):
    """The first `length` bytes of a file, and then `tail`."""

    def __init__(self, file: io.BufferedReader, length: int, tail: bytes) -> None:
        self._file, self._length, self._tail, self._at = file, length, tail, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._length + len(self._tail))[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        if self._at < self._length:
            self._file.seek(self._at)
            data = self._file.read(min(len(buffer), self._length - self._at))
        else:
            data = self._tail[self._at - self._length : self._at - self._length + len(buffer)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()


def _skip_whole_records(file: BinaryIO, at: int) -> int:
    """Where the first record begins that is cut, is only zeros, or ends the data."""
    size = file.seek(0, io.SEEK_END)
    while file.seek(at) + _RECORD.size <= size:
        kind, length = _RECORD.unpack(file.read(_RECORD.size))
        if kind in (0, _DATA_END) or at + _RECORD.size + length > size:
            break
        at += _RECORD.size + length
    return at


def _cut_chunk_records(file: BinaryIO, at: int) -> bytes:
    """The whole records inside the chunk that is cut, which may hold many seconds of small images."""
    file.seek(at)
    head = file.read(_RECORD.size + _CHUNK_HEAD.size)
    if len(head) < _RECORD.size + _CHUNK_HEAD.size or head[0] != _CHUNK:
        return b""
    compression = file.read(min(_CHUNK_HEAD.unpack_from(head, _RECORD.size)[0], 16))
    file.read(8)  # The length, which no longer holds.
    records = b""
    with suppress(zstandard.ZstdError, RuntimeError):
        if compression == b"zstd":
            records = zstandard.ZstdDecompressor().stream_reader(file, closefd=False).read(_MAX_CHUNK_BYTES)
        elif compression == b"lz4":
            records = lz4.frame.LZ4FrameDecompressor().decompress(file.read(_MAX_CHUNK_BYTES), _MAX_CHUNK_BYTES)
        else:
            records = file.read(_MAX_CHUNK_BYTES)
    return records[: _skip_whole_records(io.BytesIO(records), 0)]


def _copy_rows(path: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as cut,
        closing(sqlite3.connect(target)) as copy,
        copy,
    ):
        cut.execute("PRAGMA writable_schema = ON")  # Or else SQLite refuses a file that is shorter than it says.
        copy.execute("CREATE TABLE topics (id INTEGER PRIMARY KEY, name, type, serialization_format)")
        copy.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, topic_id, timestamp, data)")
        topics = cut.execute("SELECT id, name, type, serialization_format FROM topics")
        copy.executemany("INSERT INTO topics VALUES (?, ?, ?, ?)", topics)
        with suppress(sqlite3.DatabaseError):
            for row in cut.execute("SELECT id, topic_id, timestamp, data FROM messages ORDER BY id"):
                copy.execute("INSERT INTO messages VALUES (?, ?, ?, ?)", row)
        copy.execute("CREATE INDEX by_time ON messages (timestamp)")
