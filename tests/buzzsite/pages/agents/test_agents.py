import re

from django.contrib.sessions.models import Session as LoginSession

from memories.actions.tokens import find_token
from memories.models import Agent
from sessions_app.models import WorkspaceFile
from tests.support.api import run_worker
from tests.support.scripted_model import Reply


def settings_as_shown(visitor, agent):
    form = visitor.visit("agent", agent).context["form"]
    return {field.name: field.value() for field in form if field.value() is not False}


def test_taken_name_keeps_what_was_typed(visitor, scout):
    page = visitor.refused("new-agent", name="scout", instructions="Be brief.")
    assert "already have an agent" in page
    assert "Be brief." in page
    visitor.submit("new-agent", name="pilot", instructions="Be brief.")
    assert Agent.objects.get(name="pilot").instructions == "Be brief."


def test_every_setting_is_on_the_page_and_saves(visitor, scout):
    fields = visitor.visit("agent", scout).context["form"].fields
    assert set(fields) == {"name", "version", *Agent.SETTINGS}
    visitor.submit("agent", scout, **settings_as_shown(visitor, scout) | {"review_learned": "on"})
    agent = Agent.objects.get()
    assert (agent.review_learned, agent.enable_user_memories, agent.version) == (True, True, 2)


def test_stale_settings_show_both_values_and_then_save(visitor, api, scout):
    typed = settings_as_shown(visitor, scout) | {"model": "my-model"}
    api.configure(model="their-model")
    page = visitor.submit("agent", scout, expect=200, **typed)
    assert "my-model" in page.text
    assert "their-model" in page.text
    visitor.submit("agent", scout, **typed | {"version": page.context["form"]["version"].value()})
    assert Agent.objects.get().model == "my-model"


def test_bad_edit_of_core_is_restored(visitor, api, scout):
    visitor.submit("agent-core", scout, text="I review code.", version=0)
    visitor.submit("agent-core", scout, text="Oops", version=1)
    assert "I review code." in visitor.read("agent-core", scout, version=1)
    visitor.submit("agent-core", scout, restore=1, version=1, expect=412)
    visitor.submit("agent-core", scout, restore=1, version=2)
    assert api.get("core/")["text"] == "I review code."


def test_core_is_emptied_only_on_purpose(visitor, api, scout):
    api.put("core/", {"text": "I review code."})
    assert "I mean to empty it" in visitor.refused("agent-core", scout, text="", version=1)
    visitor.submit("agent-core", scout, text="", version=1, allow_empty="on")
    assert api.get("core/")["text"] == ""


def test_end_users_core_is_not_the_owners(visitor, api, scout):
    user = api.for_user("u1")
    user.save("A fact.")
    saved = visitor.submit("agent-core", scout, query={"user_id": "u1"}, text="Theirs", version=0)
    assert saved.url.endswith("?user_id=u1")
    assert (user.get("core/")["text"], api.get("core/")["text"]) == ("Theirs", "")
    visitor.visit("agent-core", scout, user_id="u2", expect=404)


def test_file_is_never_overwritten_unawares(visitor, api, scout):
    visitor.submit("new-file", scout, path="notes/a.md", text="First")
    assert "this path already" in visitor.refused(
        "new-file", scout, path="notes/a.md", text="Second"
    )
    assert "single slashes" in visitor.refused("new-file", scout, path="../a.md", text="Second")
    file = WorkspaceFile.objects.get().pk
    api.put("workspace/notes/a.md", {"text": "The agent wrote"})
    page = visitor.refused("file", scout, file, text="I wrote", version=1)
    assert "The agent wrote" in page
    assert "I wrote" in page
    visitor.submit("delete-file", scout, file)
    assert "No files yet" in visitor.read("agent-workspace", scout)


def test_session_takes_over_a_task_and_resets(visitor, api, scout, chat):
    other = api.chat("design")
    visitor.submit("agent-session", scout, other.id, text="Draw the logo")
    visitor.submit("take-over", scout, chat.id, other.id)
    assert (chat.state()["task"], other.state()["task"]) == ("Draw the logo", "")
    assert "Took over from #design" in visitor.read("agent-session", scout, chat.id)
    visitor.submit("reset-session", scout, chat.id)
    assert chat.state()["task"] == ""


def test_learn_now_reads_what_was_held(visitor, api, scout):
    api.configure(update_user_memories_after_run=False)
    user = api.for_user("u1")
    lobby = user.chat("lobby", shared=True)
    lobby.say("I prefer bullet points.", speaker="u1")
    assert "1 to learn from" in visitor.read("agent-sessions", scout)
    visitor.submit("learn-now", scout, lobby.id)
    run_worker()
    assert user.texts() == ["I prefer bullet points."]


def test_session_says_why_learning_failed(visitor, scout, chat, model):
    model.says(Reply(status=429), purpose="learn")
    chat.say("I prefer bullet points.")
    run_worker()
    assert "Learning failed" in visitor.read("agent-sessions", scout)
    assert "slow down" in visitor.read("agent-session", scout, chat.id)


def test_erasing_one_end_user_leaves_the_others(visitor, api, scout):
    first, second = api.for_user("a/b?c"), api.for_user("second user")
    for user in (first, second):
        user.save("A fact.")
    assert "second user" not in visitor.read("agent-users", scout, q="a/")
    visitor.submit("erase-user", scout, api.notebook.pk, name="", expect=404)
    visitor.submit("erase-user", scout, first.notebook.pk, name="a/b?c")
    assert (first.texts(), second.texts()) == ([], ["A fact."])


def test_token_is_shown_once_and_kept_nowhere(visitor, scout):
    response = visitor.submit("agent-connect", scout, user_id="u1", expect=200)
    [secret] = set(re.findall(r"bz_[\w-]{40,}", response.text))
    token = find_token(secret)
    assert (token.agent_id, token.user_id) == (scout, "u1")
    assert "no-store" in response["Cache-Control"]
    assert "messages" not in visitor.client.cookies
    assert secret not in str([login.get_decoded() for login in LoginSession.objects.all()])
    assert secret not in visitor.read("agent-connect", scout)
    visitor.submit("revoke-token", token.pk)
    assert find_token(secret) is None


def test_a_remote_visitor_is_not_given_the_servers_own_path(visitor, scout):
    assert "/full/path/to/buzzsite" in visitor.read("agent-connect", scout)


def test_owner_token_belongs_to_no_agent(visitor, owner):
    token = find_token(visitor.submit("owner-tokens", expect=200).context["secret"])
    assert (token.owner, token.agent) == (owner, None)


def test_retiring_counts_the_loss_and_needs_the_name(visitor, api, scout):
    api.save("One.")
    api.for_user("u1").save("Two.")
    assert "Its 2 memories" in visitor.read("retire-agent", scout)
    visitor.refused("retire-agent", scout, name="")
    assert api.texts() == ["One."]
    visitor.submit("retire-agent", scout, name="scout")
    api.get("memories/", expect=401)
    visitor.visit("agent", scout, expect=404)
