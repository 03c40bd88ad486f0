"""A real PgBouncer in transaction mode, with fewer connections to PostgreSQL than clients."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from tests.support.server import Server
from tests.support.services import PgBouncer, Postgres

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (Postgres.program and PgBouncer.program), reason="needs PgBouncer"),
]

CLIENTS = 6


@pytest.fixture(scope="module")
def bouncer():
    with Postgres() as postgres, PgBouncer(postgres, pool_size=2) as bouncer:
        yield bouncer


@pytest.fixture(scope="module")
def web(bouncer, tmp_path_factory):
    """Two hosts start at once on the empty database. One that waits must leave room to migrate."""
    env = {
        "BUZZSITE_DATABASE_URL": bouncer.url,
        "BUZZSITE_MASTER_KEY": "the key that every host shares",
        "BUZZSITE_EMBEDDING_MODEL": "none",
    }
    hosts = [Server(tmp_path_factory.mktemp("host"), env, only=only) for only in (None, "beat")]
    with ExitStack() as stack:
        with ThreadPoolExecutor() as pool:
            list(pool.map(stack.enter_context, hosts))
        yield hosts[0]


@pytest.fixture(scope="module")
def token(web):
    return web.token("owner", "assistant")


def test_six_clients_save_and_search_with_no_error(web, token):
    def work(client):
        api = web.client(token)
        api.params = {"user_id": f"customer-{client}"}

        def post(path, **body):
            return api.post(path, json=body).raise_for_status().json()

        session = post("sessions/", channel=post("channels/", name="help")["id"])["id"]
        for turn in range(10):
            order = f"ORD-{client}{turn}77"
            post("memories/", text=f"Order {order} goes to the depot.")
            post(f"sessions/{session}/messages/", messages=[{"role": "user", "content": order}])
            assert order in post("memories/search/", query=order)["results"][0]["text"]
            assert order in post("messages/search/", query=order)["results"][0]["content"]
        assert order in post(f"sessions/{session}/context/")["system"]

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(work, range(CLIENTS)))
    web.settle()

    assert "ERROR" not in web.log


def test_commands_work_and_leave_no_lock_behind(web, token, bouncer, tmp_path):
    web.client(token).post("memories/", json={"text": "The depot is in Ghent."}).raise_for_status()

    assert "Ghent" in web.run("export", "--owner=owner", "--agent=assistant").stdout
    web.run("backup", tmp_path / "backup")

    with psycopg.connect(bouncer.url) as database:
        assert not database.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'").fetchall()
