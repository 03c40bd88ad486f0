"""The boxes of a preview, with which a person leaves memories out of an import.

The source is read anew at each step, so a box names its memory by a digest of its place and text.
"""

import hashlib
from typing import NamedTuple

from django.http import QueryDict

from memories.exchange.records import Bundle, Entry
from memories.exchange.report import Report


class Row(NamedTuple):
    entry: Entry
    mark: str
    outcome: str  # Empty for one that was left out.


def take_out_unticked(bundle: Bundle, posted: QueryDict) -> list[Entry]:
    unticked = set(posted.get("shown", "").split()) - set(posted.getlist("keep"))
    if not unticked:
        return []
    entries, bundle.entries, left_out = bundle.entries, [], list[Entry]()
    for entry in entries:
        (left_out if _mark(entry) in unticked else bundle.entries).append(entry)
    return left_out


def rows(report: Report, left_out: list[Entry]) -> list[Row]:
    """Those left out are listed too, or a second preview would tick them again."""
    listed = [*(("", entry) for entry in left_out), *report.sample]
    return [Row(entry, _mark(entry), outcome) for outcome, entry in listed]


def _mark(entry: Entry) -> str:
    return hashlib.sha256(ascii((entry.place, entry.text)).encode()).hexdigest()[:16]
