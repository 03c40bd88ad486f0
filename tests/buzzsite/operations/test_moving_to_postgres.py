import pytest

from tests.support.database import migrated
from tests.support.server import Server
from tests.support.services import Postgres

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not Postgres.program, reason="needs PostgreSQL")]


def test_a_serving_installation_moves_to_postgres_and_back(tmp_path):
    file, key = tmp_path / "moving.backup", tmp_path / "laptop" / "master.key"
    env = {"BUZZSITE_EMBEDDING_MODEL": "none", "BUZZSITE_MASTER_KEY_FILE": key}
    with Server(migrated(tmp_path / "laptop"), env) as laptop:
        token = laptop.token("owner", "scout")
        client = laptop.client(token)
        client.post("memories/", json={"text": "Zoë’s invoices go out on the 3rd."})
        channel = client.post("channels/", json={"name": "general"}).json()["id"]
        session = client.post("sessions/", json={"channel": channel}).json()["id"]
        trace = client.post(f"sessions/{session}/context/", json={"query": "invoices"})
        pages = ["memories/", f"traces/{trace.json()['trace']}/"]
        before = [client.get(page).raise_for_status().json() for page in pages]
        laptop.run("rotate_key")
        laptop.run("backup", file)
        assert "Stop it" in laptop.run("restore", file, "--replace", check=False).stderr

    with Postgres() as postgres:
        company = Server(tmp_path / "company", env | {"BUZZSITE_DATABASE_URL": postgres.url})
        cut = tmp_path / "cut.backup"
        cut.write_bytes(file.read_bytes()[:-4])
        assert "cut off" in company.run("restore", cut, check=False).stderr
        company.run("restore", file)
        with company:
            client = company.client(token)
            assert [client.get(page).json() for page in pages] == before
            assert client.post("memories/", json={"text": "We have moved."}).status_code == 201
            assert "--shared-file" in company.run("rotate_key", check=False).stderr
            company.run("rotate_key", "--shared-file")
            assert "sealed records open" in company.run("doctor").stdout
            company.run("backup", file)

    laptop.run("restore", file, "--replace")
    assert "We have moved." in laptop.run("export", "--owner=owner", "--agent=scout").stdout
