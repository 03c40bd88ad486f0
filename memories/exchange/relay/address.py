"""A relay's URL, and the secret key that goes with it.

The key comes from the environment or a file, never from an argument, which other users of the
machine can see. No message here repeats what it was given, since that may be a misplaced key.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from nostr_sdk import Keys, NostrSdkError, PublicKey, RelayUrl

from memories.errors import Invalid

KEY, KEY_FILE = "BUZZSITE_RELAY_KEY", "BUZZSITE_RELAY_KEY_FILE"
OUR_PARAMETERS = ("agent", "owner", "relay", "prune")


@dataclass(frozen=True)
class Address:
    relays: tuple[RelayUrl, ...]
    agent: PublicKey | None
    owner: PublicKey | None
    prune: bool

    @classmethod
    def parse(cls, url: str) -> "Address":
        if "nsec1" in url.lower():
            raise Invalid(f"The URL holds a secret key. Put that in {KEY} or {KEY_FILE}.")
        try:
            parts = urlsplit(url)
            query = parse_qsl(parts.query)
            theirs = urlencode([pair for pair in query if pair[0] not in OUR_PARAMETERS])
            urls = [parts._replace(query=theirs).geturl()]
            urls += [value for name, value in query if name == "relay"]
            relays = tuple(dict.fromkeys(map(RelayUrl.parse, urls)))
        except (ValueError, NostrSdkError):
            raise Invalid("A relay's URL is malformed. It looks like wss://relay.example") from None
        given = dict(query)
        agent, owner = _public_key(given, "agent"), _public_key(given, "owner")
        return cls(relays, agent, owner, prune=given.get("prune") == "true")


def secret_keys() -> Keys:
    key, path = os.environ.get(KEY), os.environ.get(KEY_FILE)
    if bool(key) == bool(path):
        raise Invalid(f"Set one of {KEY} and {KEY_FILE} to the owner's or the agent's secret key.")
    try:
        return Keys.parse((key or Path(path or "").expanduser().read_text("utf-8-sig")).strip())
    except OSError as error:
        raise Invalid(f"Cannot read the file that {KEY_FILE} names: {error.strerror}.") from None
    except (NostrSdkError, UnicodeError):
        raise Invalid("The secret key is neither nsec1… nor 64 hexadecimal digits.") from None


def _public_key(given: dict[str, str], name: str) -> PublicKey | None:
    try:
        return PublicKey.parse(given[name]) if name in given else None
    except NostrSdkError:
        raise Invalid(f"?{name}= must be a public key: npub1… or 64 hexadecimal digits.") from None
