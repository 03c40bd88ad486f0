import pytest
from django.contrib.auth.models import Permission

from memories.access import OPERATOR, Actor
from memories.actions.agents import create_agent
from memories.actions.housekeeping import Tidied, housekeep
from memories.actions.importing.memories import OverCap
from memories.actions.remember import remember
from memories.errors import Invalid
from memories.models import Via
from tests.memories.exchange.moving import bring, held, stored


@pytest.fixture(autouse=True)
def small_cap(settings):
    settings.MEMORY_CAP = 3


def records(count, **fields):
    return [{"text": f"Fact {number}", **fields} for number in range(count)]


@pytest.mark.parametrize("dry_run", [False, True])
def test_it_stops_first_and_says_by_how_many(agent, dry_run):
    other = create_agent(actor=OPERATOR, owner=agent.owner, name="other")
    bring(other, "Counts too")
    with pytest.raises(OverCap, match="cap of 3 active memories by 2"):
        bring(agent, records(4), dry_run=dry_run)
    assert (held(agent), held(other, state="active")) == ({}, {"": {"Counts too"}})


def test_each_end_user_has_a_cap_of_their_own_and_known_memories_take_no_room(agent):
    for _ in range(2):
        bring(agent, records(3, user_id="ana") + records(3, user_id="ben"))
    assert len(stored(agent, state="active")) == 6


def test_the_review_queue_has_a_limit_and_the_archive_has_none(agent):
    with pytest.raises(OverCap, match="15 pending memories by 1"):
        bring(agent, records(16, state="pending"))
    bring(agent, records(40, state="archived"))
    assert len(stored(agent, state="archived")) == 40


def test_a_raised_cap_lasts_and_leaves_room_for_the_next_save(agent, notebook):
    bring(agent, records(10), raise_cap=True)
    assert not remember(actor=OPERATOR, notebook=notebook, text="One more").evicted
    assert housekeep() == Tidied()
    assert len(stored(agent, state="active")) == 11


def test_a_dry_run_does_not_raise_the_cap(agent):
    assert bring(agent, records(10), raise_cap=True, dry_run=True).cap_raised_to == 13
    agent.owner.refresh_from_db()
    assert agent.owner.cap == 3


@pytest.mark.parametrize(
    ("is_staff", "permission", "through_agent"),
    [(False, "change_owner", False), (True, "view_owner", False), (True, "change_owner", True)],
)
def test_nobody_else_can_raise_the_cap(agent, is_staff, permission, through_agent):
    owner = agent.owner
    owner.is_staff = is_staff
    owner.user_permissions.add(Permission.objects.get(codename=permission))
    actor = Actor(Via.API, owner, agent if through_agent else None)
    with pytest.raises(Invalid, match="Only an admin"):
        bring(agent, records(10), actor=actor, raise_cap=True)


def test_staff_who_may_change_owners_can_raise_the_cap(agent):
    owner = agent.owner
    owner.is_staff = True
    owner.user_permissions.add(Permission.objects.get(codename="change_owner"))
    assert bring(agent, records(10), actor=Actor(Via.API, owner), raise_cap=True).cap_raised_to
