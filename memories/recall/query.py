"""Read what a query asks for: its terms, identifiers and dates."""

import re
from dataclasses import dataclass
from datetime import date

from memories.text.dates import Period, split_dates
from memories.text.terms import terms

# Someone who pastes a long text asks their question before it or after it.
END_CHARACTERS = 2000
MAX_PERIODS = 8
# "What happened on 7 May?" has one other term, and "What did we talk about..." has one too.
MAX_TERMS_BESIDE_A_DATE = 2

_PLAIN_NUMBER = re.compile(r"\d{1,3}(st|nd|rd|th|am|pm|s|-[a-z-]+)?|(19|20)\d\ds?")
_IDENTIFYING = re.compile(r"\d|\w\w[._/@\\]+\w\w")


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[str]
    periods: list[Period]
    # The date is most of the question, so a match on the date alone answers it.
    about_a_date: bool

    @classmethod
    def read(cls, text: str, today: date) -> "Query":
        if len(text) > 2 * END_CHARACTERS:
            text = f"{text[:END_CHARACTERS]} {text[-END_CHARACTERS:]}"
        periods, rest = split_dates(text, today)
        return cls(
            terms=list(dict.fromkeys(terms(text))),
            periods=periods[:MAX_PERIODS],
            about_a_date=bool(periods) and len(terms(rest)) <= MAX_TERMS_BESIDE_A_DATE,
        )


def is_identifier(term: str) -> bool:
    """Whether a term is a ticket, host, path or the like, for which a near miss is wrong."""
    return bool(_IDENTIFYING.search(term)) and not _PLAIN_NUMBER.fullmatch(term)
