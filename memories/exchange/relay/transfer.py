"""Imports an agent's memory from its relays, and writes it back."""

import asyncio
import time
from datetime import UTC, datetime
from itertools import product
from typing import NamedTuple

from nostr_sdk import Filter, Keys, Kind, Relay, extract_relay_list

from memories.errors import Conflict, Invalid
from memories.exchange.fields.rows import Row, add_rows
from memories.exchange.formats.buzz_snapshot import slugged
from memories.exchange.records import NO_HINTS, Bundle, Core, Place, Version
from memories.exchange.relay.address import Address, secret_keys
from memories.exchange.relay.connection import connected, fetch, fetch_all, name_of, send
from memories.exchange.relay.engrams import CORE, KIND, Engram, Pair, body_of, current

RELAY_LIST = 10002
FAR_AHEAD = 600  # Seconds. Relays commonly refuse an event that is dated much further on.
PAUSE = 0.025  # Under 50 events a second, so that a reader can page through them.


class Ours(NamedTuple):
    """What we would write at a slug."""

    value: str | None
    earlier: frozenset[str] = frozenset()
    changed_at: float = 0


async def read(url: str) -> Bundle:
    address, keys, bundle = Address.parse(url), secret_keys(), Bundle("relay")
    async with connected(address.relays, keys) as relays:
        if not (address.agent or address.owner):
            raise Invalid(await _ask_for_agent(relays, keys))
        heads = await _listed(relays, pair := _pair(address, keys), bundle.notes)
        bundle.notes += await _other_relays(relays, pair)
    if not heads:
        raise Invalid(" ".join(["No memory of that agent and owner was found.", *bundle.notes]))
    rows = []
    for slug, head in sorted(heads.items()):
        place = Place(within=slug)
        if head.value is None:
            bundle.skip(place, "The agent has deleted it. An earlier import's copy stays here.")
        elif slug == CORE:
            bundle.cores.append(Core((Version(1, head.value),), place=place))
        else:
            written = datetime.fromtimestamp(min(head.created_at, time.time()), UTC)
            rows.append(Row(place, {"text": head.value, "key": slug, "updated_at": written}))
    add_rows(bundle, rows, NO_HINTS)
    return bundle


async def write(url: str, bundle: Bundle) -> list[str]:
    address, keys, notes = Address.parse(url), secret_keys(), list[str]()
    if not address.owner or not (pair := _pair(address, keys)).can_write:
        raise Invalid("Only the agent's secret key can write. Use it, and add ?owner=npub1….")
    ours = _ours(bundle)
    async with connected(address.relays, keys) as relays:
        listed = await _listed(relays, pair, notes)
        others = [s for s, head in listed.items() if s not in ours and head.value and s != CORE]
        if address.prune:
            ours |= {slug: Ours(None, frozenset({listed[slug].value or ""})) for slug in others}
        elif others:
            notes.append(f"Only on the relay: {len(others):,}. Add &prune=true to delete them.")
        heads = listed | await _heads(relays, pair, list(_differing(ours, listed)))
        changed = _differing(ours, heads)
        _check_replaceable(changed, heads)
        sent = {slug: await _send(relays, pair, slug, changed[slug], heads) for slug in changed}
        heads = await _heads(relays, pair, list(sent))
    if lost := [slug for slug in sent if slug not in heads or heads[slug].id != sent[slug]]:
        raise Conflict(f"Written, but another version is current for {_some(lost)}.")
    return [*notes, f"Written: {len(sent):,}. Already there: {len(ours) - len(sent):,}."]


def _pair(address: Address, keys: Keys) -> Pair:
    mine = keys.public_key()
    pair = Pair(keys, address.agent or mine, address.owner or mine)
    if keys.secret_key().to_hex() in (pair.agent.to_hex(), pair.owner.to_hex()):
        raise Invalid("The URL holds the secret key where a public key belongs.")
    if mine not in (pair.agent, pair.owner):
        raise Invalid("The secret key is neither that agent's nor that owner's.")
    if pair.agent == pair.owner:
        raise Invalid(
            "Name the other party: ?agent= with the owner's key, ?owner= with the agent's."
        )
    return pair


def _ours(bundle: Bundle) -> dict[str, Ours]:
    ours = {}
    for core in bundle.cores:
        if core.text:
            ours[CORE] = Ours(core.text, frozenset(version.text for version in core.versions))
    for slug, entry in slugged(bundle.entries):
        earlier = frozenset(revision.text for revision in entry.revisions)
        ours[slug] = Ours(
            entry.text, earlier, entry.updated_at.timestamp() if entry.updated_at else 0
        )
    for slug, mine in ours.items():
        body_of(slug, mine.value)  # One that is too long stops the write before it starts.
    return ours


def _differing(ours: dict[str, Ours], heads: dict[str, Engram]) -> dict[str, Ours]:
    return {s: mine for s, mine in ours.items() if s not in heads or heads[s].value != mine.value}


def _check_replaceable(changed: dict[str, Ours], heads: dict[str, Engram]) -> None:
    """A relay keeps no history, so only what we have seen may be replaced."""
    held = [(heads[slug], ours) for slug, ours in changed.items() if slug in heads]
    if ahead := [head.slug for head, _ in held if head.created_at > time.time() + FAR_AHEAD]:
        raise Conflict(f"Nothing was written: {_some(ahead)} is dated far ahead on the relay.")
    if unseen := [
        h.slug for h, ours in held if h.value is not None and h.value not in ours.earlier
    ]:
        raise Conflict(f"Nothing was written: {_some(unseen)} has changed there. Import it first.")
    if gone := [h.slug for h, ours in held if h.value is None and h.created_at > ours.changed_at]:
        raise Conflict(
            f"Nothing was written: {_some(gone)} was deleted there. Forget it here, or edit it."
        )


async def _send(
    relays: list[Relay], pair: Pair, slug: str, ours: Ours, heads: dict[str, Engram]
) -> str:
    after = heads[slug].created_at + 1 if slug in heads else 0
    event = pair.seal(slug, ours.value, max(int(time.time()), after))
    try:
        await asyncio.gather(asyncio.sleep(PAUSE), *(send(relay, event) for relay in relays))
    except Invalid as error:
        raise Invalid(f"{error.message}. It stopped at {slug}; run it again to go on.") from None
    return str(event.id().to_hex())


def _of(pair: Pair) -> Filter:
    return Filter().kind(Kind(KIND)).author(pair.agent).pubkey(pair.owner)


async def _listed(relays: list[Relay], pair: Pair, notes: list[str]) -> dict[str, Engram]:
    engrams: list[Engram | None] = []
    for relay in relays:
        events, may_be_short = await fetch_all(relay, _of(pair))
        opened = [pair.open(event) for event in events]
        name = name_of(relay.url())
        notes.append(f"Events on {name}: {len(events):,}. Not valid: {opened.count(None):,}.")
        if may_be_short:
            notes.append(f"{name} may hold more: one second's events fill its limit on a result.")
        engrams += opened
    return current(engrams)


async def _heads(relays: list[Relay], pair: Pair, slugs: list[str]) -> dict[str, Engram]:
    """By address, which no limit on a listing hides. Of several, some relays answer only one."""
    events = []
    for slug, relay in product(slugs, relays):
        events += await fetch(relay, _of(pair).identifier(pair.address(slug)))
    return current(map(pair.open, events))


async def _other_relays(relays: list[Relay], pair: Pair) -> list[str]:
    """Named, and not called: only the operator chooses an address."""
    lists = await fetch(relays[0], Filter().kind(Kind(RELAY_LIST)).author(pair.agent).limit(1))
    uses = {url: use for event in lists[:1] for url, use in extract_relay_list(event).items()}
    written_to = {name_of(url) for url, use in uses.items() if use is None or use.name == "WRITE"}
    others = sorted(written_to - {name_of(relay.url()) for relay in relays})
    return [f"The agent also writes to {_some(others)}. Add each as &relay=URL."] if others else []


async def _ask_for_agent(relays: list[Relay], keys: Keys) -> str:
    """Anybody can address an event to an owner, so none is taken for their agent unasked."""
    wanted = Filter().kind(Kind(KIND)).pubkey(keys.public_key())
    agents = sorted({e.author().to_bech32() for e in (await fetch_all(relays[0], wanted)).events})
    found = f" These keep memory for you there: {_some(agents)}." if agents else ""
    return f"Add ?agent=npub1… to the URL, or with the agent's key ?owner=npub1….{found}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
