"""Excel workbooks (`.xlsx`). Each sheet that has a column of memories is read as a table."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date
from itertools import chain
from typing import Any
from xml.etree.ElementTree import ParseError

from memories.errors import Invalid
from memories.exchange import folders
from memories.exchange.formats import table
from memories.exchange.records import MOST_RECORDS, Bundle, Hints, check_count
from memories.exchange.rows import Row, add_rows
from memories.exchange.unused import note_unused

PART = "xl/workbook.xml"
MOST_CELLS = 40 * MOST_RECORDS  # Empty ones count, as a few bytes can stand for millions.
# openpyxl has no error of its own for a damaged file.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError, LookupError),
    *(ValueError, TypeError, AttributeError, OverflowError, RuntimeError),
)

Sheet = list[tuple[int, list[str]]]  # The rows that hold anything, with their numbers.


def read(data: bytes, folder: folders.Folder, hints: Hints) -> Bundle:
    folders.check_size(sum(member.size for member in folder.values()))
    for member in folder.values():
        member.load()  # Proves the sizes, which openpyxl would take on trust.
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles that we have no use for.
            sheets = dict(_sheets(data))
    except DAMAGE:
        raise Invalid("The workbook is damaged. Open it, and save it again or as CSV.") from None
    bundle = Bundle("xlsx")
    found: dict[str, Iterator[Row]] = {}
    for title, sheet in sheets.items():
        if header := table.header_among([cells for _, cells in sheet[: table.TITLE_ROWS]]):
            found[title] = table.rows(
                header, sheet[header.row + 1 :], bundle, hints, f"sheet {title}"
            )
    if not found:
        raise Invalid(table.NO_TEXT_COLUMN)
    note_unused(bundle, "sheets", (title for title in sheets if title not in found))
    add_rows(bundle, chain.from_iterable(found.values()), hints)
    return bundle


def _sheets(data: bytes) -> Iterator[tuple[str, Sheet]]:
    import openpyxl  # Slow to load, and few imports need it.

    cells = 0
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        if sheet.sheet_state != "visible":
            yield f"{sheet.title} (hidden)", []
            continue
        sheet.reset_dimensions()  # Some programs write wrong ones, which would hide rows.
        rows: Sheet = []
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            check_count(cells := cells + len(values) + 1, MOST_CELLS, "cells")
            if any(value is not None for value in values):
                rows.append((number, list(map(_text, values))))
        if rows:
            yield sheet.title, rows


def _text(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    # Excel writes a carriage return in a cell like this.
    return "" if value is None else str(value).replace("_x000D_", "")
