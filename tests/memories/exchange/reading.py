"""Short ways to read a source in a test."""

import io
import json
import zipfile
from datetime import UTC, datetime

from memories.exchange.importers import read_bytes
from memories.exchange.records import Hints


def read(source, name="", **hints):
    if isinstance(source, dict | list):
        source = json.dumps(source, indent=2)
    data = source.encode() if isinstance(source, str) else source
    return read_bytes(data, name=name, hints=Hints(**hints))


def texts(bundle):
    return [entry.text for entry in bundle.entries]


def skipped_lines(bundle):
    return [skipped.place.line for skipped in bundle.skipped]


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
