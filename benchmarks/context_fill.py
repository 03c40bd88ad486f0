"""Fills a server's database with long histories, through the real actions.

Embedding 50,000 messages takes many minutes, so each is made of two out of a few hundred
sentences, and gets the mean of their real vectors. The index cannot tell the difference.

Run by `benchmarks.context`, in the server's own shell.
"""

import random
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
from django.db import transaction

from benchmarks.context_history import texts
from memories.access import OPERATOR
from memories.actions.channels import open_channel
from memories.actions.notebooks import open_notebook
from memories.embedding.embedder import current_embedder
from memories.models import Agent, ChannelKind
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import post_messages
from sessions_app.actions.sessions import open_session
from sessions_app.actions.snapshots import count_changes, renew_next
from sessions_app.models import Message
from sessions_app.recall.history import CUTS

START = datetime(2024, 1, 1, tzinfo=UTC)


def fill(user_id, size, chats):
    chance, said = random.Random(size), texts(size)
    notebook = open_notebook(actor=OPERATOR, agent=Agent.objects.get(), user_id=user_id)
    acting = {"actor": OPERATOR, "notebook": notebook}
    each = size // chats
    for chat in range(chats):
        with transaction.atomic():
            channel, _ = open_channel(**acting, name=f"chat {chat}", kind=ChannelKind.DM)
            session, _ = open_session(**acting, channel=channel)
            drafts = [
                Draft(
                    ("user", "assistant")[n % 2],
                    said[n],
                    created_at=START + timedelta(minutes=10 * n),
                )
                for n in range(chat * each, (chat + 1) * each)
            ]
            for at in range(0, each, 1000):
                batch = drafts[at : at + 1000]
                posted = post_messages(
                    **acting, session=session, drafts=batch, history=True, follow_up=False
                )
                give_vectors(posted.messages, chance)
                count_changes(posted.messages)


def snapshots():
    while renew_next(skip=set()):
        pass


def give_vectors(messages, chance):
    noise = np.random.default_rng(chance.getrandbits(32))
    for message in messages:
        first, second, _ = message.content.split(". ")
        vector = vector_of(first) + vector_of(second)
        vector += noise.normal(0, 0.01, len(vector))
        message.vector = vector / np.linalg.norm(vector)
        Message.objects.filter(pk=message.pk).update(
            sealed_vector=message.sealed_vector,
            vector_model=current_embedder().name + CUTS,
            holds_credential=False,
        )


@cache
def vector_of(sentence):
    return current_embedder().embed([sentence])[0]
