"""Fills an empty PostgreSQL database for benchmarks/scale.py, and prints an agent's token.

The first account's memories are saved as any are. The others are bulk copies of those, with the
same texts and vectors, each sealed under its own notebook's key.
"""

import sys
import uuid
from datetime import timedelta
from itertools import product

import django
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

THINGS = (
    *("billing service", "design review", "staging cluster", "quarterly report", "mobile app"),
    *("hiring plan", "data warehouse", "support rota", "customer newsletter", "security audit"),
    *("office move", "pricing page", "search index", "onboarding guide", "payroll run"),
    *("sales forecast", "release checklist", "backup job", "partner contract", "team offsite"),
)
FACTS = {
    "Who leads the {}?": "The {} is led by the platform team.",
    "When is the {} due?": "The {} is due on the last Friday of March.",
    "Where are the notes on the {}?": "Notes on the {} are kept in the shared wiki.",
    "What is the budget of the {}?": "The budget of the {} is 40,000 euros a year.",
    "Who approves changes to the {}?": "Changes to the {} need approval from finance.",
    "How often is the {} discussed?": "The {} is discussed every second Tuesday.",
    "What is holding up the {}?": "The {} is blocked by a missing vendor quote.",
    "Which language is the {} in?": "The {} is documented in English and Portuguese.",
    "Where do alerts about the {} go?": "Alerts about the {} go to the operations channel.",
    "When did work on the {} begin?": "Work on the {} began in the autumn of last year.",
}
TEXTS = [fact.format(thing) for thing, fact in product(THINGS, FACTS.values())]
QUESTIONS = [question.format(thing) for thing, question in product(THINGS, FACTS)]
STALE = 10  # Of each account's memories, so that housekeeping has something to archive.
MESSAGES = 50  # In a chat. Each is about 1,100 bytes, and four passages.


def fill(accounts):
    from memories.access import OPERATOR
    from memories.actions.accounts import create_owner
    from memories.actions.agents import create_agent
    from memories.actions.notebooks import open_notebook
    from memories.actions.remember import remember
    from memories.actions.tokens import issue_token
    from memories.embedding.embedder import fetch_model

    if not fetch_model():
        sys.exit("The embedding model could not be fetched.")
    owner = create_owner(username="owner")
    agent = create_agent(actor=OPERATOR, owner=owner, name="assistant")
    first = open_notebook(actor=OPERATOR, agent=agent, user_id="0")
    memories = [remember(actor=OPERATOR, notebook=first, text=text).memory for text in TEXTS]
    for memory in memories[:STALE]:
        memory.last_used_at = timezone.now() - timedelta(days=365)
        memory.save()
    originals = [(memory, memory.text, memory.vector) for memory in memories]
    for number in range(1, accounts):
        with transaction.atomic():
            copy_into(open_notebook(actor=OPERATOR, agent=agent, user_id=str(number)), originals)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    return issue_token(actor=OPERATOR, owner=owner, agent=agent)[1]


def copy_into(notebook, originals):
    meta = originals[0][0]._meta
    columns = ", ".join(f'"{field.column}"' for field in meta.concrete_fields)
    revision = notebook.next_revision()
    with (
        connection.cursor() as cursor,
        cursor.copy(f"COPY {meta.db_table} ({columns}) FROM STDIN") as rows,
    ):
        for memory, text, vector in originals:
            model = memory.vector_model
            memory.pk, memory.notebook, memory.account = uuid.uuid4(), notebook, notebook.account
            memory.set_text(text)
            memory.set_key("")
            memory.topics, memory.metadata, memory.changed = [], {}, revision
            memory.vector, memory.vector_model = vector, model
            rows.write_row([getattr(memory, field.attname) for field in meta.concrete_fields])


def add_chats(accounts):
    """One for each of the first so many accounts. All but the first are copies, as memories are."""
    from memories.access import OPERATOR
    from memories.actions.channels import open_channel
    from memories.actions.notebooks import open_notebook
    from memories.models import Agent
    from sessions_app.actions.drafts import Draft
    from sessions_app.actions.embedding import embed_batch
    from sessions_app.actions.messages import post_messages
    from sessions_app.actions.sessions import open_session
    from sessions_app.models import Message

    def chat(number):
        notebook = open_notebook(actor=OPERATOR, agent=Agent.objects.get(), user_id=str(number))
        channel, _ = open_channel(actor=OPERATOR, notebook=notebook, name="chat", kind="dm")
        session, _ = open_session(actor=OPERATOR, notebook=notebook, channel=channel)
        return {"notebook": notebook, "session": session}

    drafts = [Draft("user", " ".join(TEXTS[n : n + 20])) for n in range(MESSAGES)]
    post_messages(actor=OPERATOR, **chat(0), drafts=drafts, history=True, follow_up=False)
    embed_batch(skip=set())
    originals = [(message, message.content, message.vector) for message in Message.objects.all()]
    for number in range(1, accounts):
        notebook, session = chat(number).values()
        revision = session.channel.next_revision()
        for message, text, vector in originals:
            message.pk, message.notebook, message.session = uuid.uuid4(), notebook, session
            message.channel, message.changed = session.channel, revision
            message.content, message.details, message.vector = text, {}, vector
        Message.objects.bulk_create(message for message, *_ in originals)


if __name__ == "__main__":
    django.setup()
    call_command("migrate", verbosity=0)
    print(fill(int(sys.argv[1])))
