"""Turns a file's bytes into text, however it was saved, or says why they are not text."""

import codecs
import re

import charset_normalizer

from memories.errors import Invalid

# UTF-32 comes first, as its little-endian mark begins with UTF-16's.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
NOT_TEXT = {
    b"%PDF-": "a PDF. Copy its text and paste that",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"\x1f\x8b": "a gzip archive. Unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive. Unpack it first",
    b"Rar!\x1a": "a RAR archive. Unpack it first",
    b"\xd0\xcf\x11\xe0": "an Office document. Save it as CSV or plain text",
    b"{\\rtf": "rich text (RTF). Save it as plain text",
}
SAMPLE = 64 * 1024
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Western text has an accent here and there. Other code pages, read as Windows-1252, give runs of
# them, symbols inside words, or a capital in the middle of a word.
NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[^\x00-\x7f]{6}|[a-z][ƒ†‡ˆ‰‹›˜¢-¬¯±³¶¸¹¼-¿][a-z]|[a-z][ŠŒŽŸÀ-ÖØ-Þ]"
)


def decode(data: bytes, *, encoding: str = "", notes: list[str]) -> str:
    for signature, what in NOT_TEXT.items():
        if data.startswith(signature):
            raise Invalid(f"This file is {what}.")
    encoding = encoding or _evident_encoding(data)
    if encoding:
        text = _strictly(data, encoding)
    else:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = _legacy(data)
            notes.append("The file is not UTF-8, so it was read as Windows-1252.")
    if "\x00" in text:
        _refuse_binary(text)
    # Old Windows tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def _evident_encoding(data: bytes) -> str:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows by the zero half of each Latin letter.
    even, odd = data[:SAMPLE:2], data[1:SAMPLE:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > max(len(zeros) / 4, 8 * letters.count(0), 1):
            return encoding
    return ""


def _strictly(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if error.end == len(data) and error.reason.startswith(("unexpected end", "truncated")):
            raise Invalid("The file is cut off in the middle of a character.") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(
            f"Line {line} is not valid {encoding}: the file is damaged or mixes encodings. "
            "Save it again as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise Invalid(f"{encoding!r} is not a text encoding. Try utf-8 or cp1252.") from None


def _legacy(data: bytes) -> str:
    text = data.decode("cp1252", errors="replace")
    _refuse_binary(text)
    readable = len(re.findall(rb"[\x80-\xff]", data[:SAMPLE]))
    broken = len(re.findall("[\udc80-\udcff]", data[:SAMPLE].decode(errors="surrogateescape")))
    if broken * 2 < readable:
        # Mostly sound UTF-8: another code page would garble all of it to excuse a few bytes.
        return _strictly(data, "utf-8")
    if "\ufffd" not in text and not NOT_WESTERN.search(text):
        return text
    guess = charset_normalizer.from_bytes(data[:SAMPLE]).best()
    raise Invalid(
        "The file's encoding is not UTF-8, UTF-16 or Windows-1252"
        + (f" (it may be {guess.encoding})" if guess else "")
        + ". Save it as UTF-8, or name its encoding (--encoding)."
    )


def _refuse_binary(text: str) -> None:
    sample = text[:SAMPLE]
    # A stray NUL costs only its own record, so one or two do not make a file binary.
    if len(CONTROL.findall(sample)) > max(2, len(sample) // 20):
        raise Invalid("This is a binary file, not text or any export that can be imported.")
