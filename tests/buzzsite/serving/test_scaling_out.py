from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from tests.support.server import Server, wait_until
from tests.support.services import Postgres, Redis

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (Postgres.program and Redis.program), reason="needs both servers"),
]


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture(scope="module")
def redis():
    with Redis() as redis:
        yield redis


@pytest.fixture(scope="module")
def web(postgres, redis, tmp_path_factory):
    """Three hosts, each with its own data folder, that start at once on an empty database."""
    env = {
        "BUZZSITE_DATABASE_URL": postgres.url,
        "BUZZSITE_BROKER_URL": redis.url,
        "BUZZSITE_MASTER_KEY": "the key that every host shares",
        "BUZZSITE_EMBEDDING_MODEL": "none",
    }
    parts = ("web", "worker", "beat")
    hosts = [Server(tmp_path_factory.mktemp(part), env, only=part) for part in parts]
    with ExitStack() as stack:
        with ThreadPoolExecutor() as pool:
            list(pool.map(stack.enter_context, hosts))
        wait_until(lambda: hosts[0].health()["worker"], "the worker")
        yield hosts[0]
        assert not [host.log for host in hosts if "Restarting" in host.log]


def say(api, text):
    channel = api.post("channels/", json={"name": "general", "kind": "channel"}).json()
    session = api.post("sessions/", json={"channel": channel["id"]}).json()
    said = {"messages": [{"role": "user", "content": text}]}
    api.post(f"sessions/{session['id']}/messages/", json=said).raise_for_status()


def test_parts_on_separate_hosts_learn_together(web):
    api = web.client(web.token("owner", "assistant"))

    say(api, "I live in Lisbon.")
    web.settle()

    assert "Lisbon" in api.get("memories/").text


def test_saving_goes_on_without_the_broker_and_learning_catches_up(web, redis):
    api = web.client(web.token("teammate", "assistant"))
    redis.kill()

    assert api.post("memories/", json={"text": "Standup is at 09:15."}).status_code == 201
    assert "09:15" in api.post("memories/search/", json={"query": "standup"}).text
    say(api, "I live in Ghent.")
    wait_until(lambda: not web.health()["worker"], "the worker to be missed")
    assert web.health()["backlog"] > 0

    redis.start()
    web.settle()
    assert "Ghent" in api.get("memories/").text
    assert web.health()["worker"]


def test_the_health_check_fails_while_the_database_is_away(web, postgres):
    def status():
        return httpx.get(f"{web.url}/healthz", timeout=60, trust_env=False).status_code

    postgres.kill()
    assert status() == 503

    postgres.start()
    wait_until(lambda: status() == 200, "the web process to reconnect")
