"""Read the public data sets that recall is scored on, and score results against them.

LoCoMo is by Maharana et al. (Snap Research), and PrefEval by Zhao et al. (Amazon Science).
"""

import json
import re
import statistics
from dataclasses import dataclass
from datetime import UTC, datetime

TOP = 10
UNANSWERABLE = 5  # LoCoMo's category for questions whose premise is false.


@dataclass(frozen=True)
class Item:
    text: str
    evidence: frozenset
    when: datetime | None = None
    speaker: str = ""
    thread: str = ""


@dataclass(frozen=True)
class Case:
    """What goes into one notebook or channel, and what is then asked of it."""

    items: list[Item]
    questions: list[Item]


def locomo(path):
    """The cases for facts, and those for messages."""
    facts, messages = [], []
    for sample in json.loads(path.read_text()):
        talk, observed, said = sample["conversation"], [], []
        for session in filter(re.compile(r"session_\d+").fullmatch, talk):
            stamp = talk[f"{session}_date_time"]
            when = datetime.strptime(stamp, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            said += [
                Item(turn["text"], _turn_ids(turn["dia_id"]), when, turn["speaker"], session)
                for turn in talk[session]
            ]
            for about_one in sample["observation"].get(f"{session}_observation", {}).values():
                observed += [Item(text, _turn_ids(source), when) for text, *source in about_one]
        turns = frozenset().union(*(turn.evidence for turn in said))
        questions = [
            Item(asked["question"], evidence)
            for asked in sample["qa"]
            if asked["category"] != UNANSWERABLE
            and (evidence := _turn_ids(asked["evidence"]) & turns)
        ]
        facts.append(Case(observed, questions))
        messages.append(Case(said, questions))
    return facts, messages


def prefeval(path):
    pairs = json.loads(path.read_text())
    return [
        Case(
            [Item(pair["preference"], frozenset([pair["preference"]])) for pair in third],
            [Item(pair["question"], frozenset([pair["preference"]])) for pair in third],
        )
        for third in (pairs[0::3], pairs[1::3], pairs[2::3])
    ]


def recall(cases, load):
    """The mean share of a question's evidence that its top results carry.

    `load(items)` stores them and returns their ids, and a function from a query to ids.
    """
    shares = []
    for case in cases:
        ids, search = load(case.items)
        carried = {}
        for id, item in zip(ids, case.items, strict=True):  # A repeated text may share its id.
            carried[id] = carried.get(id, frozenset()) | item.evidence
        for question in case.questions:
            found = frozenset().union(*(carried[id] for id in search(question.text)[:TOP]))
            shares.append(len(found & question.evidence) / len(question.evidence))
    return statistics.mean(shares)


def _turn_ids(cited):
    return frozenset(re.findall(r"D\d+:\d+", str(cited)))
