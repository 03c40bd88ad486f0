from datetime import timedelta

import httpx
import pytest
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from memories.actions.housekeeping import Tidied, housekeep
from tests.support.api import run_worker
from tests.support.database import migrated
from tests.support.scripted_model import Reply
from tests.support.server import Server, wait_until

TOKEN = "a token for the scraper"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
REQUESTS = "buzzsite_request_duration_seconds"


@pytest.fixture
def scrape(db, settings):
    settings.METRICS_TOKEN = TOKEN
    return lambda: Client().get("/metrics", headers=BEARER).content.decode()


def value(text, name, **labels):
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def test_there_are_none_without_the_setting(db):
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_no_other_credential_reads_them(scrape, api):
    for header in ("", "Bearer wrong", "Bearer é", f"Bearer {api.secret}", f"Basic {TOKEN}"):
        assert Client().get("/metrics", headers={"Authorization": header}).status_code == 401


def test_requests_are_counted_by_route_and_never_by_name(scrape, api):
    labels = {"route": "/api/v1/workspace/<path:path>", "method": "PUT", "status": "201"}
    before = scrape()
    for name in ("zanzibar.md", "zanzibar.txt"):
        api.put(f"workspace/{name}", {"text": "zanzibar"}, user_id="zanzibar")
    Client().get("/zanzibar/")
    Client().generic("ZANZIBAR", "/healthz")
    after = scrape()
    assert "zanzibar" not in after.lower()
    count, total = f"{REQUESTS}_count", f"{REQUESTS}_sum"
    assert value(after, count, **labels) - value(before, count, **labels) == 2
    assert value(after, total, **labels) > value(before, total, **labels)


def test_evictions_backlog_and_failures_are_reported(scrape, api, chat, model, settings):
    settings.MEMORY_CAP = 1
    for text in ("One thing.", "Another thing.", "A third thing."):
        api.save(text)
    model.says(Reply(status=500), purpose="learn")
    chat.say("I work from Ghent on Fridays.")
    run_worker()
    text = scrape()
    assert value(text, "buzzsite_evictions_total") == 2
    assert value(text, "buzzsite_backlog", work="learn") == 1
    assert value(text, "buzzsite_failing_messages", cause="model_error") == 1
    assert value(text, "buzzsite_learning_failures_total") == 1
    assert value(text, "buzzsite_learning_delay_seconds") > 0


def test_only_what_was_archived_as_unused_counts_as_stale(scrape, api):
    now = timezone.now()
    api.save("The depot is in Ghent.")
    api.save("I am at the Hotel Borealis.", expires_at=(now + timedelta(days=1)).isoformat())
    assert housekeep(now=now + timedelta(days=91)) == Tidied(expired=1, archived=1)
    assert value(scrape(), "buzzsite_stale_archivals_total") == 1


@pytest.mark.slow
def test_any_web_process_reports_the_requests_of_all(tmp_path):
    env = {"BUZZSITE_METRICS_TOKEN": TOKEN, "BUZZSITE_EMBEDDING_MODEL": "none"}
    with Server(migrated(tmp_path), env, workers=2, only="web") as server:

        def get(path):
            return httpx.get(f"{server.url}{path}", headers=BEARER, trust_env=False, verify=False)

        def counted():
            return value(get("/metrics").text, f"{REQUESTS}_count", status="401")

        sent = []

        def both_have_answered():
            sent.append(get("/api/v1/memories/"))
            return len(list(tmp_path.glob("metrics/*/*.json"))) == 2

        wait_until(both_have_answered, "requests to reach both processes")
        wait_until(lambda: all(counted() == len(sent) for _ in range(10)), "the counts to agree")


@pytest.mark.slow
def test_mcp_and_the_openai_endpoint_are_counted_too(tmp_path):
    env = {"BUZZSITE_METRICS_TOKEN": TOKEN, "BUZZSITE_EMBEDDING_MODEL": "none"}
    with Server(migrated(tmp_path), env, only="web") as server:
        api = server.client(server.token("ada", "scout"))
        api.get(f"{server.url}/v1/models")
        api.get(f"{server.url}/v1/models/zanzibar")
        api.post(f"{server.url}/mcp", headers={"Authorization": "Bearer wrong"})
        text = api.get(f"{server.url}/metrics", headers=BEARER).text
    assert "zanzibar" not in text
    for route, status in (("/v1/", "200"), ("/v1/", "404"), ("/mcp", "401")):
        assert value(text, f"{REQUESTS}_count", route=route, status=status) == 1
