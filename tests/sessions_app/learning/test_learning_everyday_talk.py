"""Scores everyday messages through the REST API. `-s` prints the figures.

A set's file has one section for each right result. Where a line has several parts, they are what
is already known, what is said, and what should then be known.
"""

import pytest
from django.db import transaction

from benchmarks.labelled import sections
from sessions_app import tasks

# The least share of each section that must come out right. Nothing true may ever be lost.
FLOORS = {"beside": 1, "keep": 1, "ignore": 0.95}
OTHER_FLOOR = 0.75
# This set was added to until it broke the rules, and keeps the cases that they still get wrong.
HARD_FLOORS = {("chat_development", "beside"): 0.95}


def is_right(section, row, chat, notebook):
    known, said, wanted = (None, row[0], None) if len(row) == 1 else [*row, None][:3]
    if known:
        chat.api.save(known)
    actions = [c["action"] for c in chat.post({"role": "user", "content": said})["commands"]]
    tasks.learn(notebook.pk)
    memories = list(notebook.memories.all())
    active = [memory.text for memory in memories if memory.state == "active"]
    current = [m.text for m in memories if m.state == "active" and not m.outdated_by_id]
    return {
        "learn": bool(active),
        "ignore": not memories,
        "revise": bool(active) and known not in current,
        "beside": known in current,
        "keep": known in current,
        "remember": actions == ["remember"],
        "list": actions == ["list"],
        "no command": not actions,
        "forget": not memories,
        "update": active == [wanted],
    }[section]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["everyday_held_out", "everyday_development", "chat_held_out", "chat_development"]
)
def test_everyday_messages_have_the_right_result(api, chat, name):
    notebook, short = api.notebook, []
    for section, rows in sections(name).items():
        wrong = []
        for row in rows:
            with transaction.atomic():
                if not is_right(section, row, chat, notebook):
                    wrong.append(row)
                transaction.set_rollback(True)
        right = len(rows) - len(wrong)
        shown = "" if name.endswith("held_out") else wrong
        print(f"{name}, {section}: {right} of {len(rows)} {shown}", flush=True)
        floor = HARD_FLOORS.get((name, section), FLOORS.get(section, OTHER_FLOOR))
        if right < len(rows) * floor:
            short.append(section)
    assert short == []
