import pytest
from mcp import MCPError
from openai import BadRequestError, NotFoundError

from tests.support.talking import complete, last_prompt, said, use_tool

LOAN = "Remember that my loan is with Bank Tessel."
WAYS = {
    "user": lambda name: {"user": name},
    "safety_identifier": lambda name: {"safety_identifier": name},
    "body": lambda name: {"extra_body": {"user_id": name}},
    "metadata": lambda name: {"metadata": {"user_id": name}},
    "query": lambda name: {"extra_query": {"user_id": name, "api-version": "1"}},
    "Open WebUI": lambda name: {
        "extra_headers": {"X-OpenWebUI-User-Id": name, "X-OpenWebUI-User-Name": "Sam"}
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_each_end_user_has_their_own_notebook(official, model, memory, user, way):
    complete(official, LOAN, **WAYS[way](user))
    complete(official, "Which bank is my loan with?", **WAYS[way](f"{user}-2"))
    assert "Tessel" not in last_prompt(model)
    assert "Tessel" in memory.memories()[0].text
    assert "user_id" not in model.requests["chat"][-1]


def test_a_clients_own_id_gives_way_to_the_name(official, model, memory, user):
    forwarded = {"X-OpenWebUI-User-Id": "0b1f"}
    complete(official, LOAN, user=user, safety_identifier="a-hash", extra_headers=forwarded)
    assert len(memory.memories()) == 1


@pytest.mark.parametrize(
    ("options", "param"),
    [
        ({"extra_query": {"userId": "js"}}, "userId"),
        ({"extra_query": {"user": "js"}}, "user"),
        ({"extra_body": {"userID": "js"}}, "userID"),
        ({"extra_body": {"uid": 7}}, "uid"),
        ({"metadata": {"user-id": "js"}}, "metadata.user-id"),
        ({"user": "js", "metadata": {"user_id": "zed"}}, "user_id"),
        ({"user": "js", "extra_body": {"user_id": "zed"}}, "user_id"),
        ({"safety_identifier": " "}, "safety_identifier"),
        ({"extra_headers": {"X-Buzzsite-User-Id": "js"}}, "X-Buzzsite-User-Id"),
        ({"extra_headers": {"user_id": "js"}}, "User.Id"),
        ({"extra_headers": {"X-OpenWebUI-User-Jwt": "a.b.c"}}, "X-Openwebui-User-Jwt"),
    ],
)
def test_near_misses_and_conflicts_are_refused(official, model, options, param):
    with pytest.raises(BadRequestError) as refused:
        complete(official, LOAN, **options)
    assert refused.value.param == param
    assert not model.requests["chat"]


def test_a_message_cannot_choose_its_end_user(official, model):
    with pytest.raises(BadRequestError) as refused:
        complete(official, said(LOAN) | {"user_id": "js"})
    assert refused.value.param == "messages[0].user_id"


def test_a_bound_token_takes_no_other_name(official, tokens, model):
    with pytest.raises(NotFoundError):
        complete(official.with_options(api_key=tokens["bound"]), LOAN, safety_identifier="zed")


def test_mcp_refuses_a_near_miss_and_accepts_other_parameters(server, tokens, memory, user):
    def recall(query):
        # The helper appends /mcp, which the last parameter takes up.
        url = f"{server.url}/mcp?{query}&transport="
        return use_tool(url, tokens["agent"], "recall", {"query": "loan"})

    memory.remember("My loan is with Bank Tessel.")
    assert "Tessel" in recall(f"user_id={user}")
    with pytest.raises(MCPError, match="does not name an end user"):
        recall(f"userId={user}")
