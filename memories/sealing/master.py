"""Wraps data keys with the master key, which lives outside the database.

Losing the master key loses everything, so a missing one is never replaced while anything is
sealed. The setting or file may list several keys: the first wraps, and the rest only unwrap,
which is what lets a rotation run while serving.

django-cryptography's stock field pickles its value and signs with SECRET_KEY, so this uses the
library's Fernet directly, with keys of its own.
"""

import os
from functools import lru_cache

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.signing import BadSignature
from django.db import connection
from django_cryptography.core.signing import FernetSigner
from django_cryptography.utils.crypto import FernetBytes, InvalidToken

from memories.errors import Unreadable
from memories.sealing.cipher import SECRET_BYTES
from memories.sealing.keyfile import read_or_create_secret

VERSION = b"\x01"
SHORTEST_KEY = 16


class MasterKeyError(ImproperlyConfigured):
    pass


class MasterKey:
    def __init__(self, text: str) -> None:
        keys = HKDF(SHA256(), 72, salt=None, info=b"buzzsite master key 1").derive(text.encode())
        self.id = keys[64:].hex()
        self._fernet = FernetBytes(keys[:32], FernetSigner(keys[32:64]))
        # Every request unwraps. A hit needs the wrapped key from its row, so erasure still holds.
        self._decrypt = lru_cache(maxsize=1024)(self._fernet.decrypt)

    def wrap(self, secret: bytes, *, holder: str) -> bytes:
        return VERSION + self._fernet.encrypt(secret + holder.encode())

    def unwrap(self, wrapped: bytes, *, holder: str) -> bytes:
        try:
            plain = self._decrypt(wrapped[1:])
        except (BadSignature, InvalidToken):
            raise Unreadable(f"The key of {holder} is damaged.") from None
        if wrapped[:1] != VERSION or plain[SECRET_BYTES:] != holder.encode():
            raise Unreadable(f"The key of {holder} is not its own.")
        return plain[:SECRET_BYTES]


def keyring() -> tuple[MasterKey, ...]:
    """The master keys, current one first. The file is read each time, to follow a rotation."""
    if settings.MASTER_KEY:
        return _parse(settings.MASTER_KEY)
    try:
        return _parse(settings.MASTER_KEY_FILE.read_bytes().decode(errors="replace"))
    except OSError as error:
        raise MasterKeyError(
            f"The master key file {settings.MASTER_KEY_FILE} cannot be read ({error.strerror}). "
            "Put it back, or set BUZZSITE_MASTER_KEY or BUZZSITE_MASTER_KEY_FILE."
        ) from None


def master_key(key_id: str) -> MasterKey:
    for key in keyring():
        if key.id == key_id:
            return key
    raise Unreadable(f"This record needs the master key {key_id}, which is not here.")


def ensure_master_key() -> None:
    """Make a key for a new installation, or prove that the one given opens this one."""
    needed = master_ids_in_use()
    if not needed and not settings.MASTER_KEY and not os.path.lexists(settings.MASTER_KEY_FILE):
        try:
            read_or_create_secret(settings.MASTER_KEY_FILE)
        except OSError as error:
            raise MasterKeyError(
                f"The master key file {settings.MASTER_KEY_FILE} cannot be made "
                f"({error.strerror}). Set BUZZSITE_MASTER_KEY_FILE to a lasting, writable place."
            ) from None
    if needed - {key.id for key in keyring()}:
        source = "BUZZSITE_MASTER_KEY" if settings.MASTER_KEY else settings.MASTER_KEY_FILE
        raise MasterKeyError(
            f"Wrong master key: the one in {source} is not the one that sealed this database. "
            "Nothing was changed. Start again with the original key."
        )


def master_ids_in_use() -> set[str]:
    holders = (apps.get_model("memories", name) for name in ("Notebook", "Channel", "Agent"))
    return {
        key_id
        for model in holders
        if _has_keys(model._meta.db_table)
        for key_id in model._base_manager.exclude(master_id="")  # Such a row has no key.
        .order_by()
        .values_list("master_id", flat=True)
        .distinct()
    }


def _has_keys(table: str) -> bool:
    """This is asked before migrations, so the table or its column may be missing."""
    if table not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, table)
    return any(column.name == "master_id" for column in columns)


@lru_cache(maxsize=4)
def _parse(listing: str) -> tuple[MasterKey, ...]:
    texts = [line.strip() for line in listing.splitlines() if line.strip()]
    if not texts or min(map(len, texts)) < SHORTEST_KEY:
        raise MasterKeyError(f"A master key must have at least {SHORTEST_KEY} characters.")
    return tuple(MasterKey(text) for text in texts)
