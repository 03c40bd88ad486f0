"""Makes owners, the first of them through a one-time link, and changes their settings."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from memories.access import Actor, check_owner
from memories.actions.activity import log
from memories.errors import Invalid, NotFound
from memories.models import Owner, Verb


def create_owner(*, username: str) -> Owner:
    """They cannot sign in until they are given a password."""
    owner = Owner(username=username)
    owner.set_unusable_password()
    try:
        owner.full_clean()
    except ValidationError as error:
        raise Invalid(error.messages[0], field="owner") from None
    owner.save()
    return owner


def setup_code() -> str | None:
    """The secret part of the first-start link, or None while anybody has a password."""
    if Owner.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return None
    # A link that was used stays in logs, and must not work again if passwords are taken away.
    signed_in = Owner.objects.aggregate(last=Max("last_login"))["last"]
    subject = f"after {signed_in.isoformat()}" if signed_in else "first owner"
    return salted_hmac("buzzsite.setup", subject, algorithm="sha256").hexdigest()[:32]


def check_setup_code(code: str) -> None:
    expected = setup_code()
    if expected is None or not constant_time_compare(code, expected):
        raise NotFound("link")


@transaction.atomic
def set_up_first_owner(*, code: str, username: str, password: str) -> Owner:
    """Make the first owner, a superuser. It may be one whom `token --create` made earlier."""
    check_setup_code(code)
    owner = Owner.objects.filter(username=username).first() or create_owner(username=username)
    owner.set_password(password)
    owner.is_staff = owner.is_superuser = True
    owner.save()
    return owner


@transaction.atomic
def set_archiving(*, actor: Actor, owner: Owner, archive_stale: bool) -> None:
    check_owner(actor, owner.pk, what="owner")
    owner.archive_stale = archive_stale
    owner.save(update_fields=["archive_stale"])
    log(actor, Verb.CONFIGURED_OWNER, owner_id=owner.pk)


def mark_archive_seen(*, actor: Actor, owner: Owner) -> None:
    check_owner(actor, owner.pk, what="owner")
    owner.archive_seen_at = timezone.now()
    owner.save(update_fields=["archive_seen_at"])
