"""What staff do to other people's accounts."""

from collections.abc import Collection
from typing import Any
from uuid import uuid4

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from memories.access import Actor, agents_of, check_owner, memories_of
from memories.actions.activity import log
from memories.actions.agents import retire_within
from memories.actions.cap import archive, eviction_order, excess
from memories.actions.erase import in_batches
from memories.actions.erasure.destroying import destroying
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import lock_account
from memories.errors import Conflict, NotFound
from memories.models import Activity, Channel, Owner, Reason, State, Verb, Via
from memories.signals import erasing_person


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
    if not (owner.is_active and owner.is_staff and owner.is_superuser):
        check_another_admin_remains(owner)
    owner.save(update_fields=columns.intersection(changed))
    if "memory_cap" in changed:
        for pk in owner.accounts.order_by("-user_id").values_list("pk", flat=True):
            account = lock_account(pk)
            archive(actor, eviction_order(account)[: excess(account, State.ACTIVE)], Reason.EVICTED)
    if changed:
        code = "cap" if set(changed) == {"memory_cap"} else ""
        log(actor, Verb.CONFIGURED_OWNER, owner_id=owner.pk, code=code)


def past_cap(owner: Owner, cap: int) -> list[int]:
    """How many memories this cap would archive, in each account that it would touch."""
    active = memories_of(owner).filter(state=State.ACTIVE).values("account")
    counts = active.annotate(total=Count("pk"), loose=Count("pk", filter=Q(pinned=False)))
    over = counts.filter(total__gt=cap, loose__gt=0).values_list("total", "loose")
    return [min(total - cap, loose) for total, loose in over]


def check_another_admin_remains(owner: Owner) -> None:
    """Call it in the transaction that takes away their way into the admin."""
    admins = Owner.objects.filter(is_active=True, is_staff=True, is_superuser=True).exclude(
        password__startswith=UNUSABLE_PASSWORD_PREFIX
    )
    # Locked, or the last two could each take away the other's rights.
    if list(admins.select_for_update(no_key=True).order_by("pk")) == [owner]:
        raise Conflict("That would leave no superuser who can sign in. Make another first.")


def note_password_reset(*, actor: Actor, owner: Owner) -> None:
    log(actor, Verb.CONFIGURED_OWNER, owner_id=owner.pk, code="password_reset")


@rerun_on_collision
def delete_owner(*, actor: Actor, owner: Owner) -> None:
    """Erase all that they hold, their words in other owners' channels, and their name."""
    check_owner(actor, owner.pk, what="owner")
    if actor.owner == owner:
        raise Conflict("You cannot delete the account that you are signed in with.")
    if actor.owner and not may_administer(actor.owner, owner):
        raise NotFound("owner")
    with destroying() as erasure:
        check_another_admin_remains(owner)
        _unname(owner)
        for agent in agents_of(owner):
            retire_within(erasure, actor=actor, agent=agent)
        erasure.take_channels(Channel.objects.filter(account__owner=owner))
        erasing_person.send(Owner, row=owner)
        owner.joined_channels.clear()
        Owner.objects.filter(pk=owner.pk).update(
            username=f"erased-{uuid4().hex}",
            password=make_password(None),
            is_active=False,
            erased_at=erasure.at,
            **dict.fromkeys(("first_name", "last_name", "email"), ""),
        )
        if actor.owner:  # Their own log goes with them.
            log(actor, Verb.DELETED_OWNER, owner_id=actor.owner.pk)


def _unname(owner: Owner) -> None:
    """Take their name out of every record, but for what they did to others' data as staff."""
    as_staff = Activity.objects.filter(by=owner, via=Via.ADMIN).exclude(owner=owner)
    as_staff.update(by=None, by_name=owner.username)
    for sign_ins in (AccessAttempt, AccessFailureLog, AccessLog):
        sign_ins.objects.filter(username=owner.username).delete()
    named: list[QuerySet[Any]] = [
        Owner.objects.filter(pk=owner.pk),
        owner.agents.all(),
        Channel.objects.filter(account__owner=owner),
    ]
    for rows in named:
        entries = LogEntry.objects.filter(
            content_type=ContentType.objects.get_for_model(rows.model)
        )
        for ids in in_batches([str(pk) for pk in rows.values_list("pk", flat=True)]):
            entries.filter(object_id__in=ids).update(object_repr="(erased)")
