"""Excel workbooks (`.xlsx`). Each sheet that has a column of memories is read as a table."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date
from itertools import chain
from typing import Any
from xml.etree.ElementTree import ParseError

from memories.errors import Invalid
from memories.exchange.fields.rows import Row, add_rows
from memories.exchange.fields.unused import note_unused
from memories.exchange.files import folders
from memories.exchange.formats import csv_table
from memories.exchange.records import MOST_RECORDS, Bundle, Hints, Place, check_count

PART = "xl/workbook.xml"
MOST_CELLS = 40 * MOST_RECORDS  # Empty ones count, as a few bytes can stand for millions.
# openpyxl has no error of its own for a damaged file.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError, LookupError),
    *(ValueError, TypeError, AttributeError, OverflowError, RuntimeError),
)
# A formula that a script wrote has no result until a spreadsheet program saves the file.
NO_RESULT = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)

Sheet = list[tuple[int, list[str]]]  # The rows that hold anything, with their numbers.


def read(data: bytes, folder: folders.Folder, hints: Hints) -> Bundle:
    folders.check_size(sum(member.size for member in folder.values()))
    # Loading also proves the sizes, which openpyxl would take on trust.
    uncomputed = sum(len(NO_RESULT.findall(member.load())) for member in folder.values())
    struck: set[tuple[str, int, int]] = set()
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles that we have no use for.
            sheets = dict(_sheets(data, struck))
    except DAMAGE:
        raise Invalid("The workbook is damaged. Open it, and save it again or as CSV.") from None
    bundle = Bundle("xlsx")
    found: dict[str, Iterator[Row]] = {}
    for title, sheet in sheets.items():
        if header := csv_table.header_among([cells for _, cells in sheet[: csv_table.TITLE_ROWS]]):
            within, kept = f"sheet {title}", []
            for line, cells in sheet[header.row + 1 :]:
                if (title, line, header.columns["text"]) in struck:
                    bundle.skip(Place(line, within), "It is struck out.")
                else:
                    kept.append((line, cells))
            found[title] = csv_table.rows(header, kept, bundle, hints, within)
    if not found:
        raise Invalid(csv_table.NO_TEXT_COLUMN)
    if uncomputed:
        bundle.notes.append(
            f"Formulas with no saved result were read as empty ({uncomputed:,}). "
            "Open the workbook and save it again to import them."
        )
    note_unused(bundle, "sheets", (title for title in sheets if title not in found))
    add_rows(bundle, chain.from_iterable(found.values()), hints)
    return bundle


def _sheets(data: bytes, struck: set[tuple[str, int, int]]) -> Iterator[tuple[str, Sheet]]:
    """Adds the sheet, line and column of each struck-out cell to `struck`."""
    import openpyxl  # Slow to load, and few imports need it.

    cells = 0
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        if sheet.sheet_state != "visible":
            yield f"{sheet.title} (hidden)", []
            continue
        sheet.reset_dimensions()  # Some programs write wrong ones, which would hide rows.
        rows: Sheet = []
        for number, row in enumerate(sheet.iter_rows(), 1):
            check_count(cells := cells + len(row) + 1, MOST_CELLS, "cells")
            if filled := [at for at, cell in enumerate(row) if cell.value is not None]:
                rows.append((number, [_text(cell.value) for cell in row]))
                struck.update((sheet.title, number, at) for at in filled if _is_struck(row[at]))
        if rows:
            yield sheet.title, rows


def _is_struck(cell: Any) -> bool:
    return bool(cell.has_style and cell.font.strike)


def _text(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    # Excel writes a carriage return in a cell like this.
    return "" if value is None else str(value).replace("_x000D_", "")
