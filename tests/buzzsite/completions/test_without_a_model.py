"""A second web process on the same data, with no model server and a low rate limit."""

import httpx
import pytest
from openai import InternalServerError, RateLimitError

from buzzsite.client import Client, RateLimited
from tests.support.server import Server
from tests.support.talking import complete, stored, streamed_text

pytestmark = pytest.mark.slow

LIMIT = 60


@pytest.fixture(scope="module")
def bare(server):
    env = {name: value for name, value in server.env.items() if "MODEL" not in name}
    with Server(server.data_dir, env | {"BUZZSITE_RATE_LIMIT": LIMIT}, only="web") as running:
        yield running


def test_commands_are_answered_and_anything_else_says_what_is_missing(
    bare, tokens, official, server
):
    openai = official.with_options(base_url=f"{bare.url}/v1", api_key=tokens["modelless"])
    saved = complete(openai, "Remember that I like tea.").choices[0].message.content
    assert "you like tea" in saved
    assert "tea" in streamed_text(complete(openai, "What do you remember?", stream=True))
    assert [model.id for model in openai.models.list()] == ["default"]
    with pytest.raises(InternalServerError, match="BUZZSITE_MODEL_BASE_URL") as failure:
        complete(openai, "Write a poem.")
    assert failure.value.code == "no_model"
    with Client(bare.url, tokens["modelless"], retries=0) as memory:
        assert stored(memory)[:2] == ["Remember that I like tea.", saved]
        assert "Write a poem." not in stored(memory)


def test_a_question_about_memory_can_be_answered(bare, tokens, official):
    openai = official.with_options(base_url=f"{bare.url}/v1", api_key=tokens["modelless"])
    complete(openai, "Remember that my address is 4 Elm Row.")
    said = [{"role": "user", "content": "delete my address"}]
    asked = openai.chat.completions.create(model="default", messages=said).choices[0].message
    said += [{"role": "assistant", "content": asked.content}, {"role": "user", "content": "yes"}]
    done = openai.chat.completions.create(model="default", messages=said).choices[0].message
    assert "forgotten" in done.content


def test_commands_are_answered_as_responses_too(bare, tokens, official):
    openai = official.with_options(base_url=f"{bare.url}/v1", api_key=tokens["modelless"])
    openai.responses.create(model="default", input="Remember that my address is 9 Oak Lane.")
    with openai.responses.stream(model="default", input="delete my address") as events:
        asked = events.get_final_response()
    done = openai.responses.create(model="default", input="yes", previous_response_id=asked.id)
    assert "forgotten" in done.output_text


def test_one_rate_limit_covers_every_way_in(bare, tokens, official):
    openai = official.with_options(base_url=f"{bare.url}/v1", api_key=tokens["limited"])
    for _ in range(LIMIT):
        openai.models.list()
    with pytest.raises(RateLimitError) as limited:
        complete(openai, "What do you remember?")
    assert int(limited.value.response.headers["Retry-After"]) > 0
    refused = httpx.post(f"{bare.url}/mcp", headers=openai.auth_headers, json={}, timeout=60)
    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    with (
        Client(bare.url, tokens["limited"], retries=0) as memory,
        pytest.raises(RateLimited) as told,
    ):
        memory.memories()
    assert told.value.retry_after > 0
