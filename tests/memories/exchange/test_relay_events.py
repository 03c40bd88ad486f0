import json
from pathlib import Path

import nostr_sdk as nostr
import pytest

from memories.errors import Invalid, TooLarge
from memories.exchange.importers import read_location
from memories.exchange.relay.engrams import KIND, LONGEST_BODY, Engram, Pair, current

VECTORS = json.loads(Path(__file__).with_name("nip_ae_vectors.json").read_text())
AGENT, OWNER, STRANGER = (nostr.Keys.parse(f"{number:064x}") for number in (1, 2, 3))
AS_AGENT, AS_OWNER = (Pair(keys, AGENT.public_key(), OWNER.public_key()) for keys in (AGENT, OWNER))
TAGS = [["d", VECTORS["addresses"]["mem/example"]], ["p", OWNER.public_key().to_hex()]]
BODY = '{"slug":"mem/example","value":"a"}'


def published(vector, **changes):
    tags = [["d", VECTORS["addresses"][vector["slug"]]], TAGS[1]]
    fields = {name: vector[name] for name in ("id", "sig", "content", "created_at")}
    fields |= {"kind": KIND, "pubkey": AGENT.public_key().to_hex(), "tags": tags}
    return nostr.Event.from_json(json.dumps(fields | changes))


def signed(body=BODY, tags=TAGS, by=AGENT, kind=KIND):
    builder = nostr.EventBuilder(nostr.Kind(kind), AGENT.nip44_encrypt(OWNER.public_key(), body))
    return builder.tags([nostr.Tag.parse(tag) for tag in tags]).finalize(by)


@pytest.mark.parametrize("pair", [AS_AGENT, AS_OWNER], ids=["agent", "owner"])
def test_the_published_vectors_pass_with_either_key(pair):
    assert pair.conversation_key.hex() == VECTORS["conversation_key"]
    assert {slug: pair.address(slug) for slug in VECTORS["addresses"]} == VECTORS["addresses"]
    opened = [pair.open(published(vector)) for vector in VECTORS["events"]]
    assert opened == [Engram(*map(vector.get, Engram._fields)) for vector in VECTORS["events"]]
    assert current(opened)["mem/example"].value is None


def test_other_members_and_tags_are_ignored():
    event = signed('{"slug":"mem/example","value":"a","trust":1}', [*TAGS, ["alt", "memory"]])
    assert AS_OWNER.open(event).value == "a"


@pytest.mark.parametrize(
    "event",
    [
        pytest.param(published(VECTORS["events"][0], created_at=1), id="altered"),
        pytest.param(published(VECTORS["events"][0], sig=VECTORS["events"][1]["sig"]), id="forged"),
        pytest.param(signed(by=STRANGER), id="another author"),
        pytest.param(signed(kind=30078), id="another kind"),
        pytest.param(signed(tags=[*TAGS, ["d", "0"]]), id="two addresses"),
        pytest.param(signed(tags=[*TAGS, ["p", STRANGER.public_key().to_hex()]]), id="two owners"),
        pytest.param(signed('{"slug":"mem/other","value":"a"}'), id="another slug"),
        pytest.param(
            signed('{"slug":"mem/example","value":"a","value":"b"}'), id="repeated member"
        ),
        pytest.param(signed('{"slug":"mem/example","profile":"a"}'), id="core's shape"),
        pytest.param(signed('{"slug":"mem/example","value":1}'), id="not text"),
        pytest.param(signed("["), id="not JSON"),
    ],
)
def test_an_event_that_is_not_valid_is_discarded(event):
    assert AS_OWNER.open(event) is None


def test_of_two_in_one_second_the_lower_id_is_current():
    rivals = [
        Engram("core", "b", 5, "bb"),
        Engram("core", "a", 5, "aa"),
        Engram("core", "", 4, "0"),
    ]
    assert current(rivals)["core"].value == "a"


def test_the_longest_body_is_sealed_and_a_longer_one_refused():
    value = "a" * (LONGEST_BODY - len('{"slug":"mem/a","value":""}'))
    assert AS_OWNER.open(AS_AGENT.seal("mem/a", value, 1)).value == value
    with pytest.raises(TooLarge, match="mem/a is longer"):
        AS_AGENT.seal("mem/a", f"{value}a", 1)


SECRET = OWNER.secret_key().to_bech32()


@pytest.mark.parametrize(
    ("query", "environment", "cause"),
    [
        ("", {}, "Set one of"),
        ("", {"BUZZSITE_RELAY_KEY": SECRET[:-1]}, "neither nsec1"),
        ("", {"BUZZSITE_RELAY_KEY_FILE": SECRET}, "Cannot read the file"),
        (f"?agent={SECRET}", {}, "holds a secret key"),
        ("?agent=scribe", {}, "must be a public key"),
    ],
)
def test_a_misplaced_key_is_refused_and_not_repeated(query, environment, cause, monkeypatch):
    for name in ("BUZZSITE_RELAY_KEY", "BUZZSITE_RELAY_KEY_FILE"):
        monkeypatch.setenv(name, environment.get(name, ""))
    with pytest.raises(Invalid, match=cause) as refusal:
        read_location(f"ws://127.0.0.1:1{query}")
    assert SECRET[5:30] not in refusal.value.message
