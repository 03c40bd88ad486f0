"""What staff do to other people's accounts."""

from collections.abc import Collection

from django.db import transaction

from memories.access import Actor, agents_of, check_owner
from memories.actions.activity import log
from memories.actions.agents import retire_agent
from memories.actions.cap import archive, eviction_order, excess
from memories.actions.channels import erase_channel
from memories.actions.collisions import rerun_on_collision
from memories.actions.locking import lock_account
from memories.errors import Conflict, NotFound
from memories.models import Channel, Owner, Reason, State, Verb


def may_administer(staff: Owner, owner: Owner) -> bool:
    """Whoever sets a password can sign in with it, so only superusers touch those with rights."""
    if staff.is_superuser:
        return True
    return not (
        owner.is_staff
        or owner.is_superuser
        or owner.groups.exists()
        or owner.user_permissions.exists()
    )


@transaction.atomic
def save_owner(*, actor: Actor, owner: Owner, changed: Collection[str]) -> None:
    """Store the named fields. A lower cap takes effect at once."""
    stored = Owner.objects.get(pk=owner.pk)
    if actor.owner and not may_administer(actor.owner, stored):
        raise NotFound("owner")
    columns = {field.name for field in Owner._meta.concrete_fields}
    owner.save(update_fields=columns.intersection(changed))
    if "memory_cap" in changed:
        for pk in owner.accounts.order_by("-user_id").values_list("pk", flat=True):
            account = lock_account(pk)
            archive(actor, eviction_order(account)[: excess(account, State.ACTIVE)], Reason.EVICTED)
    if changed:
        code = "cap" if set(changed) == {"memory_cap"} else ""
        log(actor, Verb.CONFIGURED_OWNER, owner_id=owner.pk, code=code)


def note_password_reset(*, actor: Actor, owner: Owner) -> None:
    log(actor, Verb.CONFIGURED_OWNER, owner_id=owner.pk, code="password_reset")


@rerun_on_collision
@transaction.atomic
def delete_owner(*, actor: Actor, owner: Owner) -> None:
    """A bare cascade would leave their tool results in others' rooms, and others' indexes stale."""
    check_owner(actor, owner.pk, what="owner")
    if actor.owner == owner:
        raise Conflict("You cannot delete the account that you are signed in with.")
    if actor.owner and not may_administer(actor.owner, owner):
        raise NotFound("owner")
    for agent in agents_of(owner):
        retire_agent(actor=actor, agent=agent)
    for channel in Channel.objects.filter(account__owner=owner):
        erase_channel(channel)
    Owner.objects.filter(pk=owner.pk).delete()
    if actor.owner:  # Their own log has gone with them.
        log(actor, Verb.ERASED_USER, owner_id=actor.owner.pk, code="owner")
