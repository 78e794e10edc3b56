"""Erases the old copies of rows that SQLite leaves in the unused middle of its pages.

`secure_delete` overwrites a row where it is, but not where it was before a page was rearranged. VACUUM would, at the
price of writing the whole file again. The layout of pages is in SQLite's "Database File Format", section 1.6.
"""

import mmap
import struct
from pathlib import Path

from gwr_ros.storage.database import DamageError, root_pages

_INTERIOR, _LEAF = 5, 13


def scrub(path: Path) -> None:
    """Only the file's one writer may call this. It changes no byte that a reader looks at."""
    waiting, seen = root_pages(path), set()
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        (page_size,) = struct.unpack_from(">H", content, 16)
        try:
            while waiting:
                page = waiting.pop()
                if page in seen or page < 2:
                    raise DamageError("its pages do not form a tree")
                seen.add(page)
                waiting += _scrub_page(content, (page - 1) * page_size, page_size)
        except struct.error as error:
            raise DamageError("a page lies beyond its end") from error
        content.flush()


def _scrub_page(content: mmap.mmap, page: int, size: int) -> list[int]:
    """Zero the gap between the page's list of cells and the cells themselves, and return its child pages."""
    kind, _, count, first_cell, _, last_child = struct.unpack_from(">BHHHBI", content, page)
    if kind not in (_INTERIOR, _LEAF) or first_cell > size or page + size > len(content):
        raise DamageError("a page of a table is malformed")
    pointers = page + (12 if kind == _INTERIOR else 8)
    gap = slice(pointers + 2 * count, page + first_cell)
    if content[gap].strip(b"\0"):
        content[gap] = bytes(gap.stop - gap.start)
    if kind == _LEAF:
        return []
    cells = struct.unpack_from(f">{count}H", content, pointers)
    return [last_child, *(struct.unpack_from(">I", content, page + cell)[0] for cell in cells)]
