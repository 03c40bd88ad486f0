"""One real server and one scripted model for official clients. Each test is its own end user."""

import json
import os
import uuid

import pytest
from openai import OpenAI

from buzzsite.client import Client
from tests.support.database import migrated
from tests.support.scripted_model import Handler, ScriptedModel, proposals, to_learn
from tests.support.server import Server

# Both peers would otherwise report to their makers.
os.environ.update(
    BUDDY_TELEMETRY="false",
    BUDDY_MONITOR="false",
    BUDDY_API_ENABLED="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
)

OPERATORS_KEY = "the-operators-key"
# In one command, since each takes a second or two to start.
ISSUE_TOKENS = """
import json
from memories.access import OPERATOR
from memories.actions.accounts import create_owner
from memories.actions.agents import create_agent
from memories.actions.tokens import issue_token
ada, eve = create_owner(username="ada"), create_owner(username="eve")
scout, other = (create_agent(actor=OPERATOR, owner=owner, name="scout") for owner in (ada, eve))
wanted = {
    "agent": dict(owner=ada, agent=scout),
    "owner": dict(owner=ada),
    "bound": dict(owner=ada, agent=scout, user_id="bound"),
    "doomed": dict(owner=ada, agent=scout, label="doomed"),
    "limited": dict(owner=ada, agent=scout),
    "modelless": dict(owner=ada, agent=scout, user_id="modelless"),
    "stranger": dict(owner=eve, agent=other),
}
print(json.dumps({name: issue_token(actor=OPERATOR, **wanted[name])[1] for name in wanted}))
"""


class RecordingHeaders(Handler):
    def do_POST(self):
        self.server.model.headers.append({n.lower(): v for n, v in self.headers.items()})
        super().do_POST()


def learn_where_people_live(request):
    return proposals(*((said, said) for said in to_learn(request) if said.startswith("I live in")))


@pytest.fixture(scope="package")
def scripted():
    with ScriptedModel() as model:
        model.DEFAULTS = model.DEFAULTS | {"learn": learn_where_people_live}
        model.headers, model._server.RequestHandlerClass = [], RecordingHeaders
        yield model


@pytest.fixture(scope="package")
def server(scripted, tmp_path_factory):
    env = {
        "BUZZSITE_MODEL_BASE_URL": scripted.url,
        "BUZZSITE_MODEL": "scripted",
        "BUZZSITE_MODEL_API_KEY": OPERATORS_KEY,
        "BUZZSITE_MEMORY_CAP": 5,
        "BUZZSITE_ALLOWED_HOSTS": "memory.example",
    }
    if database := os.environ.get("TEST_CONNECTING_DATABASE_URL"):
        env |= {"BUZZSITE_DATABASE_URL": database, "BUZZSITE_DATABASE_POOL_SIZE": 4}
    with Server(migrated(tmp_path_factory.mktemp("connecting")), env) as running:
        yield running


@pytest.fixture(scope="package")
def tokens(server):
    return json.loads(server.run("shell", "--no-imports", "-c", ISSUE_TOKENS).stdout)


@pytest.fixture(scope="package")
def connection(server, tokens):
    with Client(server.url, tokens["agent"]) as client:
        yield client


@pytest.fixture(scope="package")
def official(server, tokens):
    with OpenAI(base_url=f"{server.url}/v1", api_key=tokens["agent"], max_retries=0) as client:
        yield client


@pytest.fixture(scope="package")
def peers_use_the_scripted_model(scripted):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", scripted.url)
        patch.setenv("OPENAI_API_KEY", "none")
        yield


@pytest.fixture
def served_model(scripted, peers_use_the_scripted_model):
    scripted.scripts["chat"].clear()
    scripted.requests["chat"].clear()
    scripted.dropped.clear()
    return scripted


@pytest.fixture
def user():
    return f"user-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def memory(connection, user):
    return connection.for_user(user)


@pytest.fixture
def openai(official, user, served_model):
    return official.with_options(default_headers={"X-Buzzsite-User": user})
