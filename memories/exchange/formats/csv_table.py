"""CSV, as spreadsheets save it and as they can safely open it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from memories.errors import Invalid
from memories.exchange.chats import plain
from memories.exchange.chats.collecting import Collector
from memories.exchange.fields.rows import (
    DELETED,
    DELETIONS,
    TIMES,
    Row,
    add_rows,
    field_name,
    is_deleted,
)
from memories.exchange.fields.subjects import SUBJECTS, about, under
from memories.exchange.fields.unused import note_unused
from memories.exchange.files.decoding import unix_lines
from memories.exchange.formats.native_json import fields_of
from memories.exchange.prose.rules import HABIT
from memories.exchange.records import Bundle, Hints, Place

COLUMNS = (
    *("text", "key", "kind", "state", "scope", "channel", "channel_kind", "channel_shared"),
    *("app", "topics", "pinned", "shareable", "user_id", *TIMES, "origin", "confirmed", "metadata"),
)
# By these an export of any release is known.
OUR_START = COLUMNS[:8]
# A last column, filled in on the last row alone. A mark, unlike a count, survives sorting and
# deleting rows in a spreadsheet.
END, END_MARK = "end_of_export", "end"
SYNONYMS = {
    "text": ("memory", "content", "memories"),
    "topics": ("topic", "tags", "tag", "categories", "category"),
    "created_at": ("created", "date", "timestamp"),
    "updated_at": ("updated", "last_updated", "modified"),
    "observed_at": ("observed",),
    "user_id": ("userid",),
}
DELIMITERS = ",;\t|"
TITLE_ROWS = 20
NO_TEXT_COLUMN = (
    "The table has no column named text, memory or content. "
    "Add a header row that gives one of those names to the memories' column."
)
MARKDOWN_TABLE = re.compile(r"^[ |:]{0,8}-[-: ]*\|[-|: ]*$", re.MULTILINE)
IN_A_SENTENCE = re.compile(r": \S|^\s*[-*•] |^\s*#+ \w+ \w")  # Subjects: history, memory, art
# What a spreadsheet would run. Apostrophes count too, so that a text which itself begins with '=
# gets one more and comes back as it was.
FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
NOT_PLAIN = re.compile(r"[,;|\[]|^\s|\s$")  # Such topics are written as JSON.

# The limit is for the whole process, and its default would fail a file for one long cell.
csv.field_size_limit(2**31 - 1)


class Header(NamedTuple):
    row: int
    delimiter: str
    labels: list[str]
    columns: dict[str, int]


def header_among(top: Iterable[list[str]], delimiter: str = "") -> Header | None:
    """The row that names the most of our fields."""
    candidates = (
        Header(number, delimiter, labels, columns)
        for number, labels in enumerate(islice(top, TITLE_ROWS))
        if "text" in (columns := columns_of(labels))
    )
    return max(candidates, key=_merit, default=None)


def find_header(text: str) -> Header | None:
    top = _one_kind_of_line(text[:65_536])
    candidates = (header_among(_reader(top, delimiter), delimiter) for delimiter in DELIMITERS)
    return max(filter(None, candidates), key=_merit, default=None)


def _merit(header: Header) -> tuple[int, int]:
    return len(header.columns), -header.row


def looks_like_table(text: str) -> bool:
    """For pasted text, where "Likes chess, memory, and tea" must not pass for a header."""
    top = _one_kind_of_line(text[:65_536])
    if MARKDOWN_TABLE.search(top) or not (header := find_header(text)):
        return False
    if any(IN_A_SENTENCE.search(label) for label in header.labels):
        return False
    if len(header.columns) > max(1, len(header.labels) / 2) or header.labels == ["text"]:
        return True
    # People type a space after a comma, and programs do not.
    reader = _reader(top, header.delimiter, padded=False)
    labels, *rows = islice(reader, header.row, header.row + 6)
    if header.delimiter in ",;" and all(label.startswith(" ") for label in labels[1:]):
        return False
    return len(header.columns) > 1 or {len(row) for row in rows if row} == {len(labels)} != {1}


def read(text: str, bundle: Bundle, hints: Hints) -> None:
    if not (header := find_header(text)):
        raise Invalid(NO_TEXT_COLUMN)
    text = _one_kind_of_line(text)
    records = list(islice(_records(text, header), header.row + 1, None))
    records = [(line, cells) for line, cells in records if any(cell.strip() for cell in cells)]
    if records and not text.endswith("\n"):
        *others, (line, last) = records
        width = len(header.labels)
        if others and len(last) < width and all(len(cells) >= width for _, cells in others):
            raise Invalid(f"The file is cut off: line {line} has too few cells.")
    add_rows(bundle, rows(header, records, bundle, hints), hints)


def write(bundle: Bundle) -> Iterator[str]:
    # The mark makes Excel read UTF-8. Rows end in LF, which tells `read` to leave any CR in a
    # cell alone.
    yield "\ufeff" + ",".join((*COLUMNS, END) if bundle.entries else COLUMNS) + "\n"
    for number, entry in enumerate(bundle.entries, 1):
        fields = fields_of(entry) | {"user_id": entry.user_id}
        line = io.StringIO()
        writer = csv.writer(line, quoting=csv.QUOTE_ALL, lineterminator="\n")
        cells = [_defused(_cell(fields[name])) for name in COLUMNS]
        writer.writerow([*cells, END_MARK if number == len(bundle.entries) else ""])
        yield line.getvalue()


def rows(
    header: Header,
    records: list[tuple[int, list[str]]],
    bundle: Bundle,
    hints: Hints,
    within: str = "",
) -> Iterator[Row]:
    """Of the records under a header, each with its line. A sheet's header has no delimiter."""
    width, names = len(header.labels), [field_name(label[:80]) for label in header.labels]
    if set(names) & set(plain.SPEAKER) and _read_as_chat(header, records, bundle, hints, within):
        return
    _check_whole(header, [cells for _, cells in records])
    subject = _subject_column(names, header.columns, [cells for _, cells in records])
    used = {*header.columns.values(), subject, *(i for i, n in enumerate(names) if n in DELETIONS)}
    is_ours = tuple(header.labels[: len(OUR_START)]) == OUR_START
    unused = (label for i, label in enumerate(header.labels) if i not in used)
    note_unused(bundle, "columns", (x.strip() for x in unused if x.strip() not in ("", END)))
    for line, cells in records:
        place = Place(line, within)
        if width > 1 and cells == header.labels:
            continue  # Two files were joined, or the header is repeated on each page.
        if width == 1 and header.delimiter:
            cells = [header.delimiter.join(cells)]
        if any(cell.strip() for cell in cells[width:]):
            if header.delimiter:
                advice = f"Put quotes round a text that holds {header.delimiter!r}."
                bundle.skip(place, f"It has {len(cells)} cells under {width} headings. {advice}")
                continue
            bundle.notes.append("Cells in columns with no heading were not imported.")
        cells += [""] * (width - len(cells))
        if is_deleted(dict(zip(names, cells, strict=False))):
            bundle.skip(place, DELETED)
            continue
        if not is_ours:  # In our own export, every space is meant.
            cells = [cell.strip() for cell in cells]
            if (user := header.columns.get("user_id")) is not None:
                # Data frames write 1001 as 1001.0 once the column has a gap.
                cells[user] = re.sub(r"^(\d+)\.0$", r"\1", cells[user])
        fields = {name: _value(cells[i]) for name, i in header.columns.items()}
        if not is_ours:
            fields["text"] = under(fields.get("topics", ""), fields["text"])
        if subject is not None:
            fields["text"] = about(_value(cells[subject]), fields["text"])
        yield Row(place, fields)


def _subject_column(names: list[str], columns: dict[str, int], rows: list[list[str]]) -> int | None:
    """A "name" may be a title, so it counts only beside texts such as "Likes tea"."""
    texts = (cells[columns["text"]].strip() for cells in rows if len(cells) > columns["text"])
    is_named = "name" in names and "user_id" not in columns and any(map(HABIT.match, texts))
    wanted = (*SUBJECTS, "name") if is_named else SUBJECTS
    return next((names.index(name) for name in wanted if name in names), None)


def _read_as_chat(
    header: Header, records: list[tuple[int, list[str]]], bundle: Bundle, hints: Hints, within: str
) -> bool:
    def message(cells: list[str]) -> dict[str, str]:
        return dict(zip(header.labels, map(str.strip, cells), strict=False))

    if not plain.is_answered(message(cells) for _, cells in records):
        return False
    collector = Collector(bundle, hints)
    for line, cells in records:
        if any(cell.strip() for cell in cells[len(header.labels) :]):
            bundle.skip(Place(line, within), "It has more cells than the table has headings.")
        elif cells != header.labels:
            collector.take_plain(Place(line, within), message(cells))
    collector.finish()
    return True


def _check_whole(header: Header, rows: list[list[str]]) -> None:
    if END not in header.labels:
        return
    column = header.labels.index(END)
    marks = [cells[column].strip() for cells in rows if len(cells) > column]
    if marks.count(END_MARK) <= marks.count(END):  # Joined files bring a heading each.
        raise Invalid(
            f"The export is cut off: the row with “{END_MARK}” under {END} is missing. "
            "If you left it out on purpose, delete that column."
        )


def _records(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line it starts on."""
    # An open quote swallows the rest of the file without complaint, and this last row with it.
    reader = _reader(text + "\n\x00", header.delimiter, padded=len(header.labels) > 1)
    line, held = 1, None
    for cells in reader:
        if held:
            yield held
        held, line = (line, cells), reader.line_num + 1
    if held and held[1] != ["\x00"]:
        raise Invalid(f"The file is cut off, or a quote on line {held[0]} is never closed.")


def _reader(text: str, delimiter: str, *, padded: bool = True) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=padded)


def _one_kind_of_line(text: str) -> str:
    ending = re.search(r"[\r\n]", text)
    return unix_lines(text) if ending and ending[0] == "\r" else text


def columns_of(labels: list[str]) -> dict[str, int]:
    names = [field_name(label) if len(label) < 80 else "" for label in labels]
    columns = {}
    for column in COLUMNS:
        for name in (column, *SYNONYMS.get(column, ())):
            if name in names:
                columns[column] = names.index(name)
                break
    if "message" in names and set(names) & set(plain.OF_TURNS):
        columns.setdefault("text", names.index("message"))
    return columns


def _cell(value: object) -> str:
    if isinstance(value, list) and not any(map(NOT_PLAIN.search, value)):
        return ", ".join(value)
    if isinstance(value, str):
        return value
    return "" if value in (None, {}) else json.dumps(value, ensure_ascii=False)


def _defused(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def _value(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
