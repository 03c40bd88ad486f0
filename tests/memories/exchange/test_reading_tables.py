import pytest

from memories.errors import Invalid
from tests.memories.exchange.reading import read, skipped_lines, texts, utc

CLEAN = (
    "text,kind,pinned,created_at\n"
    '"Zoë likes crème brûlée,\nwarm",preference,true,2025-01-19\n'
    "Rent is 900 €,fact,false,2025-03-04\n"
)
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";").replace("brûlée;", "brûlée,"),
    "tabs": CLEAN.replace(",", "\t").replace("brûlée\t", "brûlée,"),
    "headings": CLEAN.replace("text,kind,pinned,created_at", "Memory, KIND ,Pinned,Created At"),
    "title": "Memories,,,\n\n" + CLEAN,
    "excel's hint": "sep=,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nRent", "\n,,,\n\nRent") + ",,,\n",
    "yes and no": CLEAN.replace("true", "Yes").replace("false", "0"),
    "day first": CLEAN.replace("2025-01-19", "19/01/2025").replace("2025-03-04", "04/03/2025"),
    "month first": CLEAN.replace("2025-01-19", "1/19/25").replace("2025-03-04", "3/4/25"),
    "typed keywords": CLEAN.replace("preference", "Preference.").replace("fact", "ｆａｃｔ"),
    "fenced": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("name", ["memories.csv", ""], ids=["file", "pasted"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way, name):
    bundle = read(SAVED[way], name)
    assert [(e.text, e.kind, e.pinned, e.created_at) for e in bundle.entries] == [
        ("Zoë likes crème brûlée,\nwarm", "preference", True, utc(2025, 1, 19)),
        ("Rent is 900 €", "fact", False, utc(2025, 3, 4)),
    ]
    assert not bundle.skipped


@pytest.mark.parametrize(
    "date",
    [
        "2025-03-04T15:30:00Z",
        "2025-03-04 16:30+01:00",
        "2025/3/4 15:30",
        "04.03.2025 15:30",
        "4 March 2025 3:30 PM",
        "4. März 2025 15:30",
        "1741102200",
        "1741102200000",
        "45720.645833",
    ],
)
def test_dates_are_read_in_other_spellings(date):
    [entry] = read(f"text;created_at\nA fact;{date}\n", "a.csv").entries
    assert entry.created_at == utc(2025, 3, 4, 15, 30)


@pytest.mark.parametrize("date", ["2025-13-02", "31/02/2025", "13/13/2025", "4.3.2025 25:00"])
def test_an_impossible_date_is_not_bent_into_a_possible_one(date):
    assert skipped_lines(read(f"text;date\nA fact;{date}\n", "a.csv")) == [2]


@pytest.mark.parametrize("text", ["café", "It’s “fine” – really…", "Größe: 1,80 m", "Não há ações"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-32"])
def test_a_short_text_is_not_taken_for_another_encoding(text, encoding):
    assert texts(read(text.encode(encoding))) == [text]


def test_an_ambiguous_date_stops_the_import_until_the_order_is_given():
    table = "text,date\nA fact,03/04/2025\n"
    with pytest.raises(Invalid, match=r"03/04/2025 \(line 2\) is ambiguous"):
        read(table)
    assert read(table, date_order="dmy").entries[0].created_at == utc(2025, 4, 3)
    assert read(table, date_order="mdy").entries[0].created_at == utc(2025, 3, 4)


def test_dates_that_contradict_each_other_settle_nothing():
    with pytest.raises(Invalid, match="day first but 04/25/2025"):
        read("text,date\na,03/04/2025\nb,25/04/2025\nc,04/25/2025\n")


def test_bad_rows_are_skipped_with_their_lines():
    bundle = read(
        'text,kind,scope,date\n"Two\nlines",,,\nA,opinion,,\n,fact,,\nB,,channel,\n'
        "C,,,yesterday\nOne, two, three,fact,,2025-01-01\n"
    )
    assert (texts(bundle), skipped_lines(bundle)) == (["Two\nlines"], [8, 4, 5, 6, 7])


def test_a_single_column_keeps_its_unquoted_commas():
    assert texts(read("content\nLikes tea, milk; and jam\n", "a.csv")) == [
        "Likes tea, milk; and jam"
    ]


def test_a_user_id_written_as_a_float_is_the_same_user():
    assert read("text,user_id\nA,1001\nB,1001.0\n").people() == {"1001"}


def test_unknown_columns_are_named():
    assert read("text,Mood\nA,calm\n", "a.csv").notes == ["These columns were not imported: Mood."]


@pytest.mark.parametrize("column", ["Person", "About", "Name"])
def test_a_row_keeps_whom_it_is_about(column):
    bundle = read(f"{column},Memory\nBo,Allergic to kiwi\nInes,Ines draws\n,Rows\n", "a.csv")
    assert (texts(bundle), bundle.notes) == (["Bo: Allergic to kiwi", "Ines draws", "Rows"], [])


def test_a_fragment_keeps_the_category_that_gives_it_its_sense():
    bundle = read("Category,Memory\nDislikes,Kiwi\nNever,Use emojis\nWork,Nurse\n", "a.csv")
    assert texts(bundle) == ["Dislikes: Kiwi", "Never: Use emojis", "Nurse"]


@pytest.mark.parametrize(
    "source",
    [
        "text,Person,Deleted\nRows,,TRUE\nSings,Bo,FALSE\n",
        [{"text": "Rows", "enabled": False}, {"text": "Sings", "person": "Bo", "enabled": True}],
        "text,Person,deleted_at\nRows,,2025-01-09\nSings,Bo,NULL\n",
        [{"text": "Rows", "isDeleted": True}, {"text": "Sings", "person": "Bo", "deleted": False}],
    ],
)
def test_a_record_that_is_marked_deleted_is_skipped(source):
    bundle = read(source, "a.csv" if isinstance(source, str) else "")
    assert (texts(bundle), len(bundle.skipped), bundle.notes) == (["Bo: Sings"], 1, [])


def test_a_status_that_ends_a_record_skips_it():
    bundle = read("text,Status\nRows,No longer true\nSings,current\nSkis,Obsolete\n")
    assert (texts(bundle), len(bundle.skipped)) == (["Sings"], 2)
