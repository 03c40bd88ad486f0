import pytest

JS = {"X-Buzzsite-User": "js"}
TEXT = {"text": "My loan is with Bank Tessel."}


@pytest.mark.parametrize("header", ["X-Buzzsite-User", "X-OpenWebUI-User-Id"])
def test_a_header_picks_the_end_users_notebook(api, header):
    api.save("The owner's own.")
    api.post("memories/", TEXT, headers={header: "js"})
    assert api.texts(headers={header: "js"}) == api.for_user("js").texts() == [TEXT["text"]]
    assert api.texts() == ["The owner's own."]


def test_a_header_picks_the_agent_for_an_owners_token(api, owner_api):
    owner_api.post("memories/", TEXT, headers={"X-Buzzsite-Agent": "scout"})
    assert api.texts() == [TEXT["text"]]


@pytest.mark.parametrize(
    "name", ["userId", "userID", "userid", "user-id", "uid", "user", "User_Id", "end_user"]
)
def test_a_near_miss_is_refused_wherever_it_stands(api, chat, name):
    message = {"role": "user", "content": "Remember that I rent in Leeds.", name: "js"}
    refused = [
        api.post("memories/", TEXT, expect=400, **{name: "js"}),
        api.post("memories/", TEXT | {name: "js"}, expect=400),
        api.post("memories/", TEXT, expect=400, headers={f"X-{name}".replace("_", "-"): "js"}),
        chat.post(message, expect=400),
    ]
    assert all("X-Buzzsite-User" in reply["error"]["message"] for reply in refused)
    assert api.texts() == chat.history() == []


def test_a_message_may_repeat_its_end_user_but_not_name_another(api):
    chat = api.for_user("js").chat()
    chat.say("Hello.", user_id="js")
    refused = chat.post({"role": "user", "content": "Hi.", "user_id": "zed"}, expect=400)
    assert refused["error"]["field"] == "messages[0].user_id"


def test_names_that_disagree_are_refused(api):
    assert api.send("POST", "memories/", TEXT, headers=JS, user_id="zed").status_code == 400
    assert api.send("GET", "memories/?user_id=js&user_id=zed").status_code == 400
    assert api.send("POST", "memories/", TEXT, headers=JS, user_id="js").status_code == 201


@pytest.mark.parametrize("value", ["", " ", "{{USER_ID}}"])
def test_a_header_that_names_nobody_is_refused(api, value):
    api.post("memories/", TEXT, headers={"X-Buzzsite-User": value}, expect=400)


def test_a_proxys_own_header_is_harmless_once_the_end_user_is_named(api):
    api.post("memories/", TEXT, headers={**JS, "X-User-Id": "gateway-7"}, expect=201)


def test_one_idempotency_key_does_not_cross_end_users(api):
    for user in ("js", "zed"):
        api.post("memories/", TEXT, headers={"X-Buzzsite-User": user, "Idempotency-Key": "k"})
        assert api.for_user(user).texts() == [TEXT["text"]]


def test_a_speaker_header_is_not_taken_for_the_person(api, chat):
    body = {"messages": [{"role": "user", "content": "Hello."}]}
    api.post(f"{chat.path}messages/", body, headers={"X-Buzzsite-Speaker": "bo"}, expect=400)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("memories/", "changed_before"),
        ("memories/", "topic"),
        ("core/", "limit"),
        ("channels/", "name"),
        ("export/", "state"),
    ],
)
def test_an_unknown_query_parameter_is_refused(api, path, name):
    assert api.get(path, expect=400, **{name: "2001-01-01"})["error"]["field"] == name


def test_a_short_list_applies_its_limit(api):
    for name in "abc":
        api.put(f"workspace/{name}", {"text": name})
    first = api.get("workspace/", limit=2)
    rest = api.get(first["next"].partition("/api/v1/")[2])
    assert [file["path"] for file in first["results"] + rest["results"]] == ["a", "b", "c"]
    assert (len(rest["results"]), rest["next"]) == (1, None)


def test_a_filter_with_two_values_is_refused(api):
    assert api.send("GET", "memories/?state=active&state=archived").status_code == 400


def test_a_header_that_is_not_utf8_is_told_so(api):
    refusal = api.get("memories/", headers={"X-Buzzsite-User": "zo\xeb"}, expect=400)["error"]
    assert "UTF-8" in refusal["message"] and refusal["field"] == "X-Buzzsite-User"
