from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from buzzsite.operations.demo.play import MARK
from memories.access import OPERATOR
from memories.actions.agents import retire_agent
from memories.actions.forget import old
from memories.models import Agent, Memory, State
from sessions_app.models import Message, Why


def demo(*arguments):
    printed = StringIO()
    call_command("demo", *arguments, stdout=printed)
    return printed.getvalue()


def test_demo_fills_the_account_through_the_learner(owner):
    assert "Sign in as owner" in demo()
    memories = Memory.objects.filter(account__owner=owner)
    assert not memories.filter(sources=None).exists()
    assert len({memory.app for memory in memories.filter(state=State.ACTIVE)} - {""}) >= 3
    for shown in ({"state": State.PENDING}, {"version": 2}, {"channel__isnull": False}):
        assert memories.filter(**shown).exists()
    assert memories.filter(outdated_by__isnull=False).exists()
    replies = Message.objects.filter(in_history=True, trace__isnull=False)
    assert {reply.content.startswith(MARK) for reply in replies} == {True}
    assert replies.filter(trace__narrow=True).exists()
    assert memories.filter(
        for_end_users=True, appearances__trace__notebook__account__user_id__gt=""
    )
    assert memories.filter(appearances__why=Why.HELD_BACK).exists()
    assert any(reply.trace.sections.get("passages", {}).get("places") for reply in replies)
    assert 0 < old(memories).count() < memories.count() / 4


@pytest.mark.slow
def test_second_run_adds_nothing(owner):
    demo()
    before = Message.objects.count(), Memory.objects.count()
    assert "Nothing was added" in demo()
    assert (Message.objects.count(), Memory.objects.count()) == before


@pytest.mark.slow
def test_demo_keeps_out_of_existing_channels_and_can_be_run_anew(api):
    mine = api.chat("demo-releases")
    demo()
    retire_agent(actor=OPERATOR, agent=Agent.objects.get(name="demo"))
    assert "has a new agent" in demo()
    assert mine.history() == []


@pytest.mark.slow
def test_demo_never_evicts_a_real_memory(api, settings):
    settings.MEMORY_CAP = 5
    api.save("Invoices go out on the 3rd.")
    with pytest.raises(CommandError, match="do not fit"):
        demo()
    assert api.texts() == ["Invoices go out on the 3rd."]
    assert not Agent.objects.filter(name="demo").exists()


def test_demo_does_not_guess_among_owners(owner, teammate):
    with pytest.raises(CommandError, match="--owner"):
        demo()
    with pytest.raises(CommandError, match="no owner named"):
        demo("--owner=ownr")
