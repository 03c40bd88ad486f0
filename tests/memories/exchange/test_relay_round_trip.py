"""The commands against rust-nostr's relay, on loopback."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import nostr_sdk as nostr
import pytest
from django.core.management import CommandError

from memories.errors import Invalid
from memories.exchange.importers import read_location
from memories.exchange.relay import connection
from memories.exchange.relay.engrams import Pair
from tests.memories.exchange.moving import bring, command, held
from tests.memories.exchange.reading import texts

pytestmark = pytest.mark.slow

AGENT, OWNER = nostr.Keys.generate(), nostr.Keys.generate()
PAIR = Pair(AGENT, AGENT.public_key(), OWNER.public_key())
OF_AGENT = f"?agent={AGENT.public_key().to_bech32()}"
FOR_OWNER = f"?owner={OWNER.public_key().to_hex()}"


@pytest.fixture
def start_relay():
    """It asks who is there, as Buzz's does, and cuts every result short at 25 events."""
    relays = []

    async def start():
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        builder = nostr.LocalRelayBuilder().addr("127.0.0.1").port(port).max_filter_limit(25)
        builder = builder.nip42(
            nostr.LocalRelayBuilderNip42(mode=nostr.LocalRelayBuilderNip42Mode.BOTH)
        )
        relays.append(
            builder.rate_limit(nostr.RateLimit(max_reqs=99, notes_per_minute=9999)).build()
        )
        await relays[-1].run()
        return f"ws://127.0.0.1:{port}"

    yield lambda: asyncio.run(start())
    for relay in relays:
        relay.shutdown()


@pytest.fixture
def url(start_relay):
    return start_relay()


@pytest.fixture
def use_key(monkeypatch, tmp_path):
    monkeypatch.delenv("BUZZSITE_RELAY_KEY", raising=False)
    monkeypatch.setenv("BUZZSITE_RELAY_KEY_FILE", str(tmp_path / "key"))
    return lambda keys: (tmp_path / "key").write_text(f"{keys.secret_key().to_bech32()}\n")


def publish(url, *engrams):
    async def run():
        async with connection.connected((nostr.RelayUrl.parse(url),), AGENT) as [relay]:
            for engram in engrams:
                await connection.send(relay, PAIR.seal(*engram))

    asyncio.run(run())


def on_relay(url, use_key):
    use_key(OWNER)
    bundle = read_location(url + OF_AGENT)
    return dict(
        [(e.key, e.text) for e in bundle.entries] + [("core", c.text) for c in bundle.cores]
    )


def test_the_owner_imports_and_the_agent_writes_back(agent, url, use_key, capsys):
    publish(url, ("core", "Be brief.", 1), ("mem/tea", "Likes tea", 1700000000), ("mem/x", None, 2))
    use_key(OWNER)
    command("import", agent, url + OF_AGENT)
    assert "1 added, 0 already known, 1 skipped" in capsys.readouterr().out
    bring(agent, f"text,key\nLikes café,mem/tea\n{'long ' * 8_000}.,notes\n")
    with pytest.raises(CommandError, match="Only the agent's secret key"):
        command("export", agent, "--to", url + OF_AGENT)

    use_key(AGENT)
    for _ in range(2):
        command("export", agent, "--to", url + FOR_OWNER)
    printed = capsys.readouterr().err
    assert "Written: 2. Already there: 1." in printed and "Written: 0." in printed
    assert "plaintext" not in printed
    assert on_relay(url, use_key) == {
        "core": "Be brief.",
        "mem/tea": "Likes café",
        "mem/notes": "long " * 8_000 + ".",
    }


def test_a_notebook_comes_back_from_the_relay_as_it_went(agent, url, use_key, capsys):
    publish(
        url, ("core", " Be brief.\r\n", 1), ("mem/tea", "  - Likes tea\r\n- Rows\n", 1700000000)
    )
    bring(agent, "\n".join(f"Fact {number}" for number in range(30)))
    use_key(AGENT)
    command("import", agent, url + FOR_OWNER)
    before = held(agent)
    for name, *arguments in [("export", "--to"), ("import",), ("export", "--to")]:
        command(name, agent, *arguments, url + FOR_OWNER)
    printed = capsys.readouterr()
    assert "Written: 30. Already there: 2." in printed.err and "Written: 0." in printed.err
    assert "0 added" in printed.out and held(agent) == before
    assert AGENT.secret_key().to_bech32() not in printed.out + printed.err


def test_a_listing_pages_past_the_relays_limit_or_says_that_it_cannot(url, use_key):
    publish(url, *((f"mem/{n}", f"Fact {n}", 1700000000 + n // 7) for n in range(60)))
    use_key(OWNER)
    bundle = read_location(url + OF_AGENT)
    assert (len(bundle.entries), bundle.notes) == (60, [f"Events on {url}: 60. Not valid: 0."])
    publish(url, *((f"mem/late{n}", "Late", 1700000100) for n in range(30)))
    assert "may hold more" in read_location(url + OF_AGENT).notes[1]


def test_the_latest_version_on_any_relay_is_current(url, start_relay, use_key):
    other = start_relay()
    publish(url, ("mem/a", "Old", 1700000000), ("mem/b", "Gone", 1700000000))
    publish(other, ("mem/a", "New", 1700000001), ("mem/b", None, 1700000001))
    use_key(OWNER)
    assert texts(read_location(f"{url}{OF_AGENT}&relay={other}")) == ["New"]


@pytest.mark.parametrize(
    ("value", "ahead", "cause"),
    [("Likes mate", 5, "has changed there"), (None, 5, "was deleted"), ("Hm", 9999, "far ahead")],
)
def test_what_the_agent_did_meanwhile_is_not_overwritten(agent, url, use_key, value, ahead, cause):
    bring(agent, "text,key\nRows,mem/a\nLikes tea,mem/tea\n")
    publish(url, ("core", "Hi", 1), ("mem/tea", value, int(time.time()) + ahead))
    use_key(AGENT)
    with pytest.raises(CommandError, match=f"Nothing was written: mem/tea .*{cause}"):
        command("export", agent, "--to", url + FOR_OWNER)
    assert "mem/a" not in on_relay(url, use_key)


def test_only_pruning_deletes_from_the_relay(agent, url, use_key):
    bring(agent, "text,key\nRows,mem/a\n")
    publish(url, ("mem/old", "Smokes", 1700000000))
    for option, left in (("", {"mem/a", "mem/old"}), ("&prune=true", {"mem/a"})):
        use_key(AGENT)
        command("export", agent, "--to", url + FOR_OWNER + option)
        assert on_relay(url, use_key).keys() == left


def test_with_no_agent_named_the_owners_agents_are_listed(url, use_key):
    publish(url, ("core", "Hi", 1))
    use_key(OWNER)
    with pytest.raises(Invalid, match=AGENT.public_key().to_bech32()):
        read_location(url)


@pytest.mark.parametrize("hangs_up", [True, False], ids=["hangs up", "never answers"])
def test_a_relay_that_fails_is_not_taken_as_empty(url, use_key, monkeypatch, hangs_up):
    from websockets.sync.server import serve

    def handle(client):
        for _ in client:
            if hangs_up:
                return

    monkeypatch.setattr(connection, "PATIENCE", timedelta(seconds=1))
    publish(url, ("mem/a", "Rows", 1700000000))
    use_key(OWNER)
    with ThreadPoolExecutor() as pool, serve(handle, "127.0.0.1", 0) as server:
        pool.submit(server.serve_forever)
        broken = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        with pytest.raises(Invalid, match=f"{broken} failed"):
            read_location(f"{url}{OF_AGENT}&relay={broken}")
