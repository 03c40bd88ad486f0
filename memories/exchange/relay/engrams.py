"""NIP-AE's events: sealing one, opening one, and telling which is current. No network here."""

import hmac
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cryptography.hazmat.primitives.asymmetric import ec
from nostr_sdk import Event, EventBuilder, Keys, Kind, NostrSdkError, PublicKey, Tag, Timestamp

from memories.errors import Invalid, TooLarge
from memories.exchange.formats.buzz_snapshot import is_slug

KIND = 30174
CORE = "core"
LONGEST_BODY = 65_408  # NIP-44 allows 65,535 bytes, and nostr-sdk a little less.


class Engram(NamedTuple):
    slug: str
    value: str | None  # None says that it was deleted.
    created_at: int
    id: str


@dataclass(frozen=True, repr=False)
class Pair:
    """An agent and its owner, with the secret key of either."""

    keys: Keys
    agent: PublicKey
    owner: PublicKey

    @property
    def can_write(self) -> bool:
        return self.keys.public_key() == self.agent

    @property
    def other(self) -> PublicKey:
        return self.owner if self.can_write else self.agent

    @cached_property
    def conversation_key(self) -> bytes:
        """NIP-44's, which nostr-sdk keeps to itself."""
        curve = ec.SECP256K1()
        secret = ec.derive_private_key(int(self.keys.secret_key().to_hex(), 16), curve)
        try:
            point = bytes.fromhex(f"02{self.other.to_hex()}")
            public = ec.EllipticCurvePublicKey.from_encoded_point(curve, point)
        except ValueError:
            raise Invalid("The public key in the URL is not a real one. Copy it again.") from None
        return hmac.digest(b"nip44-v2", secret.exchange(ec.ECDH(), public), "sha256")

    def address(self, slug: str) -> str:
        message = b"agent-memory/v1/d-tag\0" + slug.encode()
        return hmac.digest(self.conversation_key, message, "sha256").hex()

    def seal(self, slug: str, value: str | None, created_at: int) -> Event:
        tags = [Tag.identifier(self.address(slug)), Tag.public_key(self.owner)]
        content = self.keys.nip44_encrypt(self.owner, body_of(slug, value))
        builder = EventBuilder(Kind(KIND), content).tags(tags)
        return builder.custom_created_at(Timestamp.from_secs(created_at)).finalize(self.keys)

    def open(self, event: Event) -> Engram | None:
        """None for an event that is not valid. The signature is checked before decrypting."""
        tags = [tag.to_vec() for tag in event.tags()]
        addresses, owners = ([tag[1:2] for tag in tags if tag[0] == name] for name in "dp")
        is_ours = event.kind().as_u16() == KIND and event.author() == self.agent
        if not (is_ours and owners == [[self.owner.to_hex()]] and event.verify()):
            return None
        try:
            text = self.keys.nip44_decrypt(self.other, event.content())
            body = json.loads(text, object_pairs_hook=_without_repeats)
        except (NostrSdkError, ValueError, RecursionError):
            return None
        match body:
            case {"slug": "core" as slug, "profile": str(value)}:
                pass
            case {"slug": str(slug), "value": str() | None as value} if is_slug(slug):
                pass
            case _:
                return None
        if addresses != [[self.address(slug)]]:
            return None
        return Engram(slug, value, event.created_at().as_secs(), event.id().to_hex())


def body_of(slug: str, value: str | None) -> str:
    fields = {"slug": slug, "profile" if slug == CORE else "value": value}
    body = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    if len(body.encode()) > LONGEST_BODY:
        raise TooLarge(f"{slug} is longer than the {LONGEST_BODY:,} bytes that a relay can hold.")
    return body


def current(engrams: Iterable[Engram | None]) -> dict[str, Engram]:
    """By slug, the latest, and of those the one with the lowest id."""
    heads: dict[str, Engram] = {}
    for engram in sorted(filter(None, engrams), key=lambda each: (-each.created_at, each.id)):
        heads.setdefault(engram.slug, engram)
    return heads


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError
    return members
