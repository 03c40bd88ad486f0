"""Hosts that share nothing but PostgreSQL and Redis start from the same snapshot."""

from contextlib import ExitStack

import psycopg
import pytest

from sessions_app.recall.snapshots import FEWEST_MESSAGES
from tests.support.server import Server, wait_until
from tests.support.services import Postgres, Redis

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (Postgres.program and Redis.program), reason="needs both servers"),
]

SECRET = "The Wexford merger closes in October."
SAVED = "SELECT count(*) FROM sessions_app_snapshot WHERE length(sealed_key) > 0 AND size = %s"
SECOND = "FROM sessions_app_message WHERE position = 2"
REPLACE_SECOND = "UPDATE sessions_app_message SET sealed_content = %s WHERE position = 2"


def post(client, path, **body):
    return client.post(path, json=body).raise_for_status().json()


def found(server, token):
    """By several connections, so that either web process may answer."""
    return {
        message["content"]
        for _ in range(6)
        for message in post(server.client(token), "messages/search/", query="merger")["results"]
    }


def test_a_new_host_loads_what_another_saved_and_no_host_serves_what_is_forgotten(tmp_path):
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        database = stack.enter_context(psycopg.connect(postgres.url, autocommit=True))
        env = {
            "BUZZSITE_DATABASE_URL": postgres.url,
            "BUZZSITE_BROKER_URL": redis.url,
            "BUZZSITE_MASTER_KEY": "the master key that both of these hosts have",
            "BUZZSITE_EMBEDDING_MODEL": "none",
        }

        def saved(size):
            return database.execute(SAVED, [size]).fetchone()[0]

        first = stack.enter_context(Server(tmp_path / "first", env))
        api = first.client(token := first.token("owner", "scout"))
        session = post(api, "sessions/", channel=post(api, "channels/", name="deals")["id"])
        texts = [SECRET, *(f"Pallet {number} is here." for number in range(FEWEST_MESSAGES))]
        said = [{"role": "user", "content": text} for text in texts]
        post(api, f"sessions/{session['id']}/messages/", messages=said, history=True)
        wait_until(lambda: saved(len(texts)) == 2, "the channel's and the notebook's snapshots")

        # An index that was built from the rows would fail on this one.
        [sealed] = database.execute(f"SELECT sealed_content {SECOND}").fetchone()
        database.execute(REPLACE_SECOND, [b"damaged"])
        second = stack.enter_context(Server(tmp_path / "second", env, workers=2, only="web"))
        assert found(second, token) == found(first, token) == {SECRET}
        database.execute(REPLACE_SECOND, [sealed])

        memory = post(api, "memories/", text=SECRET)["id"]
        second.client(token).delete(f"memories/{memory}/").raise_for_status()
        assert not found(first, token) | found(second, token)
        assert not saved(len(texts))
        wait_until(lambda: saved(len(texts) - 1) == 2, "new snapshots")
        assert not found(second.restart(), token)
