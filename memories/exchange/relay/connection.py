"""Asks relays for events and sends them events. A relay that fails is never taken as empty."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import timedelta
from typing import NamedTuple

import nostr_sdk as nostr

from memories.errors import Invalid
from memories.exchange.records import MOST_RECORDS, check_count
from memories.exchange.report import printable

PATIENCE = timedelta(seconds=20)
PAGE = 500
LARGEST_EVENT = 128 * 1024  # The client's own limit would drop a full memory unannounced.


class Listing(NamedTuple):
    events: list[nostr.Event]
    may_be_short: bool


@asynccontextmanager
async def connected(
    urls: tuple[nostr.RelayUrl, ...], keys: nostr.Keys
) -> AsyncIterator[list[nostr.Relay]]:
    """All of them or none, as the current version of a memory may be on any."""
    # The client calls back from threads of its own, which have no loop.
    nostr.uniffi_set_event_loop(asyncio.get_running_loop())
    client = (
        nostr.ClientBuilder()
        .authenticator(nostr.SignerAuthenticator(keys))  # Buzz's relays ask who is there.
        .relay_limits(nostr.RelayLimits().event_max_size(LARGEST_EVENT))
        .build()
    )
    try:
        relays = []
        for url in urls:
            with _failures_of(url):
                await client.add_relay(url)
                relays.append(relay := await client.relay(url))
                await relay.try_connect(PATIENCE)
        yield relays
    finally:
        await client.shutdown()
        nostr.uniffi_set_event_loop(None)


async def fetch(relay: nostr.Relay, wanted: nostr.Filter) -> list[nostr.Event]:
    with _failures_of(relay.url()):
        # At its own timeout, or when the line drops, the client returns what it has so far.
        async with asyncio.timeout(PATIENCE.total_seconds()):
            events: list[nostr.Event] = await relay.fetch_events(wanted, timeout=2 * PATIENCE)
        if relay.status() != nostr.RelayStatus.CONNECTED:
            raise ConnectionError("the connection was lost")
    return events


async def fetch_all(relay: nostr.Relay, wanted: nostr.Filter) -> Listing:
    """Relays cut a result short without saying so, so this pages back in time."""
    found: dict[str, nostr.Event] = {}
    page = await fetch(relay, wanted.limit(PAGE))
    first_page, fullest_second = len(page), 0
    until: int | None = None
    while page:
        known = len(found)
        found |= {event.id().to_hex(): event for event in page}
        check_count(len(found), MOST_RECORDS, "records")
        oldest = min(event.created_at().as_secs() for event in page)
        if until is not None and oldest > until:
            break  # It ignores `until`.
        if len(found) == known:
            fullest_second, oldest = max(fullest_second, len(page)), oldest - 1
        if (until := oldest) < 0:
            break
        page = await fetch(relay, wanted.limit(PAGE).until(nostr.Timestamp.from_secs(until)))
    # No query can page within one second. Relays' limits are round numbers.
    is_limited = len(found) > first_page or first_page % 50 == 0
    return Listing(list(found.values()), is_limited and fullest_second >= first_page > 0)


async def send(relay: nostr.Relay, event: nostr.Event) -> None:
    with _failures_of(relay.url()):
        await relay.send_event(event)


def name_of(url: nostr.RelayUrl) -> str:
    """Without its query, which may hold a token."""
    return str(url).partition("?")[0].removesuffix("/")


@contextmanager
def _failures_of(url: nostr.RelayUrl) -> Iterator[None]:
    try:
        yield
    except (nostr.NostrSdkError, OSError) as error:
        cause = printable(error)[:300] or "it did not answer in time"
        raise Invalid(f"The relay {name_of(url)} failed: {cause}") from None
