import httpx
import pytest

from tests.support.database import migrated
from tests.support.server import Server

pytestmark = pytest.mark.slow

BEHIND_PROXY = {
    "BUZZSITE_BEHIND_TLS_PROXY": "true",
    "BUZZSITE_ALLOWED_HOSTS": "memory.example.com",
    "BUZZSITE_EMBEDDING_MODEL": "none",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(migrated(tmp_path_factory.mktemp("proxied")), BEHIND_PROXY, only="web") as server:
        yield server


def get(server, headers):
    headers = {"Host": "memory.example.com", **headers}
    return httpx.get(f"{server.url}/api/v1/memories/", headers=headers, trust_env=False)


def test_what_the_proxy_marks_as_https_is_served(server):
    response = get(server, {"X-Forwarded-Proto": "https"})

    assert response.status_code == 401
    assert "max-age" in response.headers["Strict-Transport-Security"]


def test_a_lookalike_of_the_proxys_header_counts_for_nothing(server):
    response = get(server, {"X_Forwarded_Proto": "https"})

    assert response.headers["Location"] == "https://memory.example.com/api/v1/memories/"


def test_the_deployment_checks_find_nothing(server):
    assert "no issues" in server.run("check", "--deploy").stdout
