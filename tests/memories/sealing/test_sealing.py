import pytest
from django.core.management import call_command

from memories.errors import Unreadable
from memories.models import Agent, Memory, Notebook
from memories.sealing.cipher import DataKey
from memories.sealing.master import MasterKeyError, ensure_master_key
from tests.support.api import run_worker


def test_swapping_two_rows_ciphertext_is_an_error_and_never_no_memory(api):
    one, two = (Memory.objects.get(pk=api.save(text)["id"]) for text in ("Apples", "Bridges"))
    Memory.objects.filter(pk=one.pk).update(sealed_text=two.sealed_text)
    assert api.get(f"memories/{one.pk}/", expect=500)["error"]["code"] == "unreadable"
    api.get("memories/", expect=500)
    api.post("memories/search/", {"query": "apples"}, expect=500)

    api.delete(f"memories/{one.pk}/")
    assert api.search("bridges") == ["Bridges"]


def test_moving_ciphertext_to_another_field_is_detected(api):
    memory = Memory.objects.get(pk=api.save("Apples", key="fruit")["id"])
    memory.sealed_text = memory.sealed_key
    with pytest.raises(Unreadable):
        assert memory.text


def test_a_notebooks_key_opens_in_no_other_row(api):
    mine, theirs = api.notebook, api.for_user("ann").notebook
    Notebook.objects.filter(pk=theirs.pk).update(wrapped_key=mine.wrapped_key)
    with pytest.raises(Unreadable, match="not its own"):
        assert Notebook.objects.get(pk=theirs.pk).data_key


@pytest.mark.parametrize("sealed", [b"", b"\x01", b"\x01" + b"x" * 40, b"\x02" + b"x" * 40])
def test_damaged_ciphertext_is_unreadable(sealed):
    with pytest.raises(Unreadable):
        DataKey(b"k" * 64).open(sealed, place="here")


def test_changing_secret_key_loses_nothing(api, settings):
    api.save("Apples")
    settings.SECRET_KEY = "another secret key altogether"
    assert api.texts() == ["Apples"]


def test_a_wrong_or_missing_master_key_is_refused_and_none_is_made(api, settings, tmp_path):
    settings.MASTER_KEY = "not the key that sealed it"
    with pytest.raises(MasterKeyError, match="Wrong master key"):
        ensure_master_key()
    settings.MASTER_KEY, settings.MASTER_KEY_FILE = "", tmp_path / "master.key"
    with pytest.raises(MasterKeyError, match="cannot be read"):
        ensure_master_key()
    assert not settings.MASTER_KEY_FILE.exists()


def test_no_column_holds_plaintext_or_a_token(api, chat, capsys):
    canary = "quokkazephyr"
    saved = api.post(
        "memories/",
        {"text": canary, "key": canary, "topics": [canary], "metadata": {canary: canary}},
        headers={"Idempotency-Key": canary},
    )
    api.patch(f"memories/{saved['id']}/", {"text": f"{canary} again"})
    for path in (
        "core/",
        f"channels/{chat.channel}/canvas/",
        f"workspace/{canary}",
        f"{chat.path}task/",
    ):
        api.put(path, {"text": canary})
    api.configure(instructions=canary)
    chat.say(f"My dog is called {canary}.")
    chat.tool(canary, canary)
    run_worker()
    assert canary in chat.prompt()

    call_command("dumpdata", "memories", "sessions_app")
    dump = capsys.readouterr().out
    assert saved["id"] in dump
    assert canary not in dump
    assert api.secret not in dump


def test_instructions_that_do_not_open_are_an_error_and_can_be_replaced(api, owner_api, chat):
    api.configure(instructions="Be brief.")
    Agent.objects.update(sealed_instructions=b"")
    assert owner_api.get("agents/scout/", expect=500)["error"]["code"] == "unreadable"
    api.post(f"{chat.path}context/", expect=500)
    api.configure(instructions="Be kind.")
    assert "Be kind." in chat.prompt()


def test_retiring_destroys_the_key_to_the_instructions(api, owner_api):
    api.configure(instructions="Be brief.")
    assert owner_api.post("agents/scout/retire/")["instructions"] == ""
    assert not Agent.objects.get().wrapped_key


def test_creating_an_agent_again_compares_its_sealed_instructions(owner_api):
    body = {"name": "pilot", "instructions": "Be brief."}
    assert (
        owner_api.post("agents/", body)["id"] == owner_api.post("agents/", body, expect=200)["id"]
    )
    owner_api.post("agents/", {**body, "instructions": "Be kind."}, expect=409)
