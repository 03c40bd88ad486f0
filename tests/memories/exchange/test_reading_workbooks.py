import io
import zipfile
from datetime import date

import openpyxl
import pytest

from memories.errors import Invalid, TooLarge
from memories.exchange.formats import excel
from tests.memories.exchange.reading import read, texts, utc, zip_of

ROWS = [
    ["Memory", "Date", "Pinned", "User ID", "Mood"],
    ["Rows,\non Sundays", date(2025, 3, 4), True, 1001, "calm"],
    [],
    [42, "19/01/2025"],
]


def xlsx(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "rows",
    [ROWS, [["My memories"], [], *ROWS], [[None, None, *row] for row in ROWS]],
    ids=["plain", "title", "margin"],
)
@pytest.mark.parametrize("packed", [bytes, lambda data: zip_of({"a.xlsx": data})], ids=["", "zip"])
def test_a_sheet_reads_as_a_table_does(rows, packed):
    bundle = read(packed(xlsx(Mine=rows)))
    assert [(e.text, e.created_at, e.pinned, e.user_id) for e in bundle.entries] == [
        ("Rows,\non Sundays", utc(2025, 3, 4), True, "1001"),
        ("42", utc(2025, 1, 19), False, ""),
    ]
    assert bundle.notes == ["These columns were not imported: Mood."]


def test_every_sheet_is_read_or_named():
    one, two = [["text"], ["Rows"]], [["text", "kind"], ["Sings"], ["Paints", "hobby"]]
    bundle = read(xlsx(Cover=[["Hello"]], One=one, Two=two, Old=one, hidden=["Old"]))
    assert texts(bundle) == ["Rows", "Sings"]
    assert [str(skipped.place) for skipped in bundle.skipped] == ["sheet Two, line 3"]
    assert bundle.notes == ["These sheets were not imported: Cover, Old (hidden)."]


def test_a_workbook_with_no_text_column_says_what_to_add():
    with pytest.raises(Invalid, match="no column named text"):
        read(xlsx(Staff=[["name"], ["Ada"]]))


@pytest.mark.parametrize("part", ["xl/workbook.xml", "xl/worksheets/sheet2.xml"])
def test_a_damaged_workbook_is_refused(part):
    archive = zipfile.ZipFile(io.BytesIO(xlsx(Mine=ROWS)))
    parts = {name: archive.read(name) for name in archive.namelist()}
    with pytest.raises(Invalid, match="damaged"):
        read(zip_of(parts | {part: parts[part][:-40]}))


def test_empty_cells_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(excel, "MOST_CELLS", 10_000)
    with pytest.raises(TooLarge, match="cells"):
        read(xlsx(Wide=[["text"], {"XFD": "far"}]))


def test_a_struck_out_memory_is_skipped():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(Mine=[["tag", "text"], *[["a", "Rows"]] * 2])))
    book["Mine"]["A2"].font = book["Mine"]["B3"].font = openpyxl.styles.Font(strike=True)
    book.save(data := io.BytesIO())
    bundle = read(data.getvalue())
    assert texts(bundle) == ["Rows"]
    assert [str(skipped.place) for skipped in bundle.skipped] == ["sheet Mine, line 3"]


def test_a_formula_with_no_result_is_reported():
    bundle = read(xlsx(Mine=[["text"], ["Rows"], ['=A2&" daily"']]))
    assert texts(bundle) == ["Rows"]
    assert "no saved result were read as empty (1)" in bundle.notes[0]
