"""Seals records with a notebook's or a channel's data key.

Stored data depends on every byte of this format, which is: a version (1 byte), a random nonce
(12 bytes), then AES-256-GCM's ciphertext and tag. The version and the record's place (table, row
and field) are authenticated too, so a ciphertext that is moved elsewhere does not open.
"""

import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from memories.errors import Unreadable

VERSION = b"\x01"
NONCE_BYTES = 12
OVERHEAD = len(VERSION) + NONCE_BYTES + 16  # The last is the tag.
SECRET_BYTES = 64  # Half encrypts, and half makes digests.


class DataKey:
    def __init__(self, secret: bytes) -> None:
        self._cipher = AESGCM(secret[:32])
        self._digest_key = secret[32:]

    def seal(self, plain: bytes, *, place: str) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return VERSION + nonce + self._cipher.encrypt(nonce, plain, VERSION + place.encode())

    def open(self, sealed: bytes | memoryview, *, place: str) -> bytes:
        version, nonce, body = sealed[:1], sealed[1 : 1 + NONCE_BYTES], sealed[1 + NONCE_BYTES :]
        if version != VERSION:
            raise Unreadable(f"The record {place} is damaged, or from a later release.")
        try:
            return self._cipher.decrypt(nonce, body, VERSION + place.encode())
        except (InvalidTag, ValueError):
            raise Unreadable(f"The record {place} is damaged, or has been moved.") from None

    def digest(self, text: str, *, purpose: str) -> str:
        """Let the database find equal values without learning them."""
        return hmac.digest(self._digest_key, f"{purpose}:{text}".encode(), "sha256")[:16].hex()
