from datetime import timedelta

from django.utils import timezone

from tests.support.api import Api

KEY = {"Idempotency-Key": "first-try"}


def test_a_retried_post_is_carried_out_once_and_gets_the_same_reply(api, chat):
    body = {"messages": [{"role": "user", "content": "Remember that I prefer tea."}]}
    first, again = (api.post(f"{chat.path}messages/", body, headers=KEY, expect=201) for _ in "12")
    assert first == again
    assert len(chat.history()) == 1


def test_a_key_cannot_be_used_for_another_request_but_each_end_user_has_their_own(api):
    api.post("memories/", {"text": "One"}, headers=KEY)
    api.post("memories/", {"text": "Two"}, headers=KEY, expect=409)
    assert api.post("memories/", {"text": "Two"}, headers=KEY, user_id="ann")["text"] == "Two"


def test_a_refused_request_does_not_use_up_its_key(api):
    api.post("memories/", {"text": " "}, headers=KEY, expect=400)
    api.post("memories/", {"text": "One"}, headers=KEY, expect=201)


def test_a_retry_neither_shows_nor_saves_what_has_been_forgotten(api):
    saved = api.post("memories/", {"text": "Apples"}, headers=KEY)
    api.delete(f"memories/{saved['id']}/")
    assert "Apples" not in str(api.post("memories/", {"text": "Apples"}, headers=KEY, expect=410))
    assert api.texts() == []


def test_the_retry_of_a_forget_command_does_not_quote_the_memory(api, chat):
    api.save("My locker is number 4417.")
    body = {"messages": [{"role": "user", "content": "Forget my locker number."}]}
    _, again = (api.post(f"{chat.path}messages/", body, headers=KEY) for _ in "12")
    assert again["commands"][0]["action"] == "forget"
    assert "4417" not in str(again["commands"][0]["memories"][0]["text"])


def test_a_retried_retirement_spares_the_replacement(api, owner_api):
    owner_api.post("agents/scout/retire/", headers=KEY)
    owner_api.post("agents/", {"name": "scout"})
    owner_api.post("agents/scout/retire/", headers=KEY)
    assert owner_api.get("agents/scout/")["retired_at"] is None


def test_a_token_past_its_rate_limit_is_told_when_to_retry(api, owner, settings, time_machine):
    settings.RATE_LIMIT = 3
    statuses = [(last := api.send("GET", "core/")).status_code for _ in range(5)]
    assert statuses == [200, 200, 200, 429, 429]
    assert "3 requests a minute" in last.json()["error"]["message"]
    Api(owner, "scout").get("core/")
    time_machine.move_to(timezone.now() + timedelta(seconds=int(last["Retry-After"])))
    api.get("core/")


def test_a_retry_gets_the_etag_too(api):
    first, again = (api.send("POST", "memories/", {"text": "One"}, headers=KEY) for _ in "12")
    assert first["ETag"] == again["ETag"] == '"1"'
